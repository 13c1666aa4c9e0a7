/* Appends steps to a plan, reusing a step or address that is already there. */
#ifndef PLAN_EMIT_H
#define PLAN_EMIT_H

#include "plan/plan.h"

/* After a failure the functions below append nothing and return register or address 0, so `error` need be
 * tested only at the end. */
typedef struct Emitter {
    Plan *plan;
    int test_count;
    Error *error;
} Emitter;

/* A register, and the tests that must have passed for its value to mean anything. */
typedef struct Register {
    uint16_t step;
    uint32_t tests;
} Register;

void emit_fail(Emitter *emitter, Error *error);
uint8_t emit_address(Emitter *emitter, const Address *address);

/* `test` gives the step a bit, and `faults` puts that bit in the plan's `faulting`. */
Register emit_step(Emitter *emitter, const Step *step, bool test, bool faults);

Register emit_scalar(Emitter *emitter, int dtype, Value value);
Register emit_load(Emitter *emitter, uint8_t address, int dtype);

/* Not from a float to an integer, unless a guard came first. */
Register emit_convert(Emitter *emitter, Register from, int dtype);

Register emit_compute(Emitter *emitter, int op, Register a, Register b);
Register emit_select(Emitter *emitter, Register condition, Register a, Register b);

/* Tests `value` for the fault in `site` wherever it means anything and the tests in `needs` have passed. */
Register emit_guard(Emitter *emitter, Register value, FaultSite site, uint32_t needs);

/* Adds a call to the plan's list, unless it is there, and returns its number. */
uint8_t emit_call(Emitter *emitter, const Call *call);

/* The tests that the registers in an address depend on. */
uint32_t emit_address_needs(const Emitter *emitter, uint8_t address);

static inline int emit_dtype(const Emitter *emitter, Register value) {
    return emitter->plan->steps[value.step].code.dtype;
}

#endif
