#include "array/view.h"

#include <inttypes.h>

#include "array/layout.h"

static Error *check_axis(const Array *parent, int axis) {
    if (axis >= 0 && axis < parent->shape.ndim)
        return NULL;
    return error_new(IXV_ERROR_SHAPE, "an array of shape %s has no axis %d", SHAPE_TEXT(&parent->shape),
                     axis);
}

Error *view_collect_axes(const Array *parent, int count, const int32_t *axes, unsigned *chosen) {
    *chosen = 0;
    for (int k = 0; k < count; k++) {
        TRY(check_axis(parent, axes[k]));
        if (*chosen >> axes[k] & 1)
            return error_new(IXV_ERROR_SHAPE, "axis %d is given twice", axes[k]);
        *chosen |= 1U << axes[k];
    }
    return NULL;
}

static Error *check_index(const Array *parent, int axis, const Array *index, uint32_t flags) {
    if (index->kind == NODE_PREPARED && index->prepared.extent != parent->shape.sizes[axis])
        return error_new(IXV_ERROR_SHAPE,
                         "the index was prepared for an extent of %" PRId64
                         ", but the axis has size %" PRId64,
                         index->prepared.extent, parent->shape.sizes[axis]);
    if (index->kind == NODE_PREPARED)
        return NULL;
    if (!dtype_is_integer(index->dtype))
        return error_new(IXV_ERROR_TYPE, "an index must be of an integer type, not %s",
                         dtype_name(index->dtype));
    if ((flags & (IXV_CLIP | IXV_WRAP)) && parent->shape.sizes[axis] == 0 && shape_count(&index->shape) > 0)
        return error_new(IXV_ERROR_RANGE, "cannot %s an index into axis %d, which has size 0",
                         flags & IXV_CLIP ? "clip" : "wrap", axis);
    return NULL;
}

/* A mode that governs no index must be that of the prepared ones, or none. */
static Error *check_mode(int count, Array *const *indices, uint32_t mode) {
    static const char *const names[] = {"checked", "strict", "inbounds", "skip", "clip", "wrap"};
    const Array *other = NULL;
    for (int k = 0; mode && k < count; k++) {
        if (indices[k]->kind != NODE_PREPARED)
            return NULL;
        other = indices[k]->prepared.mode == mode ? other : indices[k];
    }
    if (!other)
        return NULL;
    return error_new(IXV_ERROR_ARGUMENT,
                     "`flags` has the mode %s, but the index was prepared in the mode %s, which it keeps",
                     names[__builtin_ffs((int)mode)], names[__builtin_ffs((int)other->prepared.mode)]);
}

Error *view_describe(Array *node, Array *parent, int count, const int32_t *axes, Array *const *indices,
                     uint32_t flags) {
    unsigned chosen;
    TRY(view_collect_axes(parent, count, axes, &chosen));
    TRY(check_mode(count, indices, flags & IXV_MODE_MASK));
    Shape spanned = indices[0]->shape;
    for (int k = 0; k < count; k++) {
        TRY(check_index(parent, axes[k], indices[k], flags));
        if (k > 0)
            TRY(shape_join(&spanned, &indices[k]->shape, "indices"));
    }
    int ndim = parent->shape.ndim - count + spanned.ndim;
    if (ndim > MAX_AXES)
        return error_new(IXV_ERROR_LIMIT, "the view would have %d axes, and the limit is %d", ndim, MAX_AXES);
    int lowest = __builtin_ctz(chosen);
    int first = chosen >> lowest == (1U << count) - 1 ? lowest : 0;

    array_start(node, NODE_INDEXED, parent->dtype, &parent->shape);
    node->shape.ndim = ndim;
    for (int axis = 0; axis < spanned.ndim; axis++)
        node->shape.sizes[first + axis] = spanned.sizes[axis];
    for (int axis = first, kept = first + spanned.ndim; axis < parent->shape.ndim; axis++)
        if (!(chosen >> axis & 1))
            node->shape.sizes[kept++] = parent->shape.sizes[axis];
    node->indexed = (Indexed){.flags = flags, .first = first, .ndim = spanned.ndim};
    node->has_skips = flags & IXV_SKIP;
    array_attach(node, parent);
    for (int k = 0; k < count; k++) {
        node->has_inbounds |= flags & IXV_INBOUNDS && indices[k]->kind != NODE_PREPARED;
        node->indexed.axes[k] = (int8_t)axes[k];
        array_attach(node, indices[k]);
    }
    return shape_check(&node->shape);
}

Error *view_check_mask(const Array *mask) {
    if (mask->dtype == IXV_BOOL)
        return NULL;
    return error_new(IXV_ERROR_TYPE, "a mask must be of type bool, not %s", dtype_name(mask->dtype));
}

