/* A mask as an index, as ixv_view_masked_axes and ixv_masked_aligns describe it. */
#include "array/view.h"

Error *mask_cover_axes(Array *parent, int axis, Array *mask, Array **out) {
    TRY(view_check_mask(mask));
    int ndim = mask->shape.ndim;
    if (ndim == 0 || axis < 0 || axis > parent->shape.ndim - ndim ||
        memcmp(mask->shape.sizes, parent->shape.sizes + axis, (size_t)ndim * sizeof(int64_t)) != 0)
        return error_new(IXV_ERROR_RANGE, "a mask of shape %s does not match shape %s from axis %d on",
                         SHAPE_TEXT(&mask->shape), SHAPE_TEXT(&parent->shape), axis);
    Shape padded = mask->shape;
    while (padded.ndim < parent->shape.ndim - axis)
        padded.sizes[padded.ndim++] = 1;
    Array node, aligned;
    TRY(reshape_describe(&aligned, mask, &padded));
    TRY(masked_describe(&node, parent, padded.ndim > ndim ? &aligned : mask));
    node.indexed = (Indexed){.first = axis, .ndim = ndim};
    return array_publish_tree(&node, out);
}

static bool covers_axes(const Array *array) {
    return array->kind == NODE_MASKED && array->indexed.ndim > 0;
}

/* A mask is padded up to the last axis, so equal ones are equally far from it. */
static bool has_same_masks(const Array *a, const Array *b) {
    for (; covers_axes(a) && covers_axes(b); a = a->inputs[0], b = b->inputs[0])
        if (a->indexed.ndim != b->indexed.ndim || !array_same(a->inputs[1], b->inputs[1]))
            return false;
    return !covers_axes(a) && !covers_axes(b);
}

bool mask_aligns(const Array *dst, const Array *src) {
    Shape room = dst->shape; /* the sizes that the source may have, beside 1 */
    if (covers_axes(src) && !has_same_masks(dst, src))
        return false;
    int kept_ndim = room.ndim;
    for (const Array *view = dst; !covers_axes(src) && covers_axes(view); view = view->inputs[0]) {
        /* Where several axes become one, the earlier ones no longer meet the same axes of the source. */
        int first = view->indexed.first, ndim = view->indexed.ndim;
        for (int axis = ndim > 1 ? 0 : first; axis < first + ndim; axis++)
            room.sizes[axis] = 1;
        kept_ndim -= ndim - 1;
    }
    for (int axis = 0, at = room.ndim - src->shape.ndim; axis < src->shape.ndim; axis++, at++)
        if (src->shape.sizes[axis] != 1 && (at < 0 || src->shape.sizes[axis] != room.sizes[at]))
            return false;
    return kept_ndim == room.ndim || src->shape.ndim <= kept_ndim;
}
