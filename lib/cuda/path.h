/* Chooses how a plan runs on a GPU. It is a pure function, so it is tested without one. */
#ifndef CUDA_PATH_H
#define CUDA_PATH_H

#include "cuda/kernels/launch.h"
#include "cuda/machine.h"
#include "plan/backend.h"

/* A thread takes `groups` runs of `width` neighbours along the loop's last axis. */
typedef struct Path {
    uint8_t width, groups;
    bool even;     /* no run is cut short by the end of a row */
    bool tiled;    /* its groups are neighbouring rows, not far apart */
    bool mirrored; /* tiles across the diagonal from each other read the same memory */
    bool climbs;   /* its targets ascend, so close together that fetching whole lines saves 8% */
    bool wide;     /* counting the groups takes more than 31 bits */
    uint8_t combining, sink;
    bool one_value;             /* a binned or partitioned update has the same value everywhere */
    uint8_t key_axis, key_size; /* where it follows keys, its groups are neighbours along their axis */
    bool by_columns;            /* of a reduction */
    bool large_blocks;          /* a visit's may have more than BLOCK_THREADS */
} Path;

static inline bool path_follows_keys(const Path *path) {
    return path->sink == SINK_FOLDED || path->sink == SINK_ORDERED;
}

Path path_choose(const Plan *plan, const Machine *machine, Preference preference);

/* What the log calls it. */
const char *path_name(const Path *path);

enum { MAX_KERNELS = 4 };

/* A file in kernels/, and the kernels in it. */
typedef struct Skeleton {
    const char *file;
    const char *kernels[MAX_KERNELS];
} Skeleton;

const Skeleton *path_skeleton(const Path *path);

/* How the path reaches an address of memory. */
Reach path_reach(const Plan *plan, const Path *path, int address);

#endif