Error *masked_describe(Array *node, Array *parent, Array *mask) {
    TRY(view_check_mask(mask));
    if (!shape_stretches(&mask->shape, &parent->shape))
        return error_new(IXV_ERROR_SHAPE, "cannot broadcast a mask of shape %s to an array of shape %s",
                         SHAPE_TEXT(&mask->shape), SHAPE_TEXT(&parent->shape));
    array_start(node, NODE_MASKED, parent->dtype, &parent->shape);
    node->indexed = (Indexed){0};
    node->has_skips = true;
    array_attach(node, parent);
    array_attach(node, mask);
    node->has_nulls = parent->has_nulls; /* a mask drops its own */
    return NULL;
}

static void start_like_memory(Array *node, const Array *memory, const Shape *shape) {
    array_start(node, NODE_MEMORY, memory->dtype, shape);
    node->unit = memory->unit;
    node->device = memory->device;
    node->memory = memory->memory;
}

/* Memory with a map applied is memory again. Any other parent keeps the map until it is used. */
static Error *remap(Array *node, Array *parent, const Shape *shape, const AxisMap *map) {
    if (parent->kind != NODE_MEMORY) {
        array_start(node, NODE_REMAPPED, parent->dtype, shape);
        memcpy(node->map, map, (size_t)parent->shape.ndim * sizeof *map);
        array_attach(node, parent);
        return NULL;
    }
    start_like_memory(node, parent, shape);
    shape_dense_strides(shape, node->memory.strides);
    if (shape_count(shape) == 0)
        return NULL;
    for (int axis = 0; axis < shape->ndim; axis++)
        if (shape->sizes[axis] > 1)
            node->memory.strides[axis] = 0;
    for (int axis = 0; axis < parent->shape.ndim; axis++) {
        int64_t stride = parent->memory.strides[axis];
        node->memory.data += map[axis].start * stride * dtype_size(parent->dtype);
        if (map[axis].axis >= 0 && shape->sizes[map[axis].axis] > 1)
            node->memory.strides[map[axis].axis] = map[axis].step * stride;
    }
    return NULL;
}

static void identity_map(AxisMap *map) {
    for (int axis = 0; axis < MAX_AXES; axis++)
        map[axis] = (AxisMap){axis, 0, 1};
}

Error *slice_describe(Array *node, Array *parent, int axis, int64_t start, int64_t count, int64_t step) {
    TRY(check_axis(parent, axis));
    int64_t size = parent->shape.sizes[axis], last;
    if (count > 0 && (start < 0 || start >= size || __builtin_mul_overflow(count - 1, step, &last) ||
                      __builtin_add_overflow(start, last, &last) || last < 0 || last >= size))
        return error_new(IXV_ERROR_RANGE,
                         "a slice of %" PRId64 " elements from %" PRId64 " in steps of %" PRId64
                         " is out of bounds for axis %d with size %" PRId64,
                         count, start, step, axis, size);
    Shape shape = parent->shape;
    shape.sizes[axis] = count;
    AxisMap map[MAX_AXES];
    identity_map(map);
    map[axis] = (AxisMap){axis, count > 0 ? start : 0, count > 1 ? step : 1};
    return remap(node, parent, &shape, map);
}

Error *select_describe(Array *node, Array *parent, int axis, int count, const int64_t *positions) {
    Shape shape = parent->shape;
    AxisMap map[MAX_AXES];
    identity_map(map);
    for (int k = 0; k < count; k++) {
        TRY(check_axis(parent, axis + k));
        int64_t size = parent->shape.sizes[axis + k];
        if (positions[k] < 0 || positions[k] >= size)
            return error_new(IXV_ERROR_RANGE,
                             "index %" PRId64 " is out of bounds for axis %d with size %" PRId64,
                             positions[k], axis + k, size);
        map[axis + k] = (AxisMap){-1, positions[k], 0};
    }
    shape.ndim -= count;
    for (int later = axis; later < shape.ndim; later++) {
        shape.sizes[later] = parent->shape.sizes[later + count];
        map[later + count].axis = later;
    }
    return remap(node, parent, &shape, map);
}

Error *permute_describe(Array *node, Array *parent, const int32_t *axes) {
    unsigned chosen;
    TRY(view_collect_axes(parent, parent->shape.ndim, axes, &chosen));
    Shape shape = parent->shape;
    AxisMap map[MAX_AXES];
    identity_map(map);
    for (int axis = 0; axis < shape.ndim; axis++) {
        shape.sizes[axis] = parent->shape.sizes[axes[axis]];
        map[axes[axis]].axis = axis;
    }
    return remap(node, parent, &shape, map);
}

