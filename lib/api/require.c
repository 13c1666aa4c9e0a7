#include "api/require.h"

#include <inttypes.h>
#include <string.h>

#include "array/view.h"
#include "scalar/op.h"

Error *require_pointer(const void *pointer, const char *name) {
    return pointer ? NULL : error_new(IXV_ERROR_ARGUMENT, "`%s` is NULL", name);
}

static const char *public_kind(const void *handle) {
    if (handle_is(handle, HANDLE_QUEUE))
        return "a queue";
    if (handle_is(handle, HANDLE_ARRAY))
        return "an array";
    if (handle_is(handle, HANDLE_FUNCTOR))
        return "a functor";
    if (handle_is(handle, HANDLE_TABLE))
        return "a table";
    if (handle_is(handle, HANDLE_FUSED))
        return "a fused block";
    if (handle_is(handle, HANDLE_ERROR))
        return "an error";
    return handle_is(handle, HANDLE_SCOPE) ? "a scope" : NULL;
}

bool is_public_handle(const void *handle) {
    return public_kind(handle) != NULL;
}

static const char *kind_of(const void *handle) {
    const char *kind = public_kind(handle);
    if (kind)
        return kind;
    return handle ? "no live handle" : "NULL";
}

Error *require_queue(const Queue *queue) {
    if (handle_is(queue, HANDLE_QUEUE))
        return NULL;
    return error_new(IXV_ERROR_ARGUMENT, "`queue` must be a queue, but is %s", kind_of(queue));
}

Error *require_index(const Array *index, const char *name) {
    if (handle_is(index, HANDLE_ARRAY))
        return NULL;
    return error_new(IXV_ERROR_ARGUMENT, "`%s` must be an array, but is %s", name, kind_of(index));
}

Error *require_array(const Array *array, const char *name) {
    TRY(require_index(array, name));
    if (array->kind != NODE_PREPARED)
        return NULL;
    return error_new(IXV_ERROR_ARGUMENT, "`%s` is a prepared index, which can only be the index of a view",
                     name);
}

Error *require_functor(const Functor *functor, const char *name) {
    if (handle_is(functor, HANDLE_FUNCTOR))
        return NULL;
    return error_new(IXV_ERROR_ARGUMENT, "`%s` must be a functor, but is %s", name, kind_of(functor));
}

Error *require_table(const ixv_table *table, const char *name) {
    if (handle_is(table, HANDLE_TABLE))
        return NULL;
    return error_new(IXV_ERROR_ARGUMENT, "`%s` must be a table, but is %s", name, kind_of(table));
}

Error *require_dtype(int32_t dtype, const char *name) {
    if (dtype_is_known(dtype))
        return NULL;
    return error_new(IXV_ERROR_ARGUMENT, "`%s` is %d, which is no element type", name, dtype);
}

Error *require_op(int32_t op, int arity) {
    const OpInfo *info = op_info(op);
    if (!info)
        return error_new(IXV_ERROR_ARGUMENT, "`op` is %d, which is no operation", op);
    if (info->arity != arity)
        return error_new(IXV_ERROR_ARGUMENT, "`op` is %s, which takes %s", info->name,
                         info->arity == 1 ? "one operand, not two" : "two operands, not one");
    return NULL;
}

Error *require_flags(uint32_t flags, uint32_t allowed) {
    if (flags & ~allowed)
        return error_new(IXV_ERROR_ARGUMENT, "`flags` has the bits 0x%x, which this function does not take",
                         flags & ~allowed);
    uint32_t mode = flags & IXV_MODE_MASK;
    if (mode & (mode - 1) || mode > IXV_WRAP)
        return error_new(IXV_ERROR_ARGUMENT, "`flags` has the mode 0x%x, which is not one of the modes",
                         mode);
    return NULL;
}

Error *require_device(int32_t type, int32_t id, Device *device) {
    const Backend *backend;
    TRY(queue_find_backend(type, &backend));
    if (id < 0 || (type == IXV_CPU && id != 0))
        return error_new(IXV_ERROR_DEVICE, "`device_id` is %d, but must be 0%s", id,
                         type == IXV_CPU ? " for the CPU" : " or more");
    *device = (Device){type, id};
    return NULL;
}

Error *require_axes(int32_t count, const char *count_name, const void *list, const char *list_name) {
    if (count < 0 || count > MAX_AXES)
        return error_new(count < 0 ? IXV_ERROR_ARGUMENT : IXV_ERROR_LIMIT,
                         "`%s` is %d, but an array has 0 to %d axes", count_name, count, MAX_AXES);
    return count ? require_pointer(list, list_name) : NULL;
}

Error *require_count(int64_t count, const char *name) {
    if (count < 0)
        return error_new(IXV_ERROR_ARGUMENT, "`%s` is %" PRId64 ", but cannot be negative", name, count);
    if (count > MAX_ELEMENTS)
        return error_new(IXV_ERROR_LIMIT, "`%s` is %" PRId64 ", which is too large: the limit is 2^56", name,
                         count);
    return NULL;
}

Error *require_elements(int64_t count, const char *count_name, const void *data, const char *data_name) {
    TRY(require_count(count, count_name));
    return count ? require_pointer(data, data_name) : NULL;
}

Error *require_shape(int32_t ndim, const int64_t *sizes, Shape *shape) {
    TRY(require_axes(ndim, "ndim", sizes, "shape"));
    *shape = (Shape){.ndim = ndim};
    for (int axis = 0; axis < ndim; axis++)
        shape->sizes[axis] = sizes[axis];
    return shape_check_named(shape, "`shape`");
}

Error *require_reduced_axes(const Array *src, int32_t count, const int32_t *axes, unsigned *bits) {
    *bits = (1U << src->shape.ndim) - 1;
    if (count == -1)
        return NULL;
    TRY(require_axes(count, "count", axes, "axes"));
    return view_collect_axes(src, count, axes, bits);
}

Error *require_update(int32_t op) {
    TRY(require_op(op, 2));
    return op_is_update(op)
               ? NULL
               : error_new(IXV_ERROR_ARGUMENT, "`op` is %s, which is not an update", op_info(op)->name);
}

Error *require_fused(const ixv_fused *fused) {
    if (handle_is(fused, HANDLE_FUSED))
        return NULL;
    return error_new(IXV_ERROR_ARGUMENT, "`fused` must be a fused block, but is %s", kind_of(fused));
}

Error *require_scope(const ixv_scope *scope) {
    if (handle_is(scope, HANDLE_SCOPE))
        return NULL;
    return error_new(IXV_ERROR_ARGUMENT, "`scope` must be a scope, but is %s", kind_of(scope));
}

Error *require_error_or_null(const Error *error) {
    if (!error || handle_is(error, HANDLE_ERROR))
        return NULL;
    return error_new(IXV_ERROR_ARGUMENT, "`error` must be an error or NULL, but is %s", kind_of(error));
}

Error *require_handle_at(const void *address, const ixv_scope *scope) {
    if (!address)
        return NULL;
    /* C converts both `&x` and `x` to a pointer to void. No aligned pointer starts as a handle does. */
    if (is_public_handle(address))
        return error_new(IXV_ERROR_ARGUMENT, "`address` is %s, but must be the address of its variable",
                         kind_of(address));
    const void *handle;
    memcpy(&handle, address, sizeof handle);
    if (!handle || (is_public_handle(handle) && handle != scope))
        return NULL;
    return error_new(IXV_ERROR_ARGUMENT, "`address` must hold a handle or NULL, but holds %s",
                     handle == scope ? "the scope itself" : kind_of(handle));
}
