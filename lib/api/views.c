/* Making views. */
#include "api/require.h"
#include "array/reinterpret.h"
#include "array/view.h"
#include "ops/compact.h"

ixv_error *ixv_view(ixv_array *parent, int32_t axis, ixv_array *index, uint32_t flags, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_index(index, "index"));
    TRY(require_flags(flags, VIEW_FLAGS));
    return ixv_view_paired(parent, 1, &axis, &index, flags, out);
}

ixv_error *ixv_view_paired(ixv_array *parent, int32_t count, const int32_t *axes, ixv_array *const *indices,
                           uint32_t flags, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_array(parent, "parent"));
    if (count < 1)
        return error_new(IXV_ERROR_ARGUMENT, "`count` is %d, but a view needs at least one index", count);
    TRY(require_axes(count, "count", axes, "axes"));
    TRY(require_pointer(indices, "indices"));
    for (int k = 0; k < count; k++)
        TRY(require_index(indices[k], "indices"));
    TRY(require_flags(flags, VIEW_FLAGS | IXV_ROW_POSITIONS | IXV_ROW_ELEMENTS));
    Array node;
    TRY(view_describe(&node, parent, count, axes, indices, flags));
    return array_publish(&node, out);
}

ixv_error *ixv_view_masked(ixv_array *parent, ixv_array *mask, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_array(parent, "parent"));
    TRY(require_array(mask, "mask"));
    Array node;
    TRY(masked_describe(&node, parent, mask));
    return array_publish(&node, out);
}

ixv_error *ixv_view_masked_axes(ixv_array *parent, int32_t axis, ixv_array *mask, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_array(parent, "parent"));
    TRY(require_array(mask, "mask"));
    return mask_cover_axes(parent, axis, mask, out);
}

int32_t ixv_masked_aligns(const ixv_array *dst, const ixv_array *src) {
    return handle_is(dst, HANDLE_ARRAY) && handle_is(src, HANDLE_ARRAY) && mask_aligns(dst, src);
}

ixv_error *ixv_nonzero(ixv_queue *queue, ixv_array *mask, int32_t count, uint32_t flags, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_axes(count, "count", out, "out"));
    for (int k = 0; k < count; k++)
        out[k] = NULL;
    TRY(require_queue(queue));
    TRY(require_array(mask, "mask"));
    TRY(require_flags(flags, IXV_ONE_BASED));
    if (mask->shape.ndim == 0)
        return error_new(IXV_ERROR_SHAPE, "a mask needs at least one axis, but has shape ()");
    if (count != 1 && count != mask->shape.ndim)
        return error_new(IXV_ERROR_SHAPE, "`count` is %d, but must be 1 or the number of axes of shape %s",
                         count, SHAPE_TEXT(&mask->shape));
    return ops_nonzero(queue, mask, count, flags & IXV_ONE_BASED ? 1 : 0, out);
}

ixv_error *ixv_slice(ixv_array *parent, int32_t axis, int64_t start, int64_t count, int64_t step,
                     ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_array(parent, "parent"));
    TRY(require_count(count, "count"));
    if (!step)
        return error_new(IXV_ERROR_ARGUMENT, "`step` is 0, but a slice must move along its axis");
    Array node;
    TRY(slice_describe(&node, parent, axis, start, count, step));
    return array_publish(&node, out);
}

ixv_error *ixv_select(ixv_array *parent, int32_t axis, int64_t position, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_array(parent, "parent"));
    Array node;
    TRY(select_describe(&node, parent, axis, 1, &position));
    return array_publish(&node, out);
}

ixv_error *ixv_permute(ixv_array *parent, int32_t ndim, const int32_t *axes, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_array(parent, "parent"));
    TRY(require_axes(ndim, "ndim", axes, "axes"));
    if (ndim != parent->shape.ndim)
        return error_new(IXV_ERROR_SHAPE, "`ndim` is %d, but the parent has shape %s", ndim,
                         SHAPE_TEXT(&parent->shape));
    Array node;
    TRY(permute_describe(&node, parent, axes));
    return array_publish(&node, out);
}

static Error *give_shape(Error *(*describe)(Array *, Array *, const Shape *), Array *parent, int32_t ndim,
                         const int64_t *sizes, Array **out) {
    REQUIRE_OUT(out);
    Shape shape;
    TRY(require_array(parent, "parent"));
    TRY(require_shape(ndim, sizes, &shape));
    Array node;
    TRY(describe(&node, parent, &shape));
    return array_publish(&node, out);
}

ixv_error *ixv_reshape(ixv_array *parent, int32_t ndim, const int64_t *shape, ixv_array **out) {
    return give_shape(reshape_describe, parent, ndim, shape, out);
}

ixv_error *ixv_broadcast(ixv_array *parent, int32_t ndim, const int64_t *shape, ixv_array **out) {
    return give_shape(broadcast_describe, parent, ndim, shape, out);
}

ixv_error *ixv_reinterpret(ixv_array *a, int32_t dtype, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_array(a, "a"));
    TRY(require_dtype(dtype, "dtype"));
    return reinterpret_new(a, dtype, out);
}
