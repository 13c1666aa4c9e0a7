/* Turns a reduction into a plan. */
#ifndef PLAN_REDUCTION_H
#define PLAN_REDUCTION_H

#include "plan/lower.h"

/* How to combine elements: by an operation, or by a functor with an initial scalar. */
typedef struct Combiner {
    int op;
    const Functor *functor;
    const Array *initial;
} Combiner;

/* Checks the reduction of the statement's source along `axes`, as bits. The plan's `reduction.out` is left to
 * the caller, and has the type `store.dtype` and the shape `*result`. */
Error *plan_lower_reduction(const Statement *statement, const Combiner *combiner, unsigned axes, Plan *plan,
                            Shape *result);

#endif
