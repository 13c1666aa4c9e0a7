/* Lowering walks down each graph with the coordinates of the element wanted. A view changes the coordinates,
 * an operator asks its operands for the same ones, and memory turns them into an address. Each node is
 * lowered once for each way in which it is indexed: see visits.h. */
#include "passes/lower.h"

#include "array/expression.h"
#include "array/layout.h"
#include "array/pack.h"
#include "array/view.h"
#include "passes/visits.h"
#include "scalar/bounds.h"
#include "scalar/op.h"

/* Nodes. A deeper graph is lowered in pieces, since a thread's stack may be small. */
enum { MAX_RECURSION = 32 };

typedef struct Lowering {
    Emitter emitter;
    const Statement *statement;
    Visits *visits;
    Visit *current; /* the top of the piece that is being lowered */
    int depth;      /* below that */
    Role role;
    uint32_t destination_tests;

    /* The tests of the destination's masks and skip modes, each with those that led to it. The source is not
     * tested where one of them fails. */
    uint32_t masks, skips;

    int source_count; /* of the indexed ones met so far */
    int operand;      /* the number of the last one, or 0 in the destination */
} Lowering;

static Register lower_value(Lowering *lowering, Place *place);

/* The element of `input` that broadcasting gives to the coordinates that end just before `end`. */
static void place_in_input(Place *place, const Array *input, const Coordinate *end, uint32_t tests) {
    place->node = input;
    place->tests = tests;
    const Coordinate *from = end - input->shape.ndim;
    for (int axis = 0; axis < input->shape.ndim; axis++)
        place->at[axis] = input->shape.sizes[axis] == 1 ? (Coordinate){CONSTANT, 0, 0} : from[axis];
}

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

static Register lower_number(Lowering *lowering, uint8_t address, int64_t extent) {
    Step step = {.code = {.kind = STEP_NUMBER,
                          .dtype = IXV_I64,
                          .address = address,
                          .needs = emit_address_needs(&lowering->emitter, address)},
                 .extent = extent};
    return emit_step(&lowering->emitter, &step, false, false);
}

