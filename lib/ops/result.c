#include "ops/result.h"

#include <inttypes.h>

#include "array/layout.h"
#include "ops/nulls.h"
#include "ops/statement.h"
#include "passes/lower.h"

Error *scratch_describe(Array *node, Queue *queue, int dtype, const Shape *shape) {
    char *data;
    TRY(queue_scratch(queue, (size_t)(shape_count(shape) * dtype_size(dtype)), &data));
    return layout_describe(node, queue->stream->device, data, dtype, shape, NULL);
}

Error *ops_clear_if_dropped(Queue *queue, const Array *result, Pass *pass) {
    size_t size = result ? (size_t)(shape_count(&result->shape) * dtype_size(result->dtype)) : 0;
    if (!size)
        return NULL;
    TRY(queue_start_pass(queue, false, pass));
    TRY(queue->stream->backend->keys.clear_if_faulted(queue->stream, result->memory.data, size, pass));
    queue_end_pass(queue, pass);
    return NULL;
}

Error *ops_empty(Queue *queue, int dtype, const Shape *shape, Array **out) {
    TRY(queue_begin(queue));
    return queue_end(queue, queue_new_array(queue, dtype, shape, out));
}

Error *ops_copy(Queue *queue, Array *src, Array **out) {
    TRY(plan_check_size(&src->shape));
    TRY(queue_begin(queue));
    Array *copy = NULL;
    Pass pass = ops_result_pass(VERB_COPY, src);
    Error *error = queue_new_array(queue, src->dtype, &src->shape, &copy);
    error = error ? error : ops_evaluate(queue, copy, src, &pass);
    error = error ? error : nulls_follow(queue, &pass, src, &copy);
    return ops_hand_over(queue_end(queue, error), copy, out);
}

static Error *read_begun(Queue *queue, const Array *src, void *host, size_t size) {
    TRY(queue_require_waiting(queue, "a read"));
    if (layout_is_dense_on(src, queue->stream->device)) {
        TRY(queue_use_memory(queue, src));
        return queue_download(queue, host, src->memory.data, size);
    }
    Array dense;
    TRY(scratch_describe(&dense, queue, src->dtype, &src->shape));
    TRY(ops_evaluate_plain(queue, &dense, src, &(Pass){.verb = VERB_READ}));
    return queue_download(queue, host, dense.memory.data, size);
}

Error *ops_read(Queue *queue, const Array *src, void *host, int64_t size) {
    size_t needed;
    TRY(plan_check_size(&src->shape));
    TRY(layout_dense_size(src->dtype, &src->shape, &needed));
    if (size != (int64_t)needed)
        return error_new(IXV_ERROR_ARGUMENT, "`size` is %" PRId64 ", but shape %s of %s takes %zu bytes",
                         size, SHAPE_TEXT(&src->shape), dtype_name(src->dtype), needed);
    TRY(queue_begin(queue));
    return queue_end(queue, read_begun(queue, src, host, needed));
}
