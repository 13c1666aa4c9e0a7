#include "plan/plan.h"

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
        if (step->code.kind == STEP_LOAD || step->code.kind == STEP_COORDINATE)
            varies = plan_address_varies(plan, &plan->addresses[step->code.address]);
        step->varies = (uint8_t)varies;
    }
}
