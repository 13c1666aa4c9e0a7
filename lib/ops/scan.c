#include "ops/scan.h"

#include "array/fold.h"
#include "array/layout.h"
#include "ops/compound.h"
#include "ops/nulls.h"
#include "ops/result.h"
#include "passes/lower.h"
#include "scalar/op.h"

Error *scan_run(Queue *queue, const Array *in, int op, int axis, bool exclusive, const Array *out) {
    const Shape *shape = &out->shape;
    if (shape_count(shape) == 0)
        return NULL;
    Value initial = fold_initial(op, dtype_computed(out->dtype));
    Scan scan = {.in = in->memory.data,
                 .out = out->memory.data,
                 .outer = (u64)fold_length(shape, (1U << axis) - 1),
                 .length = (u64)shape->sizes[axis],
                 .inner = (u64)fold_length(shape, ~1U << axis),
                 .in_dtype = in->dtype,
                 .dtype = out->dtype,
                 .op = op,
                 .exclusive = exclusive,
                 .initial = {initial.words[0], initial.words[1]}};
    const KeyOps *keys = &queue->stream->backend->keys;
    size_t size = keys->scan_scratch_size(&scan);
    TRY(size ? queue_scratch(queue, size, &scan.scratch) : NULL);
    return keys->scan(queue->stream, &scan);
}

Error *scan_counts(Stream *stream, u64 *counts, u64 count) {
    Scan scan = {.in = (char *)counts,
                 .out = (char *)counts,
                 .outer = 1,
                 .length = count + 1,
                 .inner = 1,
                 .in_dtype = IXV_U64,
                 .dtype = IXV_U64,
                 .op = IXV_ADD,
                 .exclusive = true,
                 .scratch = (char *)(counts + count + 1)};
    return stream->backend->keys.scan(stream, &scan);
}

/* A source that is not dense memory is evaluated into the result, and scanned there. */
static Error *scan_begun(Queue *queue, Array *src, int op, int axis, bool exclusive, Array **out) {
    const Array *result = *out;
    Compound self = {.queue = queue, .pass = ops_result_pass(VERB_SCAN, src)};
    self.pass.op = (u8)op;
    Array initial;
    bool is_dense = layout_is_dense_on(src, result->device);
    TRY(is_dense ? queue_use_memory(queue, src)
                 : compound_evaluate(&self, result, src,
                                     op == IXV_ADD ? NULL : initial_describe(&initial, op, result->dtype),
                                     READ_FIRST));
    TRY(scan_run(queue, is_dense ? src : result, op, axis, exclusive, result));
    TRY(compound_finish(&self, result));
    return nulls_follow(queue, &self.pass, src, out);
}

Error *ops_scan(Queue *queue, Array *src, int op, int axis, bool exclusive, Array **out) {
    if (op != IXV_ADD && op != IXV_MULTIPLY && op != IXV_MINIMUM && op != IXV_MAXIMUM)
        return error_new(IXV_ERROR_ARGUMENT, "`op` is %s, but a scan takes add, multiply, minimum or maximum",
                         op_info(op)->name);
    int dtype;
    TRY(fold_find_dtype(op, src->dtype, &dtype));
    TRY(plan_check_size(&src->shape));
    TRY(queue_begin(queue));
    Array *result = NULL;
    Error *error = queue_new_array(queue, dtype, &src->shape, &result);
    error = error ? error : scan_begun(queue, src, op, axis, exclusive, &result);
    return ops_hand_over(queue_end(queue, error), result, out);
}
