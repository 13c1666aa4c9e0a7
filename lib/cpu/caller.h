/* Calls a functor, compiled or the host's own, on blocks of elements. */
#ifndef CPU_CALLER_H
#define CPU_CALLER_H

#include "cpu/compiled.h"

/* One thread's. */
typedef struct Caller {
    const Call *call;
    int64_t words[MAX_ARRAY_WORDS];
    ixv_failure failure; /* the latest. A host function that has had one is not called again. */
} Caller;

void caller_start(Caller *caller, const Call *call);

static inline bool call_is_host(const Call *call) {
    return call->functor->routine->host != NULL;
}

/* Computes elements from `begin` up to `end` until one fails. Returns its number and sets `*resume` to that
 * of the next to try, or returns `end`. `results` may be the first operand; those of failed elements mean
 * nothing. */
int64_t caller_run(Caller *caller, const char *const *operands, char *results, int64_t begin, int64_t end,
                   int64_t *resume);

/* For a compiled functor: changes the elements at `offsets` in place, in order, until one fails. Returns its
 * number, or `end`. */
int64_t caller_change(Caller *caller, char *data, const int64_t *offsets, int64_t begin, int64_t end);

#endif
