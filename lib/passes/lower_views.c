/* Lowers views and their indices, down to the address of an element. */
#include "array/pack.h"
#include "passes/lowering.h"
#include "scalar/bounds.h"

/* A term is kept even with a stride of 0: it makes a load wait for its index's test. */
static uint8_t lower_address(Lowering *lowering, const Place *place, const int64_t *strides, int64_t start,
                             Address *address) {
    address->start = start;
    address->term_count = 0;
    memset(address->strides, 0, sizeof address->strides);
    for (int axis = 0; axis < place->node->shape.ndim; axis++) {
        Coordinate at = place->at[axis];
        address->start += at.start * strides[axis];
        if (at.source >= FIRST_REGISTER) {
            address->terms[address->term_count] = (uint16_t)(at.source - FIRST_REGISTER);
            address->term_strides[address->term_count++] = at.step * strides[axis];
        } else if (at.source != CONSTANT) {
            address->strides[at.source] += at.step * strides[axis];
        }
    }
    return emit_address(&lowering->emitter, address);
}

static uint8_t lower_sum(Lowering *lowering, const Place *place, const int64_t *strides, int64_t start) {
    Address address;
    address.dtype = 0;
    address.memory = NULL;
    address.data = NULL;
    return lower_address(lowering, place, strides, start, &address);
}

/* The row-major position of the element in its node. */
static uint8_t lower_position(Lowering *lowering, const Place *place) {
    int64_t strides[MAX_AXES];
    shape_dense_strides(&place->node->shape, strides);
    return lower_sum(lowering, place, strides, 0);
}

static uint8_t lower_row_position(Lowering *lowering, const Place *place) {
    int64_t strides[MAX_AXES] = {0};
    Shape rows = place->node->shape;
    rows.ndim -= rows.ndim > 0;
    shape_dense_strides(&rows, strides);
    return lower_sum(lowering, place, strides, 0);
}

static Register lower_number(Lowering *lowering, uint8_t address, int64_t extent) {
    Step step = {.code = {.kind = STEP_NUMBER,
                          .dtype = IXV_I64,
                          .address = address,
                          .needs = emit_address_needs(&lowering->emitter, address)},
                 .extent = extent};
    return emit_step(&lowering->emitter, &step, false, false);
}

uint8_t lower_memory(Lowering *lowering, const Place *place) {
    const Array *memory = place->node;
    Device device = lowering->statement->device;
    Address address;
    address.dtype = memory->dtype;
    address.memory = memory;
    address.data = memory->memory.data;
    if (device_same(memory->device, device))
        return lower_address(lowering, place, memory->memory.strides, 0, &address);
    if (memory->device.type != IXV_CPU)
        emit_fail(&lowering->emitter,
                  error_new(IXV_ERROR_DEVICE, "an operand is on %s, but the queue is on %s",
                            DEVICE_TEXT(memory->device), DEVICE_TEXT(device)));
    int64_t strides[MAX_AXES];
    pack_layout(memory, strides);
    address.data = NULL;
    return lower_address(lowering, place, strides, 0, &address);
}

static uint8_t index_rule(uint32_t flags, int dtype) {
    bool has_sign = dtype_family(dtype) == FAMILY_SIGNED;
    return (uint8_t)((flags & IXV_ONE_BASED ? INDEX_ONE_BASED : 0) | (has_sign ? INDEX_SIGNED : 0) |
                     (has_sign && (flags & IXV_NEGATIVE) ? INDEX_FROM_END : 0) |
                     (flags & IXV_CLIP ? INDEX_CLIP : 0) | (flags & IXV_WRAP ? INDEX_WRAP : 0));
}

/* For an index that is safe whatever the destination skips. If it waited for those tests, a grouped plan
 * would have to make them again. */
static Register despite_skips(const Lowering *lowering, Register index) {
    const StepCode *code = &lowering->emitter.plan->steps[index.step].code;
    if (code->kind == STEP_LOAD && lowering->role != ROLE_DESTINATION)
        index.tests = (index.tests & ~lowering->skips) | code->needs;
    return index;
}

