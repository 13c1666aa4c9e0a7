/* One thread's run of a plan over a block: some rows and columns of the loop's last two axes, few enough that
 * all its registers stay in the first-level cache. */
#ifndef CPU_BLOCK_H
#define CPU_BLOCK_H

#include "base/interrupt.h"
#include "codegen/block_job.h"
#include "cpu/caller.h"
#include "cpu/faults.h"
#include "cpu/loops.h"
#include "ir/plan.h"

/* The ways in which values differ within a block. One that is the same along an axis is held once. */
enum { SPREAD_ROWS = 1, SPREAD_COLUMNS = 2, SPREAD_ALL = 3 };

typedef struct Values {
    const char *data; /* the step's own room, or the caller's memory where that already has the right form */
    unsigned spread;
    char *room;
    int64_t copies; /* of a scalar, that its room has so far */
} Values;

typedef struct Block {
    const Plan *plan;
    const Loops *loops;

    int64_t at[MAX_AXES]; /* the first element */
    int64_t rows, columns;
    bool careful;

    const Span *owned; /* the offsets that this thread stores to, or NULL for all */
    BlockRun native;   /* or NULL */
    BlockJob job;      /* for that */

    Values *registers;
    char *spare[3]; /* room for operands, of any type */
    int64_t *offsets;
    uint32_t *failed;
    b8 *marks;

    /* Only if the plan is fused. */
    char **totals;         /* for each store that reduces, room for the block's values, */
    int64_t first;         /* of which this many come before the part that is being interpreted */
    int64_t *team_offsets; /* room for the largest team's, interleaved */
    char *team_values;

    /* Only if the plan has calls. */
    Caller *callers;
    char *operands;        /* room for those of one call */
    ixv_failure *failures; /* of the elements whose first fault is a call's */

    Faults faults; /* over all the blocks run so far */
    int64_t work;  /* since the last poll for an interrupt */
} Block;

/* The most elements that a block of the plan should have. */
int64_t block_capacity(const Plan *plan);

/* The bytes of workspace for blocks of `capacity` elements: a multiple of 64. */
size_t block_workspace_size(const Plan *plan, int64_t capacity);

void block_init(Block *block, const Plan *plan, const Loops *loops, int64_t capacity, char *workspace);

/* How many blocks of `rows` and `columns` a shape has along each axis. */
Shape block_grid(const Shape *shape, int64_t rows, int64_t columns);

/* Makes the block that of a row-major number in such a grid. */
void block_place(Block *block, const Shape *shape, const Shape *grid, int64_t rows, int64_t columns,
                 int64_t number);

/* Whether a host function has failed, so that every later element would be skipped. */
bool block_has_stopped(const Block *block);

/* From here on, the block notes which elements fail. None has so far. */
void block_take_care(Block *block);

/* Whether the call has been interrupted. If not, it counts some elements as about to be run. A functor may
 * take any time. */
static inline bool block_is_interrupted(Block *block, int64_t elements) {
    const Plan *plan = block->plan;
    return interrupt_before(&block->work, plan->call_count ? INTERRUPT_WORK : elements * plan->step_count);
}

static inline int64_t block_rows(const Block *block, unsigned spread) {
    return spread & SPREAD_ROWS ? block->rows : 1;
}

static inline int64_t block_columns(const Block *block, unsigned spread) {
    return spread & SPREAD_COLUMNS ? block->columns : 1;
}

static inline int64_t block_count(const Block *block, unsigned spread) {
    return block_rows(block, spread) * block_columns(block, spread);
}

#endif
