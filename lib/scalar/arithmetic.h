/* What each operation computes, one line for each family of types that has it.
 *
 * A row is X(context..., operation, result, expression). The operands are `a` and `b`, of type T; P and U are
 * as in dtype.h. The result is T, P or b8. The CPU compiles the expression into a loop, and the CUDA back end
 * pastes its text into a kernel, so it may use only C and what functions.h defines. It must be total: a zero
 * divisor or negative integer exponent has been caught before. */
#ifndef SCALAR_ARITHMETIC_H
#define SCALAR_ARITHMETIC_H

/* clang-format off */

/* The rows named *_UPDATES are those that ixv_update takes. */
#define BOOL_UPDATES(X, ...) \
    X(__VA_ARGS__, IXV_ADD, T, (a | b) != 0) \
    X(__VA_ARGS__, IXV_MULTIPLY, T, (a != 0) & (b != 0)) \
    X(__VA_ARGS__, IXV_MINIMUM, T, (a != 0) & (b != 0)) \
    X(__VA_ARGS__, IXV_MAXIMUM, T, (a | b) != 0) \
    X(__VA_ARGS__, IXV_AND, T, (a != 0) & (b != 0)) \
    X(__VA_ARGS__, IXV_OR, T, (a | b) != 0) \
    X(__VA_ARGS__, IXV_XOR, T, (a != 0) ^ (b != 0))

#define BOOL_OTHERS(X, ...) \
    X(__VA_ARGS__, IXV_LOGICAL_AND, T, (a != 0) & (b != 0)) \
    X(__VA_ARGS__, IXV_LOGICAL_OR, T, (a | b) != 0) \
    X(__VA_ARGS__, IXV_LOGICAL_XOR, T, (a != 0) ^ (b != 0)) \
    X(__VA_ARGS__, IXV_LOGICAL_NOT, T, a == 0) \
    X(__VA_ARGS__, IXV_NOT, T, a == 0) \
    X(__VA_ARGS__, IXV_ABS, T, a != 0) \
    WHOLE_NUMBERS(X, a != 0, __VA_ARGS__)

#define WHOLE_NUMBERS(X, itself, ...) \
    X(__VA_ARGS__, IXV_FLOOR, T, itself) \
    X(__VA_ARGS__, IXV_CEIL, T, itself) \
    X(__VA_ARGS__, IXV_TRUNC, T, itself) \
    X(__VA_ARGS__, IXV_ROUND, T, itself) \
    X(__VA_ARGS__, IXV_IS_NAN, b8, 0) \
    X(__VA_ARGS__, IXV_IS_INF, b8, 0) \
    X(__VA_ARGS__, IXV_IS_FINITE, b8, 1) \
    X(__VA_ARGS__, IXV_REAL, T, itself) \
    X(__VA_ARGS__, IXV_IMAG, T, 0)

#define COMPARISONS(X, ...) \
    X(__VA_ARGS__, IXV_EQUAL, b8, a == b) \
    X(__VA_ARGS__, IXV_NOT_EQUAL, b8, a != b) \
    X(__VA_ARGS__, IXV_LESS, b8, a < b) \
    X(__VA_ARGS__, IXV_LESS_EQUAL, b8, a <= b) \
    X(__VA_ARGS__, IXV_GREATER, b8, a > b) \
    X(__VA_ARGS__, IXV_GREATER_EQUAL, b8, a >= b)

#define INTEGER_UPDATES(X, ...) \
    X(__VA_ARGS__, IXV_ADD, T, (U)a + (U)b) \
    X(__VA_ARGS__, IXV_SUBTRACT, T, (U)a - (U)b) \
    X(__VA_ARGS__, IXV_MULTIPLY, T, (U)a * (U)b) \
    X(__VA_ARGS__, IXV_POWER, T, integer_power((u64)a, (u64)b)) \
    X(__VA_ARGS__, IXV_MINIMUM, T, a < b ? a : b) \
    X(__VA_ARGS__, IXV_MAXIMUM, T, a > b ? a : b) \
    X(__VA_ARGS__, IXV_AND, T, a & b) \
    X(__VA_ARGS__, IXV_OR, T, a | b) \
    X(__VA_ARGS__, IXV_XOR, T, a ^ b) \
    X(__VA_ARGS__, IXV_SHIFT_LEFT, T, (U)b < 8 * sizeof(T) ? (U)a << (U)b : 0)

#define INTEGER_OTHERS(X, ...) \
    X(__VA_ARGS__, IXV_NEGATE, T, 0 - (U)a) \
    X(__VA_ARGS__, IXV_NOT, T, ~a) \
    X(__VA_ARGS__, IXV_CONJUGATE, T, a) \
    WHOLE_NUMBERS(X, a, __VA_ARGS__) \
    COMPARISONS(X, __VA_ARGS__)

