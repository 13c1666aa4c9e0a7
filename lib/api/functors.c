/* Making functors, and calling them for each element. */
#include <inttypes.h>

#include "api/require.h"
#include "array/expression.h"
#include "array/view.h"
#include "ops/each.h"

ixv_error *ixv_functor_create(const char *source, const char *name, const void *state, int64_t state_size,
                              uint32_t flags, ixv_functor **out) {
    REQUIRE_OUT(out);
    TRY(require_pointer(source, "source"));
    TRY(require_pointer(name, "name"));
    TRY(require_elements(state_size, "state_size", state, "state"));
    TRY(require_flags(flags, IXV_STATE_BY_VALUE | IXV_STATE_BY_REFERENCE));
    return functor_create(source, name, state, state_size, flags, out);
}

ixv_error *ixv_functor_from_host(ixv_host_function callback, ixv_release_callback release, void *context,
                                 ixv_functor **out) {
    REQUIRE_OUT(out);
    if (!callback)
        return error_new(IXV_ERROR_ARGUMENT, "`callback` is NULL");
    return functor_from_host(callback, context, release, out);
}

static Error *require_list(int32_t count, int least, int most, Array *const *arrays, const char *name) {
    if (count < least || count > most)
        return error_new(count < least ? IXV_ERROR_ARGUMENT : IXV_ERROR_LIMIT,
                         "`count` is %d, but a functor has %d to %d %s", count, least, most, name);
    TRY(count ? require_pointer(arrays, name) : NULL);
    for (int k = 0; k < count; k++)
        TRY(require_array(arrays[k], name));
    return NULL;
}

ixv_error *ixv_functor_bind(ixv_functor *functor, int32_t count, ixv_array *const *arrays,
                            ixv_functor **out) {
    REQUIRE_OUT(out);
    TRY(require_functor(functor, "functor"));
    TRY(require_list(count, 0, MAX_FUNCTOR_ARRAYS, arrays, "arrays"));
    return functor_bind(functor, count, arrays, out);
}

ixv_error *ixv_functor_set_state(ixv_functor *functor, const void *state, int64_t state_size) {
    TRY(require_functor(functor, "functor"));
    TRY(require_elements(state_size, "state_size", state, "state"));
    return functor_set_state(functor, state, state_size);
}

uint32_t ixv_functor_state_passing(const ixv_functor *functor) {
    if (!handle_is(functor, HANDLE_FUNCTOR) || !functor->routine->state_size)
        return 0;
    return functor->routine->by_value ? IXV_STATE_BY_VALUE : IXV_STATE_BY_REFERENCE;
}

ixv_error *ixv_apply(ixv_functor *functor, int32_t dtype, int32_t count, ixv_array *const *operands,
                     ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_functor(functor, "functor"));
    TRY(require_dtype(dtype, "dtype"));
    TRY(require_list(count, 1, MAX_OPERANDS, operands, "operands"));
    Array node, *listed[MAX_OPERANDS + 1] = {0};
    for (int k = 0; k < count; k++)
        listed[k] = operands[k];
    TRY(calling_describe(&node, functor, USE_VALUE, dtype, listed));
    return array_publish(&node, out);
}

static Error *require_calls(const Queue *queue, const Functor *functor, int32_t block_size, uint32_t flags) {
    TRY(require_queue(queue));
    TRY(require_functor(functor, "functor"));
    if (block_size < 0 || block_size > 1024 || block_size % 32)
        return error_new(IXV_ERROR_ARGUMENT,
                         "`block_size` is %d, but must be 0, or a multiple of 32 up to 1024", block_size);
    return require_flags(flags, 0);
}

ixv_error *ixv_for_each(ixv_queue *queue, ixv_array *dst, ixv_functor *functor, int32_t block_size,
                        uint32_t flags) {
    TRY(require_calls(queue, functor, block_size, flags));
    TRY(require_array(dst, "dst"));
    return ops_for_each(queue, dst, functor, USE_CHANGE, block_size);
}

ixv_error *ixv_for_each_n(ixv_queue *queue, ixv_array *dst, int64_t count, ixv_functor *functor,
                          int32_t block_size, uint32_t flags) {
    TRY(require_calls(queue, functor, block_size, flags));
    TRY(require_array(dst, "dst"));
    int64_t all = shape_count(&dst->shape);
    if (count < 0 || count > all)
        return error_new(IXV_ERROR_RANGE,
                         "`count` is %" PRId64 ", but the destination has %" PRId64 " elements", count, all);
    Array flat, first;
    TRY(reshape_describe(&flat, dst, &(Shape){1, {all}}));
    TRY(slice_describe(&first, &flat, 0, 0, count, 1));
    return ops_for_each(queue, &first, functor, USE_CHANGE, block_size);
}

ixv_error *ixv_for_each_copy(ixv_queue *queue, ixv_array *src, ixv_functor *functor, int32_t block_size,
                             uint32_t flags) {
    TRY(require_calls(queue, functor, block_size, flags));
    TRY(require_array(src, "src"));
    return ops_for_each(queue, src, functor, USE_VISIT, block_size);
}

ixv_error *ixv_bulk(ixv_queue *queue, int32_t ndim, const int64_t *shape, const int64_t *first,
                    ixv_functor *functor, int32_t block_size, uint32_t flags) {
    Shape points;
    TRY(require_calls(queue, functor, block_size, flags));
    TRY(require_shape(ndim, shape, &points));
    if (ndim == 0)
        return error_new(IXV_ERROR_SHAPE, "`ndim` is 0, but ixv_bulk needs an axis");
    return ops_bulk(queue, &points, first, functor, block_size);
}
