#include "codegen/segments.h"

enum {
    VECTOR_BYTES = 16,
    MAX_PARTIAL_BYTES = 32, /* of one thread */
    LINE_BYTES = 128,       /* of a gathered array, of which the cache then holds a slice */
    MAX_LANES = 32,
    MAX_PARTIALS = 1 << 18, /* shares times units, which bounds the scratch memory */
    ONE_WAVE = 1024, /* blocks. A job of a few waves of short rows is made one, since the last would leave
                        much idle. */
    FEW_WAVES = 5,
    MIN_FILLING = 1 << 21, /* vectors in the loop */
};

static bool varies_in_row(const Plan *plan, const Address *address) {
    return address->dtype && plan_address_varies(plan, address) >> (plan->loop.ndim - 1);
}

/* The size of the elements that rows are read in, which is most of the work. */
static int element_size(const Plan *plan) {
    int size = dtype_size(plan->stores[0].dtype);
    for (int k = 0; k < plan->address_count; k++)
        if (varies_in_row(plan, &plan->addresses[k]))
            size = (int)lesser(size, dtype_size(plan->addresses[k].dtype));
    return size;
}

/* Whether rows are read through an index of the caller's, and so may be read many times. */
static bool gathers_rows(const Plan *plan) {
    for (int k = 0; k < plan->address_count; k++) {
        const Address *address = &plan->addresses[k];
        for (int term = 0;
             k != plan->stores[0].address && varies_in_row(plan, address) && term < address->term_count;
             term++)
            if (plan->steps[address->terms[term]].code.kind == STEP_INDEX)
                return true;
    }
    return false;
}

/* It divides the last axis. A short row is left to four threads, if each then still has 8 bytes: one of 4 f32
 * took half as long again in a single thread. */
static int choose_width(const Plan *plan, int64_t row) {
    int size = element_size(plan);
    int64_t width =
        lesser(VECTOR_BYTES / size, MAX_PARTIAL_BYTES / dtype_size(plan_value_dtype(plan, plan->stores)));
    width = lesser(width, lesser(schedule_most_lanes(plan), plan->step_count > LONG_PROGRAM ? 2 : width));
    while (width > 1 &&
           (plan->loop.sizes[plan->loop.ndim - 1] % width || (row < 4 * width && width * size > 8)))
        width /= 2;
    return (int)width;
}

static int64_t count_units(const Plan *plan, const Schedule *schedule) {
    return shape_count(&plan->loop) / plan->loop.sizes[schedule->key_axis] / schedule->width;
}

/* Tiles that cut across the cache's lines would each keep twice their size there: rows of 100 f32 took 30%
 * longer so. Other tiles are as wide, and as equal, as they can be. */
static int choose_lanes(const Plan *plan, const Schedule *schedule) {
    int64_t units = count_units(plan, schedule),
            in_line = LINE_BYTES / (schedule->width * element_size(plan));
    int most = gathers_rows(plan) && units % in_line == 0 ? (int)lesser(in_line, MAX_LANES) : MAX_LANES;
    return (int)divide_up(units, divide_up(units, most));
}

/* A thread stages about four edges in a round, which was best within 3% at each width. A job too small to
 * fill a GPU so has the shortest chunks, since a crew's loads follow each other. */
static int choose_chunk(const Plan *plan, const Schedule *schedule) {
    if (schedule->lanes < 4 || shape_count(&plan->loop) / schedule->width < MIN_FILLING)
        return schedule->lanes == 1 ? 4 : 8;
    return 8 << (31 - __builtin_clz(schedule->lanes - 1));
}

void segments_schedule(const Plan *plan, Schedule *schedule) {
    bool has_rows = schedule->key_axis < plan->loop.ndim - 1;
    schedule->overwrites = plan->overwritten;
    schedule->width =
        (uint8_t)(has_rows
                      ? choose_width(plan, shape_count(&plan->loop) / plan->loop.sizes[schedule->key_axis])
                      : 1);
    schedule->lanes = (uint8_t)(has_rows ? choose_lanes(plan, schedule) : 1);
    schedule->chunk = (uint8_t)choose_chunk(plan, schedule);
    schedule->is_long = plan->step_count > LONG_PROGRAM || schedule_most_lanes(plan) < 16;
    /* A thread has 64 bytes of loads in flight; twice as many took 2 to 15% longer. */
    int vectors = schedule->width * element_size(plan) < VECTOR_BYTES && schedule->overwrites ? 8 : 4;
    schedule->vectors = (uint8_t)(schedule->is_long ? lesser(2, schedule_most_lanes(plan) / schedule->width)
                                                    : lesser(vectors, schedule->chunk));
    schedule->narrow_indices = true;
    for (const Step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        schedule->narrow_indices &= step->code.kind != STEP_INDEX || step->extent <= UINT32_MAX;
}

Segments segments_divide(const Plan *plan, const Schedule *schedule) {
    int64_t edges = plan->loop.sizes[schedule->key_axis],
            span = (int64_t)(SEGMENT_THREADS / schedule->lanes) * schedule->chunk;
    Segments self = {.units = count_units(plan, schedule)};
    self.tiles = divide_up(self.units, schedule->lanes);
    int64_t spans = divide_up(edges, span), most = greater(MAX_PARTIALS / self.units, 1);
    self.share =
        span * divide_up(spans, self.units <= 4 && spans <= (int64_t)FEW_WAVES * ONE_WAVE ? ONE_WAVE : most);
    self.shares = divide_up(edges, self.share);
    self.joins = divide_up(self.shares - 1, BLOCK_THREADS / schedule->lanes);
    /* It may also have a word that says which values are live, padded to their alignment. */
    int64_t values = greater((int64_t)schedule->width * dtype_size(plan_value_dtype(plan, plan->stores)), 4);
    int64_t partial = values + lesser(values, VECTOR_BYTES);
    self.scratch_size = self.joins ? (size_t)(2 * self.shares * self.units * partial) : 0;
    return self;
}
