#include "plan/plan.h"

#include "scalar/op.h"

int plan_key_axis(const Plan *plan) {
    for (int axis = 0; plan->keys != NO_ADDRESS && axis < plan->loop.ndim; axis++)
        if (plan->addresses[plan->keys].strides[axis])
            return axis;
    return -1;
}

int64_t plan_count_results(const Plan *plan) {
    int64_t count = 1;
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        count *= plan_keeps_axis(plan, axis) ? plan->loop.sizes[axis] : 1;
    return count;
}

Span plan_target_span(const Plan *plan) {
    const Array *target = plan->addresses[plan->store.address].memory;
    Span span = {0, 1};
    for (int axis = 0; axis < target->shape.ndim; axis++)
        span_extend(&span, target->shape.sizes[axis], target->memory.strides[axis]);
    return span;
}

int plan_pooling(const Plan *plan) {
    const Store *store = &plan->store;
    int pooling = store->op ? op_pooling(store->op, store->dtype, plan->steps[store->value].code.dtype) : 0;
    return pooling == IXV_MULTIPLY && !plan_stores_whole(plan) ? 0 : pooling;
}

bool plan_same_address(const Plan *plan, const Address *a, const Address *b) {
    if (a->data != b->data || a->dtype != b->dtype || a->start != b->start || a->term_count != b->term_count)
        return false;
    /* Without data, only the same array is sure to be the same memory. */
    if (!a->data && a->memory != b->memory)
        return false;
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        if (a->strides[axis] != b->strides[axis])
            return false;
    for (int k = 0; k < a->term_count; k++)
        if (a->terms[k] != b->terms[k] || a->term_strides[k] != b->term_strides[k])
            return false;
    return true;
}

void plan_trace(Plan *plan) {
    for (Step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        unsigned varies = 0;
        for (int k = 0; k < step->code.operand_count; k++)
            varies |= plan->steps[step->code.operands[k]].varies;
        if (step->code.kind == STEP_LOAD || step->code.kind == STEP_NUMBER ||
            step->code.kind == STEP_COORDINATE)
            varies = plan_address_varies(plan, &plan->addresses[step->code.address]);
        bool calls = step->code.kind == STEP_CALL || step->code.kind == STEP_CHANGE;
        if (calls && use_has_effects(plan->calls[step->code.op].code.use))
            varies = (1U << plan->loop.ndim) - 1;
        step->varies = (uint8_t)varies;
    }
}
