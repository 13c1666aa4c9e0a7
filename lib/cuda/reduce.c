#include "cuda/reduce.h"

enum {
    BLOCK_SHIFT = 8,
    WARP_SHIFT = 5,
    MIN_CHUNKS = 2, /* for each split; with fewer, a second kernel costs more than it saves */

    /* Blocks for each multiprocessor: so few that all are resident, or so many that the last to start leave
     * little idle. Just over one wave took 20% longer. */
    ONE_WAVE = 4,
    MANY_WAVES = 30,
    CHUNKS_IN_WAVES = 8, /* for each split */
};
_Static_assert(1 << BLOCK_SHIFT == BLOCK_THREADS, "BLOCK_SHIFT");

/* Of the least power of 2 that is at least `count`, or else `most`. */
static int shift_for(int64_t count, int most) {
    int shift = 0;
    while (shift < most && (int64_t)1 << shift < count)
        shift++;
    return shift;
}

Spread reduce_spread(const Plan *plan, const Schedule *schedule, const Machine *machine) {
    int64_t columns = plan->loop.sizes[plan->loop.ndim - 1];
    Spread spread = {.results = plan_count_results(plan)};
    spread.units = shape_count(&plan->loop) / columns * divide_up(columns, schedule->width) / spread.results;
    int lane_shift = shift_for(divide_up(spread.units, schedule->vectors),
                               BLOCK_SHIFT - (schedule->by_columns ? WARP_SHIFT : 0));
    if (schedule->by_columns)
        lane_shift = BLOCK_SHIFT - shift_for(spread.results, BLOCK_SHIFT - lane_shift);
    spread.shift = schedule->by_columns ? BLOCK_SHIFT - lane_shift : lane_shift;
    spread.tiles = divide_up(spread.results, BLOCK_THREADS >> lane_shift);
    int64_t chunks = spread.units / ((int64_t)schedule->vectors << lane_shift), worth = chunks / MIN_CHUNKS;
    bool is_large = chunks * spread.tiles >= (int64_t)CHUNKS_IN_WAVES * MANY_WAVES * machine->processors;
    int64_t wanted = (int64_t)(is_large ? MANY_WAVES : ONE_WAVE) * machine->processors / spread.tiles;
    spread.splits = wanted < worth ? wanted : worth;
    spread.splits += spread.splits == 0;
    return spread;
}
