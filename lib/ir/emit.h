/* Appends steps to a plan, reusing a step or address that is already there.
 *
 * Constants, which are scalars and what is computed from them alone, are compared by value but never merged:
 * `x + 1` twice is one step, while in `a * x + b * y` it makes no difference to the kernel whether a equals
 * b. */
#ifndef IR_EMIT_H
#define IR_EMIT_H

#include "ir/plan.h"

enum { MANY_BUCKETS = 2048 };

/* After a failure, or while it is paused, the functions below append nothing and return register or address
 * 0, so `error` need be tested only at the end. */
typedef struct Emitter {
    Plan *plan;
    int test_count;
    uint16_t tests[MAX_TESTS]; /* the step of each bit */
    uint8_t statement;         /* that new tests belong to */
    Error *error;
    bool paused;
    bool has_unused; /* some constant may have lost its user to an equal step */

    /* Of steps by their hashes, plus one. A short plan does not pay for clearing many. */
    uint16_t few_buckets[16];
    uint16_t *many_buckets; /* MANY_BUCKETS zeros, or NULL */
} Emitter;

static inline bool emit_has_stopped(const Emitter *emitter) {
    return emitter->error || emitter->paused;
}

/* A register, and the tests that must have passed for its value to mean anything. */
typedef struct Register {
    uint16_t step;
    uint16_t validity; /* one more than the step of a bool that is false where it is null; 0 if it never is */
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
Register emit_reinterpret(Emitter *emitter, Register from, int dtype);

/* This and the conversions are null where an operand is. A selection is where its condition or its choice is.
 */
Register emit_compute(Emitter *emitter, int op, Register a, Register b);
Register emit_select(Emitter *emitter, Register condition, Register a, Register b);

/* A bool that is false where the value is null. */
Register emit_validity(Emitter *emitter, Register value);

/* The value, but null also where another is. */
Register emit_null_with(Emitter *emitter, Register value, Register other);

/* The value, or `other` where it is null. */
Register emit_filled(Emitter *emitter, Register value, Register other);

/* The value, but skipped where it is null. */
Register emit_skip_nulls(Emitter *emitter, Register value);

/* Tests `value` for the fault in `site` wherever it means anything, is not null, and the tests in `needs`
 * have passed. */
Register emit_guard(Emitter *emitter, Register value, FaultSite site, uint32_t needs);

/* Adds a call to the plan's list, unless it is there, and returns its number. */
uint8_t emit_call(Emitter *emitter, const Call *call);

/* Ends a plan whose stores are in place: drops the constants that nothing reads, and leaves SPARE_STEPS. */
Error *emit_finish(Emitter *emitter);

/* The position that a number of ours selects. It never faults, but with `skips` one out of range is skipped.
 */
Register emit_own_index(Emitter *emitter, Register number, uint8_t rule, int64_t extent, bool skips);

/* A test that skips where a bool is false or null, made as of an index that counts from 1 on an axis of one
 * element. Returns it, and those that the bool depends on. */
uint32_t emit_skip_unless(Emitter *emitter, Register truth);

/* A bool that is true where none of these tests skipped. They are not faulting. */
Register emit_passed(Emitter *emitter, uint32_t tests);

/* The value, or `other` where one of those tests skipped it. */
Register emit_unless_skipped(Emitter *emitter, Register value, uint32_t tests, Register other);

/* The tests that the registers in an address depend on. */
uint32_t emit_address_needs(const Emitter *emitter, uint8_t address);

static inline int emit_dtype(const Emitter *emitter, Register value) {
    return emitter->plan->steps[value.step].code.dtype;
}

#endif
