/* Turns a reduction into a plan. */
#ifndef PASSES_REDUCTION_H
#define PASSES_REDUCTION_H

#include "passes/lower.h"

/* How to combine elements: by an operation, or by a functor with an initial scalar. */
typedef struct Combiner {
    int op;
    const Functor *functor;
    const Array *initial;
} Combiner;

/* Checks the reduction of the statement's source along `axes`, as bits. The plan's `reduction.out` is left to
 * the caller, and has the type `reduction.dtype` and the shape `*result`. */
Error *plan_lower_reduction(const Statement *statement, const Combiner *combiner, unsigned axes, Plan *plan,
                            Shape *result);

#endif
