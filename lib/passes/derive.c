#include "passes/derive.h"

#include "array/fold.h"
#include "ir/emit.h"
#include "passes/subset.h"
#include "scalar/op.h"

/* Cuts the loop's axes that no step depends on down to one element, and returns the product of their sizes.
 */
static int64_t drop_idle_axes(Plan *plan) {
    unsigned varies = 0;
    for (int k = 0; k < plan->step_count; k++)
        varies |= plan->steps[k].varies;
    int64_t dropped = 1;
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        if (!(varies >> axis & 1)) {
            dropped *= plan->loop.sizes[axis];
            plan->loop.sizes[axis] = 1;
        }
    return dropped;
}

/* Marks the steps that have no value, because they run along an empty axis or read an empty array. */
static void find_void_steps(const Plan *plan, bool *is_void) {
    unsigned empty_axes = 0;
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        empty_axes |= (unsigned)(plan->loop.sizes[axis] == 0) << axis;
    for (int k = 0; empty_axes && k < plan->step_count; k++) {
        const StepCode *code = &plan->steps[k].code;
        is_void[k] = plan->steps[k].varies & empty_axes;
        for (int operand = 0; operand < code->operand_count; operand++)
            is_void[k] |= is_void[code->operands[operand]];
        if (code->address == NO_ADDRESS)
            continue;
        const Address *address = &plan->addresses[code->address];
        is_void[k] |= (plan_address_varies(plan, address) & empty_axes) ||
                      (address->memory && shape_count(&address->memory->shape) == 0);
        for (int term = 0; term < address->term_count; term++)
            is_void[k] |= is_void[address->terms[term]];
    }
}

bool plan_derive_tests(const Plan *plan, uint32_t bits, Plan *tests) {
    bool is_void[MAX_STEPS], kept[MAX_STEPS];
    find_void_steps(plan, subset_clear(plan, is_void));
    for (int k = 0; k < plan->step_count; k++)
        kept[k] = plan->steps[k].code.bit & bits && !is_void[k];
    subset_keep_inputs(plan, kept);
    for (int k = 0; k < plan->step_count; k++)
        kept[k] &= !is_void[k];
    subset_copy(plan, kept, plan->faulting, tests, NULL);
    if (!(tests->faulting & bits))
        return false;
    tests->position = (uint8_t)tests->address_count;
    tests->addresses[tests->address_count++] = plan->addresses[plan->position];
    tests->weight = drop_idle_axes(tests);
    return true;
}

void plan_derive_identities(const Plan *plan, unsigned whole, Plan *derived) {
    bool kept[MAX_STEPS];
    Renumbering renumbering;
    Store store = plan->stores[0];
    Address address = plan->addresses[store.address];
    for (int k = 0; k < plan->step_count; k++)
        kept[k] = plan->steps[k].code.bit;
    for (int k = 0; k < address.term_count; k++)
        kept[address.terms[k]] = true;
    subset_keep_inputs(plan, kept);
    subset_copy(plan, kept, 0, derived, &renumbering);
    drop_idle_axes(derived);
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        if (whole >> axis & 1)
            derived->loop.sizes[axis] = plan->loop.sizes[axis];
    for (int k = 0; k < address.term_count; k++)
        address.terms[k] = renumbering.steps[address.terms[k]];
    int computed = dtype_computed(store.dtype);
    Emitter emitter = {.plan = derived};
    store.value =
        emit_convert(&emitter, emit_scalar(&emitter, computed, fold_initial(store.op, computed)), store.dtype)
            .step;
    store.address = emit_address(&emitter, &address);
    store.op = 0;
    derived->stores[derived->store_count++] = store;
    derived->order = ORDER_ANY;
    plan_trace(derived);
}

bool plan_step_recurs(const Plan *plan, int step) {
    enum { MIN_ELEMENTS = 1 << 12, MIN_ROWS = 4, MAX_FUSED_VALUES = 1 << 16 };
    const Step *own = &plan->steps[step];
    if (own->code.kind != STEP_COMPUTE || !op_is_call(own->code.op) || plan->call_count ||
        !(own->varies >> (plan->loop.ndim - 1)) || plan->address_count + 1 >= MAX_ADDRESSES / 2)
        return false;
    int64_t count = shape_count(&plan->loop), values = fold_length(&plan->loop, own->varies);
    return count >= MIN_ELEMENTS && count / values >= MIN_ROWS &&
           (!plan->fused || values <= MAX_FUSED_VALUES);
}

Error *plan_derive_snapshot(Plan *plan, int step, Plan *snapshot) {
    if (plan->address_count == MAX_ADDRESSES)
        return error_new(IXV_ERROR_LIMIT,
                         "too many operands overlap the destination. Evaluate a part of the source first.");
    TRY(plan_reserve_address(plan));
    bool kept[MAX_STEPS];
    subset_clear(plan, kept)[step] = true;
    subset_keep_inputs(plan, kept);
    subset_copy(plan, kept, 0, snapshot, NULL); /* the plan itself reports what is bad */
    drop_idle_axes(snapshot);

    StepCode *load = &plan->steps[step].code;
    Address address = {.dtype = load->dtype};
    shape_dense_strides(&snapshot->loop, address.strides);
    for (int axis = 0; axis < snapshot->loop.ndim; axis++)
        if (snapshot->loop.sizes[axis] == 1)
            address.strides[axis] = 0;
    snapshot->stores[snapshot->store_count++] = (Store){.address = (uint8_t)snapshot->address_count,
                                                        .dtype = load->dtype,
                                                        .zeroes = true,
                                                        .value = (uint16_t)(snapshot->step_count - 1)};
    snapshot->addresses[snapshot->address_count++] = address;
    *load = (StepCode){.kind = STEP_LOAD,
                       .dtype = load->dtype,
                       .needs = load->needs,
                       .address = (uint8_t)plan->address_count};
    plan->addresses[plan->address_count++] = address;
    plan_trace(plan);
    return NULL;
}

void plan_place_snapshot(Plan *plan, int step, Plan *snapshot, char *data) {
    plan->memo = NULL;
    plan->addresses[plan->steps[step].code.address].data = data;
    snapshot->addresses[snapshot->stores[0].address].data = data;
}
