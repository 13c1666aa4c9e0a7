/* Making expressions. */
#include "api/require.h"
#include "array/expression.h"
#include "array/fold.h"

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

ixv_error *ixv_assert(ixv_array *a, ixv_array *code, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_array(a, "a"));
    TRY(require_array(code, "code"));
    Array node;
    TRY(assert_describe(&node, a, code));
    return array_publish(&node, out);
}

ixv_error *ixv_stack(int32_t count, ixv_array *const *parts, int32_t axis, ixv_array **out) {
    REQUIRE_OUT(out);
    if (count < 1 || count > IXV_MAX_ROW)
        return error_new(count < 1 ? IXV_ERROR_ARGUMENT : IXV_ERROR_LIMIT,
                         "`count` is %d, but a stack has 1 to %d parts", count, IXV_MAX_ROW);
    TRY(require_pointer((const void *)parts, "parts"));
    for (int k = 0; k < count; k++)
        TRY(require_array(parts[k], "parts"));
    return stack_new(count, parts, axis, out);
}

ixv_error *ixv_reduce_lazy(ixv_array *src, int32_t op, int32_t count, const int32_t *axes, ixv_array **out) {
    REQUIRE_OUT(out);
    unsigned bits;
    TRY(require_array(src, "src"));
    TRY(require_reduced_axes(src, count, axes, &bits));
    TRY(require_op(op, 2));
    Array node;
    TRY(fold_describe(&node, src, op, bits));
    return array_publish(&node, out);
}

ixv_error *ixv_range(int64_t first, int64_t count, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_count(count, "count"));
    Array node;
    TRY(counter_describe(&node, &(Shape){1, {count}}, 0, first));
    return array_publish(&node, out);
}

ixv_error *ixv_bits(ixv_array *bytes, int64_t offset, int64_t count, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_array(bytes, "bytes"));
    Array node;
    TRY(bits_describe(&node, bytes, offset, count));
    return array_publish(&node, out);
}
