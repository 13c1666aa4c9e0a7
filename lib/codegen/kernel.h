/* A GPU's kernel for a plan: its signature, and what it is launched with. */
#ifndef CODEGEN_KERNEL_H
#define CODEGEN_KERNEL_H

#include "codegen/signature.h"

enum {
    MAX_WORDS = GRID_WORDS(MAX_AXES) + JOB_WORDS + MAX_CALLS * MAX_CALL_WORDS + MAX_FUSED * BIN_WORDS +
                MOST_WORDS(MAX_STEPS, MAX_ADDRESSES)
};

_Static_assert((int)REDUCE_WORDS <= (int)JOB_WORDS && (int)SEGMENT_WORDS <= (int)JOB_WORDS,
               "these take the place of a strategy's");

typedef struct Kernel {
    Signature signature;
    unsigned blocks;   /* of the loop */
    int64_t bin_bytes; /* of a fused kernel's shared memory */
    AddressCode addresses[MAX_ADDRESSES];
    StepSignature steps[MAX_STEPS];
    struct {
        Launch launch;
        u64 words[MAX_WORDS];
    } arguments;
} Kernel;

static inline u64 *kernel_job_words(Kernel *kernel) {
    return kernel->arguments.words + GRID_WORDS(kernel->signature.head.rank);
}

/* Fills in all but arguments.launch and the job's words. The plan is arranged. */
Error *kernel_prepare(const Plan *plan, const Machine *machine, Kernel *kernel);

#endif
