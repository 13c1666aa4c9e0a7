#include "cpu/totals.h"

#include "array/fold.h"

static ComputeLoop combiner(const Plan *plan, const Loops *loops, int store) {
    return loops->compute[plan_value_dtype(plan, &plan->stores[store])][plan->stores[store].op];
}

void totals_start(const Plan *plan, Value *totals, int64_t shares) {
    EACH_TOTAL (k, plan) {
        Value initial = fold_initial(plan->stores[k].op, plan_value_dtype(plan, &plan->stores[k]));
        for (int64_t share = 0; share < shares; share++)
            totals[share * totals_count(plan) + k] = initial;
    }
}

void totals_fold_block(const Block *block) {
    const Plan *plan = block->plan;
    EACH_TOTAL (k, plan) {
        ComputeLoop combine = combiner(plan, block->loops, k);
        int64_t size = dtype_size(plan_value_dtype(plan, &plan->stores[k]));
        char *terms = block->totals[k];
        for (int64_t count = block_count(block, SPREAD_ALL); count > 1; count -= count / 2)
            combine(terms, terms, terms + (count - count / 2) * size, count / 2);
    }
}

void totals_add_block(const Block *block, Value *totals) {
    EACH_TOTAL (k, block->plan)
        combiner(block->plan, block->loops, k)(&totals[k], &totals[k], block->totals[k], 1);
}

void totals_store(const Plan *plan, const Loops *loops, Value *totals, int64_t shares) {
    EACH_TOTAL (k, plan) {
        const Store *store = &plan->stores[k];
        for (int64_t share = 1; share < shares; share++)
            combiner(plan, loops, k)(&totals[k], &totals[k], &totals[share * totals_count(plan) + k], 1);
        loops->convert[plan_value_dtype(plan, store)][store->dtype](
            address_origin(&plan->addresses[store->address]), &totals[k], 1);
    }
}
