#include "passes/subset.h"

void subset_keep_inputs(const Plan *plan, bool *kept) {
    uint32_t needs = 0;
    for (int k = plan->step_count - 1; k >= 0; k--) {
        const StepCode *code = &plan->steps[k].code;
        kept[k] |= (code->bit & needs) != 0;
        if (!kept[k])
            continue;
        needs |= code->needs;
        for (int operand = 0; operand < code->operand_count; operand++)
            kept[code->operands[operand]] = true;
        if (code->address == NO_ADDRESS)
            continue;
        const Address *address = &plan->addresses[code->address];
        for (int term = 0; term < address->term_count; term++)
            kept[address->terms[term]] = true;
    }
}

uint32_t subset_tests(const Plan *plan, const bool *kept) {
    uint32_t bits = 0;
    for (int k = 0; k < plan->step_count; k++)
        bits |= kept[k] ? plan->steps[k].code.bit : 0;
    return bits;
}

void subset_start(const Plan *plan, Plan *derived, Renumbering *renumbering) {
    memcpy(derived, plan, offsetof(Plan, steps));
    derived->store_count = 0;
    derived->stores[0] = (Store){0};
    derived->choice = (Choice){STRATEGY_PLAIN, NULL};
    derived->position = NO_ADDRESS;
    derived->faulting = derived->indices = derived->optional = 0;
    derived->fused = derived->segmented = false;
    derived->keys = NO_ADDRESS;
    derived->prepared = derived->overwritten = NULL;
    derived->source_count = 0;
    derived->memo = NULL;
    derived->reduction.out = NULL;
    derived->call_count -= plan_has_effects(plan); /* no derived plan makes that call */
    derived->step_count = derived->address_count = 0;
    memset(renumbering->steps, 0, (size_t)plan->step_count * sizeof *renumbering->steps);
    memset(renumbering->addresses, NO_ADDRESS, sizeof renumbering->addresses);
}

static uint8_t copy_address(const Plan *plan, int from, Plan *derived, Renumbering *renumbering) {
    if (renumbering->addresses[from] == NO_ADDRESS) {
        renumbering->addresses[from] = (uint8_t)derived->address_count;
        Address *address = &derived->addresses[derived->address_count++];
        *address = plan->addresses[from];
        for (int term = 0; term < address->term_count; term++)
            address->terms[term] = renumbering->steps[address->terms[term]];
    }
    return renumbering->addresses[from];
}

void subset_append(const Plan *plan, const bool *kept, uint32_t faulting, Plan *derived,
                   Renumbering *renumbering) {
    uint32_t bits = subset_tests(plan, kept);
    derived->faulting = faulting & bits;
    derived->indices = plan->indices & derived->faulting;
    derived->optional = plan->optional & bits;
    for (int k = 0; k < plan->step_count; k++) {
        if (!kept[k])
            continue;
        renumbering->steps[k] = (uint16_t)derived->step_count;
        derived->steps[derived->step_count] = plan->steps[k];
        StepCode *code = &derived->steps[derived->step_count++].code;
        code->needs &= bits;
        for (int operand = 0; operand < code->operand_count; operand++)
            code->operands[operand] = renumbering->steps[code->operands[operand]];
        if (code->kind == STEP_INDEX && !(code->bit & faulting))
            code->address = NO_ADDRESS; /* only a report would name its place */
        if (code->address != NO_ADDRESS)
            code->address = copy_address(plan, code->address, derived, renumbering);
    }
}

void subset_copy(const Plan *plan, const bool *kept, uint32_t faulting, Plan *derived,
                 Renumbering *renumbering) {
    Renumbering unwanted;
    renumbering = renumbering ? renumbering : &unwanted;
    subset_start(plan, derived, renumbering);
    subset_append(plan, kept, faulting, derived, renumbering);
}
