#include "cpu/totals.h"

#include "array/fold.h"

static ComputeLoop combiner(const Plan *plan, const Loops *loops, int store) {
    return loops->compute[plan_value_dtype(plan, &plan->stores[store])][plan->stores[store].op];
}

void totals_start(const Plan *plan, Totals *totals) {
    EACH_TOTAL (k, plan)
        totals->of[k] = fold_initial(plan->stores[k].op, plan_value_dtype(plan, &plan->stores[k]));
}

void totals_add_block(const Block *block, Totals *totals) {
    const Plan *plan = block->plan;
    EACH_TOTAL (k, plan) {
        ComputeLoop combine = combiner(plan, block->loops, k);
        int64_t size = dtype_size(plan_value_dtype(plan, &plan->stores[k]));
        char *terms = block->totals[k];
        for (int64_t count = block_count(block, SPREAD_ALL); count > 1; count -= count / 2)
            combine(terms, terms, terms + (count - count / 2) * size, count / 2);
        combine(&totals->of[k], &totals->of[k], terms, 1);
    }
}

void totals_add(const Plan *plan, const Loops *loops, Totals *totals, const Totals *more) {
    EACH_TOTAL (k, plan)
        combiner(plan, loops, k)(&totals->of[k], &totals->of[k], &more->of[k], 1);
}

void totals_store(const Plan *plan, const Loops *loops, const Totals *totals) {
    EACH_TOTAL (k, plan) {
        const Store *store = &plan->stores[k];
        loops->convert[plan_value_dtype(plan, store)][store->dtype](
            address_origin(&plan->addresses[store->address]), &totals->of[k], 1);
    }
}
