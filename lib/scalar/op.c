#include "scalar/op.h"

#include "scalar/arithmetic.h"

static const OpInfo ops[OP_LIMIT] = {
    [IXV_ADD] = {"add", 2, .typing = TYPING_KEEP, .modular = true},
    [IXV_SUBTRACT] = {"subtract", 2, .typing = TYPING_KEEP, .modular = true},
    [IXV_MULTIPLY] = {"multiply", 2, .typing = TYPING_KEEP, .modular = true},
    [IXV_DIVIDE] = {"divide", 2, .typing = TYPING_QUOTIENT},
    [IXV_FLOOR_DIVIDE] = {"floor_divide", 2, .typing = TYPING_NUMBER, .integer_fault = FAULT_DIVISION},
    [IXV_FLOOR_REMAINDER] = {"floor_remainder", 2, .typing = TYPING_NUMBER, .integer_fault = FAULT_DIVISION},
    [IXV_TRUNC_DIVIDE] = {"trunc_divide", 2, .typing = TYPING_NUMBER, .integer_fault = FAULT_DIVISION},
    [IXV_TRUNC_REMAINDER] = {"trunc_remainder", 2, .typing = TYPING_NUMBER, .integer_fault = FAULT_DIVISION},
    [IXV_POWER] = {"power", 2, .typing = TYPING_NUMBER, .integer_fault = FAULT_POWER},
    [IXV_MINIMUM] = {"minimum", 2, .typing = TYPING_KEEP},
    [IXV_MAXIMUM] = {"maximum", 2, .typing = TYPING_KEEP},
    [IXV_AND] = {"and", 2, .typing = TYPING_KEEP, .modular = true},
    [IXV_OR] = {"or", 2, .typing = TYPING_KEEP, .modular = true},
    [IXV_XOR] = {"xor", 2, .typing = TYPING_KEEP, .modular = true},
    [IXV_SHIFT_LEFT] = {"shift_left", 2, .typing = TYPING_NUMBER},
    [IXV_SHIFT_RIGHT] = {"shift_right", 2, .typing = TYPING_NUMBER},
    [IXV_EQUAL] = {"equal", 2, .typing = TYPING_COMPARE},
    [IXV_NOT_EQUAL] = {"not_equal", 2, .typing = TYPING_COMPARE},
    [IXV_LESS] = {"less", 2, .typing = TYPING_COMPARE},
    [IXV_LESS_EQUAL] = {"less_equal", 2, .typing = TYPING_COMPARE},
    [IXV_GREATER] = {"greater", 2, .typing = TYPING_COMPARE},
    [IXV_GREATER_EQUAL] = {"greater_equal", 2, .typing = TYPING_COMPARE},
    [IXV_LOGICAL_AND] = {"logical_and", 2, .typing = TYPING_LOGICAL},
    [IXV_LOGICAL_OR] = {"logical_or", 2, .typing = TYPING_LOGICAL},
    [IXV_LOGICAL_XOR] = {"logical_xor", 2, .typing = TYPING_LOGICAL},
    [IXV_ATAN2] = {"atan2", 2, .typing = TYPING_FLOAT},
    [IXV_HYPOT] = {"hypot", 2, .typing = TYPING_FLOAT},
    [IXV_COPYSIGN] = {"copysign", 2, .typing = TYPING_FLOAT},
    [IXV_COMPLEX] = {"complex", 2, .typing = TYPING_COMPLEX},
    [IXV_NEGATE] = {"negate", 1, .typing = TYPING_KEEP},
    [IXV_ABS] = {"abs", 1, .typing = TYPING_KEEP},
    [IXV_SIGN] = {"sign", 1, .typing = TYPING_KEEP},
    [IXV_NOT] = {"not", 1, .typing = TYPING_KEEP},
    [IXV_LOGICAL_NOT] = {"logical_not", 1, .typing = TYPING_LOGICAL},
    [IXV_FLOOR] = {"floor", 1, .typing = TYPING_KEEP},
    [IXV_CEIL] = {"ceil", 1, .typing = TYPING_KEEP},
    [IXV_TRUNC] = {"trunc", 1, .typing = TYPING_KEEP},
    [IXV_ROUND] = {"round", 1, .typing = TYPING_KEEP},
    [IXV_SQRT] = {"sqrt", 1, .typing = TYPING_FLOAT},
    [IXV_CBRT] = {"cbrt", 1, .typing = TYPING_FLOAT},
    [IXV_EXP] = {"exp", 1, .typing = TYPING_FLOAT},
    [IXV_EXP2] = {"exp2", 1, .typing = TYPING_FLOAT},
    [IXV_EXPM1] = {"expm1", 1, .typing = TYPING_FLOAT},
    [IXV_LOG] = {"log", 1, .typing = TYPING_FLOAT},
    [IXV_LOG2] = {"log2", 1, .typing = TYPING_FLOAT},
    [IXV_LOG10] = {"log10", 1, .typing = TYPING_FLOAT},
    [IXV_LOG1P] = {"log1p", 1, .typing = TYPING_FLOAT},
    [IXV_SIN] = {"sin", 1, .typing = TYPING_FLOAT},
    [IXV_COS] = {"cos", 1, .typing = TYPING_FLOAT},
    [IXV_TAN] = {"tan", 1, .typing = TYPING_FLOAT},
    [IXV_ASIN] = {"asin", 1, .typing = TYPING_FLOAT},
    [IXV_ACOS] = {"acos", 1, .typing = TYPING_FLOAT},
    [IXV_ATAN] = {"atan", 1, .typing = TYPING_FLOAT},
    [IXV_SINH] = {"sinh", 1, .typing = TYPING_FLOAT},
    [IXV_COSH] = {"cosh", 1, .typing = TYPING_FLOAT},
    [IXV_TANH] = {"tanh", 1, .typing = TYPING_FLOAT},
    [IXV_ASINH] = {"asinh", 1, .typing = TYPING_FLOAT},
    [IXV_ACOSH] = {"acosh", 1, .typing = TYPING_FLOAT},
    [IXV_ATANH] = {"atanh", 1, .typing = TYPING_FLOAT},
    [IXV_ERF] = {"erf", 1, .typing = TYPING_FLOAT},
    [IXV_ERFC] = {"erfc", 1, .typing = TYPING_FLOAT},
    [IXV_IS_NAN] = {"is_nan", 1, .typing = TYPING_KEEP},
    [IXV_IS_INF] = {"is_inf", 1, .typing = TYPING_KEEP},
    [IXV_IS_FINITE] = {"is_finite", 1, .typing = TYPING_KEEP},
    [IXV_REAL] = {"real", 1, .typing = TYPING_KEEP},
    [IXV_IMAG] = {"imag", 1, .typing = TYPING_KEEP},
    [IXV_CONJUGATE] = {"conjugate", 1, .typing = TYPING_NUMBER},
};

