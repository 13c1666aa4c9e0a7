/* How the segmented update divides a grouped plan: see cuda/kernels/segmented.cuh. That decides how floats
 * are rounded, so none of it depends on the GPU, or on where the arrays lie. */
#ifndef CODEGEN_SEGMENTS_H
#define CODEGEN_SEGMENTS_H

#include "codegen/signature.h"

/* Completes a schedule that has its key axis. */
void segments_schedule(const Plan *plan, Schedule *schedule);

/* A block takes one tile of one share. */
typedef struct Segments {
    int64_t units, tiles;  /* of a row */
    int64_t share, shares; /* the edges in one, and how many there are */
    int64_t joins;         /* the second kernel's blocks for each tile */
    size_t scratch_size;
} Segments;

Segments segments_divide(const Plan *plan, const Schedule *schedule);

#endif
