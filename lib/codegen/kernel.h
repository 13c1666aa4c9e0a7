/* Splits a plan into what its kernel is compiled for, the signature, and what it is launched with. The source
 * is made from the signature alone, so the signature is a complete key for the cache. */
#ifndef CODEGEN_KERNEL_H
#define CODEGEN_KERNEL_H

#include "codegen/schedule.h"

/* Bit k of a mask is for axis k's stride, and bit MAX_AXES + k for term k's. Strides of 0 and 1 are compiled
 * in. The others follow the address's first word, which is its pointer or starting number. */
typedef struct AddressCode {
    uint16_t word;
    uint16_t present, unit;
    uint16_t terms[MAX_TERMS];
    uint8_t reach, unused;
    bool indexed;
    bool streamed; /* read once, and so not worth a place in the cache */
} AddressCode;

typedef struct StepSignature {
    StepCode code;
    uint32_t word; /* the first of its scalar, or of its extent and divisor */
} StepSignature;

/* Zeroed before it is filled, so that its padding compares equal. */
typedef struct SignatureHead {
    Schedule schedule;
    uint8_t rank, position, address_count, call_count;
    uint8_t store_count, reduction_dtype, reduction_op, reduction_call;
    uint16_t reduction_value;
    uint16_t call_words[MAX_CALLS]; /* the first of each */
    Store stores[MAX_STORES];
    uint16_t step_count, word_count;
    uint32_t tests, faulting;
    uint32_t splitting; /* the tests that some lanes of a vector may fail and others pass */
} SignatureHead;

typedef struct Signature {
    SignatureHead head;
    StepSignature steps[MAX_STEPS];
    AddressCode addresses[MAX_ADDRESSES];
    CallCode calls[MAX_CALLS];
    const Routine *routines[MAX_CALLS]; /* no part of the key, since the codes have their hashes */
} Signature;

enum {
    MAX_WORDS = GRID_WORDS(MAX_AXES) + JOB_WORDS + MAX_CALLS * MAX_CALL_WORDS + 2 * MAX_STEPS +
                MAX_ADDRESSES * (1 + MAX_AXES + MAX_TERMS)
};

_Static_assert((int)REDUCE_WORDS <= (int)JOB_WORDS, "a reduction's words take the place of a strategy's");

typedef struct Kernel {
    Signature signature;
    unsigned blocks; /* of the loop */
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