/* Nothing is read or tested under a null index. `*nulls` gathers what lower_views gives. */
static Register skip_null_index(Emitter *emitter, const Place *view, Register index, Register *nulls) {
    Register skipped = emit_skip_nulls(emitter, index);
    nulls->tests |= skipped.tests & ~index.tests & ~view->tests;
    *nulls = emit_null_with(emitter, *nulls, index);
    return skipped;
}

static Register lower_index(Lowering *lowering, const Place *view, int which, Register *nulls) {
    Emitter *emitter = &lowering->emitter;
    const Indexed *indexed = &view->node->indexed;
    const Array *parent = view->node->inputs[0], *index = view->node->inputs[1 + which];
    uint32_t mode = indexed->flags & IXV_MODE_MASK;
    bool faults = mode == IXV_CHECKED || mode == IXV_STRICT ||
                  (mode == IXV_INBOUNDS && lowering->statement->check_always);
    Place place;
    place_in_input(&place, index, view->at + indexed->first + indexed->ndim, view->tests);
    uint8_t position = !faults                              ? NO_ADDRESS
                       : indexed->flags & IXV_ROW_POSITIONS ? lower_row_position(lowering, &place)
                                                            : lower_position(lowering, &place);
    Register value = lower_value(lowering, &place);
    if (mode == IXV_SKIP)
        value = despite_skips(lowering, value);
    value = skip_null_index(emitter, view, value, nulls);
    Step step = {
        .code = {.kind = STEP_INDEX,
                 .dtype = IXV_I64,
                 .operands = {value.step},
                 .operand_count = 1,
                 .address = position,
                 .needs = value.tests,
                 .site = {FAULT_BOUNDS, index_rule(indexed->flags, index->dtype), (u8)indexed->axes[which],
                          (u8)(parent->shape.ndim - !!(indexed->flags & IXV_ROW_ELEMENTS)),
                          .operand = (u16)lowering->operand}},
        .extent = parent->shape.sizes[indexed->axes[which]]};
    /* Only an empty index may wrap into an empty axis, but lanes that are already bad still compute this. */
    if (mode == IXV_WRAP && step.extent == 0)
        step.extent = 1;
    Register result = emit_step(emitter, &step, faults || mode == IXV_SKIP, faults);
    if (faults)
        emitter->plan->indices |= emitter->plan->steps[result.step].code.bit;
    if (mode == IXV_SKIP && lowering->role == ROLE_DESTINATION)
        lowering->skips |= result.tests;
    emitter->plan->strict |= mode == IXV_STRICT;
    return result;
}

/* A range is a slice, unless it has several axes that the loop moves along. */
static Coordinate lower_range(Lowering *lowering, const Place *place) {
    const Array *range = place->node;
    int64_t strides[MAX_AXES];
    shape_dense_strides(&range->shape, strides);
    Coordinate number = {CONSTANT, 0, 0};
    int sources = 0;
    for (int axis = 0; axis < range->shape.ndim; axis++) {
        Coordinate at = place->at[axis];
        number.start += at.start * strides[axis];
        if (at.source == CONSTANT)
            continue;
        number.source = at.source;
        number.step = at.step * strides[axis];
        sources++;
    }
    if (sources > 1) {
        Register position =
            lower_number(lowering, lower_position(lowering, place), shape_count(&range->shape));
        number = (Coordinate){FIRST_REGISTER + position.step, 0, 1};
    }
    int64_t step = range->prepared.step;
    return (Coordinate){number.source, range->prepared.start + step * number.start, step * number.step};
}

static void list_source(Plan *plan, const Array *index) {
    for (int k = 0; k < plan->source_count; k++)
        if (plan->sources[k] == index)
            return;
    if (plan->source_count < MAX_PREPARED_SOURCES)
        plan->sources[plan->source_count++] = index;
}

/* It was tested when it was made, so only its skipped entries need a test, which goes into `*tests`. If it
 * had nulls, all those entries are null. */
