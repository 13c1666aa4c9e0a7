#include "ops/extremes.h"

#include "array/expression.h"
#include "array/fold.h"
#include "array/layout.h"
#include "array/view.h"
#include "ops/compound.h"
#include "ops/nulls.h"
#include "ops/result.h"
#include "passes/lower.h"
#include "scalar/op.h"

enum {
    /* Below these, the passes that chunks add cost more than reading everything twice. */
    FEWEST_CUT = 1 << 14,
    FEWEST_CUT_ON_GPU = 1 << 23,
    FEWEST_CHUNKS = 4,  /* times the elements that are fetched with each one of a chunk, */
    LINE_ELEMENTS = 16, /* which are at most these */

    SHORTEST_CHUNK_ON_GPU = 8192, /* chunks of 600 took up to twice as long as two reads */
    MOST_CHUNKS = 256,
    CHUNK_ALIGNMENT = 8, /* in elements, so that a GPU loads them as vectors */
};

/* Whether each element ties with its extreme. A NaN does, since the extreme is then NaN too. */
typedef struct Ties {
    Array equal, is_nan, either;
    Array *all;
} Ties;

static Error *ties_describe(Ties *ties, Array *src, Array *extremes) {
    TRY(operator_describe(ties->all = &ties->equal, IXV_EQUAL, src, extremes));
    if (dtype_category(src->dtype) != CATEGORY_FLOAT)
        return NULL;
    TRY(operator_describe(&ties->is_nan, IXV_IS_NAN, src, NULL));
    return operator_describe(ties->all = &ties->either, IXV_OR, &ties->equal, &ties->is_nan);
}

static Error *check_extreme(int op, const Array *src) {
    int dtype;
    if (op != IXV_MINIMUM && op != IXV_MAXIMUM)
        return error_new(IXV_ERROR_ARGUMENT, "`op` is %s, but only a minimum or maximum has a position",
                         op_info(op)->name);
    TRY(fold_find_dtype(op, src->dtype, &dtype));
    return plan_check_size(&src->shape);
}

static Compound start(Queue *queue, int op, const Array *src) {
    Compound self = {.queue = queue, .pass = ops_result_pass(VERB_ARGREDUCE, src)};
    self.pass.op = (u8)op;
    return self;
}

/* Host memory would otherwise be uploaded for each pass. */
static Error *upload_once(Compound *self, Array **array, Array *copy) {
    const Array *host = *array;
    if (host->kind != NODE_MEMORY || device_same(host->device, self->queue->stream->device) ||
        !layout_is_distinct(host))
        return NULL;
    return compound_make_dense(self, host, host->dtype, NULL, *array = copy);
}

/* Writes the least position along `axes` at which the source ties with `extremes`, which is broadcast to it.
 * Positions count from `first`. */
static Error *find_ties(Compound *self, Array *src, Array *extremes, unsigned axes, int64_t first,
                        const Array *result) {
    Array positions, none, candidates;
    Ties ties;
    TRY(ties_describe(&ties, src, extremes));
    array_start(&positions, NODE_COUNTER, IXV_I64, &src->shape);
    positions.counter = (Counter){axes, first};
    number_describe(&none, first + fold_length(&src->shape, axes));
    TRY(where_describe(&candidates, ties.all, &positions, &none));
    return compound_reduce(self, result, IXV_MINIMUM, &candidates, axes, &none, READ_AGAIN);
}

static Error *find_extremes(Compound *self, const Array *src, int op, unsigned axes, Array *extremes) {
    Shape kept = src->shape;
    for (int axis = 0; axis < kept.ndim; axis++)
        kept.sizes[axis] = axes >> axis & 1 ? 1 : kept.sizes[axis];
    TRY(scratch_describe(extremes, self->queue, src->dtype, &kept));
    return compound_reduce(self, extremes, op, src, axes, NULL, READ_FIRST);
}

/* The axes of memory that is cut into chunks. The middle two stand for those that are reduced. */
enum { OUTER, CHUNK, ELEMENT, INNER };

/* False if that would not pay, or strides cannot say it. The chunks start `step` apart, and overlap a little
 * so that the last ends with the axes. */
