#include "passes/overlap.h"

#include "array/layout.h"

/* Of the bytes that an address moves by. */
static int64_t period_of(const Plan *plan, const Address *address) {
    int64_t period = 0;
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        period = common_divisor(period, address->strides[axis]);
    for (int k = 0; k < address->term_count; k++)
        period = common_divisor(period, address->term_strides[k]);
    return period * dtype_size(address->dtype);
}

/* Two columns of one array keep to different parts of each row, whichever rows they visit. */
static bool may_meet(const Plan *plan, const Address *a, const Address *b) {
    if (!a->data || !a->memory || !b->memory || !layout_may_overlap(a->memory, b->memory))
        return false;
    int64_t period = common_divisor(period_of(plan, a), period_of(plan, b));
    int64_t gap = address_origin(b) - address_origin(a);
    if (!period)
        return gap < dtype_size(a->dtype) && -gap < dtype_size(b->dtype);
    gap = (gap % period + period) % period;
    return gap < dtype_size(a->dtype) || gap + dtype_size(b->dtype) > period;
}

/* Whether an address may meet a store of one statement that another element of the loop makes. A statement
 * without repeats stores to no element twice, so the address of one of its stores meets no other. */
static bool crosses(const Plan *plan, const Address *address, int statement) {
    bool meets = false;
    for (const Store *store = plan->stores; store < plan->stores + plan->store_count; store++) {
        const Address *target = &plan->addresses[store->address];
        if (store->statement != statement || !may_meet(plan, address, target))
            continue;
        if (!store->repeats && !store->reduces && plan_same_address(plan, address, target))
            return false;
        meets = true;
    }
    return meets;
}

bool plan_load_overlaps(const Plan *plan, int step) {
    const StepCode *code = &plan->steps[step].code;
    return code->kind == STEP_LOAD && !plan->stores[0].reduces &&
           crosses(plan, &plan->addresses[code->address], 0);
}

static bool starts_statement(const Plan *plan, const Store *store) {
    return store == plan->stores || store[-1].statement != store->statement;
}

/* A total is stored after all else, so only the statements after its own could miss it. */
static Dependence find_reader(const Plan *plan, const Store *first, const uint32_t *readers) {
    uint32_t concerned = first->reduces ? ~1U << first->statement : ~0U;
    Hazard hazard = first->reduces ? HAZARD_TOTAL : HAZARD_READ;
    for (int k = 0; k < plan->address_count; k++)
        if (readers[k] & concerned && crosses(plan, &plan->addresses[k], first->statement))
            return (Dependence){hazard, 31 - __builtin_clz(readers[k]), first->statement};
    for (const Step *step = plan->steps; plan->call_count && step < plan->steps + plan->step_count; step++) {
        const Functor *functor = step->code.kind == STEP_CALL ? plan->calls[step->code.op].functor : NULL;
        for (int k = 0; functor && k < functor->array_count; k++)
            if (layout_may_overlap(functor->arrays[k], plan->addresses[first->address].memory))
                return (Dependence){hazard, plan->stores[plan->store_count - 1].statement, first->statement};
    }
    return (Dependence){0};
}

static Dependence find_writer(const Plan *plan, const Store *first) {
    for (const Store *store = first; store < plan->stores + plan->store_count; store++) {
        const Address *address = &plan->addresses[store->address];
        if (store->statement == first->statement ||
            (store->repeats && first->repeats && store->lead == first->lead))
            continue;
        bool alone = !store->repeats && !store->reduces,
             meets = alone && crosses(plan, address, first->statement);
        for (const Store *own = first; !alone && own->statement == first->statement; own++)
            meets |= may_meet(plan, address, &plan->addresses[own->address]);
        if (meets && first->reduces)
            return (Dependence){HAZARD_TOTAL, store->statement, first->statement};
        if (meets)
            return (Dependence){HAZARD_WRITE, store->statement, first->statement};
    }
    return (Dependence){0};
}

Dependence plan_find_dependence(const Plan *plan, const uint32_t *readers) {
    Dependence found = {0};
    for (const Store *store = plan->stores; !found.hazard && store < plan->stores + plan->store_count;
         store++)
        if (starts_statement(plan, store) && !(found = find_reader(plan, store, readers)).hazard)
            found = find_writer(plan, store);
    return found;
}
