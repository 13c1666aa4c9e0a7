#include "array/reinterpret.h"

#include "array/layout.h"
#include "base/memory.h"

static int64_t row_of(const Array *array) {
    return array->shape.ndim ? array->shape.sizes[array->shape.ndim - 1] : 0;
}

/* Whether a view takes each row of its parent, which is the last axis, whole and as a row of its own. */
static bool keeps_rows(const Array *view) {
    const Array *parent = view->inputs[0];
    int last = parent->shape.ndim - 1;
    if (last < 0 || !view->shape.ndim || row_of(view) != row_of(parent))
        return false;
    switch (view->kind) {
    case NODE_INDEXED:
        return !memchr(view->indexed.axes, last, (size_t)view->input_count - 1);
    case NODE_REMAPPED:
        return view->map[last].axis == view->shape.ndim - 1 && view->map[last].step == 1;
    case NODE_MASKED:
        return row_of(view->inputs[1]) <= 1;
    default:
        return true;
    }
}

static Error *resize_row(Array *node, int dtype) {
    int64_t bytes = row_of(node) * dtype_size(node->dtype);
    if (!node->shape.ndim || bytes % dtype_size(dtype))
        return error_new(IXV_ERROR_SHAPE, "the last axis of %s of shape %s is no whole number of %s",
                         dtype_name(node->dtype), SHAPE_TEXT(&node->shape), dtype_name(dtype));
    node->shape.sizes[node->shape.ndim - 1] = bytes / dtype_size(dtype);
    return NULL;
}

static Error *retype_strides(Array *memory, const Array *old) {
    int last = memory->shape.ndim - 1, from = dtype_size(old->dtype), to = dtype_size(memory->dtype);
    int64_t *strides = memory->memory.strides;
    if (!shape_count(&memory->shape)) {
        shape_dense_strides(&memory->shape, strides);
        return NULL;
    }
    bool whole = row_of(old) == 1 || strides[last] == 1;
    for (int axis = 0; axis < last; axis++) {
        whole &= memory->shape.sizes[axis] == 1 || strides[axis] * from % to == 0;
        strides[axis] = strides[axis] * from / to;
    }
    strides[last] = 1;
    return whole
               ? NULL
               : error_new(IXV_ERROR_SHAPE, "%s of shape %s with strides %s has no dense, aligned rows of %s",
                           dtype_name(old->dtype), SHAPE_TEXT(&old->shape),
                           phrase_of_numbers(last + 1, old->memory.strides).text, dtype_name(memory->dtype));
}

/* `parent` is NULL for memory, and else what has become of the view's parent. */
static Error *retype(const Array *old, Array *parent, int dtype, Array **out) {
    bool resizes = dtype_size(dtype) != dtype_size(old->dtype);
    if (resizes && parent && !keeps_rows(old))
        return error_new(IXV_ERROR_SHAPE,
                         "a view of %s that selects along its last axis cannot be read as %s",
                         dtype_name(old->dtype), dtype_name(dtype));
    Array node = *old;
    TRY(resizes ? resize_row(&node, dtype) : NULL);
    TRY(shape_check(&node.shape));
    node.dtype = dtype;
    node.unit = NULL;
    if (parent) {
        node.inputs[0] = parent;
    } else {
        TRY(resizes ? retype_strides(&node, old) : NULL);
        TRY(layout_check_alignment(shape_count(&node.shape) ? node.memory.data : NULL, dtype, "a"));
    }
    return array_publish(&node, out);
}

/* The chain may be too deep for the stack. */
static Error *retype_views(Array *view, int count, int dtype, Array **out) {
    Array **chain = (Array **)memory_allocate((size_t)count * sizeof(Array *)), *made = NULL;
    if (!chain)
        return error_no_memory();
    for (int k = 0; k < count; k++)
        chain[k] = k ? chain[k - 1]->inputs[0] : view;
    Error *error = NULL;
    while (!error && count--) {
        Array *parent = made;
        made = NULL;
        error = retype(chain[count], parent, dtype, &made);
        handle_release(parent);
    }
    memory_free((void *)chain);
    *out = made;
    return error;
}

Error *reinterpret_new(Array *array, int dtype, Array **out) {
    const Array *root = array;
    int count = 1;
    for (; array_is_view(root); count++)
        root = root->inputs[0];
    if (root->kind == NODE_MEMORY)
        return retype_views(array, count, dtype, out);
    if (dtype_size(dtype) != dtype_size(array->dtype))
        return error_new(IXV_ERROR_TYPE,
                         "only memory and its views can be read as a type of another size, "
                         "and this is an expression of %s, read as %s",
                         dtype_name(array->dtype), dtype_name(dtype));
    Array node;
    array_start(&node, NODE_REINTERPRET, dtype, &array->shape);
    array_attach(&node, array);
    return array_publish(&node, out);
}
