/* Mistakes that other libraries made on one fast path only, tried on each of ours. */
#include <math.h>
#include <stdlib.h>

#include "base/os.h"
#include "support.h"

enum { COUNT = 40000 }; /* enough updates for any path */

static void on_every_path(void (*body)(void)) {
    static const char *const paths[] = {"fastest",     "plain",   "aggregated", "binned",
                                        "partitioned", "grouped", "owned"};
    OK(ixv_set_threads(3));
    for (int k = 0; k < COUNT_OF(paths); k++) {
        CHECK(!setenv("IXVIEW_PATH", paths[k], 1));
        restart_case();
        CHECK(!unsetenv("IXVIEW_PATH"));
        note("path %s", paths[k]);
        body();
    }
}

/* A vector in memory: the pair, COUNT times over. */
static ixv_array *repeated(ixv_array *pair) {
    return reshape(copy(broadcast(pair, SHAPE(COUNT, 2))), SHAPE(2 * COUNT));
}

static void add_at_minus_one(void) {
    ixv_array *x = F64(1, 2, 3), *index = repeated(I64(0, -1)), *five = scalar(IXV_F64, 5);
    UPDATE(view(x, 0, index, IXV_NEGATIVE), IXV_ADD, five);
    CHECK_VALUES(x, 1 + 5 * COUNT, 2, 3 + 5 * COUNT);
    UPDATE(view(x, 0, index, 0), IXV_ADD, five);
    BAD_INDEX(ixv_sync(queue), .index = -1, .position = 1, .extent = 3, .count = COUNT);
    UPDATE(view(x, 0, index, IXV_SKIP), IXV_ADD, five);
    CHECK_VALUES(x, 1 + 15 * COUNT, 2, 3 + 5 * COUNT);
}

CASE(cases, minus_one_is_the_last_element_a_fault_or_skipped_on_every_path) {
    on_every_path(add_at_minus_one);
}

static void add_at_wide_indices(void) {
    const int64_t wide = (INT64_C(1) << 32) + 1;
    ixv_array *x = F64(0, 0, 0), *one = scalar(IXV_F64, 1);
    UPDATE(view(x, 0, repeated(I64(0, wide)), IXV_NEGATIVE), IXV_ADD, one);
    BAD_INDEX(ixv_sync(queue), .index = wide, .position = 1, .extent = 3, .count = COUNT);
    UPDATE(view(x, 0, repeated(VECTOR(IXV_U64, 0, UINT64_MAX)), IXV_NEGATIVE), IXV_ADD, one);
    FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "index 18446744073709551615 at position 1 ");
    CHECK_VALUES(x, 2 * COUNT, 0, 0);
}

CASE(cases, an_index_is_tested_at_its_full_width_on_every_path) {
    on_every_path(add_at_wide_indices);
}

static void take_maxima_with_one_nan(void) {
    ixv_array *x = F64(1, 1), *values = repeated(F64(2, 2));
    ASSIGN(slice(values, 0, COUNT, 1, 1), scalar(IXV_F64, NAN));
    UPDATE(view(x, 0, repeated(I64(0, 1)), 0), IXV_MAXIMUM, values);
    CHECK_VALUES(x, NAN, 2);
}

CASE(cases, a_maximum_keeps_a_nan_and_ends_on_every_path) {
    on_every_path(take_maxima_with_one_nan);
}

static double seconds_to_add(ixv_array *dst, ixv_array *src) {
    double start = os_now();
    UPDATE(dst, IXV_ADD, src);
    OK(ixv_sync(queue));
    return os_now() - start;
}

/* The bound is loose, and one quiet moment is enough, since other tests run beside this one. */
CASE(cases, a_million_ones_reach_one_slot_about_as_fast_as_many) {
    enum { MILLION = 1000000, SLOT = 54321, ATTEMPTS = 200, SLOWER = 5 };
    int64_t *slots = host_memory(MILLION * sizeof *slots);
    for (int k = 0; k < MILLION; k++)
        slots[k] = random_below(MILLION);
    ixv_array *x = zeros(IXV_F64, SHAPE(MILLION)), *y = zeros(IXV_F64, SHAPE(MILLION)),
              *one = scalar(IXV_F64, 1);
    ixv_array *hot = view(x, 0, copy(broadcast(I64(SLOT), SHAPE(MILLION))), 0);
    ixv_array *spread = view(y, 0, upload(IXV_I64, SHAPE(MILLION), slots), 0);
    double hot_seconds = INFINITY, spread_seconds = INFINITY;
    int rounds = 0;
    for (; rounds < 5 || (rounds < ATTEMPTS && hot_seconds > SLOWER * spread_seconds); rounds++) {
        hot_seconds = fmin(hot_seconds, seconds_to_add(hot, one));
        spread_seconds = fmin(spread_seconds, seconds_to_add(spread, one));
    }
    note("%g s against %g s", hot_seconds, spread_seconds);
    CHECK(hot_seconds <= SLOWER * spread_seconds);
    CHECK_VALUES(slice(x, 0, SLOT - 1, 3, 1), 0, (Number)rounds * MILLION, 0);
}

GPU_TEST(cases)