/* Dividing the lowest integer by -1 would trap, so -1 is a case of its own. */
#define SIGNED_UPDATES(X, ...) \
    X(__VA_ARGS__, IXV_FLOOR_DIVIDE, T, b == -1 ? 0 - (U)a : (U)(a / b - (a % b != 0 && (a ^ b) < 0))) \
    X(__VA_ARGS__, IXV_FLOOR_REMAINDER, T, b == -1 ? 0 : a % b + (a % b != 0 && (a ^ b) < 0 ? b : 0)) \
    X(__VA_ARGS__, IXV_TRUNC_DIVIDE, T, b == -1 ? 0 - (U)a : (U)(a / b)) \
    X(__VA_ARGS__, IXV_TRUNC_REMAINDER, T, b == -1 ? 0 : a % b) \
    X(__VA_ARGS__, IXV_SHIFT_RIGHT, T, a >> ((U)b < 8 * sizeof(T) ? (U)b : (U)(8 * sizeof(T) - 1))) \
    INTEGER_UPDATES(X, __VA_ARGS__)

#define SIGNED_OTHERS(X, ...) \
    X(__VA_ARGS__, IXV_ABS, T, a < 0 ? 0 - (U)a : (U)a) \
    X(__VA_ARGS__, IXV_SIGN, T, (a > 0) - (a < 0)) \
    INTEGER_OTHERS(X, __VA_ARGS__)

#define UNSIGNED_UPDATES(X, ...) \
    X(__VA_ARGS__, IXV_FLOOR_DIVIDE, T, a / b) \
    X(__VA_ARGS__, IXV_FLOOR_REMAINDER, T, a % b) \
    X(__VA_ARGS__, IXV_TRUNC_DIVIDE, T, a / b) \
    X(__VA_ARGS__, IXV_TRUNC_REMAINDER, T, a % b) \
    X(__VA_ARGS__, IXV_SHIFT_RIGHT, T, (U)b < 8 * sizeof(T) ? (U)a >> (U)b : 0) \
    INTEGER_UPDATES(X, __VA_ARGS__)

#define UNSIGNED_OTHERS(X, ...) \
    X(__VA_ARGS__, IXV_ABS, T, a) \
    X(__VA_ARGS__, IXV_SIGN, T, a != 0) \
    INTEGER_OTHERS(X, __VA_ARGS__)

#define REAL_UPDATES(X, ...) \
    X(__VA_ARGS__, IXV_ADD, T, a + b) \
    X(__VA_ARGS__, IXV_SUBTRACT, T, a - b) \
    X(__VA_ARGS__, IXV_MULTIPLY, T, a * b) \
    X(__VA_ARGS__, IXV_DIVIDE, T, a / b) \
    X(__VA_ARGS__, IXV_FLOOR_DIVIDE, T, MATH(floor_divide)(a, b)) \
    X(__VA_ARGS__, IXV_FLOOR_REMAINDER, T, MATH(floor_remainder)(a, b)) \
    X(__VA_ARGS__, IXV_TRUNC_DIVIDE, T, MATH(trunc_divide)(a, b)) \
    X(__VA_ARGS__, IXV_TRUNC_REMAINDER, T, MATH(fmod)(a, b)) \
    X(__VA_ARGS__, IXV_POWER, T, b == 2 ? a * a : MATH(pow)(a, b)) \
    X(__VA_ARGS__, IXV_MINIMUM, T, MATH(least)(a, b)) \
    X(__VA_ARGS__, IXV_MAXIMUM, T, -MATH(least)(-a, -b))

#define REAL_OTHERS(X, ...) \
    X(__VA_ARGS__, IXV_ATAN2, T, MATH(atan2)(a, b)) \
    X(__VA_ARGS__, IXV_HYPOT, T, MATH(hypot)(a, b)) \
    X(__VA_ARGS__, IXV_COPYSIGN, T, MATH(copysign)(a, b)) \
    X(__VA_ARGS__, IXV_NEGATE, T, -a) \
    X(__VA_ARGS__, IXV_ABS, T, MATH(fabs)(a)) \
    X(__VA_ARGS__, IXV_SIGN, T, a != a ? a : (T)((a > 0) - (a < 0))) \
    X(__VA_ARGS__, IXV_FLOOR, T, MATH(floor)(a)) \
    X(__VA_ARGS__, IXV_CEIL, T, MATH(ceil)(a)) \
    X(__VA_ARGS__, IXV_TRUNC, T, MATH(trunc)(a)) \
    X(__VA_ARGS__, IXV_ROUND, T, MATH(rint)(a)) \
    X(__VA_ARGS__, IXV_SQRT, T, MATH(sqrt)(a)) \
    X(__VA_ARGS__, IXV_CBRT, T, MATH(cbrt)(a)) \
    X(__VA_ARGS__, IXV_EXP, T, MATH(exp)(a)) \
    X(__VA_ARGS__, IXV_EXP2, T, MATH(exp2)(a)) \
    X(__VA_ARGS__, IXV_EXPM1, T, MATH(expm1)(a)) \
    X(__VA_ARGS__, IXV_LOG, T, MATH(log)(a)) \
    X(__VA_ARGS__, IXV_LOG2, T, MATH(log2)(a)) \
    X(__VA_ARGS__, IXV_LOG10, T, MATH(log10)(a)) \
    X(__VA_ARGS__, IXV_LOG1P, T, MATH(log1p)(a)) \
    X(__VA_ARGS__, IXV_SIN, T, MATH(sin)(a)) \
    X(__VA_ARGS__, IXV_COS, T, MATH(cos)(a)) \
    X(__VA_ARGS__, IXV_TAN, T, MATH(tan)(a)) \
    X(__VA_ARGS__, IXV_ASIN, T, MATH(asin)(a)) \
    X(__VA_ARGS__, IXV_ACOS, T, MATH(acos)(a)) \
    X(__VA_ARGS__, IXV_ATAN, T, MATH(atan)(a)) \
    X(__VA_ARGS__, IXV_SINH, T, MATH(sinh)(a)) \
    X(__VA_ARGS__, IXV_COSH, T, MATH(cosh)(a)) \
    X(__VA_ARGS__, IXV_TANH, T, MATH(tanh)(a)) \
    X(__VA_ARGS__, IXV_ASINH, T, MATH(asinh)(a)) \
    X(__VA_ARGS__, IXV_ACOSH, T, MATH(acosh)(a)) \
    X(__VA_ARGS__, IXV_ATANH, T, MATH(atanh)(a)) \
    X(__VA_ARGS__, IXV_ERF, T, MATH(erf)(a)) \
    X(__VA_ARGS__, IXV_ERFC, T, MATH(erfc)(a)) \
    X(__VA_ARGS__, IXV_IS_NAN, b8, a != a) \
    X(__VA_ARGS__, IXV_IS_INF, b8, isinf(a) != 0) \
    X(__VA_ARGS__, IXV_IS_FINITE, b8, isfinite(a) != 0) \
    X(__VA_ARGS__, IXV_REAL, T, a) \
    X(__VA_ARGS__, IXV_IMAG, T, 0) \
    X(__VA_ARGS__, IXV_CONJUGATE, T, a) \
    COMPARISONS(X, __VA_ARGS__)

