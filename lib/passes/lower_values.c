/* Lowers expressions, and remembers what it has lowered. */
#include "array/fold.h"
#include "passes/lowering.h"
#include "scalar/op.h"

/* Nodes. A deeper graph is lowered in pieces, since a thread's stack may be small. */
enum { MAX_RECURSION = 32 };

Register lower_operand(Lowering *lowering, const Place *place, int which) {
    Place input;
    place_in_input(&input, place->node->inputs[which], place->at + place->node->shape.ndim, place->tests);
    return lower_value(lowering, &input);
}

/* It rounds to the operands' type first, as a literal beside a half must be. */
Register lower_as_operand(Emitter *emitter, int op, Register value, int dtype, uint32_t needs) {
    value = emit_convert(emitter, emit_convert(emitter, value, dtype), dtype_computed(dtype));
    FaultKind fault = op ? op_info(op)->integer_fault : FAULT_NONE;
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

/* A square or a square root takes an instruction, where a power takes a call. Returns the exponent if it is
 * one of those two, and else 0. */
static f64 simple_exponent(const Array *node) {
    const Array *exponent = node->operation.op == IXV_POWER ? node->inputs[1] : NULL;
    if (!exponent || dtype_category(node->dtype) != CATEGORY_FLOAT || exponent->kind != NODE_SCALAR ||
        dtype_computed(exponent->dtype) != exponent->dtype)
        return 0;
    f64 value = value_convert(exponent->scalar.value, exponent->dtype, IXV_COMPLEX128).as_c128.re;
    return value == 2 || value == 0.5 ? value : 0;
}

/* As a power, the root of -0 is +0, and that of minus infinity is infinity. */
static Register root_as_power(Emitter *emitter, Register a) {
    int dtype = emit_dtype(emitter, a);
    Register lowest = emit_scalar(emitter, dtype, op_identity(IXV_MAXIMUM, dtype));
    Register root = emit_select(emitter, emit_compute(emitter, IXV_EQUAL, a, lowest), a,
                                emit_compute(emitter, IXV_SQRT, a, a));
    return emit_compute(emitter, IXV_ABS, root, root);
}

/* IXV_AND or IXV_OR if the node is that of bools, and else 0. */
static int logic_of(const Array *node) {
    int op = node->dtype == IXV_BOOL ? node->operation.op : 0;
    return op == IXV_AND || op == IXV_LOGICAL_AND ? IXV_AND
           : op == IXV_OR || op == IXV_LOGICAL_OR ? IXV_OR
                                                  : 0;
}

static Register lower_operator(Lowering *lowering, const Place *place) {
    Emitter *emitter = &lowering->emitter;
    const Array *node = place->node;
    int op = node->operation.op, dtype = node->operation.operand_dtype;
    Register a = lower_operand(lowering, place, 0);
    f64 exponent = simple_exponent(node);
    if (exponent != 0) {
        a = lower_as_operand(emitter, 0, a, dtype, 0);
        a = exponent == 2 ? emit_compute(emitter, IXV_MULTIPLY, a, a) : root_as_power(emitter, a);
        return emit_convert(emitter, a, node->dtype);
    }
    Register b = node->input_count == 2 ? lower_operand(lowering, place, 1) : a;
    if (op_info(op)->typing == TYPING_COMPARE && !dtype_is_integer(dtype) &&
        dtype_is_integer(emit_dtype(emitter, a)) && dtype_is_integer(emit_dtype(emitter, b)))
        return compare_exactly(emitter, op, a, b);
    if ((a.validity || b.validity) && logic_of(node))
        return lower_logic(emitter, logic_of(node), a, b);
    a = lower_as_operand(emitter, 0, a, dtype, 0);
    b = lower_as_operand(emitter, op, emit_null_with(emitter, b, a), dtype, place->tests);
    return emit_convert(emitter, emit_compute(emitter, op, a, b), node->dtype);
}

static Register lower_where(Lowering *lowering, const Place *place) {
    Emitter *emitter = &lowering->emitter;
    Register operands[3];
    for (int k = 0; k < 3; k++)
        operands[k] = lower_operand(lowering, place, k);
    /* This is how a binding makes a value wait for the tests of an argument that it does not use. */
    if (place->node->inputs[1] == place->node->inputs[2]) {
        emitter->has_unused = true;
        operands[1].tests |= operands[0].tests;
        return emit_null_with(emitter, operands[1], operands[0]);
    }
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

static Register lower_assert(Lowering *lowering, const Place *place) {
    Register value = lower_operand(lowering, place, 0), code = lower_operand(lowering, place, 1);
    value.tests |=
        emit_guard(&lowering->emitter, code, (FaultSite){.kind = FAULT_ASSERTION}, place->tests).tests;
    return emit_null_with(&lowering->emitter, value, code);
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
    Register all = {0};
    for (int k = 0; k < count; k++) {
        Register operand = emit_convert(emitter, operands[k], dtypes[k]);
        code->operands[code->operand_count++] = operand.step;
        all.tests |= operand.tests;
        all = emit_null_with(emitter, all, operand);
    }
    uint32_t needs = code->needs | all.tests, at_nulls = emit_skip_nulls(emitter, all).tests & ~needs;
    code->needs = needs | at_nulls;
    Call call =
        call_describe(node->calling.functor, node->calling.use, code->dtype, node->input_count, dtypes);
    code->op = emit_call(emitter, &call);
    Register value = emit_step(emitter, &step, call.code.can_fail, call.code.can_fail);
    value.tests &= ~at_nulls;
    return emit_convert(emitter, emit_null_with(emitter, value, all), node->dtype);
}

static Register with_constant(Emitter *emitter, int op, Register a, u64 constant) {
    return emit_compute(emitter, op, a,
                        emit_scalar(emitter, emit_dtype(emitter, a), (Value){.words = {constant}}));
}

static Register lower_bit(Lowering *lowering, const Place *place) {
    Emitter *emitter = &lowering->emitter;
    if (place->node->packed.immutable && place->at[0].source < FIRST_REGISTER &&
        place->node->device.type == IXV_CPU && lowering->statement->device.type == IXV_CPU)
        return lower_bit_in_bulk(lowering, place);
    Place byte = {place->node->inputs[0], place->tests, {{0}}};
    Register bit = lower_counter(lowering, place, (Counter){1U, place->node->packed.first_bit});
    Register position = emit_own_index(emitter, with_constant(emitter, IXV_SHIFT_RIGHT, bit, 3), 0,
                                       byte.node->shape.sizes[0], false);
    byte.at[0] = (Coordinate){FIRST_REGISTER + position.step, 0, 1};
    Register shift = with_constant(emitter, IXV_AND, emit_convert(emitter, bit, IXV_U8), 7);
    Register shifted = emit_compute(emitter, IXV_SHIFT_RIGHT, lower_value(lowering, &byte), shift);
    return emit_convert(emitter, with_constant(emitter, IXV_AND, shifted, 1), IXV_BOOL);
}

/* The tests under a place that skip a value of it, and whose effect its node takes care of. */
static uint32_t absorb_skips(Lowering *lowering, const Place *place, Register value) {
    uint32_t own = value.tests & ~place->tests & ~lowering->emitter.plan->faulting;
    lowering->masks &= ~own;
    lowering->skips &= ~own;
    return own;
}

/* Input `which` of a stack, in the stack's type. */
static Register lower_part(Lowering *lowering, const Place *place, int which) {
    const Array *node = place->node;
    if (which == STACKED_PARTS)
        return lower_operand(lowering, place, which);
    Coordinate at[MAX_AXES];
    for (int axis = 0; axis < node->shape.ndim - 1; axis++)
        at[axis] = place->at[axis + (axis >= node->stack.axis)];
    Place part;
    place_in_input(&part, node->inputs[which], at + node->shape.ndim - 1, place->tests);
    return emit_convert(&lowering->emitter, lower_value(lowering, &part), node->dtype);
}

/* Where the loop runs along the stack, every part is computed, and one is selected. */
static Register lower_stack(Lowering *lowering, const Place *place) {
    Emitter *emitter = &lowering->emitter;
    const Array *node = place->node;
    Coordinate at = place->at[node->stack.axis];
    if (at.source == CONSTANT)
        return lower_part(lowering, place, (int)lesser(at.start - node->stack.first, node->input_count - 1));
    Register parts[STACKED_PARTS + 1] = {{0}};
    uint32_t skips = 0;
    for (int k = 0; k < node->input_count; k++) {
        parts[k] = lower_part(lowering, place, k);
        skips |= absorb_skips(lowering, place, parts[k]);
    }
    Register number = lower_counter(lowering, place, (Counter){1U << node->stack.axis, -node->stack.first});
    Register value = parts[node->input_count - 1];
    Register kept = skips ? emit_passed(emitter, value.tests & skips) : value;
    for (int k = node->input_count - 2; k >= 0; k--) {
        Register chosen = with_constant(emitter, IXV_EQUAL, number, (u64)k);
        value = emit_select(emitter, chosen, parts[k], value);
        if (skips)
            kept = emit_select(emitter, chosen, emit_passed(emitter, parts[k].tests & skips), kept);
    }
    value.tests = (value.tests & ~skips) | (skips ? emit_skip_unless(emitter, kept) : 0);
    return value;
}

static Register lower_term(Lowering *lowering, const Place *place, int64_t number) {
    const Array *input = place->node->inputs[0];
    Place term = {.node = input, .tests = place->tests};
    for (int axis = input->shape.ndim, kept = place->node->shape.ndim; axis--;) {
        bool folded = place->node->fold.axes >> axis & 1;
        term.at[axis] =
            folded ? (Coordinate){CONSTANT, number % input->shape.sizes[axis], 0} : place->at[--kept];
        number /= folded ? input->shape.sizes[axis] : 1;
    }
    return lower_value(lowering, &term);
}

static Register lower_fold(Lowering *lowering, const Place *place) {
    Emitter *emitter = &lowering->emitter;
    const Array *node = place->node;
    int op = node->fold.op, dtype = dtype_computed(node->dtype);
    int64_t length = fold_length(&node->inputs[0]->shape, node->fold.axes);
    Register terms[IXV_MAX_ROW];
    for (int k = 0; k < length; k++)
        terms[k] = lower_term(lowering, place, k);
    Register initial = emit_scalar(emitter, dtype, fold_initial(op, dtype)), total = initial;
    emitter->has_unused = true;
    Register any = node->has_nulls ? emit_scalar(emitter, IXV_BOOL, (Value){.words = {0}}) : (Register){0};
    for (int k = 0; k < length; k++) {
        uint32_t skips = absorb_skips(lowering, place, terms[k]);
        Register term = emit_convert(emitter, terms[k], dtype);
        if (node->has_nulls) {
            Register valid = emit_unless_skipped(emitter, emit_validity(emitter, term), skips, any);
            any = emit_compute(emitter, IXV_OR, any, valid);
            term = emit_filled(emitter, term, initial);
        }
        term = emit_unless_skipped(emitter, term, skips, initial);
        total = k ? emit_compute(emitter, op, total, term) : term;
    }
    total.validity = node->has_nulls ? any.step + 1 : 0;
    return emit_convert(emitter, total, node->dtype);
}

Register lower_load(Lowering *lowering, uint8_t address, int dtype) {
    Emitter *emitter = &lowering->emitter;
    const Plan *plan = emitter->plan;
    Register value = {0};
    bool known = false;
    for (int k = 0; k < lowering->earlier_stores && !emit_has_stopped(emitter); k++) {
        const Store *store = &plan->stores[k];
        if (store->repeats || store->reduces ||
            !plan_same_address(plan, &plan->addresses[address], &plan->addresses[store->address]))
            continue;
        uint32_t skips = store->needs & ~plan->faulting & ~emit_address_needs(emitter, address);
        if (skips && !known) {
            value = emit_load(emitter, address, dtype);
            lowering->readers[address] |= 1U << emitter->statement;
        }
        value = emit_unless_skipped(emitter, (Register){.step = store->value, .tests = store->needs}, skips,
                                    value);
        known = true;
    }
    if (known)
        return value;
    if (lowering->readers)
        lowering->readers[address] |= 1U << emitter->statement;
    return emit_load(emitter, address, dtype);
}

static Register lower_leaf_or_expression(Lowering *lowering, const Place *place) {
    const Array *node = place->node;
    switch (node->kind) {
    case NODE_MEMORY:
        return lower_load(lowering, lower_memory(lowering, place), node->dtype);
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
    case NODE_STACK:
        return lower_stack(lowering, place);
    case NODE_FOLD:
        return lower_fold(lowering, place);
    case NODE_WHERE:
        return lower_where(lowering, place);
    case NODE_ASSERT:
        return lower_assert(lowering, place);
    case NODE_NULLABLE:
    case NODE_VALIDITY:
    case NODE_FILLED:
        return lower_null_node(lowering, place);
    case NODE_REINTERPRET:
        return emit_reinterpret(&lowering->emitter, lower_operand(lowering, place, 0), node->dtype);
    default:
        return lower_cast(lowering, place);
    }
}

/* Changes the place. */
static Register lower_node(Lowering *lowering, Place *place) {
    Role role = lowering->role;
    Register value = {0};
    Register indices = lower_views(lowering, place);
    if (!emit_has_stopped(&lowering->emitter))
        value = lower_leaf_or_expression(lowering, place);
    lowering->role = role;
    value.tests = (value.tests | place->tests) & ~indices.tests;
    lowering->masks &= ~indices.tests;
    lowering->skips &= ~indices.tests;
    return emit_null_with(&lowering->emitter, value, indices);
}

static void lower_visit(Lowering *lowering, Visit *visit) {
    Role role = lowering->role;
    Place place = visit->place;
    lowering->role = visit->role;
    lowering->operand = visit->operand;
    lowering->depth++;
    uint32_t masks = lowering->masks, skips = lowering->skips;
    if (visit->role == ROLE_DESTINATION)
        lowering->masks = lowering->skips = 0;
    visit->value = lower_node(lowering, &place);
    visit->masks = visit->role == ROLE_DESTINATION ? lowering->masks : 0;
    visit->skips = visit->role == ROLE_DESTINATION ? lowering->skips : 0;
    lowering->masks |= masks;
    lowering->skips |= skips;
    visit->done = !emit_has_stopped(&lowering->emitter);
    lowering->depth--;
    lowering->role = role;
}

/* A node that lies too deep pauses the emitter and becomes the top of a piece. The piece above it is then
 * walked again, which finds all that it had done, so the steps come in the order of a plain recursion. A node
 * lowers all its inputs before it emits a constant, which would otherwise come again with each walk. */
Register lower_value(Lowering *lowering, Place *place) {
    Emitter *emitter = &lowering->emitter;
    Visit *visit = NULL;
    if (visits_are_few(lowering->visits))
        return lower_node(lowering, place);
    if (!emit_has_stopped(emitter))
        emit_fail(emitter, visits_find(lowering->visits, place, lowering->role, lowering->operand, &visit));
    if (!visit)
        return (Register){0};
    if (visit->done) {
        /* The next element of a row has the same index, and must skip its source as the first did. */
        lowering->masks |= visit->masks;
        lowering->skips |= visit->skips;
        return visit->value;
    }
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
