#include "scalar/dtype.h"

#include "scalar/convert.h"

#define ROW(unused, dtype, T, name, family, P, U) \
    [dtype] = {name, #T, #family, #P, #U, FAMILY_##family, sizeof(T), sizeof(P)},
const DtypeInfo dtype_table[DTYPE_LIMIT] = {DTYPES(ROW, 0)};

static int find(Family family, int size) {
    for (int dtype = 1; dtype < DTYPE_LIMIT; dtype++)
        if (dtype_family(dtype) == family && dtype_size(dtype) == size)
            return dtype;
    return 0;
}

int dtype_real(int dtype) {
    return dtype_family(dtype) == FAMILY_COMPLEX ? find(FAMILY_REAL, dtype_size(dtype) / 2) : dtype;
}

static int promote_integers(int a, int b) {
    if (dtype_family(a) == dtype_family(b))
        return dtype_size(a) > dtype_size(b) ? a : b;
    int with_sign = dtype_family(a) == FAMILY_SIGNED ? a : b;
    int without = with_sign == a ? b : a;
    if (dtype_size(with_sign) > dtype_size(without))
        return with_sign;
    return without == IXV_U64 ? IXV_F64 : find(FAMILY_SIGNED, 2 * dtype_size(without));
}

/* The size of the float that stands for a type: twice an integer's, so that it holds every value. */
static int float_size(int dtype) {
    if (!dtype_is_integer(dtype))
        return dtype_size(dtype_real(dtype));
    return dtype_size(dtype) < 8 ? 2 * dtype_size(dtype) : 8;
}

int dtype_promote(int a, int b) {
    if (a == b || b == IXV_BOOL)
        return a;
    if (a == IXV_BOOL)
        return b;
    if (dtype_is_integer(a) && dtype_is_integer(b))
        return promote_integers(a, b);
    int size = float_size(a) > float_size(b) ? float_size(a) : float_size(b);
    if (dtype_family(a) == FAMILY_COMPLEX || dtype_family(b) == FAMILY_COMPLEX)
        return find(FAMILY_COMPLEX, 2 * size);
    if (size > 2)
        return find(FAMILY_REAL, size);
    if (dtype_is_integer(a) || dtype_is_integer(b))
        return dtype_is_integer(a) ? b : a;
    return IXV_F32;
}

void dtype_range(int dtype, f64 *lowest, f64 *above) {
    bool has_sign = dtype_family(dtype) == FAMILY_SIGNED;
    *above = ldexp(1, 8 * dtype_size(dtype) - has_sign);
    *lowest = has_sign ? -*above : 0;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define WIDEN(unused, dtype, T, name, family, Real, Unsigned) \
    if (from == dtype) {                                      \
        T a;                                                  \
        memcpy(&a, &value, sizeof a);                         \
        wide = CONVERT(family, COMPLEX, c128, f64, a);        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

Value value_convert(Value value, int from, int to) {
    c128 wide = {0};
    DTYPES(WIDEN, 0)
    if (to == IXV_BOOL)
        return (Value){.words = {wide.re != 0}};
    if (dtype_is_integer(to)) /* only a narrower integer is sure to be exact as a double */
        return dtype_size(from) == 8 ? value : (Value){.as_i64 = (i64)wide.re};
    if (dtype_real(to) == IXV_F64)
        return (Value){.as_c128 = wide};
    return (Value){.words = {(u64)f32_bits((f32)wide.im) << 32 | f32_bits((f32)wide.re)}};
}