static bool cut_into_chunks(const Stream *stream, const Array *src, unsigned axes, Array *chunks,
                            int64_t *step) {
    int64_t length = fold_length(&src->shape, axes), count = shape_count(&src->shape), strides[MAX_AXES];
    unsigned lowest = axes & -axes;
    bool adjacent = axes && !((axes + lowest) & axes);
    if (!adjacent || count < (machine_is_gpu(stream->machine) ? FEWEST_CUT_ON_GPU : FEWEST_CUT) ||
        src->kind != NODE_MEMORY || !device_same(src->device, stream->device))
        return false;
    int64_t outer = fold_length(&src->shape, lowest - 1), inner = count / outer / length;
    int64_t pieces = lesser((int64_t)sqrt((double)length / (4 * CHUNK_ALIGNMENT)), MOST_CHUNKS);
    if (machine_is_gpu(stream->machine))
        pieces = lesser(pieces, length * inner / SHORTEST_CHUNK_ON_GPU);
    if (pieces < FEWEST_CHUNKS * lesser(inner, LINE_ELEMENTS) ||
        !layout_reshape(src, &(Shape){3, {outer, length, inner}}, strides))
        return false;
    *step = length / pieces / CHUNK_ALIGNMENT * CHUNK_ALIGNMENT;
    array_start(chunks, NODE_MEMORY, src->dtype,
                &(Shape){4, {outer, pieces, length - (pieces - 1) * *step, inner}});
    chunks->device = src->device;
    chunks->memory = (Memory){
        src->memory.data, src->memory.buffer, true, {strides[0], *step * strides[1], strides[1], strides[2]}};
    return true;
}

/* Only the first chunk that has the extreme is read again. */
static Error *locate_by_chunks(Compound *self, Array *chunks, int64_t step, int op, int64_t first,
                               Array *result) {
    Shape each = {2, {chunks->shape.sizes[OUTER], chunks->shape.sizes[INNER]}};
    Array of_chunks, of_all, numbers, outer, inner, chosen, column, flat, scalar, starts;
    TRY(find_extremes(self, chunks, op, 1U << ELEMENT, &of_chunks));
    TRY(find_extremes(self, &of_chunks, op, 1U << CHUNK, &of_all));
    TRY(scratch_describe(&numbers, self->queue, IXV_I64, &each));
    TRY(find_ties(self, &of_chunks, &of_all, 1U << CHUNK, 0, &numbers));

    TRY(counter_describe(&outer, &each, 0, 0));
    TRY(counter_describe(&inner, &each, 1, 0));
    TRY(view_describe(&chosen, chunks, 3, (int32_t[]){OUTER, CHUNK, INNER},
                      (Array *[]){&outer, &numbers, &inner}, IXV_CLIP | VIEW_IS_OURS));
    TRY(reshape_describe(&column, &of_all, &(Shape){3, {each.sizes[0], each.sizes[1], 1}}));
    TRY(find_ties(self, &chosen, &column, 1U << 2, first, result));
    TRY(reshape_describe(&flat, &numbers, &result->shape));
    TRY(operator_describe(&starts, IXV_MULTIPLY, &flat, number_describe(&scalar, step)));
    return compound_store(self, result, IXV_ADD, &starts, READ_FIRST);
}

static Error *locate(Compound *self, Array *src, int op, unsigned axes, int64_t first, Array *result) {
    Array uploaded, chunks, extremes;
    int64_t step;
    TRY(upload_once(self, &src, &uploaded));
    if (cut_into_chunks(self->queue->stream, src, axes, &chunks, &step))
        return locate_by_chunks(self, &chunks, step, op, first, result);
    TRY(find_extremes(self, src, op, axes, &extremes));
    return find_ties(self, src, &extremes, axes, first, result);
}

Error *ops_argreduce(Queue *queue, Array *src, int op, unsigned axes, int64_t first, Array **out) {
    Shape shape;
    TRY(check_extreme(op, src));
    TRY(fold_find_shape(&src->shape, axes, op, &shape));
    Compound self = start(queue, op, src);
    TRY(queue_begin(queue));
    Array *result = NULL;
    Error *error = queue_new_array(queue, IXV_I64, &shape, &result);
    error = error ? error : locate(&self, src, op, axes, first, result);
    error = error ? error : nulls_follow_reduced(queue, &self.pass, src, axes, &result);
    return ops_hand_over(queue_end(queue, error), result, out);
}

static Array *zero_describe(Array *node, int dtype) {
    scalar_describe(node, dtype, &(Value){.words = {0}}, false);
    return node;
}

static Error *describe_groups(Array *node, Array *parent, const Grouping *job) {
    return view_describe(node, parent, 1, (int32_t[]){0}, &job->index, job->flags);
}

/* Combines the source into memory, through the index. A group with no element gets 0 if `overwrites`, and
 * else the identity. */
