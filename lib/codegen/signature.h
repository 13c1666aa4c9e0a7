/* Splits a plan into what its code is compiled for, the signature, and the words that it is run with. Source
 * is written from the signature alone, so the signature is a complete key for a cache. */
#ifndef CODEGEN_SIGNATURE_H
#define CODEGEN_SIGNATURE_H

#include "base/code_cache.h"
#include "codegen/schedule.h"

/* Bit k of a mask is for axis k's stride, and bit MAX_AXES + k for term k's. Strides of 0, 1 and `row` are
 * compiled in. The others follow the address's first word, which is its pointer or starting number.
 *
 * In an unrolled plan the addresses in one short row share the words of the first, their leader. So do
 * leaders that differ only in their terms. */
typedef struct AddressCode {
    uint16_t word;
    uint16_t present, unit, fixed, row;
    int16_t displacement; /* from the leader, which an address on its own is itself */
    uint16_t terms[MAX_TERMS];
    uint8_t leader, dtype, varies;
    bool indexed;

    /* For a GPU. */
    uint8_t reach;
    uint8_t alignment; /* in bytes, at every element of the loop; only in a row */
    bool streamed;     /* read once, and so not worth a place in the cache */
    bool unused;
} AddressCode;

typedef struct StepSignature {
    StepCode code;
    uint16_t word; /* the first of its scalar, or of its extent and divisor */
    uint16_t varies;
} StepSignature;

/* How the CPU's code runs a block. */
typedef struct Pacing {
    uint8_t columns; /* of the loop, if their number is compiled in; else 0 */
    bool defers;     /* the stores that repeat are made after the whole block has been computed */
    bool owns;       /* and only where they lie in the thread's range of the target */
} Pacing;

/* Zeroed before it is filled, so that its padding compares equal. */
typedef struct SignatureHead {
    Schedule schedule;
    Pacing pacing;
    uint8_t rank, position, address_count, call_count;
    uint8_t store_count, reduction_dtype, reduction_op, reduction_call;
    bool into_existing;
    uint16_t reduction_value;
    uint16_t call_words[MAX_CALLS]; /* the first of each */
    uint16_t step_count, word_count;
    uint16_t bin_words; /* the first of those for a fused kernel's bins */
    uint32_t tests, faulting, optional;
    uint32_t splitting; /* the tests that some lanes of a vector may fail and others pass */
    Store stores[MAX_STORES];
} SignatureHead;

typedef struct Signature {
    SignatureHead head;
    StepSignature *steps; /* the caller gives these two their room */
    AddressCode *addresses;
    CallCode calls[MAX_CALLS];
    const Routine *routines[MAX_CALLS]; /* no part of the key, since the codes have their hashes */
} Signature;

#define MOST_WORDS(steps, addresses) (2 * (steps) + (addresses) * (1 + MAX_AXES + MAX_TERMS))

/* Describes the steps, addresses and stores of an arranged plan. Their words come from number `first` on. */
void signature_describe(const Plan *plan, int first, Signature *signature, u64 *words);

/* An address's first word. */
static inline u64 signature_origin(const Address *address) {
    return (uintptr_t)address->data +
           (u64)address->start * (u64)(address->dtype ? dtype_size(address->dtype) : 1);
}

/* It points into the signature, and is yet to be hashed. */
CodeKey signature_key(const Signature *signature);

static inline const DtypeInfo *signature_type(const Signature *signature, int step) {
    return &dtype_table[signature->steps[step].code.dtype];
}

/* The tests that a store obeys. */
static inline uint32_t signature_obeyed(const Signature *signature, const Store *store) {
    return signature->head.tests & (~signature->head.optional | store->needs);
}

/* Writes an address without its first word, in terms of AT(axis), LANE(register) and WORD(number). */
void signature_write_offset(const Signature *signature, int address, Text *text);

/* Writes what a guard asks of its operand. */
void signature_write_guard(const StepCode *guard, const char *operand, Text *text);

#endif
