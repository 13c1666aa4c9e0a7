/* data[index] += 1 with the check, against the fastest unchecked loop on as many threads. */
#include <stdlib.h>
#include <string.h>

#include "cpu.h"

enum { ROUNDS = 61, MOST_LOOPS = 3 };

static double *data, *expected;
static int64_t *indices; /* INDEX_COUNT are used, but a permutation of the data's positions fits */
static ixv_array *index_array, *plain_view, *prepared_view, *one;

static void run_loop(void) {
    double *restrict values = data;
    const int64_t *restrict index = indices;
    for (int64_t k = 0; k < INDEX_COUNT; k++)
        values[index[k]] += 1.0;
}

/* Wrong if an index repeats. */
static void run_parallel_loop(void) {
    double *restrict values = data;
    const int64_t *restrict index = indices;
#pragma omp parallel for num_threads(ixv_threads())
    for (int64_t k = 0; k < INDEX_COUNT; k++)
        values[index[k]] += 1.0;
}

static void run_atomic_loop(void) {
    double *restrict values = data;
    const int64_t *restrict index = indices;
#pragma omp parallel for num_threads(ixv_threads())
    for (int64_t k = 0; k < INDEX_COUNT; k++) {
#pragma omp atomic
        values[index[k]] += 1.0;
    }
}

/* Each thread reads every index, and updates its own slice of the data. */
static void run_sliced_loop(void) {
    double *restrict values = data;
    const int64_t *restrict index = indices;
    int threads = ixv_threads();
    int64_t width = (DATA_LENGTH + threads - 1) / threads;
#pragma omp parallel for num_threads(threads)
    for (int slice = 0; slice < threads; slice++)
        for (int64_t k = 0; k < INDEX_COUNT; k++)
            if ((uint64_t)(index[k] - slice * width) < (uint64_t)width)
                values[index[k]] += 1.0;
}

static void run_checked(void) {
    bench_check(ixv_update(queue, plain_view, IXV_ADD, one, 0));
    bench_check(ixv_sync(queue));
}

static void run_prepared(void) {
    bench_check(ixv_update(queue, prepared_view, IXV_ADD, one, 0));
    bench_check(ixv_sync(queue));
}

static void run_preparing(void) {
    ixv_array *prepared;
    bench_check(ixv_prepare(queue, index_array, DATA_LENGTH, 0, &prepared));
    bench_require(ixv_prepared_is_unique(prepared), "preparing found repeats");
    ixv_release(prepared);
}

/* The indices of the case being measured, and the least speeds over the loop that we aim for. */
static struct Case {
    const char *pattern;
    int repeats, times_preparing;
    double goal, prepared_goal;
} current;

static void measure_on(const char *threads) {
    enum { CHECKED, PREPARED, LOOP };
    Contender c[LOOP + MOST_LOOPS + 1] = {{.name = "our update, not prepared", .run = run_checked},
                                          {.name = "prepared", .run = run_prepared},
                                          {.name = "loop on one thread", .run = run_loop}};
    int count = LOOP + 1;
    if (ixv_threads() > 1 && current.repeats) {
        c[count++] = (Contender){.name = "OpenMP, atomic", .run = run_atomic_loop};
        c[count++] = (Contender){.name = "OpenMP, a slice for each thread", .run = run_sliced_loop};
    } else if (ixv_threads() > 1) {
        c[count++] = (Contender){.name = "OpenMP loop", .run = run_parallel_loop};
    }
    for (int k = 0; k < count; k++) {
        memset(data, 0, DATA_LENGTH * sizeof *data);
        c[k].run();
        int64_t right = 0;
        for (int64_t at = 0; at < DATA_LENGTH; at++)
            right += data[at] == expected[at];
        bench_require(right == DATA_LENGTH, bench_name("the result of %s is wrong", c[k].name));
    }
    c[count] = (Contender){.name = "preparing", .run = run_preparing};
    bench_time(c, count + current.times_preparing, ROUNDS);
    const Contender *best = &c[LOOP];
    for (int k = LOOP; k < count; k++)
        best = c[k].time.microseconds < best->time.microseconds ? &c[k] : best;
    bench_report(bench_name("`+= 1` through 5e6 indices, %s, %s", current.pattern, threads), 0, &c[CHECKED],
                 best, current.goal);
    bench_report(bench_name("`+= 1` through 5e6 prepared indices, %s, %s", current.pattern, threads), 0,
                 &c[PREPARED], best, current.prepared_goal);
    if (current.times_preparing)
        bench_report(bench_name("Preparing 5e6 indices, %s, %s", current.pattern, threads), 0, &c[count],
                     &c[CHECKED], 1.0 / 3);
}

static void measure(struct Case next) {
    current = next;
    memset(expected, 0, DATA_LENGTH * sizeof *expected);
    for (int64_t k = 0; k < INDEX_COUNT; k++)
        expected[indices[k]] += 1;
    ixv_array *parent, *prepared;
    bench_check(ixv_wrap(IXV_CPU, 0, data, IXV_F64, 1, &(int64_t){DATA_LENGTH}, NULL, 0, &parent));
    bench_check(ixv_wrap(IXV_CPU, 0, indices, IXV_I64, 1, &(int64_t){INDEX_COUNT}, NULL, 0, &index_array));
    bench_check(ixv_prepare(queue, index_array, DATA_LENGTH, 0, &prepared));
    bench_check(ixv_view(parent, 0, index_array, 0, &plain_view));
    bench_check(ixv_view(parent, 0, prepared, 0, &prepared_view));
    on_one_and_all_threads(measure_on);
    void *handles[] = {parent, prepared, index_array, plain_view, prepared_view};
    for (size_t k = 0; k < sizeof handles / sizeof *handles; k++)
        ixv_release(handles[k]);
}

void measure_increments(void) {
    data = bench_allocate(DATA_LENGTH * sizeof *data);
    expected = bench_allocate(DATA_LENGTH * sizeof *expected);
    indices = bench_allocate(DATA_LENGTH * sizeof *indices);
    bench_check(ixv_scalar(IXV_F64, &(double){1.0}, &one));
    for (int64_t k = 0; k < DATA_LENGTH; k++) {
        int64_t other = bench_index(PATTERN_RANDOM, k, k + 1);
        indices[k] = indices[other];
        indices[other] = k;
    }
    measure((struct Case){"random without repeats", .times_preparing = 1, .goal = 0.95, .prepared_goal = 3});
    for (Pattern pattern = 0; pattern < PATTERNS; pattern++) {
        for (int64_t k = 0; k < INDEX_COUNT; k++)
            indices[k] = bench_index(pattern, k, DATA_LENGTH);
        measure((struct Case){bench_pattern_names[pattern], .repeats = pattern != PATTERN_RANGE, .goal = 0.95,
                              .prepared_goal = 1});
    }
    ixv_release(one);
}