static Error *combine_groups(Compound *self, const Grouping *job, bool overwrites, Array *memory, int op,
                             const Array *src, Reading reading) {
    Array view, initial;
    TRY(describe_groups(&view, memory, job));
    if (overwrites)
        return compound_overwrite(self, &view, op, src, reading);
    TRY(compound_store(self, memory, 0, initial_describe(&initial, op, memory->dtype), READ_FIRST));
    return compound_store(self, &view, op, src, reading);
}

/* For each group, how many rows there are from its first tie on, or 0 if it has no element. */
static Error *count_rows_left(Compound *self, const Grouping *job, bool overwrites, Array *values,
                              Array *left) {
    int64_t count = job->src->shape.sizes[0];
    Array own, rows, negated, narrowed, zero, candidates;
    Ties ties;
    TRY(scratch_describe(left, self->queue, count <= UINT32_MAX ? IXV_U32 : IXV_U64, &values->shape));
    TRY(describe_groups(&own, values, job));
    TRY(ties_describe(&ties, job->src, &own));
    TRY(counter_describe(&rows, &job->src->shape, 0, -count));
    TRY(operator_describe(&negated, IXV_NEGATE, &rows, NULL));
    TRY(cast_describe(&narrowed, &negated, left->dtype));
    /* A mask saves most of the atomic updates, but would only slow a kernel that has none. */
    TRY(overwrites ? where_describe(&candidates, ties.all, &narrowed, zero_describe(&zero, left->dtype))
                   : masked_describe(&candidates, &narrowed, ties.all));
    return combine_groups(self, job, overwrites, left, IXV_MAXIMUM, &candidates, READ_AGAIN);
}

static Error *locate_in_groups(Compound *self, Grouping job, Array *values, Array *positions) {
    Array view, uploaded[2], left, zero, final, none;
    TRY(describe_groups(&view, values, &job));
    self->pass.survives &= !view.has_inbounds;
    TRY(upload_once(self, &job.src, &uploaded[0]));
    TRY(upload_once(self, &job.index, &uploaded[1]));
    /* Elsewhere, overwriting with extremes takes one more pass over the index. */
    bool overwrites = job.index->kind == NODE_PREPARED && job.index->device.type != IXV_CPU;
    TRY(combine_groups(self, &job, overwrites, values, job.op, job.src, READ_FIRST));
    TRY(count_rows_left(self, &job, overwrites, values, &left));

    number_describe(&none, job.src->shape.sizes[0] + ((job.flags & IXV_ONE_BASED) != 0));
    TRY(cast_describe(&view, &left, IXV_I64));
    TRY(operator_describe(&final, IXV_SUBTRACT, &none, &view));
    TRY(compound_evaluate(self, positions, &final, NULL, READ_FIRST));
    if (overwrites)
        return compound_finish(self, values);
    TRY(where_describe(&final, &left, values, zero_describe(&zero, values->dtype)));
    return compound_evaluate(self, values, &final, NULL, READ_FIRST);
}

static Error *make_empty_groups_null(Compound *self, const Grouping *job, Array **values, Array **positions) {
    Array none, found;
    number_describe(&none, job->src->shape.sizes[0] + ((job->flags & IXV_ONE_BASED) != 0));
    TRY(operator_describe(&found, IXV_LESS, *positions, &none));
    TRY(nulls_attach(self->queue, &self->pass, &found, values));
    return nulls_attach(self->queue, &self->pass, &found, positions);
}

Error *ops_argreduce_groups(Queue *queue, const Grouping *grouping, Array **values_out,
                            Array **positions_out) {
    const Array *src = grouping->src, *index = grouping->index;
    TRY(check_extreme(grouping->op, src));
    if (index->shape.ndim != 1 || src->shape.ndim == 0 || index->shape.sizes[0] != src->shape.sizes[0])
        return error_new(IXV_ERROR_SHAPE,
                         "an index of shape %s does not have one group for each row of a source of shape %s",
                         SHAPE_TEXT(&index->shape), SHAPE_TEXT(&src->shape));
    Shape shape = src->shape;
    shape.sizes[0] = grouping->extent;
    TRY(shape_check(&shape));
    TRY(plan_check_size(&shape));
    Compound self = start(queue, grouping->op, src);
    TRY(queue_begin(queue));
    Array *values = NULL, *positions = NULL;
    Error *error = queue_new_array(queue, src->dtype, &shape, &values);
    error = error ? error : queue_new_array(queue, IXV_I64, &shape, &positions);
    error = error ? error : locate_in_groups(&self, *grouping, values, positions);
    error = error || !src->has_nulls ? error : make_empty_groups_null(&self, grouping, &values, &positions);
    error = queue_end(queue, error);
    return ops_hand_over(ops_hand_over(error, values, values_out), positions, positions_out);
}
