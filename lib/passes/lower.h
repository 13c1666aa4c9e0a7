/* Turns a statement over arrays into a plan. */
#ifndef PASSES_LOWER_H
#define PASSES_LOWER_H

#include "ir/plan.h"

/* What a null in a statement's source does. */
typedef enum NullRule {
    NULLS_SKIP,
    NULLS_FAULT,
    NULLS_FILL, /* it becomes the `filler`, which is quicker where that comes to the same as a skip */
} NullRule;

typedef struct Statement {
    const Array *dst, *src;
    int op;            /* 0 to assign */
    Device device;     /* the queue's */
    bool check_always; /* treat inbounds views as checked */
    uint32_t flags;    /* of the caller's, ORDER_FLAGS and IXV_OVERWRITE count */
    NullRule nulls;
    Value filler; /* of the type that is stored or reduced */

    /* Only in a fused block. */
    unsigned axes;       /* if `reduces`: of the source, as bits */
    bool reduces;        /* dst = the reduction of the source by `op` */
    const Array *by_row; /* the same with its leading axis kept, if that is short enough to be lazy */
} Statement;

/* Checks an assignment or update. Finds whether it may store twice to one element, and an update's type. */
Error *statement_check(const Statement *statement, bool *repeats, int *operand_dtype);

/* Checks the statement, and makes a plan whose loop is the destination's shape. The plan borrows the arrays.
 */
Error *plan_lower(const Statement *statement, Plan *plan);

/* The same for a statement with no `dst`: the loop is the source's shape, and the plan computes it as `dtype`
 * in `reduction.value`, and stores nothing. */
Error *plan_lower_source(const Statement *statement, int dtype, Plan *plan);

/* The same for bools along one axis, which are stored as bits at `out`. */
Error *plan_lower_bits(const Statement *statement, char *out, Plan *plan);

/* The part of those checks that is worth making before a destination is allocated. */
Error *plan_check_size(const Shape *shape);

#endif
