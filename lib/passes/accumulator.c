#include "passes/accumulator.h"

#include "ir/emit.h"
#include "passes/subset.h"
#include "scalar/bounds.h"

int accumulator_dtype(const Plan *plan) {
    return dtype_is_integer(plan->stores[0].dtype) ? IXV_I32 : plan->steps[plan->stores[0].value].code.dtype;
}

/* Of an array that has one element for each key. */
static Register emit_load_by_key(Emitter *emitter, const Groups *groups, char *data) {
    Address address = {.dtype = groups->key_dtype, .data = data};
    shape_strides_along(&emitter->plan->loop, groups->axes, address.strides);
    return emit_load(emitter, emit_address(emitter, &address), address.dtype);
}

static Address first_row(const Accumulators *self, const Shape *loop) {
    Address address = {
        .dtype = self->memory.dtype, .data = self->memory.memory.data, .memory = &self->memory};
    shape_strides_along(loop, ~self->groups.axes, address.strides);
    return address;
}

static void find_rows(const Accumulators *self, Emitter *emitter, Address *target, Address *accumulator) {
    const Groups *groups = &self->groups;
    const Shape *loop = &emitter->plan->loop;
    int64_t places[MAX_AXES];
    shape_strides_along(loop, groups->axes, places);
    *accumulator = first_row(self, loop);
    *target = self->target;
    for (int axis = 0; axis < loop->ndim; axis++)
        if (places[axis]) {
            accumulator->strides[axis] = places[axis] * groups->row;
            target->strides[axis] = 0;
        }
    Register key = emit_load_by_key(emitter, groups, groups->keys);
    target->start = groups->start;
    target->term_count = 1;
    target->terms[0] = emit_own_index(emitter, key, INDEX_ONE_BASED, groups->limit, true).step;
    target->term_strides[0] = groups->stride;
}

static Address whole(const Array *memory) {
    Address address = {.dtype = memory->dtype, .data = memory->memory.data, .memory = memory};
    memcpy(address.strides, memory->memory.strides, (size_t)memory->shape.ndim * sizeof(int64_t));
    return address;
}

static Address moved_by(Address address, size_t bytes, int dtype) {
    address.data += bytes;
    address.dtype = dtype;
    address.memory = NULL;
    return address;
}

static void add_store(Emitter *emitter, const Address *address, Register value) {
    Plan *plan = emitter->plan;
    plan->stores[plan->store_count++] = (Store){.address = emit_address(emitter, address),
                                                .dtype = (uint8_t)address->dtype,
                                                .value = emit_convert(emitter, value, address->dtype).step};
}

static Register load_from(Emitter *emitter, Address address) {
    return emit_load(emitter, emit_address(emitter, &address), address.dtype);
}

static void emit_widening(Emitter *emitter, const Address *target, const Address *accumulator, size_t saved) {
    Register value = load_from(emitter, *target);
    Address copy = moved_by(*accumulator, saved, accumulator->dtype);
    add_store(emitter, accumulator, value);
    add_store(emitter, &copy, value);
}

/* Only an accumulator whose bits have changed is stored, since another queue may be updating the elements
 * that this one did not select. */
static void emit_rounding(Emitter *emitter, const Address *target, const Address *accumulator, size_t saved) {
    int bits = dtype_size(accumulator->dtype) == 4 ? IXV_U32 : IXV_U64;
    Register value = load_from(emitter, *accumulator),
             now = load_from(emitter, moved_by(*accumulator, 0, bits)),
             before = load_from(emitter, moved_by(*accumulator, saved, bits));
    /* The rows of keys that lead nothing were never filled. */
    uint32_t needs = emit_address_needs(emitter, emit_address(emitter, target));
    for (int k = value.step; k <= before.step; k++)
        emitter->plan->steps[k].code.needs |= needs;
    emit_skip_unless(emitter, emit_compute(emitter, IXV_NOT_EQUAL, now, before));
    add_store(emitter, target, value);
}

void accumulators_derive_copy(const Plan *plan, const Accumulators *self, bool back, Plan *copy) {
    Renumbering unused;
    subset_start(plan, copy, &unused);
    copy->call_count = 0;
    Emitter emitter = {.plan = copy};
    Address target, accumulator;
    if (self->groups.keys) {
        find_rows(self, &emitter, &target, &accumulator);
    } else {
        copy->loop = self->memory.shape;
        target = whole(self->target.memory);
        accumulator = whole(&self->memory);
    }
    (back ? emit_rounding : emit_widening)(&emitter, &target, &accumulator, self->saved);
    plan_trace(copy);
}

void accumulators_redirect(const Accumulators *self, Plan *plan) {
    Emitter emitter = {.plan = plan};
    Address address = self->target;
    if (self->groups.keys) {
        Register leader = emit_load_by_key(&emitter, &self->groups, self->leaders);
        address = first_row(self, &plan->loop);
        address.term_count = 1;
        address.terms[0] = emit_own_index(&emitter, leader, 0, self->groups.count, false).step;
        address.term_strides[0] = self->groups.row;
    }
    address.dtype = self->memory.dtype;
    address.data = self->memory.memory.data;
    address.memory = &self->memory;
    plan->addresses[plan->stores[0].address] = address;
    plan->stores[0].dtype = (uint8_t)address.dtype;
    plan->stores[0].value =
        emit_convert(&emitter, (Register){.step = plan->stores[0].value}, address.dtype).step;
    plan_trace(plan);
}
