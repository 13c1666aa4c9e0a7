/* Lowers what treats a null otherwise than by passing it on.
 *
 * A register's validity is one more bool that the plan computes, and the value under a null is arbitrary. So
 * nulls take none of a plan's tests until one must keep a load, a call or a store from happening. */
#include "passes/lowering.h"

static Register known(Register value) {
    value.validity = 0;
    return value;
}

/* Whether an operand is known, and settles the result by itself. */
static Register settles(Emitter *emitter, int op, Register a) {
    Register decisive = op == IXV_OR ? known(a) : emit_compute(emitter, IXV_LOGICAL_NOT, known(a), known(a));
    return a.validity ? emit_compute(emitter, IXV_AND, decisive, emit_validity(emitter, a)) : decisive;
}

Register lower_logic(Emitter *emitter, int op, Register a, Register b) {
    a = emit_convert(emitter, a, IXV_BOOL);
    b = emit_convert(emitter, b, IXV_BOOL);
    Register value = emit_compute(emitter, op, a, b), valid = emit_validity(emitter, value);
    valid = emit_compute(emitter, IXV_OR, valid, settles(emitter, op, a));
    value.validity = emit_compute(emitter, IXV_OR, valid, settles(emitter, op, b)).step + 1;
    return value;
}

Register lower_null_node(Lowering *lowering, const Place *place) {
    Emitter *emitter = &lowering->emitter;
    const Array *node = place->node;
    Register a = lower_operand(lowering, place, 0);
    emitter->has_unused = true;
    if (node->kind == NODE_VALIDITY)
        return emit_validity(emitter, a);
    Register b = lower_operand(lowering, place, 1);
    if (node->kind == NODE_FILLED) {
        a = emit_convert(emitter, a, node->dtype);
        b = emit_convert(emitter, b, node->dtype);
        return emit_filled(emitter, a, a.validity ? b : known(b));
    }
    a.tests |= b.tests;
    return emit_null_with(emitter, emit_null_with(emitter, a, b), (Register){.validity = b.step + 1});
}

Register lower_plain_value(Lowering *lowering, Place *place, int dtype) {
    Emitter *emitter = &lowering->emitter;
    const Statement *statement = lowering->statement;
    Register value = lower_value(lowering, place);
    if (!value.validity || statement->nulls == NULLS_SKIP)
        return emit_skip_nulls(emitter, value);
    if (statement->nulls == NULLS_FILL) {
        value = emit_convert(emitter, value, dtype);
        return emit_filled(emitter, value, emit_scalar(emitter, dtype, statement->filler));
    }
    Register valid = emit_validity(emitter, value);
    Register is_null = emit_convert(emitter, emit_compute(emitter, IXV_LOGICAL_NOT, valid, valid), IXV_I32);
    value.tests |= emit_guard(emitter, is_null, (FaultSite){.kind = FAULT_NULL}, 0).tests;
    return known(value);
}
