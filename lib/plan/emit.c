#include "plan/emit.h"

#include "scalar/op.h"

void emit_fail(Emitter *emitter, Error *error) {
    if (emitter->error)
        handle_release(error);
    else
        emitter->error = error;
}

/* Whether another one fits. */
static bool has_room(Emitter *emitter, int count, int limit, const char *what) {
    if (count == limit)
        emit_fail(emitter, error_new(IXV_ERROR_LIMIT,
                                     "the operation needs more than %d %s. Evaluate a part of it first.",
                                     limit, what));
    return !emitter->error;
}

uint8_t emit_address(Emitter *emitter, const Address *address) {
    Plan *plan = emitter->plan;
    for (int k = 0; k < plan->address_count; k++) {
        Address *known = &plan->addresses[k];
        if (!plan_same_address(plan, known, address))
            continue;
        /* The array says what the address may overlap, so one cannot stand for a different one. */
        if (!known->memory || (known->memory->memory.buffer == address->memory->memory.buffer &&
                               array_same(known->memory, address->memory)))
            return (uint8_t)k;
    }
    if (!has_room(emitter, plan->address_count, MAX_ADDRESSES, "distinct arrays and index positions"))
        return 0;
    plan->addresses[plan->address_count] = *address;
    return (uint8_t)plan->address_count++;
}

uint8_t emit_call(Emitter *emitter, const Call *call) {
    Plan *plan = emitter->plan;
    for (int k = 0; k < plan->call_count; k++)
        if (plan->calls[k].functor == call->functor &&
            !memcmp(&plan->calls[k].code, &call->code, sizeof call->code))
            return (uint8_t)k;
    if (!has_room(emitter, plan->call_count, MAX_CALLS, "functors"))
        return 0;
    plan->calls[plan->call_count] = *call;
    return (uint8_t)plan->call_count++;
}

static bool same_step(const Plan *plan, const Step *known, const Step *step, bool test, bool faults) {
    if (known->code.kind != step->code.kind)
        return false;
    StepCode code = step->code;
    code.bit = known->code.bit;
    code.site.operand = known->code.site.operand; /* a test that two operands share is the first one's */
    return !memcmp(&known->code, &code, sizeof code) && known->extent == step->extent &&
           known->divisor == step->divisor && test == (code.bit != 0) &&
           faults == ((code.bit & plan->faulting) != 0);
}

Register emit_step(Emitter *emitter, const Step *step, bool test, bool faults) {
    Plan *plan = emitter->plan;
    /* Equal scalars stay apart, or a new value could need a new kernel. */
    for (int k = 0; step->code.kind != STEP_SCALAR && k < plan->step_count; k++)
        if (same_step(plan, &plan->steps[k], step, test, faults))
            return (Register){(uint16_t)k, step->code.needs | plan->steps[k].code.bit};
    if (!has_room(emitter, plan->step_count, MAX_STEPS, "steps") ||
        (test && !has_room(emitter, emitter->test_count, MAX_TESTS,
                           "tests of indices, divisors, casts and functors")))
        return (Register){0, 0};
    Step *added = &plan->steps[plan->step_count];
    *added = *step;
    added->code.bit = test ? 1U << emitter->test_count++ : 0;
    if (faults)
        plan->faulting |= added->code.bit;
    return (Register){(uint16_t)plan->step_count++, added->code.needs | added->code.bit};
}

Register emit_scalar(Emitter *emitter, int dtype, Value value) {
    Step step = {.code = {.kind = STEP_SCALAR, .dtype = (uint8_t)dtype, .address = NO_ADDRESS},
                 .value = value};
    return emit_step(emitter, &step, false, false);
}

uint32_t emit_address_needs(const Emitter *emitter, uint8_t address) {
    const Address *place = &emitter->plan->addresses[address];
    uint32_t needs = 0;
    for (int k = 0; !emitter->error && k < place->term_count; k++) {
        const StepCode *term = &emitter->plan->steps[place->terms[k]].code;
        needs |= term->needs | term->bit;
    }
    return needs;
}

Register emit_load(Emitter *emitter, uint8_t address, int dtype) {
    Step step = {.code = {.kind = STEP_LOAD,
                          .dtype = (uint8_t)dtype,
                          .address = address,
                          .needs = emit_address_needs(emitter, address)}};
    return emit_step(emitter, &step, false, false);
}

/* A step that is harmless whatever its operands hold, and so needs no test. */
static Register emit_total(Emitter *emitter, StepKind kind, int dtype, int op, int count,
                           const Register *operands) {
    Step step = {.code = {.kind = (uint8_t)kind,
                          .dtype = (uint8_t)dtype,
                          .op = (uint8_t)op,
                          .operand_count = (uint8_t)count,
                          .address = NO_ADDRESS}};
    uint32_t tests = 0;
    for (int k = 0; k < count; k++) {
        step.code.operands[k] = operands[k].step;
        tests |= operands[k].tests;
    }
    return (Register){emit_step(emitter, &step, false, false).step, tests};
}

Register emit_convert(Emitter *emitter, Register from, int dtype) {
    return emit_dtype(emitter, from) == dtype ? from : emit_total(emitter, STEP_CONVERT, dtype, 0, 1, &from);
}

Register emit_compute(Emitter *emitter, int op, Register a, Register b) {
    return emit_total(emitter, STEP_COMPUTE, op_result_dtype(op, emit_dtype(emitter, a)), op, 2,
                      (Register[]){a, b});
}

Register emit_select(Emitter *emitter, Register condition, Register a, Register b) {
    return emit_total(emitter, STEP_SELECT, emit_dtype(emitter, a), 0, 3, (Register[]){condition, a, b});
}

Register emit_guard(Emitter *emitter, Register value, FaultSite site, uint32_t needs) {
    Step step = {.code = {.kind = STEP_GUARD,
                          .dtype = (uint8_t)emit_dtype(emitter, value),
                          .operands = {value.step},
                          .operand_count = 1,
                          .address = NO_ADDRESS,
                          .needs = needs | value.tests,
                          .site = site}};
    return emit_step(emitter, &step, true, true);
}