typedef enum Result { RESULT_NONE, RESULT_T, RESULT_P, RESULT_b8 } Result;

typedef struct Row {
    const char *expression;
    Result result;
} Row;

#define ROW(unused, op, result, expression) [op] = {#expression, RESULT_##result},
static const Row rows[FAMILY_LIMIT][OP_LIMIT] = {
    [FAMILY_BOOL] = {ARITHMETIC(BOOL, ROW, 0)},         [FAMILY_SIGNED] = {ARITHMETIC(SIGNED, ROW, 0)},
    [FAMILY_UNSIGNED] = {ARITHMETIC(UNSIGNED, ROW, 0)}, [FAMILY_REAL] = {ARITHMETIC(REAL, ROW, 0)},
    [FAMILY_COMPLEX] = {ARITHMETIC(COMPLEX, ROW, 0)},
};

static const Row *row_of(int op, int dtype) {
    return &rows[dtype_family(dtype_computed(dtype))][op];
}

const OpInfo *op_info(int op) {
    return op > 0 && op < OP_LIMIT && ops[op].name ? &ops[op] : NULL;
}

bool op_is_update(int op) {
#define MARK(unused, op, result, expression) [op] = true,
    static const bool on_integers[OP_LIMIT] = {SIGNED_UPDATES(MARK, 0)};
    static const bool on_floats[OP_LIMIT] = {REAL_UPDATES(MARK, 0)};
    return on_integers[op] || on_floats[op];
}

int op_operand_dtype(int op, int promoted) {
    bool whole = dtype_category(promoted) < CATEGORY_FLOAT;
    switch (ops[op].typing) {
    case TYPING_NUMBER:
    case TYPING_COMPARE:
        return promoted == IXV_BOOL ? IXV_I8 : promoted;
    case TYPING_FLOAT:
        return whole ? dtype_promote(promoted, IXV_F16) : promoted;
    case TYPING_QUOTIENT:
        return whole ? IXV_F64 : promoted;
    case TYPING_LOGICAL:
        return IXV_BOOL;
    case TYPING_COMPLEX:
        return dtype_promote(promoted, IXV_COMPLEX64);
    default:
        return promoted;
    }
}

int op_result_dtype(int op, int dtype) {
    switch (row_of(op, dtype)->result) {
    case RESULT_T:
        return dtype;
    case RESULT_P:
        return dtype_real(dtype);
    case RESULT_b8:
        return IXV_BOOL;
    default:
        return 0;
    }
}

const char *op_expression(int op, int dtype) {
    return row_of(op, dtype)->expression;
}

int op_aggregator(int op, int stored_dtype, int value_dtype) {
    bool exact = dtype_is_integer(value_dtype) && stored_dtype == value_dtype;
    if (!exact && dtype_category(value_dtype) < CATEGORY_FLOAT)
        return 0;
    if (op == IXV_ADD || op == IXV_SUBTRACT)
        return IXV_ADD;
    if (op == IXV_MINIMUM || op == IXV_MAXIMUM)
        return op;
    if (op == IXV_MULTIPLY || (op == IXV_DIVIDE && dtype_category(value_dtype) == CATEGORY_FLOAT))
        return IXV_MULTIPLY;
    return exact && (op == IXV_AND || op == IXV_OR || op == IXV_XOR) ? op : 0;
}

static u64 integer_identity(int aggregator, int dtype) {
    u64 ones = ~(u64)0 >> (64 - 8 * dtype_size(dtype));
    u64 greatest = dtype_family(dtype) == FAMILY_SIGNED ? ones >> 1 : ones;
    switch (aggregator) {
    case IXV_MULTIPLY:
        return 1;
    case IXV_AND:
        return ones;
    case IXV_MINIMUM:
        return greatest;
    case IXV_MAXIMUM:
        return ones ^ greatest;
    default:
        return 0;
    }
}

Value op_identity(int aggregator, int dtype) {
    if (dtype_is_integer(dtype))
        return (Value){.words = {integer_identity(aggregator, dtype)}};
    if (aggregator == IXV_MULTIPLY)
        return value_convert((Value){.as_i64 = 1}, IXV_I64, dtype);
    /* Adding +0 would change -0. */
    f64 part = aggregator == IXV_ADD ? -0.0 : aggregator == IXV_MINIMUM ? INFINITY : -INFINITY;
    if (dtype_real(dtype) == IXV_F64)
        return (Value){.words = {f64_bits(part), dtype == IXV_F64 ? 0 : f64_bits(part)}};
    u64 bits = f32_bits((f32)part);
    return (Value){.words = {dtype == IXV_F32 ? bits : bits << 32 | bits}};
}
