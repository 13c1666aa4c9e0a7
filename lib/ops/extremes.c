#include "ops/extremes.h"

#include "array/expression.h"
#include "array/fold.h"
#include "array/layout.h"
#include "array/view.h"
#include "ops/compound.h"
#include "ops/result.h"
#include "passes/lower.h"
#include "scalar/op.h"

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

static Error *locate(Compound *self, Array *src, int op, unsigned axes, int64_t first, const Array *result) {
    Shape kept = src->shape;
    for (int axis = 0; axis < kept.ndim; axis++)
        kept.sizes[axis] = axes >> axis & 1 ? 1 : kept.sizes[axis];
    Array uploaded, extremes, positions, none, candidates;
    Ties ties;
    TRY(upload_once(self, &src, &uploaded));
    TRY(scratch_describe(&extremes, self->queue, src->dtype, &kept));
    TRY(compound_reduce(self, &extremes, op, src, axes, NULL, READ_FIRST));

    TRY(ties_describe(&ties, src, &extremes));
    array_start(&positions, NODE_COUNTER, IXV_I64, &src->shape);
    positions.counter = (Counter){axes, first};
    number_describe(&none, first + fold_length(&src->shape, axes));
    TRY(where_describe(&candidates, ties.all, &positions, &none));
    return compound_reduce(self, result, IXV_MINIMUM, &candidates, axes, &none, READ_AGAIN);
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
    return ops_hand_over(queue_end(queue, error), result, out);
}

static Error *describe_groups(Array *node, Array *parent, Array *index, uint32_t flags) {
    return view_describe(node, parent, 1, (int32_t[]){0}, &index, flags);
}

static Error *locate_in_groups(Compound *self, Grouping job, Array *values, Array *positions) {
    Array uploaded[2], initial, own_value, own_position, rows, candidates, none, is_empty, zero, final;
    Ties ties;
    TRY(describe_groups(&own_value, values, job.index, job.flags));
    self->pass.survives &= !own_value.has_inbounds;
    TRY(upload_once(self, &job.src, &uploaded[0]));
    TRY(upload_once(self, &job.index, &uploaded[1]));
    TRY(describe_groups(&own_value, values, job.index, job.flags));
    TRY(compound_store(self, values, 0, initial_describe(&initial, job.op, values->dtype), READ_FIRST));
    TRY(compound_store(self, &own_value, job.op, job.src, READ_FIRST));

    int64_t first = (job.flags & IXV_ONE_BASED) != 0;
    TRY(compound_store(self, positions, 0, number_describe(&none, first + job.src->shape.sizes[0]),
                       READ_FIRST));
    TRY(describe_groups(&own_position, positions, job.index, job.flags));
    TRY(ties_describe(&ties, job.src, &own_value));
    TRY(counter_describe(&rows, &job.src->shape, 0, first));
    TRY(masked_describe(&candidates, &rows, ties.all));
    TRY(compound_store(self, &own_position, IXV_MINIMUM, &candidates, READ_AGAIN));

    TRY(operator_describe(&is_empty, IXV_EQUAL, positions, &none));
    scalar_describe(&zero, values->dtype, &(Value){.words = {0}}, false);
    TRY(where_describe(&final, &is_empty, &zero, values));
    TRY(compound_evaluate(self, values, &final, NULL, READ_FIRST));
    return compound_finish(self, positions);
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
    error = queue_end(queue, error ? error : locate_in_groups(&self, *grouping, values, positions));
    return ops_hand_over(ops_hand_over(error, values, values_out), positions, positions_out);
}
