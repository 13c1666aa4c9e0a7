#include "ops/reduce.h"

#include "ops/result.h"
#include "ops/statement.h"

static Error *fill_result(Queue *queue, Plan *plan, const Array *src, const Array *result) {
    Pass pass = ops_result_pass(VERB_REDUCE, src);
    pass.op = plan->reduction.op;
    plan->reduction.out = result->memory.data;
    TRY(ops_run_plan(queue, plan, &pass));
    if (shape_count(&plan->loop) > 0)
        return NULL;
    Array initial;
    scalar_describe(&initial, plan->steps[plan->reduction.value].code.dtype, &plan->reduction.initial, false);
    return ops_evaluate(queue, result, &initial, &pass);
}

Error *ops_reduce(Queue *queue, const Array *src, const Combiner *combiner, unsigned axes, Array **out) {
    PLAN(plan);
    Shape shape;
    Statement statement = {.src = src, .device = queue->stream->device, .check_always = queue->check_always};
    TRY(plan_lower_reduction(&statement, combiner, axes, &plan, &shape));
    TRY(queue_begin(queue));
    Array *result = NULL;
    Error *error = queue_new_array(queue, plan.reduction.dtype, &shape, &result);
    return ops_hand_over(queue_end(queue, error ? error : fill_result(queue, &plan, src, result)), result,
                         out);
}