#define COMPLEX_UPDATES(X, ...) \
    X(__VA_ARGS__, IXV_ADD, T, PAIR(T, a.re + b.re, a.im + b.im)) \
    X(__VA_ARGS__, IXV_SUBTRACT, T, PAIR(T, a.re - b.re, a.im - b.im)) \
    X(__VA_ARGS__, IXV_MULTIPLY, T, MATH(complex_multiply)(a, b)) \
    X(__VA_ARGS__, IXV_DIVIDE, T, MATH(complex_divide)(a, b)) \
    X(__VA_ARGS__, IXV_POWER, T, MATH(complex_power)(a, b))

#define COMPLEX_OTHERS(X, ...) \
    X(__VA_ARGS__, IXV_EQUAL, b8, a.re == b.re && a.im == b.im) \
    X(__VA_ARGS__, IXV_NOT_EQUAL, b8, a.re != b.re || a.im != b.im) \
    X(__VA_ARGS__, IXV_COMPLEX, T, PAIR(T, a.re, b.re)) \
    X(__VA_ARGS__, IXV_NEGATE, T, PAIR(T, -a.re, -a.im)) \
    X(__VA_ARGS__, IXV_ABS, P, MATH(hypot)(a.re, a.im)) \
    X(__VA_ARGS__, IXV_SQRT, T, MATH(complex_sqrt)(a)) \
    X(__VA_ARGS__, IXV_EXP, T, MATH(complex_exp)(a)) \
    X(__VA_ARGS__, IXV_LOG, T, MATH(complex_log)(a)) \
    X(__VA_ARGS__, IXV_SIN, T, MATH(turn_right)(MATH(complex_sinh)(MATH(turn_left)(a)))) \
    X(__VA_ARGS__, IXV_COS, T, MATH(complex_cosh)(MATH(turn_left)(a))) \
    X(__VA_ARGS__, IXV_TAN, T, MATH(turn_right)(MATH(complex_tanh)(MATH(turn_left)(a)))) \
    X(__VA_ARGS__, IXV_SINH, T, MATH(complex_sinh)(a)) \
    X(__VA_ARGS__, IXV_COSH, T, MATH(complex_cosh)(a)) \
    X(__VA_ARGS__, IXV_TANH, T, MATH(complex_tanh)(a)) \
    X(__VA_ARGS__, IXV_IS_NAN, b8, a.re != a.re || a.im != a.im) \
    X(__VA_ARGS__, IXV_IS_INF, b8, isinf(a.re) || isinf(a.im)) \
    X(__VA_ARGS__, IXV_IS_FINITE, b8, isfinite(a.re) && isfinite(a.im)) \
    X(__VA_ARGS__, IXV_REAL, P, a.re) \
    X(__VA_ARGS__, IXV_IMAG, P, a.im) \
    X(__VA_ARGS__, IXV_CONJUGATE, T, PAIR(T, a.re, -a.im))

/* The halves are computed as f32. */
#define HALF_UPDATES(X, ...)
#define HALF_OTHERS(X, ...)
#define BRAIN_UPDATES(X, ...)
#define BRAIN_OTHERS(X, ...)

/* clang-format on */

#define ARITHMETIC(family, X, ...) family##_UPDATES(X, __VA_ARGS__) family##_OTHERS(X, __VA_ARGS__)

#endif
