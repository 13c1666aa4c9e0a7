/* data[index] += 1 with the check, against our own `inbounds` and against unchecked kernels written by hand.
 */
#include <stdio.h>

#include "gpu.h"

enum { LARGEST = 100000000, SCRATCH_BYTES = 1 << 30, ROUNDS = 501, TRIAL_ROUNDS = 5, SLACK = 32 };

static Increment increment;
static double *expected;
static const Tuning *tuning;

static void add_and_wait(uint32_t flags) {
    bench_check(ixv_add_scalar_at(job.queue, IXV_F64, increment.data, increment.length, IXV_I64,
                                  increment.index, increment.count, &(double){1.0}, flags));
    bench_check(ixv_sync(job.queue));
}

static void run_checked(void) {
    add_and_wait(IXV_CHECKED | IXV_ONE_BASED);
}

static void run_inbounds(void) {
    add_and_wait(IXV_INBOUNDS | IXV_ONE_BASED);
}

/* The indices count from 1, so these two take the data to start one element sooner. */
static void add_as_python_does(uint32_t mode) {
    increment.data--, increment.length++;
    add_and_wait(mode | IXV_NEGATIVE);
    increment.data++, increment.length--;
}

static void run_checked_from_the_end(void) {
    add_as_python_does(IXV_CHECKED);
}

static void run_inbounds_from_the_end(void) {
    add_as_python_does(IXV_INBOUNDS);
}

static void run_plain(void) {
    peer_add_one(increment.data, increment.index, increment.count);
    peer_wait();
}

static void run_atomic(void) {
    peer_add_one_atomically(increment.data, increment.index, increment.count);
    peer_wait();
}

static void run_tuned(void) {
    tuning->launch(&increment);
    peer_wait();
}

static void verify(const Contender *contender) {
    peer_clear(increment.data, (size_t)increment.length * sizeof(double));
    contender->run();
    bench_require(peer_equal(increment.data, expected, increment.length),
                  bench_name("the result of %s is wrong", contender->name));
}

/* Leaves `tuning` at the fastest of those that are right for the pattern. */
static void tune(Pattern pattern) {
    const Tuning *best = NULL;
    double least = 0;
    for (tuning = peer_tunings; tuning < peer_tunings + TUNINGS; tuning++) {
        if (pattern != PATTERN_RANGE && !tuning->allows_repeats)
            continue;
        Contender trial = {.name = tuning->name, .run = run_tuned};
        verify(&trial);
        bench_time(&trial, 1, TRIAL_ROUNDS);
        if (!best || trial.time.microseconds < least) {
            best = tuning;
            least = trial.time.microseconds;
        }
    }
    tuning = best;
}

static void measure(const char *size, int64_t count, Pattern pattern) {
    enum { CHECKED, PLAIN, TUNED, INBOUNDS, CONTENDERS };
    increment.count = count;
    increment.length = 2 * count;
    peer_draw_indices(increment.index, count, increment.length, pattern);
    bench_require(peer_in_bounds(increment.index, count, increment.length), "a bad index was drawn");
    peer_clear(expected, (size_t)increment.length * sizeof(double));
    peer_add_one_atomically(expected, increment.index, count);
    tune(pattern);
    char tuned[64];
    (void)snprintf(tuned, sizeof tuned, "tuned kernel: %s", tuning->name);
    int is_range = pattern == PATTERN_RANGE;
    Contender c[CONTENDERS] = {{.name = "ixview", .run = run_checked},
                               {.name = "plain kernel", .run = is_range ? run_plain : run_atomic},
                               {.name = tuned, .run = run_tuned},
                               {.name = "our `inbounds`", .run = run_inbounds}};
    for (int k = 0; k < CONTENDERS; k++)
        verify(&c[k]);
    bench_time(c, CONTENDERS, ROUNDS);
    const char *name = bench_name("`+= 1` through %s indices, %s", size, bench_pattern_names[pattern]);
    double bytes = is_range ? 24.0 * (double)count : 0;
    bench_report(name, bytes, &c[CHECKED], &c[PLAIN], is_range ? 1.05 : 0.95);
    bench_report(name, bytes, &c[CHECKED], &c[TUNED], 0);
    bench_report(name, bytes, &c[CHECKED], &c[INBOUNDS], 1 / 1.03);
    if (!is_range)
        return;
    Contender pair[] = {{.name = "ixview", .run = run_checked_from_the_end},
                        {.name = "our `inbounds`", .run = run_inbounds_from_the_end}};
    verify(&pair[0]);
    verify(&pair[1]);
    bench_time(pair, 2, ROUNDS);
    bench_report(bench_name("`+= 1` through %s indices, a range, negative ones allowed", size), bytes,
                 &pair[0], &pair[1], 1 / 1.03);
}

void measure_increments(void) {
    increment = (Increment){.data = (double *)peer_allocate(sizeof(double) * (2 * LARGEST + SLACK)) + SLACK,
                            .index = peer_allocate(sizeof(int64_t) * LARGEST),
                            .sorted = peer_allocate(sizeof(int64_t) * LARGEST),
                            .scratch = peer_allocate(SCRATCH_BYTES),
                            .scratch_size = SCRATCH_BYTES};
    expected = peer_allocate(sizeof(double) * 2 * LARGEST);
    const Pattern patterns[] = {PATTERN_RANDOM, PATTERN_POWER_LAW, PATTERN_RANGE};
    for (int k = 0; k < PATTERNS; k++) {
        measure("5e6", INDEX_COUNT, patterns[k]);
        measure("2e7", 20000000, patterns[k]);
        measure("1e8", LARGEST, patterns[k]);
    }
}