static Coordinate lower_prepared(Lowering *lowering, const Place *view, const Array *index, uint32_t *tests,
                                 Register *nulls) {
    Emitter *emitter = &lowering->emitter;
    const Indexed *indexed = &view->node->indexed;
    Device device = lowering->statement->device;
    if (index->device.type != IXV_CPU && !device_same(index->device, device))
        emit_fail(emitter, error_new(IXV_ERROR_DEVICE, "a prepared index is on %s, but the queue is on %s",
                                     DEVICE_TEXT(index->device), DEVICE_TEXT(device)));
    emitter->plan->strict |= index->prepared.mode == IXV_STRICT;
    Place place;
    place_in_input(&place, index, view->at + indexed->first + indexed->ndim, view->tests);
    if (index->prepared.step)
        return lower_range(lowering, &place);
    if (lowering->role == ROLE_DESTINATION)
        emitter->plan->prepared = index;
    else
        list_source(emitter->plan, index);
    place.node = index->inputs[PREPARED_KEYS];
    Register position = emit_own_index(emitter, despite_skips(lowering, lower_value(lowering, &place)),
                                       INDEX_ONE_BASED, index->prepared.extent, index->prepared.skips);
    if (index->prepared.skips && lowering->role == ROLE_DESTINATION)
        lowering->skips |= position.tests;
    if (index->has_nulls) {
        uint32_t own = emitter->plan->steps[position.step].code.bit;
        nulls->tests |= own & ~view->tests;
        *nulls = emit_null_with(emitter, *nulls, (Register){.validity = emit_passed(emitter, own).step + 1});
    }
    *tests |= position.tests;
    return (Coordinate){FIRST_REGISTER + position.step, 0, 1};
}

/* A view that is used again keeps its number, since a package may spell what its user wrote once, such as a
 * cube or a checked conversion, with several uses. */
static int number_source(Lowering *lowering, const Place *view) {
    Visit *visit = NULL;
    emit_fail(&lowering->emitter, visits_find(lowering->visits, view, ROLE_NUMBERING, 0, &visit));
    if (visit && !visit->operand)
        visit->operand = ++lowering->source_count;
    return visit ? visit->operand : 0;
}

static void through_indices(Lowering *lowering, const Place *view, Place *parent, Register *nulls) {
    const Indexed *indexed = &view->node->indexed;
    if (lowering->role == ROLE_SOURCE && !(indexed->flags & VIEW_IS_OURS)) {
        lowering->operand = number_source(lowering, view);
        lowering->role = ROLE_OPERAND;
    }
    unsigned chosen = 0;
    for (int which = 0; which < view->node->input_count - 1; which++) {
        const Array *index = view->node->inputs[1 + which];
        Coordinate *at = &parent->at[indexed->axes[which]];
        if (index->kind == NODE_PREPARED) {
            *at = lower_prepared(lowering, view, index, &parent->tests, nulls);
        } else {
            Register position = lower_index(lowering, view, which, nulls);
            *at = (Coordinate){FIRST_REGISTER + position.step, 0, 1};
            parent->tests |= position.tests;
        }
        chosen |= 1U << indexed->axes[which];
    }
    for (int axis = 0, next = 0; axis < parent->node->shape.ndim; axis++) {
        if (chosen >> axis & 1)
            continue;
        parent->at[axis] = view->at[next < indexed->first ? next : next + indexed->ndim];
        next++;
    }
}

static void through_map(const Place *view, Place *parent) {
    for (int axis = 0; axis < parent->node->shape.ndim; axis++) {
        AxisMap map = view->node->map[axis];
        Coordinate at = map.axis < 0 ? (Coordinate){CONSTANT, 0, 0} : view->at[map.axis];
        parent->at[axis] = (Coordinate){at.source, map.start + map.step * at.start, map.step * at.step};
    }
}

