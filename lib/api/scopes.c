/* Scopes. Each of their calls is another exported function, which validates the arguments. */
#include <string.h>

#include "api/require.h"
#include "queue/scope.h"

static bool is_sound(const Scope *scope) {
    return handle_is(scope, HANDLE_SCOPE) && !scope->error;
}

/* `made` is an address, since the call that gives `error` writes it, and arguments have no order. */
static Array *settle(Scope *scope, const char *function, Error *error, Array *const *made) {
    return scope_keep(scope, scope_count_call(scope, function, error), made ? *made : NULL);
}

#define IN_SCOPE(call, made) (is_sound(scope) ? settle(scope, __func__, call, made) : NULL)

ixv_scope *ixv_scope_begin(ixv_queue *queue) {
    return scope_create(queue, require_queue(queue));
}

ixv_error *ixv_scope_end(ixv_scope *scope) {
    TRY(require_scope(scope));
    return scope_end(scope, true);
}

ixv_error *ixv_scope_end_async(ixv_scope *scope) {
    TRY(require_scope(scope));
    return scope_end(scope, false);
}

static Error *wrap_vector(Device device, const void *data, int32_t dtype, int64_t length, Array **out) {
    *out = NULL;
    TRY(require_elements(length, "length", data, "data"));
    return ixv_wrap(device.type, device.id, (void *)data, dtype, 1, &length, NULL, 0, out);
}

ixv_array *ixv_scope_vector(ixv_scope *scope, const void *data, int32_t dtype, int64_t length) {
    Array *out;
    return IN_SCOPE(wrap_vector(scope->queue->stream->device, data, dtype, length, &out), &out);
}

ixv_array *ixv_scope_wrap(ixv_scope *scope, int32_t device_type, int32_t device_id, const void *data,
                          int32_t dtype, int32_t ndim, const int64_t *shape, const int64_t *strides,
                          uint32_t flags) {
    Array *out;
    return IN_SCOPE(ixv_wrap(device_type, device_id, (void *)data, dtype, ndim, shape, strides, flags, &out),
                    &out);
}

ixv_array *ixv_scope_integer(ixv_scope *scope, int64_t value) {
    Array *out;
    return IN_SCOPE(ixv_literal(IXV_I64, &value, &out), &out);
}

ixv_array *ixv_scope_real(ixv_scope *scope, double value) {
    Array *out;
    return IN_SCOPE(ixv_literal(IXV_F64, &value, &out), &out);
}

ixv_array *ixv_scope_view(ixv_scope *scope, ixv_array *parent, int32_t axis, ixv_array *index,
                          uint32_t flags) {
    Array *out;
    return IN_SCOPE(ixv_view(parent, axis, index, flags, &out), &out);
}

ixv_array *ixv_scope_unary(ixv_scope *scope, int32_t op, ixv_array *a) {
    Array *out;
    return IN_SCOPE(ixv_unary(op, a, &out), &out);
}

ixv_array *ixv_scope_binary(ixv_scope *scope, int32_t op, ixv_array *a, ixv_array *b) {
    Array *out;
    return IN_SCOPE(ixv_binary(op, a, b, &out), &out);
}

void ixv_scope_assign(ixv_scope *scope, ixv_array *dst, ixv_array *src, uint32_t flags) {
    (void)IN_SCOPE(ixv_assign(scope->queue, dst, src, flags), NULL);
}

void ixv_scope_update(ixv_scope *scope, ixv_array *dst, int32_t op, ixv_array *src, uint32_t flags) {
    (void)IN_SCOPE(ixv_update(scope->queue, dst, op, src, flags), NULL);
}

ixv_queue *ixv_scope_queue(const ixv_scope *scope) {
    return is_sound(scope) ? scope->queue : NULL;
}

void ixv_scope_keep(ixv_scope *scope, ixv_error *error, void *address) {
    Scope *keeper = is_sound(scope) ? scope : NULL;
    Error *wrong_error = require_error_or_null(error), *wrong_address = require_handle_at(address, scope);
    scope_keep(keeper, wrong_error ? wrong_error : error, NULL);
    scope_keep(keeper, wrong_address, NULL);
    if (address && !wrong_address) {
        void *handle;
        memcpy(&handle, address, sizeof handle);
        handle = scope_keep(keeper, NULL, handle);
        memcpy(address, &handle, sizeof handle);
    }
}
