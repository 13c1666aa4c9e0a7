#include "ops/each.h"

#include "array/expression.h"
#include "ops/statement.h"
#include "passes/lower.h"

/* `operands` ends with NULL. If the use changes elements, the first is the destination. */
static Error *run_calls(Queue *queue, Array *const *operands, Functor *functor, Use use, int block_size,
                        Verb verb) {
    Array calls;
    PLAN(plan);
    Statement statement = {
        .src = &calls, .device = queue->stream->device, .check_always = queue->check_always};
    statement.dst = use == USE_CHANGE ? operands[0] : NULL;
    TRY(calling_describe(&calls, functor, use, statement.dst ? statement.dst->dtype : IXV_BOOL, operands));
    TRY(statement.dst ? plan_lower(&statement, &plan) : plan_lower_source(&statement, IXV_BOOL, &plan));
    plan.block_size = block_size;
    TRY(queue_begin(queue));
    return queue_end(queue, ops_run_plan(queue, &plan, &(Pass){.verb = (u8)verb, .counts = true}));
}

Error *ops_for_each(Queue *queue, Array *array, Functor *functor, Use use, int block_size) {
    return run_calls(queue, (Array *[]){array, NULL}, functor, use, block_size, VERB_FOR_EACH);
}

Error *ops_bulk(Queue *queue, const Shape *shape, const int64_t *first, Functor *functor, int block_size) {
    Array counters[MAX_AXES], *operands[MAX_AXES + 1] = {0};
    for (int axis = 0; axis < shape->ndim; axis++) {
        operands[axis] = &counters[axis];
        TRY(counter_describe(operands[axis], shape, axis, first ? first[axis] : 0));
    }
    return run_calls(queue, operands, functor, USE_VISIT, block_size, VERB_BULK);
}
