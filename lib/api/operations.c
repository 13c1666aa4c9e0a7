/* Running operations. */
#include "api/require.h"
#include "array/layout.h"
#include "array/temporal.h"
#include "array/view.h"
#include "ops/result.h"
#include "ops/statement.h"
#include "scalar/op.h"

static Error *require_statement(const Queue *queue, const Array *dst, const Array *src) {
    TRY(require_queue(queue));
    TRY(require_array(dst, "dst"));
    return require_array(src, "src");
}

ixv_error *ixv_assign(ixv_queue *queue, ixv_array *dst, ixv_array *src, uint32_t flags) {
    TRY(require_statement(queue, dst, src));
    TRY(require_flags(flags, ORDER_FLAGS | IXV_OVERWRITE | IXV_NEVER_DROP));
    TRY(temporal_check_store(dst, 0, src));
    return ops_store(queue, dst, 0, src, flags);
}

ixv_error *ixv_update(ixv_queue *queue, ixv_array *dst, int32_t op, ixv_array *src, uint32_t flags) {
    TRY(require_statement(queue, dst, src));
    TRY(require_flags(flags, ORDER_FLAGS | IXV_OVERWRITE | IXV_NEVER_DROP));
    TRY(require_update(op));
    TRY(temporal_check_store(dst, op, src));
    return ops_store(queue, dst, op, src, flags);
}

ixv_error *ixv_add_scalar_at(ixv_queue *queue, int32_t dtype, void *data, int64_t length, int32_t index_dtype,
                             const void *index, int64_t count, const void *scalar, uint32_t flags) {
    TRY(require_queue(queue));
    TRY(require_dtype(dtype, "dtype"));
    TRY(require_dtype(index_dtype, "index_dtype"));
    TRY(require_pointer(scalar, "scalar"));
    TRY(require_flags(flags, VIEW_FLAGS | ORDER_FLAGS | IXV_HOST_INDEX));
    TRY(require_elements(length, "length", data, "data"));
    TRY(require_elements(count, "count", index, "index"));
    if (!dtype_is_integer(index_dtype))
        return error_new(IXV_ERROR_TYPE, "`index_dtype` must be an integer type, not %s",
                         dtype_name(index_dtype));
    TRY(count ? layout_check_alignment(index, index_dtype, "index") : NULL);
    Device device = queue->stream->device,
           index_device = flags & IXV_HOST_INDEX ? (Device){IXV_CPU, 0} : device;
    Array parent, positions, view, value;
    TRY(layout_describe(&parent, device, data, dtype, &(Shape){1, {length}}, NULL));
    TRY(layout_describe(&positions, index_device, (void *)index, index_dtype, &(Shape){1, {count}}, NULL));
    TRY(view_describe(&view, &parent, 1, (int32_t[]){0}, (Array *[]){&positions}, flags & VIEW_FLAGS));
    scalar_describe(&value, dtype, scalar, false);
    return ops_store(queue, &view, IXV_ADD, &value, flags);
}

ixv_error *ixv_copy(ixv_queue *queue, ixv_array *src, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_queue(queue));
    TRY(require_array(src, "src"));
    return temporal_keep(ops_copy(queue, src, out), src, out);
}

ixv_error *ixv_read(ixv_queue *queue, ixv_array *src, void *host, int64_t size) {
    return ixv_read_at(queue, src, 0, NULL, host, size);
}

ixv_error *ixv_read_at(ixv_queue *queue, ixv_array *src, int32_t count, const int64_t *positions, void *host,
                       int64_t size) {
    TRY(require_queue(queue));
    TRY(require_array(src, "src"));
    TRY(require_axes(count, "count", positions, "positions"));
    TRY(require_elements(size, "size", host, "host"));
    Array part;
    if (count)
        TRY(select_describe(&part, src, 0, count, positions));
    return ops_read(queue, count ? &part : src, host, size);
}
