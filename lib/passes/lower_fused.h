/* Turns several statements with one leading axis into one plan. */
#ifndef PASSES_LOWER_FUSED_H
#define PASSES_LOWER_FUSED_H

#include "passes/lower.h"
#include "passes/overlap.h"

typedef enum Form {
    FORM_ROWS,     /* the loop is the leading axis, and each element of a row has a store of its own */
    FORM_ELEMENTS, /* the loop also runs along the rows; a shorter one than the longest is masked */
} Form;

/* The shape that a statement loops over. */
static inline const Shape *statement_loop(const Statement *statement) {
    return statement->reduces ? &statement->src->shape : &statement->dst->shape;
}

/* Its elements for each iteration. It has some. */
static inline int64_t statement_row(const Statement *statement) {
    const Shape *loop = statement_loop(statement);
    return loop->ndim ? shape_count(loop) / loop->sizes[0] : 1;
}

/* There are at most MAX_FUSED, each checked and with elements. A reduction is along the leading axis, and
 * into memory; in FORM_ELEMENTS it has one result. The plan is right only if there is no dependence. */
Error *plan_lower_fused(const Statement *statements, int count, Form form, Plan *plan,
                        Dependence *dependence);

#endif
