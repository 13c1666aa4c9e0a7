/* Making expressions. */
#include "api/require.h"
#include "array/expression.h"

ixv_error *ixv_unary(int32_t op, ixv_array *a, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_op(op, 1));
    TRY(require_array(a, "a"));
    Array node;
    TRY(operator_describe(&node, op, a, NULL));
    return array_publish(&node, out);
}

ixv_error *ixv_binary(int32_t op, ixv_array *a, ixv_array *b, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_op(op, 2));
    TRY(require_array(a, "a"));
    TRY(require_array(b, "b"));
    Array node;
    TRY(operator_describe(&node, op, a, b));
    return array_publish(&node, out);
}

ixv_error *ixv_where(ixv_array *condition, ixv_array *a, ixv_array *b, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_array(condition, "condition"));
    TRY(require_array(a, "a"));
    TRY(require_array(b, "b"));
    Array node;
    TRY(where_describe(&node, condition, a, b));
    return array_publish(&node, out);
}

ixv_error *ixv_cast(ixv_array *a, int32_t dtype, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_array(a, "a"));
    TRY(require_dtype(dtype, "dtype"));
    Array node;
    TRY(cast_describe(&node, a, dtype));
    return array_publish(&node, out);
}
