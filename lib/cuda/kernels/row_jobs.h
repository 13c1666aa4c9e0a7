/* The arguments of the kernels that select rows. */
#ifndef CUDA_KERNELS_ROW_JOBS_H
#define CUDA_KERNELS_ROW_JOBS_H

#include "codegen/launch.h"
#include "device/compare.h"
#include "device/lookup.h"

enum {
    BLOCK_WARPS = BLOCK_THREADS / 32,
    LANE_CHUNKS = TILE_CHUNKS / 32, /* where a warp has a tile */
};

typedef struct PartJob {
    Launch launch; /* not of a tally */
    Selection selection;
    Part part;
    u64 *total; /* of a tally */
    u32 shares; /* the blocks that move each tile of text */
} PartJob;

typedef struct CountJob {
    Launch launch;
    RowCount count;
} CountJob;

typedef struct CompareJob {
    const Record *record;
    Comparison comparison;
} CompareJob;

/* The lookups and slots are in host memory. A slot has a Found, and then the value if that fits. */
typedef struct LookupJob {
    const Record *record;
    const Lookup *lookups;
    char *slots;
    u64 row, slot_size;
    u32 count;
} LookupJob;

#endif
