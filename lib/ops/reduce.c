#include "ops/reduce.h"

#include "array/expression.h"
#include "array/layout.h"
#include "ops/nulls.h"
#include "ops/result.h"
#include "ops/statement.h"

Error *ops_run_reduction(Queue *queue, Plan *plan, const Array *result, Pass *pass) {
    plan->reduction.out = result->memory.data;
    TRY(ops_run_plan(queue, plan, pass));
    if (shape_count(&plan->loop) > 0)
        return NULL;
    Array initial;
    scalar_describe(&initial, plan->steps[plan->reduction.value].code.dtype, &plan->reduction.initial, false);
    pass->joined = plan->reduction.into_existing;
    return (plan->reduction.into_existing ? ops_assign : ops_evaluate)(queue, result, &initial, pass);
}

static Error *fill_result(Queue *queue, Plan *plan, Array *src, unsigned axes, Array **result) {
    Pass pass = ops_result_pass(VERB_REDUCE, src);
    pass.op = plan->reduction.op;
    TRY(ops_run_reduction(queue, plan, *result, &pass));
    return nulls_follow_reduced(queue, &pass, src, axes, result);
}

static bool can_fill(const Plan *plan, const Array *dst) {
    bool can = dst->kind == NODE_MEMORY && dst->dtype == plan->reduction.dtype && layout_is_dense(dst) &&
               shape_count(&dst->shape) && !plan->call_count;
    for (int k = 0; can && k < plan->address_count; k++)
        can = !plan->addresses[k].memory || !layout_may_overlap(plan->addresses[k].memory, dst);
    return can;
}

Error *ops_reduce_into(Queue *queue, Plan *plan, const Statement *statement, Pass *pass) {
    const Array *dst = statement->dst;
    if (!statement->src->has_nulls && can_fill(plan, dst)) {
        plan->reduction.into_existing = true;
        TRY(queue_use_memory(queue, dst));
        return ops_run_reduction(queue, plan, dst, pass);
    }
    size_t size;
    char *data;
    Array result, any, nullable;
    TRY(layout_dense_size(plan->reduction.dtype, &dst->shape, &size));
    TRY(queue_scratch(queue, size + 1, &data));
    TRY(layout_describe(&result, queue->stream->device, data, plan->reduction.dtype, &dst->shape, NULL));
    TRY(ops_run_reduction(queue, plan, &result, pass));
    pass->joined = true;
    if (!statement->src->has_nulls)
        return ops_assign(queue, dst, &result, pass);
    TRY(scratch_describe(&any, queue, IXV_BOOL, &dst->shape));
    TRY(nulls_find_any(queue, pass, (Array *)statement->src, statement->axes, &any));
    TRY(nullable_describe(&nullable, &result, &any));
    return ops_assign(queue, dst, &nullable, pass);
}

Error *ops_reduce(Queue *queue, Array *src, const Combiner *combiner, unsigned axes, Array **out) {
    PLAN(plan);
    Shape shape;
    Statement statement = {.src = src, .device = queue->stream->device, .check_always = queue->check_always};
    TRY(plan_lower_reduction(&statement, combiner, axes, &plan, &shape));
    TRY(queue_begin(queue));
    Array *result = NULL;
    Error *error = queue_new_array(queue, plan.reduction.dtype, &shape, &result);
    error = error ? error : fill_result(queue, &plan, src, axes, &result);
    return ops_hand_over(queue_end(queue, error), result, out);
}
