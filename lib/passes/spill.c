#include "passes/spill.h"

#include "array/layout.h"
#include "ir/emit.h"

/* For each store: its key as a number, and the places of the key and the value. */
enum { ADDED_ADDRESSES = 3 };

/* The CPU makes an element's stores in order, which is not the order of the statements if it is part of a
 * row. */
bool spill_is_needed(const Plan *plan, const Store *lead, bool on_gpu) {
    if (!plan_leads_team(plan, lead))
        return false;
    if (lead->order && on_gpu)
        return true;
    if (lead->order == ORDER_LOOP)
        return plan->loop.ndim > 1 && plan_team_size(plan, lead) > 1;
    return lead->op == IXV_ADD && dtype_computed(lead->dtype) != lead->dtype;
}

Error *spill_check_room(const Plan *plan, int more_addresses) {
    int addresses = plan->address_count + more_addresses;
    for (const Store *store = plan->stores; store < plan->stores + plan->store_count; store++)
        addresses += spill_is_needed(plan, store, true) ? ADDED_ADDRESSES * plan_team_size(plan, store) : 0;
    if (addresses <= MAX_ADDRESSES && plan->step_count + 2 * MAX_FUSED_STORES < MAX_STEPS - 2 * SPARE_STEPS)
        return NULL;
    return error_new(IXV_ERROR_LIMIT, "the operation needs more than %d arrays or %d steps.", MAX_ADDRESSES,
                     MAX_STEPS - 2 * SPARE_STEPS - 2 * MAX_FUSED_STORES);
}

Error *spill_describe(const Plan *plan, const Store *lead, Device device, Spill *spill) {
    Span span = plan_team_span(plan, lead);
    Shape list = {1, {shape_count(&plan->loop) * plan_team_size(plan, lead)}};
    spill->op = lead->op;
    spill->flags = lead->order == ORDER_LOOP ? IXV_ORDERED : lead->order ? IXV_REPRODUCIBLE : 0;
    TRY(layout_describe(&spill->target, device,
                        plan->addresses[lead->address].data + span.lowest * dtype_size(lead->dtype),
                        lead->dtype, &(Shape){1, {span.length}}, NULL));
    array_start(&spill->keys, NODE_MEMORY, span.length <= UINT32_MAX ? IXV_U32 : IXV_U64, &list);
    array_start(&spill->values, NODE_MEMORY, plan_value_dtype(plan, lead), &list);
    spill->keys.device = spill->values.device = device;
    spill->keys.memory = spill->values.memory = (Memory){.strides = {1}};
    return NULL;
}

/* The store of an entry for member `number` of a team of `size`. */
static Store list_in(Emitter *emitter, const Array *list, Register entry, const Store *store, int number,
                     int size) {
    const Shape *loop = &emitter->plan->loop;
    Address address = {.dtype = list->dtype, .data = list->memory.data};
    shape_dense_strides(loop, address.strides);
    address.start = number * address.strides[0];
    address.strides[0] *= size;
    return (Store){.needs = store->needs,
                   .value = emit_convert(emitter, entry, list->dtype).step,
                   .address = emit_address(emitter, &address),
                   .dtype = (uint8_t)list->dtype,
                   .zeroes = true,
                   .statement = store->statement};
}

Error *spill_team(Plan *plan, int lead, const Spill *spill) {
    Emitter emitter = {.plan = plan};
    plan->memo = NULL;
    int size = plan_team_size(plan, &plan->stores[lead]);
    for (int k = lead, number = 0; number < size; k++) {
        Store store = plan->stores[k];
        if (!store.repeats || store.lead != lead)
            continue;
        Address key = plan->addresses[store.address];
        key.start = (address_origin(&key) - spill->target.memory.data) / dtype_size(store.dtype) + 1;
        key.dtype = 0;
        key.data = NULL;
        key.memory = NULL;
        Step step = {
            .code = {.kind = STEP_NUMBER, .dtype = IXV_I64, .address = emit_address(&emitter, &key)}};
        plan->stores[k] =
            list_in(&emitter, &spill->values, (Register){.step = store.value}, &store, number, size);
        plan->stores[plan->store_count++] =
            list_in(&emitter, &spill->keys, emit_step(&emitter, &step, false, false), &store, number++, size);
    }
    return emit_finish(&emitter);
}
