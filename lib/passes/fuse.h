/* Splits the statements of a block into kernels, by their shapes and aliasing alone.
 *
 * A kernel of several statements has a fused plan. So has a lone one whose rows must be skipped whole, or
 * have parts that share work. Any other has the plan that it would have outside a block. */
#ifndef PASSES_FUSE_H
#define PASSES_FUSE_H

#include "passes/lower.h"

typedef struct Fusion {
    int first, count; /* the statements */
    Plan plan;
    int64_t row; /* how many elements of its loop are skipped together as one iteration; 0 if they are not */
    char end[2 * sizeof(Phrase) + 128]; /* why the next statement is not a part of it */
} Fusion;

/* Takes as many as it can of `count` checked statements, from number `first` on. The plan has been
 * initialised.
 */
Error *fuse_statements(const Statement *statements, int first, int count, Fusion *fusion);

#endif
