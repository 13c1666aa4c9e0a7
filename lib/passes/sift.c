#include "passes/sift.h"

#include "ir/emit.h"
#include "passes/subset.h"

enum { MIN_ROW = 8, MIN_ELEMENTS = 1 << 14, ADDED_STEPS = 2 };

uint32_t sift_find_tests(const Plan *plan) {
    int64_t count = shape_count(&plan->loop);
    bool stores_skipped = plan->reduction.out ? plan_keeps_axis(plan, 0) : plan->stores[0].zeroes;
    /* Overwriting with extremes takes the shape of what it fills from the loop's. */
    stores_skipped |=
        plan->overwritten && (plan->stores[0].op == IXV_MINIMUM || plan->stores[0].op == IXV_MAXIMUM);
    if (plan->loop.ndim < 2 || count < MIN_ELEMENTS || count / plan->loop.sizes[0] < MIN_ROW ||
        stores_skipped || plan->fused || plan->call_count || plan->prepared ||
        plan->address_count >= MAX_ADDRESSES / 2)
        return 0;
    uint32_t tests = 0, others = 0, needed = ~0U;
    for (const Step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        bool by_rows = step->varies == 1 && !(step->code.needs & others);
        *(by_rows && !(step->code.bit & (plan->faulting | plan->optional)) ? &tests : &others) |=
            step->code.bit;
        needed &= step->code.bit & plan->faulting ? step->code.needs : ~0U;
    }
    return tests & needed;
}

void sift_derive_marks(const Plan *plan, uint32_t tests, char *marks, Plan *derived) {
    bool kept[MAX_STEPS];
    for (int k = 0; k < plan->step_count; k++)
        kept[k] = plan->steps[k].code.bit & tests;
    subset_keep_inputs(plan, kept);
    subset_copy(plan, kept, 0, derived, NULL);
    for (int axis = 1; axis < derived->loop.ndim; axis++)
        derived->loop.sizes[axis] = 1;
    Emitter emitter = {.plan = derived};
    derived->stores[derived->store_count++] = (Store){
        .address = emit_address(&emitter, &(Address){.dtype = IXV_BOOL, .data = marks, .strides = {1}}),
        .dtype = IXV_BOOL,
        .zeroes = true,
        .value = emit_scalar(&emitter, IXV_BOOL, (Value){.words = {1}}).step};
    plan_trace(derived);
}

/* Frees the first registers. */
static void move_steps(Plan *plan) {
    memmove(plan->steps + ADDED_STEPS, plan->steps, (size_t)plan->step_count * sizeof(Step));
    plan->step_count += ADDED_STEPS;
    for (Step *step = plan->steps + ADDED_STEPS; step < plan->steps + plan->step_count; step++)
        for (int k = 0; k < step->code.operand_count; k++)
            step->code.operands[k] += ADDED_STEPS;
    for (Address *address = plan->addresses; address < plan->addresses + plan->address_count; address++)
        for (int k = 0; k < address->term_count; k++)
            address->terms[k] += ADDED_STEPS;
    for (int k = 0; k < plan->store_count; k++)
        plan->stores[k].value += ADDED_STEPS;
    plan->reduction.value += plan->store_count ? 0 : ADDED_STEPS;
}

/* A stride that becomes a term stands for an axis of the array that had none, so the terms fit. */
Error *sift_redirect(Plan *plan, char *rows, int dtype, int64_t count) {
    TRY(plan_reserve(plan, plan->step_count + ADDED_STEPS + SPARE_STEPS));
    TRY(plan_reserve_address(plan));
    move_steps(plan);
    for (Address *address = plan->addresses; address < plan->addresses + plan->address_count; address++) {
        if (!address->strides[0])
            continue;
        address->terms[address->term_count] = 1;
        address->term_strides[address->term_count++] = address->strides[0];
        address->strides[0] = 0;
    }
    plan->steps[0] =
        (Step){.code = {.kind = STEP_LOAD, .dtype = (uint8_t)dtype, .address = (uint8_t)plan->address_count}};
    plan->steps[1] =
        (Step){.code = {.kind = STEP_INDEX, .dtype = IXV_I64, .operand_count = 1, .address = NO_ADDRESS},
               .extent = plan->loop.sizes[0]};
    plan->addresses[plan->address_count++] = (Address){.dtype = dtype, .data = rows, .strides = {1}};
    plan->loop.sizes[0] = count;
    plan_trace(plan);
    return NULL;
}
