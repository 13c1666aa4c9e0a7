/* Making expressions. */
#include "api/require.h"
#include "array/expression.h"
#include "array/fold.h"
#include "array/temporal.h"

ixv_error *ixv_unary(int32_t op, ixv_array *a, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_op(op, 1));
    TRY(require_array(a, "a"));
    if (a->unit)
        return temporal_operator(op, a, NULL, out);
    Array node;
    TRY(operator_describe(&node, op, a, NULL));
    return array_publish(&node, out);
}

ixv_error *ixv_binary(int32_t op, ixv_array *a, ixv_array *b, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_op(op, 2));
    TRY(require_array(a, "a"));
    TRY(require_array(b, "b"));
    if (a->unit || b->unit)
        return temporal_operator(op, a, b, out);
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
    Rescaled left, right;
    const Unit *unit;
    TRY(temporal_unify("where", a, b, &left, &right, &unit));
    TRY(where_describe(&node, condition, left.array, right.array));
    return temporal_publish(&node, unit, out);
}

ixv_error *ixv_nullable(ixv_array *values, ixv_array *validity, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_array(values, "values"));
    TRY(require_array(validity, "validity"));
    Array node;
    TRY(nullable_describe(&node, values, validity));
    return array_publish(&node, out);
}

ixv_error *ixv_is_null(ixv_array *a, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_array(a, "a"));
    Array valid, node;
    TRY(operator_describe(&node, IXV_LOGICAL_NOT, validity_describe(&valid, a), NULL));
    return array_publish_tree(&node, out);
}

ixv_error *ixv_fill_null(ixv_array *a, ixv_array *value, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_array(a, "a"));
    TRY(require_array(value, "value"));
    Array node;
    Rescaled left, right;
    const Unit *unit;
    TRY(temporal_unify("fill_null", a, value, &left, &right, &unit));
    TRY(filled_describe(&node, left.array, right.array));
    return temporal_publish(&node, unit, out);
}

ixv_error *ixv_as_time(ixv_array *a, const char *format, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_array(a, "a"));
    TRY(require_pointer(format, "format"));
    const Unit *unit;
    TRY(unit_find(format, &unit));
    if (!unit)
        return error_new(IXV_ERROR_TYPE,
                         "`format` is \"%.100s\", which is not that of a date, time or duration", format);
    return temporal_label(a, unit, out);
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
    for (int k = 1; k < count; k++)
        if (parts[k]->unit != parts[0]->unit)
            return error_new(IXV_ERROR_TYPE, "part 0 of a stack is %s, but part %d is %s",
                             UNIT_TEXT(parts[0]->unit), k, UNIT_TEXT(parts[k]->unit));
    return temporal_keep(stack_new(count, parts, axis, out), parts[0], out);
}

ixv_error *ixv_reduce_lazy(ixv_array *src, int32_t op, int32_t count, const int32_t *axes, ixv_array **out) {
    REQUIRE_OUT(out);
    unsigned bits;
    TRY(require_array(src, "src"));
    TRY(require_reduced_axes(src, count, axes, &bits));
    TRY(require_op(op, 2));
    Array node;
    TRY(temporal_check_reduction(src, op));
    TRY(fold_describe(&node, src, op, bits));
    return temporal_keep(array_publish(&node, out), src, out);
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
