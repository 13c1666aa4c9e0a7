/* What the host and the kernels agree on. */
#ifndef CODEGEN_LAUNCH_H
#define CODEGEN_LAUNCH_H

#include "scalar/fault.h"

enum {
    BLOCK_THREADS = 256,
    TILE_SIZE = 64, /* rows and columns of a tiled block, */
    TILE_RUN = 4,   /* and of one thread's part of it */
};

/* A queue's fault record, all zero while there is no fault. Its three parts lie in different cache lines, so
 * that counting faults does not slow the reads of the gate. */
typedef struct Record {
    u64 gate;  /* serial << 8 | 1, of the last pass that faulted */
    u64 first; /* serial | 1 << 56, of the first. So the two serials are neighbours, and are erased together.
                */
    u64 after_gate[14];

    u64 count, later_count;
    u64 after_count[14];

    u64 earliest; /* the complement of the first bad element so far */
    u64 dropped;
    u32 lock, ticket;
    Pass pass;
    Culprit culprit;
    u64 after_culprit[4];
} Record;

/* The head of every kernel's arguments. */
typedef struct Launch {
    Record *record;
    u32 *signal;
    Pass pass;
    u64 weight;
} Launch;

/* The first words after it. A unit is a thread's run of columns, or a tile. The loop, counted in units, has a
 * divisor and its reciprocal for each axis but the first. */
enum { GRID_UNITS, GRID_COLUMNS, GRID_ROWS };
#define GRID_DIVISOR(axis) (1 + 2 * (axis))
#define GRID_WORDS(rank) GRID_DIVISOR(rank)

/* How a thread reaches its elements of an array. */
typedef enum Reach {
    REACH_EACH,
    REACH_ONCE,   /* a vector's are all one element */
    REACH_VECTOR, /* a vector's are an aligned vector */
    REACH_ACROSS, /* a tile's column is an aligned vector */
} Reach;

/* The words that follow the grid's, in all but a plain map. */
enum {
    JOB_BLOCKS, /* a resident grid runs these blocks of the loop, */
    JOB_FIRST,  /* from this one on */
    JOB_TARGET, /* the address of the target's lowest element, */
    JOB_LENGTH, /* and how many follow from there */
    JOB_SCRATCH,
    JOB_SHIFT,        /* a region has 2 to this power of elements; or a bin has that many copies */
    JOB_SCATTER,      /* in how many regions a warp's updates must lie to be worth partitioning */
    JOB_DENSE,        /* from how many tiles on each region is worth prefetching whole */
    JOB_COARSE,       /* the scratch whose region number JOB_FIRST is being refined, */
    JOB_COARSE_TILES, /* the tiles that it has room for, */
    JOB_RUNS,         /* and how many of their runs a block takes */
    JOB_TICKET, /* the address of a u32 that is 0, in which a fused kernel's blocks count themselves off */
    JOB_WORDS
};

/* For each team of a fused kernel that is binned. */
enum {
    BIN_TARGET, /* the address of its lowest element, */
    BIN_COUNT,  /* how many follow from there, */
    BIN_START,  /* and where their bins start in shared memory */
    BIN_WORDS
};

enum {
    FUSED_BLOCKS = 4, /* resident on each multiprocessor, unless the kernel is long; 8 took 4% longer */
    TOTAL_BYTES = 16, /* of scratch, for each block of a fused kernel and each of its reductions */
    STAGED_BYTES =
        80, /* of shared memory for each thread, through which a warp transposes the rows that it stores */
    DIRECT_BYTES = 32, /* a row that is no longer than a sector is assigned without that */
};

/* A segmented update's, in their place. An ordered one has the first two. */
enum {
    SEGMENT_KEYS,
    SEGMENT_COUNT,
    SEGMENT_SHARE, /* the edges in one */
    SEGMENT_SHARES,
    SEGMENT_SCRATCH, /* two partial results for each share and unit */
    SEGMENT_LIMIT,   /* the greatest key, if the rows of those that do not occur are to be zeroed; else 0 */
    SEGMENT_WORDS
};

enum {
    SEGMENT_THREADS = 128, /* in a block; 256 took up to 8% longer */
    CHUNK_PADDING = 4,  /* slots between the staged edges of two crews, which puts them in different banks */
    MAX_KEY_STEP = 127, /* from one key to the next, where the rows between are to be zeroed */
};

/* A reduction's, in their place. */
enum {
    REDUCE_INITIAL, /* two words */
    REDUCE_OUT = 2,
    REDUCE_SCRATCH, /* PARTIAL_BYTES for each result and split */
    REDUCE_RESULTS, /* these five are a Spread: see cuda/reduce.h */
    REDUCE_UNITS,
    REDUCE_TILES,
    REDUCE_SPLITS,
    REDUCE_SHIFT,
    REDUCE_WORDS
};

enum { PARTIAL_BYTES = 24, MAX_CALL_WORDS = 208 };

/* One round of a merge sort, or the sort of its tiles. */
typedef struct MergeJob {
    Launch launch;
    const char *keys, *values; /* NULL values stand for 0, 1, 2, ... */
    char *keys_out, *values_out;
    u64 count, tiles;
    u64 run_tiles; /* in each run that is merged */
    u64 *splits;   /* for each tile, how many keys of its pair's left run come before it */
    u64 words[MAX_CALL_WORDS];
} MergeJob;

typedef struct ClearJob {
    Launch launch;
    char *data;
    u64 size;
} ClearJob;

enum {
    REGIONS = BLOCK_THREADS,
    COARSE_REGIONS = 64,
    PARTITION_VECTORS = 16,
    PARTITION_TILE = PARTITION_VECTORS * BLOCK_THREADS
};

/* The head of a partitioned update's scratch. Then come REGIONS rows with a u32 for each tile, which are
 * where that region's run starts in the tile and, in the high half, its length; then each tile's offsets
 * within their regions, as u32; then, unless they are all one, its values. */
typedef struct Partitions {
    u32 tiles, tickets; /* both zero at the start */
    u64 value;          /* if they are all one */
    u64 padding[30];
} Partitions;

/* How a store joins what is there. */
typedef enum Combining {
    COMBINE_NOT,
    COMBINE_ALONE, /* a plain load and store: no other thread has the element */
    COMBINE_ADD,   /* from here to COMBINE_XOR, an atomic instruction */
    COMBINE_MIN,
    COMBINE_MAX,
    COMBINE_AND,
    COMBINE_OR,
    COMBINE_XOR,
    COMBINE_MULTIPLY, /* or divide, by swapping */
    COMBINE_EXCHANGE, /* a loop of compare-and-swap */
    COMBINE_LOCKED,
} Combining;

#endif