/* The map of a reshape that only adds or drops axes of size 1, if that is all it does. */
static bool map_past_ones(const Shape *from, const Shape *to, AxisMap *map) {
    int next = 0;
    for (int axis = 0; axis < from->ndim; axis++) {
        map[axis] = (AxisMap){-1, 0, 0};
        if (from->sizes[axis] == 1)
            continue;
        while (next < to->ndim && to->sizes[next] == 1)
            next++;
        if (next == to->ndim || to->sizes[next] != from->sizes[axis])
            return false;
        map[axis] = (AxisMap){next++, 0, 1};
    }
    while (next < to->ndim && to->sizes[next] == 1)
        next++;
    return next == to->ndim;
}

Error *reshape_describe(Array *node, Array *parent, const Shape *shape) {
    TRY(shape_check(shape));
    if (shape_count(shape) != shape_count(&parent->shape))
        return error_new(
            IXV_ERROR_SHAPE, "cannot reshape %s, with %" PRId64 " elements, to %s, with %" PRId64,
            SHAPE_TEXT(&parent->shape), shape_count(&parent->shape), SHAPE_TEXT(shape), shape_count(shape));
    AxisMap map[MAX_AXES];
    identity_map(map);
    if (map_past_ones(&parent->shape, shape, map))
        return remap(node, parent, shape, map);
    if (parent->kind == NODE_MEMORY) {
        start_like_memory(node, parent, shape);
        if (layout_reshape(parent, shape, node->memory.strides))
            return NULL;
    }
    array_start(node, NODE_RESHAPED, parent->dtype, shape);
    array_attach(node, parent);
    return NULL;
}

Error *broadcast_describe(Array *node, Array *parent, const Shape *shape) {
    TRY(shape_check(shape));
    if (!shape_stretches(&parent->shape, shape))
        return error_new(IXV_ERROR_SHAPE, "cannot broadcast shape %s to %s", SHAPE_TEXT(&parent->shape),
                         SHAPE_TEXT(shape));
    AxisMap map[MAX_AXES];
    identity_map(map);
    int added = shape->ndim - parent->shape.ndim;
    for (int axis = 0; axis < parent->shape.ndim; axis++)
        map[axis] = parent->shape.sizes[axis] == 1 ? (AxisMap){-1, 0, 0} : (AxisMap){added + axis, 0, 1};
    return remap(node, parent, shape, map);
}

static bool is_broadcast(const Array *remapped) {
    int64_t distinct = 1;
    for (int axis = 0; axis < remapped->inputs[0]->shape.ndim; axis++)
        if (remapped->map[axis].axis >= 0)
            distinct *= remapped->shape.sizes[remapped->map[axis].axis];
    return distinct < shape_count(&remapped->shape);
}

/* One index with no repeats is enough, if it is not broadcast to its partners. */
static bool is_unique(const Array *view) {
    int64_t count = 1;
    for (int axis = 0; axis < view->indexed.ndim; axis++)
        count *= view->shape.sizes[view->indexed.first + axis];
    for (int k = 1; k < view->input_count; k++) {
        const Array *index = view->inputs[k];
        if (index->kind == NODE_PREPARED && index->prepared.most_repeats <= 1 &&
            shape_count(&index->shape) == count)
            return true;
    }
    return view->indexed.flags & IXV_UNIQUE;
}

Error *view_find_target(const Array *destination, const Array **memory, bool *repeats) {
    const Array *node = destination;
    *repeats = false;
    for (; array_is_view(node); node = node->inputs[0]) {
        if (node->kind == NODE_INDEXED && !is_unique(node))
            *repeats = true;
        if (node->kind == NODE_REMAPPED && is_broadcast(node))
            return error_new(IXV_ERROR_ARGUMENT,
                             "the destination is broadcast from shape %s to %s, so its elements coincide",
                             SHAPE_TEXT(&node->inputs[0]->shape), SHAPE_TEXT(&node->shape));
    }
    if (node->kind == NODE_NULLABLE)
        return error_new(
            IXV_ERROR_ARGUMENT,
            "the destination may hold nulls, so it is read-only. Write to a copy of its fill_null.");
    if (node->kind != NODE_MEMORY)
        return error_new(IXV_ERROR_ARGUMENT, "the destination is %s, not memory or a view of memory",
                         node->kind == NODE_SCALAR ? "a scalar" : "an expression");
    if (node->memory.read_only)
        return error_new(IXV_ERROR_ARGUMENT, "the destination is read-only");
    if (!layout_is_distinct(node))
        return error_new(
            IXV_ERROR_ARGUMENT, "the destination has shape %s and strides %s, so its elements may coincide",
            SHAPE_TEXT(&node->shape), phrase_of_numbers(node->shape.ndim, node->memory.strides).text);
    *memory = node;
    return NULL;
}
