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
    if (plan->allocated_addresses)
        memory_free(plan->allocated_addresses);
}

void plan_start(Plan *plan, const Shape *loop) {
    plan_free(plan);
    plan_init(plan);
    plan->alias_count = plan->source_count = 0;
    plan->cleared_keys = 0;
    plan->steps = plan->few_steps;
    plan->addresses = plan->few_addresses;
    plan->step_capacity = FEW_STEPS;
    plan->loop = *loop;
    plan->store_count = plan->reduction.value = 0;
    plan->stores[0] = (Store){0};
    plan->choice = (Choice){STRATEGY_PLAIN, NULL};
    plan->faulting = plan->indices = plan->optional = 0;
    plan->fused = plan->unrolled = plan->independent = false;
    plan->strict = plan->seeks_hot_lines = plan->segmented = plan->transposed = false;
    plan->order = ORDER_ANY;
    plan->weight = 1;
    plan->keys = NO_ADDRESS;
    plan->prepared = plan->overwritten = NULL;
    plan->memo = NULL;
    plan->scratch = plan->reduction.out = NULL;
    plan->step_count = plan->address_count = plan->call_count = plan->block_size = 0;
    plan->steps[0] = (Step){.code.dtype = IXV_I64}; /* what a failed emitter's register 0 reads */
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

Error *plan_reserve_address(Plan *plan) {
    if (plan->address_count < FEW_ADDRESSES || plan->addresses != plan->few_addresses)
        return NULL;
    if (!(plan->allocated_addresses = memory_allocate(MAX_ADDRESSES * sizeof(Address))))
        return error_no_memory();
    plan->addresses = memcpy(plan->allocated_addresses, plan->few_addresses, sizeof plan->few_addresses);
    return NULL;
}

Error *plan_copy(const Plan *plan, Plan *copy) {
    plan_start(copy, &plan->loop);
    TRY(plan_reserve(copy, plan->step_count + SPARE_STEPS));
    memcpy(copy, plan, offsetof(Plan, steps));
    copy->aliases = NULL;
    TRY(plan_reserve_address(copy));
    memcpy(copy->steps, plan->steps, (size_t)plan->step_count * sizeof(Step));
    memcpy(copy->addresses, plan->addresses, (size_t)plan->address_count * sizeof(Address));
    memcpy(copy->stores, plan->stores, (size_t)plan->store_count * sizeof(Store));
    if (!plan->alias_count)
        return NULL;
    size_t size = (size_t)plan->alias_count * sizeof(Buffer *);
    if (!(copy->aliases = (Buffer **)memory_allocate(2 * size)))
        return error_no_memory();
    memcpy((void *)copy->aliases, (void *)plan->aliases, size);
    return NULL;
}

Plan *plan_new_derived(const Plan *plan) {
    int capacity = plan->step_count + SPARE_STEPS;
    Plan *derived =
        memory_allocate(sizeof *derived + (size_t)capacity * sizeof(Step) + MAX_ADDRESSES * sizeof(Address));
    if (!derived)
        return NULL;
    derived->steps = (Step *)(derived + 1);
    derived->addresses = (Address *)(derived->steps + capacity);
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

Span plan_team_span(const Plan *plan, const Store *lead) {
    int64_t lowest = INT64_MAX, end = INT64_MIN;
    EACH_IN_TEAM (store, plan, lead) {
        const Address *address = &plan->addresses[store->address];
        const Array *target = address->memory;
        Span span = {store == lead
                         ? 0
                         : (address->data - plan->addresses[lead->address].data) / dtype_size(lead->dtype),
                     1};
        for (int axis = 0; axis < target->shape.ndim; axis++)
            span_extend(&span, target->shape.sizes[axis], target->memory.strides[axis]);
        lowest = lesser(lowest, span.lowest);
        end = span.lowest + span.length > end ? span.lowest + span.length : end;
    }
    return (Span){lowest, end - lowest};
}

int plan_team_size(const Plan *plan, const Store *lead) {
    int size = 0;
    EACH_IN_TEAM (store, plan, lead)
        size++;
    return size;
}

int plan_store_aggregator(const Plan *plan, const Store *store) {
    int aggregator = store->op ? op_aggregator(store->op, store->dtype, plan_value_dtype(plan, store)) : 0;
    return aggregator == IXV_MULTIPLY && !plan_stores_whole(plan, store) ? 0 : aggregator;
}

Order plan_store_order(const Plan *plan, const Store *store, uint32_t flags) {
    if (flags & IXV_ORDERED)
        return ORDER_LOOP;
    if (!(flags & IXV_REPRODUCIBLE) || !store->repeats || (store->op && store->dtype == IXV_BOOL))
        return ORDER_ANY;
    int aggregator = plan_store_aggregator(plan, store);
    bool rounds = (aggregator == IXV_ADD || aggregator == IXV_MULTIPLY) && !dtype_is_integer(store->dtype);
    return !aggregator ? ORDER_LOOP : rounds ? ORDER_FIXED : ORDER_ANY;
}

bool plan_parallel_addresses(const Plan *plan, const Address *a, const Address *b) {
    if (a->dtype != b->dtype || a->term_count != b->term_count)
        return false;
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        if (a->strides[axis] != b->strides[axis])
            return false;
    for (int k = 0; k < a->term_count; k++)
        if (a->terms[k] != b->terms[k] || a->term_strides[k] != b->term_strides[k])
            return false;
    return true;
}

bool plan_same_address(const Plan *plan, const Address *a, const Address *b) {
    if (a->data && b->data)
        return address_origin(a) == address_origin(b) && plan_parallel_addresses(plan, a, b);
    /* Without data, only the same array is sure to be the same memory. */
    return a->data == b->data && a->start == b->start && plan_parallel_addresses(plan, a, b) &&
           (a->memory == b->memory || (a->memory && b->memory && array_same(a->memory, b->memory)));
}

void plan_trace(Plan *plan) {
    for (Step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        unsigned varies = 0;
        for (int k = 0; k < step->code.operand_count; k++)
            varies |= plan->steps[step->code.operands[k]].varies;
        if (step->code.kind == STEP_LOAD || step->code.kind == STEP_NUMBER ||
            step->code.kind == STEP_COORDINATE || step->code.kind == STEP_BIT)
            varies = plan_address_varies(plan, &plan->addresses[step->code.address]);
        bool calls = step->code.kind == STEP_CALL || step->code.kind == STEP_CHANGE;
        if (calls && use_has_effects(plan->calls[step->code.op].code.use))
            varies = (1U << plan->loop.ndim) - 1;
        step->varies = (uint8_t)varies;
    }
}
