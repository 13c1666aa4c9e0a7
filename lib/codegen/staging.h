/* Which steps the segmented update computes once for an edge, and which for each element of its row. */
#ifndef CODEGEN_STAGING_H
#define CODEGEN_STAGING_H

#include "codegen/signature.h"

/* Where a step is computed, as bits. */
enum {
    FOR_EDGES = 1, /* once for each edge */
    FOR_ROWS = 2,  /* for each element */
    STAGED = 4,    /* for each edge, and the elements read it from shared memory */
};

/* Gives a set of those for each step. */
void staging_place_steps(const Signature *signature, uint8_t *places);

/* The type in which a step is staged. */
int staging_dtype(const Signature *signature, int step);

/* Whether the store is of factors, which depend on the element that they meet. */
bool staging_reads_target(const Signature *signature);

#endif
