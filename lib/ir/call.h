/* One use of a functor in an operation: a function from some operands to one result. */
#ifndef IR_CALL_H
#define IR_CALL_H

#include "array/functor.h"

/* An array's words are its address, whether it is writable, its sizes and its strides. */
enum { MAX_CALLS = 8, MAX_ARRAY_WORDS = MAX_FUNCTOR_ARRAYS * (2 + 2 * MAX_FUNCTOR_ARRAY_AXES) };

/* What compiled code depends on. It has no padding, so it can be compared and hashed as bytes. */
typedef struct CallCode {
    uint64_t hashes[2];
    uint16_t value_words; /* of the state, if it travels by value */
    uint8_t use, dtype, operand_count, array_count;
    bool has_state, can_fail;
    uint8_t operand_dtypes[MAX_OPERANDS];
    uint8_t array_dtypes[MAX_FUNCTOR_ARRAYS], array_axes[MAX_FUNCTOR_ARRAYS];
} CallCode;
_Static_assert(sizeof(CallCode) == 48, "CallCode has padding");

typedef struct Call {
    CallCode code;
    const Functor *functor;

    /* NULL until the operation has begun. */
    const void *state;  /* on the host if it travels by value, else on the queue's device */
    const void *loaded; /* the back end's own */
} Call;

/* A use with no result has the type IXV_BOOL, and gives false. */
Call call_describe(const Functor *functor, Use use, int dtype, int operand_count,
                   const uint8_t *operand_dtypes);

/* Writes the words of the functor's arrays, and returns their end. */
u64 *call_put_arrays(const Call *call, u64 *words);

#endif
