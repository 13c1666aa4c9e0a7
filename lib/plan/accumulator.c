#include "plan/accumulator.h"

#include "plan/emit.h"
#include "plan/subset.h"
#include "scalar/bounds.h"

int accumulator_dtype(const Plan *plan) {
    return dtype_is_integer(plan->store.dtype) ? IXV_I32 : plan->steps[plan->store.value].code.dtype;
}

/* The position that the value selects. With `rule` one-based, 0 is skipped. */
static Register emit_position(Emitter *emitter, Register value, uint8_t rule, int64_t extent) {
    Step step = {.code = {.kind = STEP_INDEX,
                          .dtype = IXV_I64,
                          .operands = {value.step},
                          .operand_count = 1,
                          .address = NO_ADDRESS,
                          .site = {.rule = rule}},
                 .extent = extent};
    return emit_step(emitter, &step, rule == INDEX_ONE_BASED, false);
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
    target->terms[0] = emit_position(emitter, key, INDEX_ONE_BASED, groups->limit).step;
    target->term_strides[0] = groups->stride;
}

static Address whole(const Array *memory) {
    Address address = {.dtype = memory->dtype, .data = memory->memory.data, .memory = memory};
    memcpy(address.strides, memory->memory.strides, (size_t)memory->shape.ndim * sizeof(int64_t));
    return address;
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
    uint8_t narrow = emit_address(&emitter, &target), wide = emit_address(&emitter, &accumulator);
    if (back && !dtype_is_integer(target.dtype)) {
        /* A NaN stays one, and leaving it alone keeps its bits where nothing updated it. */
        Register old = emit_convert(&emitter, emit_load(&emitter, narrow, target.dtype), IXV_F32);
        Register is_number = emit_convert(&emitter, emit_compute(&emitter, IXV_EQUAL, old, old), IXV_U64);
        emit_position(&emitter, is_number, INDEX_ONE_BASED, 1);
    }
    Register value = emit_load(&emitter, back ? wide : narrow, back ? accumulator.dtype : target.dtype);
    /* The rows of keys that lead nothing were never filled. */
    copy->steps[value.step].code.needs |= emit_address_needs(&emitter, narrow);
    int dtype = back ? target.dtype : accumulator.dtype;
    copy->store = (Store){.address = back ? narrow : wide,
                          .dtype = (uint8_t)dtype,
                          .value = emit_convert(&emitter, value, dtype).step};
    plan_trace(copy);
}

void accumulators_redirect(const Accumulators *self, Plan *plan) {
    Emitter emitter = {.plan = plan};
    Address address = self->target;
    if (self->groups.keys) {
        Register leader = emit_load_by_key(&emitter, &self->groups, self->leaders);
        address = first_row(self, &plan->loop);
        address.term_count = 1;
        address.terms[0] = emit_position(&emitter, leader, 0, self->groups.count).step;
        address.term_strides[0] = self->groups.row;
    }
    address.dtype = self->memory.dtype;
    address.data = self->memory.memory.data;
    address.memory = &self->memory;
    plan->addresses[plan->store.address] = address;
    plan->store.dtype = (uint8_t)address.dtype;
    plan->store.value = emit_convert(&emitter, (Register){plan->store.value, 0}, address.dtype).step;
    plan_trace(plan);
}
