#include "ir/emit.h"

#include "base/hash.h"
#include "base/memory.h"
#include "scalar/bounds.h"
#include "scalar/op.h"

void emit_fail(Emitter *emitter, Error *error) {
    if (emitter->error)
        handle_release(error);
    else
        emitter->error = error;
}

/* Whether another one fits. */
static bool has_room(Emitter *emitter, int count, int limit, const char *what) {
    if (count == limit && !emitter->paused)
        emit_fail(emitter, error_new(IXV_ERROR_LIMIT,
                                     "the operation needs more than %d %s. Evaluate a part of it first.",
                                     limit, what));
    return !emit_has_stopped(emitter);
}

static void add_alias(Emitter *emitter, Buffer *buffer) {
    Plan *plan = emitter->plan;
    int count = plan->alias_count;
    Buffer **aliases = plan->aliases;
    if (!(count & (count - 1)) &&
        !(aliases = (Buffer **)memory_resize((void *)aliases, (2 * (size_t)count + 1) * sizeof(Buffer *)))) {
        emit_fail(emitter, error_no_memory());
        return;
    }
    plan->aliases = aliases;
    aliases[plan->alias_count++] = buffer;
}

uint8_t emit_address(Emitter *emitter, const Address *address) {
    Plan *plan = emitter->plan;
    for (int k = 0; k < plan->address_count; k++) {
        Address *known = &plan->addresses[k];
        /* The array says what the address may overlap, so one cannot stand for a different one. */
        if (!plan_same_address(plan, known, address) ||
            (known->memory && !array_same(known->memory, address->memory)))
            continue;
        Buffer *buffer =
            known->memory && known->memory->device.type != IXV_CPU ? address->memory->memory.buffer : NULL;
        if (buffer && buffer != known->memory->memory.buffer)
            add_alias(emitter, buffer);
        return (uint8_t)k;
    }
    if (plan->address_count == FEW_ADDRESSES)
        emit_fail(emitter, plan_reserve_address(plan));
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

static uint16_t twin_of(const Plan *plan, const Step *step, int operand) {
    return plan->steps[step->code.operands[operand]].twin;
}

static bool same_step(const Plan *plan, const Step *known, const Step *step, bool test, bool faults) {
    StepCode code = step->code;
    code.bit = known->code.bit;
    code.site = known->code.site; /* a test that two operands share is the first one's */
    code.site.kind = step->code.site.kind;
    code.site.rule = step->code.site.rule;
    code.site.dtype = step->code.site.dtype;
    for (int k = 0; k < code.operand_count; k++)
        if (twin_of(plan, known, k) == twin_of(plan, step, k))
            code.operands[k] = known->code.operands[k];
    return !memcmp(&known->code, &code, sizeof code) && known->extent == step->extent &&
           known->divisor == step->divisor && test == (code.bit != 0) &&
           faults == ((code.bit & plan->faulting) != 0);
}

static uint16_t *bucket_of(Emitter *emitter, const Step *step) {
    const StepCode *code = &step->code;
    uint64_t hash = hash_word(code->kind | code->op << 8 | code->address << 16, (uint64_t)step->extent);
    for (int k = 0; k < code->operand_count; k++)
        hash = hash_word(hash, twin_of(emitter->plan, step, k));
    hash = hash_word(hash, (uint64_t)step->divisor) >> 32;
    return emitter->many_buckets
               ? &emitter->many_buckets[hash % MANY_BUCKETS]
               : &emitter->few_buckets[hash % (sizeof emitter->few_buckets / sizeof(uint16_t))];
}

static bool is_constant(const Plan *plan, const StepCode *code) {
    bool constant = code->kind == STEP_SCALAR || code->kind == STEP_CONVERT ||
                    code->kind == STEP_REINTERPRET || code->kind == STEP_COMPUTE || code->kind == STEP_SELECT;
    for (int k = 0; k < code->operand_count; k++)
        constant &= plan->steps[code->operands[k]].constant;
    return constant;
}

Register emit_step(Emitter *emitter, const Step *step, bool test, bool faults) {
    Plan *plan = emitter->plan;
    if (emit_has_stopped(emitter))
        return (Register){0};
    uint16_t *bucket = bucket_of(emitter, step), known = *bucket;
    while (known && !same_step(plan, &plan->steps[known - 1], step, test, faults))
        known = plan->steps[known - 1].next;
    bool constant = is_constant(plan, &step->code);
    if (known && !constant) {
        const StepCode *code = &plan->steps[known - 1].code;
        emitter->has_unused |= memcmp(code->operands, step->code.operands, sizeof code->operands) != 0;
        return (Register){.step = known - 1, .tests = code->needs | code->bit};
    }
    if (plan->step_count == plan->step_capacity)
        emit_fail(emitter, plan_reserve(plan, plan->step_count + 1));
    if (!has_room(emitter, plan->step_count, MAX_STEPS - 2 * SPARE_STEPS, "steps") ||
        (test && !has_room(emitter, emitter->test_count, MAX_TESTS,
                           "tests of indices, divisors, casts and functors")))
        return (Register){0};
    uint16_t number = (uint16_t)plan->step_count++;
    Step *added = &plan->steps[number];
    *added = *step;
    added->code.bit = test ? 1U << emitter->test_count : 0;
    if (test) {
        added->code.site.statement = emitter->statement;
        emitter->tests[emitter->test_count++] = number;
    }
    added->constant = constant;
    added->twin = known ? known - 1 : number;
    added->next = *bucket;
    *bucket = known ? *bucket : number + 1;
    if (faults)
        plan->faulting |= added->code.bit;
    return (Register){.step = number, .tests = added->code.needs | added->code.bit};
}

/* From here on, a step's `next` says whether it is used. */
static void mark_used(Plan *plan) {
    for (int k = 0; k < plan->step_count; k++)
        plan->steps[k].next = !plan->steps[k].constant;
    if (!plan->store_count)
        plan->steps[plan->reduction.value].next = true;
    for (int k = 0; k < plan->store_count; k++)
        plan->steps[plan->stores[k].value].next = true;
    for (int k = plan->step_count; k--;)
        for (int operand = 0; plan->steps[k].next && operand < plan->steps[k].code.operand_count; operand++)
            plan->steps[plan->steps[k].code.operands[operand]].next = true;
}

/* No step moves until all are renumbered, since `twin` has its new number. */
static void drop_unused(Plan *plan) {
    mark_used(plan);
    Step *steps = plan->steps, *end = steps + plan->step_count;
    plan->step_count = 0;
    for (Step *step = steps; step < end; step++) {
        step->twin = (uint16_t)plan->step_count;
        plan->step_count += step->next;
        for (int k = 0; k < step->code.operand_count; k++)
            step->code.operands[k] = twin_of(plan, step, k);
    }
    for (Address *address = plan->addresses; address < plan->addresses + plan->address_count; address++)
        for (int k = 0; k < address->term_count; k++)
            address->terms[k] = steps[address->terms[k]].twin;
    plan->reduction.value = steps[plan->reduction.value].twin;
    for (int k = 0; k < plan->store_count; k++)
        plan->stores[k].value = steps[plan->stores[k].value].twin;
    for (Step *step = steps; step < end; step++)
        if (step->next)
            steps[step->twin] = *step;
}

Error *emit_finish(Emitter *emitter) {
    Plan *plan = emitter->plan;
    TRY(emitter->error);
    if (emitter->has_unused)
        drop_unused(plan);
    plan_trace(plan);
    return plan_reserve(plan, plan->step_count + SPARE_STEPS);
}

Register emit_own_index(Emitter *emitter, Register number, uint8_t rule, int64_t extent, bool skips) {
    Step step = {.code = {.kind = STEP_INDEX,
                          .dtype = IXV_I64,
                          .operands = {number.step},
                          .operand_count = 1,
                          .address = NO_ADDRESS,
                          .needs = number.tests,
                          .site = {.rule = rule}},
                 .extent = extent};
    return emit_step(emitter, &step, skips, false);
}

Register emit_scalar(Emitter *emitter, int dtype, Value value) {
    Step step = {.code = {.kind = STEP_SCALAR, .dtype = (uint8_t)dtype, .address = NO_ADDRESS},
                 .value = value};
    return emit_step(emitter, &step, false, false);
}

uint32_t emit_address_needs(const Emitter *emitter, uint8_t address) {
    const Address *place = &emitter->plan->addresses[address];
    uint32_t needs = 0;
    for (int k = 0; !emit_has_stopped(emitter) && k < place->term_count; k++) {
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
    return (Register){.step = emit_step(emitter, &step, false, false).step, .tests = tests};
}

static Register null_unless(Register value, Register valid) {
    value.validity = valid.step + 1;
    return value;
}

Register emit_validity(Emitter *emitter, Register value) {
    Register valid = value.validity ? (Register){.step = value.validity - 1}
                                    : emit_scalar(emitter, IXV_BOOL, (Value){.words = {1}});
    valid.tests = value.tests;
    return valid;
}

Register emit_null_with(Emitter *emitter, Register value, Register other) {
    if (!other.validity || other.validity == value.validity)
        return value;
    Register valid = emit_validity(emitter, other);
    return null_unless(
        value, value.validity ? emit_compute(emitter, IXV_AND, emit_validity(emitter, value), valid) : valid);
}

Register emit_convert(Emitter *emitter, Register from, int dtype) {
    if (emit_dtype(emitter, from) == dtype)
        return from;
    return emit_null_with(emitter, emit_total(emitter, STEP_CONVERT, dtype, 0, 1, &from), from);
}

Register emit_reinterpret(Emitter *emitter, Register from, int dtype) {
    return emit_null_with(emitter, emit_total(emitter, STEP_REINTERPRET, dtype, 0, 1, &from), from);
}

Register emit_compute(Emitter *emitter, int op, Register a, Register b) {
    int dtype = op_result_dtype(op, emit_dtype(emitter, a));
    Register value = emit_total(emitter, STEP_COMPUTE, dtype, op, 2, (Register[]){a, b});
    return emit_null_with(emitter, emit_null_with(emitter, value, a), b);
}

Register emit_select(Emitter *emitter, Register condition, Register a, Register b) {
    Register value =
        emit_total(emitter, STEP_SELECT, emit_dtype(emitter, a), 0, 3, (Register[]){condition, a, b});
    value.validity = a.validity;
    if (a.validity != b.validity) {
        Register choices[] = {condition, emit_validity(emitter, a), {0}};
        choices[2] = emit_validity(emitter, b);
        value = null_unless(value, emit_total(emitter, STEP_SELECT, IXV_BOOL, 0, 3, choices));
    }
    return emit_null_with(emitter, value, condition);
}

Register emit_filled(Emitter *emitter, Register value, Register other) {
    Register valid = emit_validity(emitter, value);
    value.validity = 0;
    return emit_select(emitter, valid, value, other);
}

Register emit_skip_nulls(Emitter *emitter, Register value) {
    if (value.validity)
        value.tests |= emit_skip_unless(emitter, emit_validity(emitter, value));
    value.validity = 0;
    return value;
}

/* In the place of a null it tests a value that passes. */
Register emit_guard(Emitter *emitter, Register value, FaultSite site, uint32_t needs) {
    int dtype = emit_dtype(emitter, value);
    Value harmless = {.words = {site.kind == FAULT_DIVISION}};
    Register tested =
        value.validity ? emit_filled(emitter, value, emit_scalar(emitter, dtype, harmless)) : value;
    Step step = {.code = {.kind = STEP_GUARD,
                          .dtype = (uint8_t)dtype,
                          .operands = {tested.step},
                          .operand_count = 1,
                          .address = NO_ADDRESS,
                          .needs = needs | value.tests,
                          .site = site}};
    return emit_null_with(emitter, emit_step(emitter, &step, true, true), value);
}

Register emit_passed(Emitter *emitter, uint32_t tests) {
    Register passed = emit_scalar(emitter, IXV_BOOL, (Value){.words = {1}});
    for (; tests && !emit_has_stopped(emitter); tests &= tests - 1) {
        uint16_t index = emitter->tests[__builtin_ctz(tests)];
        Register extent =
            emit_scalar(emitter, IXV_U64, (Value){.as_i64 = emitter->plan->steps[index].extent});
        Register position = emit_convert(emitter, (Register){.step = index}, IXV_U64);
        passed = emit_compute(emitter, IXV_AND, passed, emit_compute(emitter, IXV_LESS, position, extent));
    }
    return passed;
}

Register emit_unless_skipped(Emitter *emitter, Register value, uint32_t tests, Register other) {
    if (!tests)
        return value;
    value.tests &= ~tests;
    return emit_select(emitter, emit_passed(emitter, tests), value, other);
}

uint32_t emit_skip_unless(Emitter *emitter, Register truth) {
    if (truth.validity)
        truth = emit_compute(emitter, IXV_AND, (Register){.step = truth.step, .tests = truth.tests},
                             emit_validity(emitter, truth));
    return emit_own_index(emitter, emit_convert(emitter, truth, IXV_U64), INDEX_ONE_BASED, 1, true).tests;
}
