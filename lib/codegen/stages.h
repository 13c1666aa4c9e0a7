/* Says where in the CPU's loops each step of a signature is computed.
 *
 * What a block or a row does not change is computed once for it. The rest is one loop over a row's elements,
 * unless there is much arithmetic between loads or stores that cannot be vectorised. Then a tile of elements
 * passes through several loops, of which every other one has only what can be. */
#ifndef CODEGEN_STAGES_H
#define CODEGEN_STAGES_H

#include "codegen/block_job.h"
#include "codegen/signature.h"

enum { STAGE_BLOCK, STAGE_ROW, STAGE_FIRST, MAX_USES = MAX_OPERANDS + MAX_TERMS + MAX_TESTS };

typedef struct StagedStep {
    int stage, last_use; /* the second leaves out deferred stores */
    int loaded_in;       /* the last stage that has taken it from its tile, for whoever writes the text */
    bool deferred;       /* a deferred store reads it */
} StagedStep;

typedef struct Stages {
    const Signature *signature;
    StagedStep *steps; /* the caller's, one for each */
    int stores;        /* the stage in which the stores are made, or deferred: the last */
    bool is_plain;     /* the compiler can vectorise the one loop as it is */
    uint32_t faulting; /* the tests at which the code hands over; any other only skips */
    uint16_t tests[MAX_TESTS];
} Stages;

void stages_assign(Stages *stages);

static inline bool stages_unroll_rows(const Stages *stages) {
    int columns = stages->signature->head.pacing.columns;
    return columns && columns <= MAX_UNROLLED_COLUMNS;
}

static inline bool stages_are_tiled(const Stages *stages) {
    return stages->stores > STAGE_FIRST;
}

static inline bool stage_is_vectorised(const Stages *stages, int stage) {
    return stage > STAGE_FIRST && stage < stages->stores && (stage - STAGE_FIRST) % 2;
}

static inline bool stages_defer(const Stages *stages, const Store *store) {
    return store->repeats && stages->signature->head.pacing.defers;
}

/* A sum of a negated value is made as a difference, so that a value which one store adds and another
 * subtracts is kept once. */
static inline bool stages_subtract(const Stages *stages, const Store *store) {
    const StepCode *value = &stages->signature->steps[store->value].code;
    return store->op == IXV_ADD && !store->reduces && value->kind == STEP_COMPUTE && value->op == IXV_NEGATE;
}

static inline uint16_t stages_stored_value(const Stages *stages, const Store *store) {
    return stages_subtract(stages, store) ? stages->signature->steps[store->value].code.operands[0]
                                          : store->value;
}

/* These two list the registers that are read, at most MAX_USES, and return how many. */
int stages_step_uses(const Stages *stages, int step, uint16_t *uses);
int stages_store_uses(const Stages *stages, const Store *store, uint16_t *uses);

#endif