void lower_unravel(Lowering *lowering, uint8_t position, const Shape *shape, Coordinate *at) {
    int64_t divisors[MAX_AXES];
    shape_dense_strides(shape, divisors);
    for (int axis = 0; axis < shape->ndim; axis++) {
        at[axis] = (Coordinate){CONSTANT, 0, 0};
        if (shape->sizes[axis] == 1)
            continue;
        Step step = {.code = {.kind = STEP_COORDINATE,
                              .dtype = IXV_I64,
                              .address = position,
                              .needs = emit_address_needs(&lowering->emitter, position)},
                     .extent = shape->sizes[axis] ? shape->sizes[axis] : 1,
                     .divisor = divisors[axis]};
        Register coordinate = emit_step(&lowering->emitter, &step, false, false);
        at[axis] = (Coordinate){FIRST_REGISTER + coordinate.step, 0, 1};
    }
}

/* The view's axes from `first` to `end` become `parts`, which have as many elements. */
static void regroup(Lowering *lowering, const Place *view, int first, int end, const Shape *parts,
                    Coordinate *at) {
    if (end - first == 1 && parts->ndim == 1) {
        *at = view->at[first];
        return;
    }
    int64_t strides[MAX_AXES], position = 0;
    shape_strides_along(&view->node->shape, (1U << end) - (1U << first), strides);
    for (int axis = first; axis < end; axis++) {
        if (view->at[axis].source != CONSTANT) {
            lower_unravel(lowering, lower_sum(lowering, view, strides, 0), parts, at);
            return;
        }
        position += view->at[axis].start * strides[axis];
    }
    for (int axis = parts->ndim; axis--; position /= parts->sizes[axis])
        at[axis] = (Coordinate){CONSTANT, position % parts->sizes[axis], 0};
}

/* Only the axes that are merged or split take divisions, so a row that is written out stays so. */
static void through_reshape(Lowering *lowering, const Place *view, Place *parent) {
    const Shape *from = &view->node->shape, *to = &parent->node->shape;
    if (!shape_count(from)) {
        lower_unravel(lowering, lower_position(lowering, view), to, parent->at);
        return;
    }
    for (int end = 0, next = 0; next < to->ndim;) {
        int first = end;
        Coordinate *at = &parent->at[next];
        Shape parts = {1, {to->sizes[next++]}};
        for (int64_t own = 1, other = parts.sizes[0]; own != other;)
            if (own < other)
                own *= from->sizes[end++];
            else
                other *= parts.sizes[parts.ndim++] = to->sizes[next++];
        regroup(lowering, view, first, end, &parts, at);
    }
}

static void through_mask(Lowering *lowering, const Place *view, Place *parent) {
    parent->tests |= emit_skip_unless(&lowering->emitter, lower_operand(lowering, view, 1));
    memcpy(parent->at, view->at, (size_t)view->node->shape.ndim * sizeof *view->at);
    if (lowering->role == ROLE_DESTINATION)
        lowering->masks |= parent->tests;
}

Register lower_views(Lowering *lowering, Place *place) {
    Register nulls = {0};
    while (array_is_view(place->node) && !emit_has_stopped(&lowering->emitter)) {
        Place parent;
        parent.node = place->node->inputs[0];
        parent.tests = place->tests;
        if (place->node->kind == NODE_INDEXED)
            through_indices(lowering, place, &parent, &nulls);
        else if (place->node->kind == NODE_REMAPPED)
            through_map(place, &parent);
        else if (place->node->kind == NODE_MASKED)
            through_mask(lowering, place, &parent);
        else
            through_reshape(lowering, place, &parent);
        *place = parent;
    }
    return nulls;
}

Register lower_counter(Lowering *lowering, const Place *place, Counter counter) {
    int64_t strides[MAX_AXES];
    shape_strides_along(&place->node->shape, counter.axes, strides);
    return lower_number(lowering, lower_sum(lowering, place, strides, counter.first), 0);
}

Register lower_bit_in_bulk(Lowering *lowering, const Place *place) {
    const Array *node = place->node;
    uint8_t number = lower_sum(lowering, place, (int64_t[MAX_AXES]){1}, node->packed.first_bit);
    Step step = {.code = {.kind = STEP_BIT, .dtype = IXV_BOOL, .address = number}, .value.words = {0}};
    step.bits = (const u8 *)node->inputs[0]->memory.data;
    return emit_step(&lowering->emitter, &step, false, false);
}