static uint8_t lower_memory(Lowering *lowering, const Place *place) {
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

static Register lower_index(Lowering *lowering, const Place *view, int which) {
    Emitter *emitter = &lowering->emitter;
    const Indexed *indexed = &view->node->indexed;
    const Array *parent = view->node->inputs[0], *index = view->node->inputs[1 + which];
    uint32_t mode = indexed->flags & IXV_MODE_MASK;
    bool faults = mode == IXV_CHECKED || mode == IXV_STRICT ||
                  (mode == IXV_INBOUNDS && lowering->statement->check_always);
    Place place;
    place_in_input(&place, index, view->at + indexed->first + indexed->ndim, view->tests);
    uint8_t position = faults ? lower_position(lowering, &place) : NO_ADDRESS;
    Register value = lower_value(lowering, &place);
    if (mode == IXV_SKIP)
        value = despite_skips(lowering, value);
    Step step = {
        .code = {.kind = STEP_INDEX,
                 .dtype = IXV_I64,
                 .operands = {value.step},
                 .operand_count = 1,
                 .address = position,
                 .needs = value.tests,
                 .site = {FAULT_BOUNDS, index_rule(indexed->flags, index->dtype), (u8)indexed->axes[which],
                          (u8)parent->shape.ndim, .operand = (u16)lowering->operand}},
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

/* It was tested when it was made, so only its skipped entries need a test, which goes into `*tests`. */
static Coordinate lower_prepared(Lowering *lowering, const Place *view, const Array *index, uint32_t *tests) {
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
    place.node = index->inputs[PREPARED_KEYS];
    Register position = emit_own_index(emitter, despite_skips(lowering, lower_value(lowering, &place)),
                                       INDEX_ONE_BASED, index->prepared.extent, index->prepared.skips);
    if (index->prepared.skips && lowering->role == ROLE_DESTINATION)
        lowering->skips |= position.tests;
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

static void through_indices(Lowering *lowering, const Place *view, Place *parent) {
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
            *at = lower_prepared(lowering, view, index, &parent->tests);
        } else {
            Register position = lower_index(lowering, view, which);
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

static void through_reshape(Lowering *lowering, const Place *view, Place *parent) {
    const Shape *shape = &parent->node->shape;
    uint8_t position = lower_position(lowering, view);
    int64_t divisors[MAX_AXES];
    shape_dense_strides(shape, divisors);
    for (int axis = 0; axis < shape->ndim; axis++) {
        parent->at[axis] = (Coordinate){CONSTANT, 0, 0};
        if (shape->sizes[axis] == 1)
            continue;
        Step step = {.code = {.kind = STEP_COORDINATE,
                              .dtype = IXV_I64,
                              .address = position,
                              .needs = emit_address_needs(&lowering->emitter, position)},
                     .extent = shape->sizes[axis] ? shape->sizes[axis] : 1,
                     .divisor = divisors[axis]};
        Register coordinate = emit_step(&lowering->emitter, &step, false, false);
        parent->at[axis] = (Coordinate){FIRST_REGISTER + coordinate.step, 0, 1};
    }
}

static Register lower_operand(Lowering *lowering, const Place *place, int which) {
    Place input;
    place_in_input(&input, place->node->inputs[which], place->at + place->node->shape.ndim, place->tests);
    return lower_value(lowering, &input);
}

/* A mask is tested as an index in skip mode would be: true selects the one element of an axis, counting
 * from 1.
 */
static void through_mask(Lowering *lowering, const Place *view, Place *parent) {
    Emitter *emitter = &lowering->emitter;
    Register truth = emit_convert(emitter, lower_operand(lowering, view, 1), IXV_U64);
    parent->tests |= emit_own_index(emitter, truth, INDEX_ONE_BASED, 1, true).tests;
    memcpy(parent->at, view->at, (size_t)view->node->shape.ndim * sizeof *view->at);
    if (lowering->role == ROLE_DESTINATION)
        lowering->masks |= parent->tests;
}

/* Moves the place down to the first node that is not a view. */
static void descend(Lowering *lowering, Place *place) {
    while (array_is_view(place->node) && !emit_has_stopped(&lowering->emitter)) {
        Place parent;
        parent.node = place->node->inputs[0];
        parent.tests = place->tests;
        if (place->node->kind == NODE_INDEXED)
            through_indices(lowering, place, &parent);
        else if (place->node->kind == NODE_REMAPPED)
            through_map(place, &parent);
        else if (place->node->kind == NODE_MASKED)
            through_mask(lowering, place, &parent);
        else
            through_reshape(lowering, place, &parent);
        *place = parent;
    }
}

/* Rounds to the operands' type first, as a literal beside a half must be. */
static Register as_operand(Emitter *emitter, Register value, int dtype) {
    return emit_convert(emitter, emit_convert(emitter, value, dtype), dtype_computed(dtype));
}

static Register as_right_operand(Emitter *emitter, int op, Register value, int dtype, uint32_t needs) {
    value = as_operand(emitter, value, dtype);
    FaultKind fault = op_info(op)->integer_fault;
    bool possible = fault == FAULT_POWER ? dtype_family(dtype) == FAMILY_SIGNED : dtype_is_integer(dtype);
    return fault && possible ? emit_guard(emitter, value, (FaultSite){.kind = (u8)fault}, needs) : value;
}

/* A signed integer and a u64 promote to f64, which rounds them. Compare them as u64 instead, after moving a
 * negative one and its partner to 0 and 1. */
static Register compare_exactly(Emitter *emitter, int op, Register a, Register b) {
    bool left_signed = emit_dtype(emitter, b) == IXV_U64;
    Register with_sign = emit_convert(emitter, left_signed ? a : b, IXV_I64), without = left_signed ? b : a;
    Register zero = emit_scalar(emitter, IXV_I64, (Value){.words = {0}});
    Register negative = emit_compute(emitter, IXV_LESS, with_sign, zero);
    with_sign = emit_convert(emitter, emit_compute(emitter, IXV_MAXIMUM, with_sign, zero), IXV_U64);
    without = emit_select(emitter, negative, emit_scalar(emitter, IXV_U64, (Value){.words = {1}}), without);
    return emit_compute(emitter, op, left_signed ? with_sign : without, left_signed ? without : with_sign);
}

static Register lower_operator(Lowering *lowering, const Place *place) {
    Emitter *emitter = &lowering->emitter;
    const Array *node = place->node;
    int op = node->operation.op, dtype = node->operation.operand_dtype;
    Register a = lower_operand(lowering, place, 0);
    Register b = node->input_count == 2 ? lower_operand(lowering, place, 1) : a;
    if (op_info(op)->typing == TYPING_COMPARE && !dtype_is_integer(dtype) &&
        dtype_is_integer(emit_dtype(emitter, a)) && dtype_is_integer(emit_dtype(emitter, b)))
        return compare_exactly(emitter, op, a, b);
    a = as_operand(emitter, a, dtype);
    b = as_right_operand(emitter, op, b, dtype, place->tests);
    return emit_convert(emitter, emit_compute(emitter, op, a, b), node->dtype);
}

static Register lower_where(Lowering *lowering, const Place *place) {
    Emitter *emitter = &lowering->emitter;
    Register operands[3];
    for (int k = 0; k < 3; k++)
        operands[k] = lower_operand(lowering, place, k);
    for (int k = 0; k < 3; k++)
        operands[k] = emit_convert(emitter, operands[k], k ? place->node->dtype : IXV_BOOL);
    return emit_select(emitter, operands[0], operands[1], operands[2]);
}

static Register lower_cast(Lowering *lowering, const Place *place) {
    Emitter *emitter = &lowering->emitter;
    Register value = lower_operand(lowering, place, 0);
    int from = emit_dtype(emitter, value), to = place->node->dtype;
    if (dtype_category(from) == CATEGORY_FLOAT && dtype_is_integer(to))
        value = emit_guard(emitter, emit_convert(emitter, value, dtype_computed(from)),
                           (FaultSite){.kind = FAULT_CAST, .dtype = (u8)to}, place->tests);
    return emit_convert(emitter, value, to);
}

/* Where elements may repeat, loading them all before the calls would lose changes, so the step does both. */
static Register lower_call(Lowering *lowering, const Place *place) {
    Emitter *emitter = &lowering->emitter;
    const Array *node = place->node;
    Store *store = emitter->plan->stores;
    Step step = {.code = {.kind = STEP_CALL,
                          .dtype = (uint8_t)dtype_computed(node->dtype),
                          .address = NO_ADDRESS,
                          .needs = place->tests,
                          .site = {.kind = FAULT_FUNCTOR}}};
    StepCode *code = &step.code;
    uint8_t dtypes[MAX_OPERANDS] = {0};
    for (int k = 0; k < node->input_count; k++)
        dtypes[k] = (uint8_t)dtype_computed(node->inputs[k]->dtype);
    if (node->calling.use == USE_CHANGE && store->repeats) {
        store->by_step = true;
        code->kind = STEP_CHANGE;
        code->address = store->address;
        code->needs = lowering->destination_tests;
    }
    Register operands[MAX_OPERANDS];
    int count = code->kind == STEP_CALL ? node->input_count : 0;
    for (int k = 0; k < count; k++)
        operands[k] = lower_operand(lowering, place, k);
    for (int k = 0; k < count; k++) {
        Register operand = emit_convert(emitter, operands[k], dtypes[k]);
        code->operands[code->operand_count++] = operand.step;
        code->needs |= operand.tests;
    }
    Call call =
        call_describe(node->calling.functor, node->calling.use, code->dtype, node->input_count, dtypes);
    code->op = emit_call(emitter, &call);
    return emit_convert(emitter, emit_step(emitter, &step, call.code.can_fail, call.code.can_fail),
                        node->dtype);
}

static Register lower_counter(Lowering *lowering, const Place *place, Counter counter) {
    int64_t strides[MAX_AXES] = {0};
    strides[counter.axis] = 1;
    return lower_number(lowering, lower_sum(lowering, place, strides, counter.first), 0);
}

static Register with_constant(Emitter *emitter, int op, Register a, u64 constant) {
    return emit_compute(emitter, op, a,
                        emit_scalar(emitter, emit_dtype(emitter, a), (Value){.words = {constant}}));
}

static Register lower_bit(Lowering *lowering, const Place *place) {
    Emitter *emitter = &lowering->emitter;
    Place byte = {place->node->inputs[0], place->tests, {{0}}};
    Register bit = lower_counter(lowering, place, (Counter){0, place->node->first_bit});
    Register position = emit_own_index(emitter, with_constant(emitter, IXV_SHIFT_RIGHT, bit, 3), 0,
                                       byte.node->shape.sizes[0], false);
    byte.at[0] = (Coordinate){FIRST_REGISTER + position.step, 0, 1};
    Register shift = with_constant(emitter, IXV_AND, emit_convert(emitter, bit, IXV_U8), 7);
    Register shifted = emit_compute(emitter, IXV_SHIFT_RIGHT, lower_value(lowering, &byte), shift);
    return emit_convert(emitter, with_constant(emitter, IXV_AND, shifted, 1), IXV_BOOL);
}

static Register lower_leaf_or_expression(Lowering *lowering, const Place *place) {
    const Array *node = place->node;
    switch (node->kind) {
    case NODE_MEMORY:
        return emit_load(&lowering->emitter, lower_memory(lowering, place), node->dtype);
    case NODE_SCALAR:
        return emit_scalar(&lowering->emitter, node->dtype, node->scalar.value);
    case NODE_OPERATOR:
        return lower_operator(lowering, place);
    case NODE_CALL:
        return lower_call(lowering, place);
    case NODE_COUNTER:
        return lower_counter(lowering, place, node->counter);
    case NODE_BITS:
        return lower_bit(lowering, place);
    case NODE_WHERE:
        return lower_where(lowering, place);
    default:
        return lower_cast(lowering, place);
    }
}

/* Changes the place. */
static Register lower_node(Lowering *lowering, Place *place) {
    Role role = lowering->role;
    Register value = {0, 0};
    descend(lowering, place);
    if (!emit_has_stopped(&lowering->emitter))
        value = lower_leaf_or_expression(lowering, place);
    lowering->role = role;
    value.tests |= place->tests;
    return value;
}

static void lower_visit(Lowering *lowering, Visit *visit) {
    Role role = lowering->role;
    Place place = visit->place;
    lowering->role = visit->role;
    lowering->operand = visit->operand;
    lowering->depth++;
    visit->value = lower_node(lowering, &place);
    visit->done = !emit_has_stopped(&lowering->emitter);
    lowering->depth--;
    lowering->role = role;
}

/* A node that lies too deep pauses the emitter and becomes the top of a piece. The piece above it is then
 * walked again, which finds all that it had done, so the steps come in the order of a plain recursion. A node
 * lowers all its inputs before it emits a constant, which would otherwise come again with each walk. */
static Register lower_value(Lowering *lowering, Place *place) {
    Emitter *emitter = &lowering->emitter;
    Visit *visit = NULL;
    if (visits_are_few(lowering->visits))
        return lower_node(lowering, place);
    if (!emit_has_stopped(emitter))
        emit_fail(emitter, visits_find(lowering->visits, place, lowering->role, lowering->operand, &visit));
    if (!visit || visit->done)
        return visit ? visit->value : (Register){0, 0};
    if (lowering->depth == MAX_RECURSION) {
        visit->waiter = lowering->current;
        lowering->current = visit;
        emitter->paused = emitter->has_unused = true;
    } else if (lowering->depth) {
        lower_visit(lowering, visit);
    } else {
        for (lowering->current = visit; !visit->done && !emitter->error; emitter->paused = false) {
            Visit *top = lowering->current;
            lower_visit(lowering, top);
            lowering->current = top->done ? top->waiter : lowering->current;
        }
    }
    return visit->value;
}

static bool stores_through_index(const Plan *plan) {
    const Address *address = &plan->addresses[plan->stores[0].address];
    for (int k = 0; k < address->term_count; k++)
        if (plan->steps[address->terms[k]].code.kind == STEP_INDEX)
            return true;
    return false;
}

/* Without repeats an update is a load, an operator and a plain store. Two kinds stay updates all the same:
 * sums through an index, because a GPU's atomic add beats its plain load and store on scattered elements, and
 * those through a prepared index, which may be regrouped. */
static void lower_update(Emitter *emitter, int op, int dtype, Register value) {
    Store *store = emitter->plan->stores;
    if (op_info(op)->modular && dtype_is_integer(store->dtype))
        dtype = store->dtype;
    value = as_right_operand(emitter, op, value, dtype, 0);
    bool scattered_sum = (op == IXV_ADD || op == IXV_SUBTRACT) && dtype == store->dtype &&
                         dtype_size(dtype) >= 4 && stores_through_index(emitter->plan);
    if (store->repeats || scattered_sum || emitter->plan->prepared) {
        store->op = (uint8_t)op;
    } else {
        Register old = as_operand(emitter, emit_load(emitter, store->address, store->dtype), dtype);
        value = emit_convert(emitter, emit_compute(emitter, op, old, value), store->dtype);
    }
    store->value = value.step;
}

Error *plan_check_size(const Shape *shape) {
    if (shape_count(shape) <= MAX_LOOP)
        return NULL;
    return error_new(IXV_ERROR_LIMIT, "the shape %s is too large: one operation has at most 2^40 elements",
                     SHAPE_TEXT(shape));
}

static Error *check_statement(const Statement *statement, bool *repeats, int *operand_dtype) {
    const Array *dst = statement->dst, *src = statement->src, *target;
    TRY(view_find_target(dst, &target, repeats));
    if (!device_same(target->device, statement->device))
        return error_new(IXV_ERROR_DEVICE, "the destination is on %s, but the queue is on %s%s",
                         DEVICE_TEXT(target->device), DEVICE_TEXT(statement->device),
                         target->device.type == IXV_CPU ? ". Use ixv_read to bring data to the host." : "");
    if (!shape_stretches(&src->shape, &dst->shape))
        return error_new(IXV_ERROR_SHAPE,
                         "cannot broadcast a source of shape %s to a destination of shape %s",
                         SHAPE_TEXT(&src->shape), SHAPE_TEXT(&dst->shape));
    TRY(plan_check_size(&dst->shape));
    return statement->op ? expression_check_update(dst, statement->op, src, operand_dtype)
                         : expression_check_assign(dst, src);
}

static void start_plan(const Statement *statement, const Shape *loop, Plan *plan) {
    plan_free(plan);
    plan->allocated_steps = NULL;
    plan->aliases = NULL;
    plan->alias_count = 0;
    plan->steps = plan->few_steps;
    plan->step_capacity = FEW_STEPS;
    plan->loop = *loop;
    plan->store_count = plan->reduction.value = 0;
    plan->stores[0] = (Store){0};
    plan->choice = (Choice){STRATEGY_PLAIN, NULL};
    plan->faulting = plan->indices = 0;
    plan->strict = plan->transposed = false;
    plan->weight = 1;
    plan->ordered = statement->ordered;
    plan->keys = NO_ADDRESS;
    plan->prepared = NULL;
    plan->scratch = plan->reduction.out = NULL;
    plan->step_count = plan->address_count = plan->call_count = plan->block_size = 0;
    plan->steps[0] = (Step){.code.dtype = IXV_I64}; /* what a failed emitter's register 0 reads */
}

/* The element of an array, broadcast to the loop, that the loop is at. */
static Place *place_in_loop(Place *place, const Array *array, const Plan *plan) {
    Coordinate loop[MAX_AXES];
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        loop[axis] = (Coordinate){axis, 0, 1};
    place_in_input(place, array, loop + plan->loop.ndim, 0);
    return place;
}

/* `whole` has the loop's shape. */
static Error *finish_plan(Lowering *lowering, const Array *whole) {
    Plan *plan = lowering->emitter.plan;
    Place place;
    plan->position =
        plan->faulting ? lower_position(lowering, place_in_loop(&place, whole, plan)) : NO_ADDRESS;
    visits_end(lowering->visits);
    return emit_finish(&lowering->emitter);
}

Error *plan_lower(const Statement *statement, Plan *plan) {
    const Array *dst = statement->dst;
    bool repeats;
    int operand_dtype = 0;
    Visits visits;
    TRY(check_statement(statement, &repeats, &operand_dtype));
    TRY(visits_start(&visits, dst->uses + statement->src->uses));
    start_plan(statement, &dst->shape, plan);
    Store *store = &plan->stores[plan->store_count++];
    *store = (Store){.dtype = (uint8_t)dst->dtype, .repeats = repeats};

    Lowering lowering = {
        {.plan = plan, .many_buckets = visits.step_buckets}, statement, &visits, .role = ROLE_DESTINATION};
    Place place;
    descend(&lowering, place_in_loop(&place, dst, plan));
    store->address = lowering.emitter.error ? 0 : lower_memory(&lowering, &place);
    lowering.role = ROLE_SOURCE;
    lowering.destination_tests = place.tests;

    place_in_loop(&place, statement->src, plan)->tests = lowering.masks | lowering.skips;
    Register value = lower_value(&lowering, &place);
    if (statement->op && !lowering.emitter.error)
        lower_update(&lowering.emitter, statement->op, operand_dtype, value);
    else
        store->value = emit_convert(&lowering.emitter, value, dst->dtype).step;
    return finish_plan(&lowering, dst);
}

Error *plan_lower_source(const Statement *statement, int dtype, Plan *plan) {
    const Array *src = statement->src;
    Visits visits;
    TRY(plan_check_size(&src->shape));
    TRY(visits_start(&visits, src->uses));
    start_plan(statement, &src->shape, plan);
    Lowering lowering = {
        {.plan = plan, .many_buckets = visits.step_buckets}, statement, &visits, .role = ROLE_SOURCE};
    Place place;
    Register value = lower_value(&lowering, place_in_loop(&place, src, plan));
    plan->reduction.value = emit_convert(&lowering.emitter, value, dtype).step;
    return finish_plan(&lowering, src);
}

Error *plan_lower_bits(const Statement *statement, char *out, Plan *plan) {
    TRY(plan_lower_source(statement, IXV_BOOL, plan));
    Emitter emitter = {.plan = plan};
    plan->stores[plan->store_count++] =
        (Store){.address = emit_address(&emitter, &(Address){.dtype = IXV_BOOL, .data = out, .strides = {1}}),
                .dtype = IXV_BOOL,
                .zeroes = true,
                .packs = true,
                .value = plan->reduction.value};
    return emitter.error;
}
