#include "ir/plan.h"

#include "base/memory.h"
#include "scalar/op.h"

#define STRATEGY_NAME(name, text) text,
const char *const strategy_names[STRATEGY_LIMIT] = {STRATEGIES(STRATEGY_NAME)};

void plan_free(Plan *plan) {
    if (plan->allocated_steps)
        memory_free(plan->allocated_steps);
    if (plan->aliases)
        memory_free((void *)plan->aliases);
}

Error *plan_reserve(Plan *plan, int count) {
    if (count <= plan->step_capacity)
        return NULL;
    Step *steps = memory_allocate(2 * (size_t)count * sizeof *steps);
    if (!steps)
        return error_no_memory();
    memcpy(steps, plan->steps, (size_t)plan->step_count * sizeof *steps);
    memory_free(plan->allocated_steps);
    plan->steps = plan->allocated_steps = steps;
    plan->step_capacity = 2 * count;
    return NULL;
}

Plan *plan_new_derived(const Plan *plan) {
    int capacity = plan->step_count + SPARE_STEPS;
    Plan *derived = memory_allocate(sizeof *derived + (size_t)capacity * sizeof(Step));
    if (!derived)
        return NULL;
    derived->steps = (Step *)(derived + 1);
    derived->step_capacity = capacity;
    return derived;
}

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
    const Array *target = plan->addresses[plan->stores[0].address].memory;
    Span span = {0, 1};
    for (int axis = 0; axis < target->shape.ndim; axis++)
        span_extend(&span, target->shape.sizes[axis], target->memory.strides[axis]);
    return span;
}

int plan_aggregator(const Plan *plan) {
    const Store *store = plan->stores;
    int aggregator =
        store->op ? op_aggregator(store->op, store->dtype, plan->steps[store->value].code.dtype) : 0;
    return aggregator == IXV_MULTIPLY && !plan_stores_whole(plan) ? 0 : aggregator;
}

bool plan_same_address(const Plan *plan, const Address *a, const Address *b) {
    if (a->data != b->data || a->dtype != b->dtype || a->start != b->start || a->term_count != b->term_count)
        return false;
    /* Without data, only the same array is sure to be the same memory. */
    if (!a->data && a->memory != b->memory && !(a->memory && b->memory && array_same(a->memory, b->memory)))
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
