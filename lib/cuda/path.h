/* Chooses how a plan runs on a GPU. It is a pure function, so it is tested without one. */
#ifndef CUDA_PATH_H
#define CUDA_PATH_H

#include "cuda/kernels/launch.h"
#include "plan/plan.h"

/* A thread takes `groups` runs of `width` neighbours along the loop's last axis. */
typedef struct Path {
    uint8_t width, groups;
    bool even;     /* no run is cut short by the end of a row */
    bool tiled;    /* its groups are neighbouring rows, not far apart */
    bool mirrored; /* tiles across the diagonal from each other read the same memory */
    bool wide;     /* counting the groups takes more than 31 bits */
    uint8_t combining;
} Path;

Path path_choose(const Plan *plan, int architecture);

/* How the path reaches an address of memory. */
Reach path_reach(const Plan *plan, const Path *path, int address);

#endif
