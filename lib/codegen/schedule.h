/* Chooses how a GPU's threads share a plan's loop. It is a pure function, so it is tested without one. */
#ifndef CODEGEN_SCHEDULE_H
#define CODEGEN_SCHEDULE_H

#include "codegen/launch.h"
#include "passes/strategy.h"

/* A thread takes `vectors` runs of `width` neighbours along the loop's last axis. */
typedef struct Schedule {
    uint8_t width, vectors;
    bool even;     /* no run is cut short by the end of a row */
    bool tiled;    /* its vectors are neighbouring rows, not far apart */
    bool mirrored; /* tiles across the diagonal from each other read the same memory */
    bool climbs;   /* its targets ascend, so close together that fetching whole lines saves 8% */
    bool wide;     /* counting the vectors takes more than 31 bits */
    uint8_t combining, strategy;
    bool ordered;               /* one thread applies a whole run of keys, in order */
    bool reduces, visits;       /* the second calls a functor once for each element */
    bool hot_lines;             /* an aggregated update looks for them */
    bool one_value;             /* a binned or partitioned update has the same value everywhere */
    uint8_t key_axis, key_size; /* where it follows keys, its vectors are neighbours along their axis */
    uint8_t lanes,
        chunk; /* a segmented update's crew has this many threads, and takes this many edges at a time */
    bool overwrites;     /* and makes no use of the old values */
    bool narrow_indices; /* and no index has an extent of more than 32 bits */
    bool by_columns;     /* of a reduction */
    bool fused;
    bool
        is_long; /* it needs many registers; a fused kernel frees some by reporting faults before it stores */
    bool resident;     /* a fused kernel has bins or totals, so each block takes many of the loop's */
    bool transposes;   /* and it has the shared memory to pass rows through */
    bool large_blocks; /* a visit's may have more than BLOCK_THREADS */
} Schedule;

static inline bool schedule_follows_keys(const Schedule *schedule) {
    return schedule->strategy == STRATEGY_GROUPED;
}

static inline bool schedule_is_segmented(const Schedule *schedule) {
    return schedule_follows_keys(schedule) && !schedule->ordered;
}

static inline bool schedule_is_plain_map(const Schedule *schedule) {
    return schedule->strategy == STRATEGY_PLAIN && !schedule->reduces && !schedule->visits &&
           !schedule->fused;
}

Schedule schedule_choose(const Plan *plan, const Machine *machine);

enum { MAX_KERNELS = 4 };

/* A file in kernels/, and the kernels in it. */
typedef struct Skeleton {
    const char *file;
    const char *kernels[MAX_KERNELS];
} Skeleton;

const Skeleton *schedule_skeleton(const Schedule *schedule);

Combining schedule_combining(const Plan *plan, const Store *store);

/* The bytes, up to a vector's, that an address is aligned to at every element of the loop. That is but for
 * its stride along one axis, unless `along` is -1. */
int schedule_alignment(const Plan *plan, const Address *address, int along);

/* The most lanes that a thread should have, since each inlines the steps and functors. */
int schedule_most_lanes(const Plan *plan);

/* How the schedule reaches an address of memory. */
Reach schedule_reach(const Plan *plan, const Schedule *schedule, int address);

#endif
