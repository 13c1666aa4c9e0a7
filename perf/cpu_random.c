/* Random indices on the CPU, against a plain unchecked loop. This file is compiled with -O3. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

enum { ROUNDS = 21, MANY_CORES = 16 };

static double *data;
static int64_t *indices; /* a permutation of the data's positions, of which the first MAIN_COUNT are used */
static ixv_queue *queue;
static ixv_array *index_array, *plain_view, *prepared_view, *one;

static void run_plain_loop(void) {
    double *restrict values = data;
    const int64_t *restrict index = indices;
    for (int64_t k = 0; k < MAIN_COUNT; k++)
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
    bench_check(ixv_prepare(queue, index_array, MAIN_LENGTH, 0, &prepared));
    bench_require(ixv_prepared_is_unique(prepared), "preparing found repeats");
    ixv_release(prepared);
}

static void make_arrays(void) {
    unsigned short seed[3] = {4, 5, 6};
    for (int64_t k = 0; k < MAIN_LENGTH; k++) {
        int64_t other = nrand48(seed) % (k + 1);
        indices[k] = indices[other];
        indices[other] = k;
    }
    ixv_array *parent, *prepared;
    bench_check(ixv_queue_create(IXV_CPU, 0, NULL, &queue));
    bench_check(ixv_wrap(IXV_CPU, 0, data, IXV_F64, 1, &(int64_t){MAIN_LENGTH}, NULL, 0, &parent));
    bench_check(ixv_wrap(IXV_CPU, 0, indices, IXV_I64, 1, &(int64_t){MAIN_COUNT}, NULL, 0, &index_array));
    bench_check(ixv_prepare(queue, index_array, MAIN_LENGTH, 0, &prepared));
    bench_check(ixv_view(parent, 0, index_array, 0, &plain_view));
    bench_check(ixv_view(parent, 0, prepared, 0, &prepared_view));
    bench_check(ixv_scalar(IXV_F64, &(double){1.0}, &one));
    ixv_release(parent);
    ixv_release(prepared);
}

/* Fewer than sixteen cores are held to the goals for two. */
static void measure(int threads) {
    bench_check(ixv_set_threads(threads));
    Contender contenders[] = {{"ixview", run_checked, 0},
                              {"ixview", run_prepared, 0},
                              {"plain -O3 loop", run_plain_loop, 0},
                              {"ixview", run_preparing, 0}};
    for (int k = 0; k < 3; k++) {
        memset(data, 0, MAIN_LENGTH * sizeof *data);
        contenders[k].run();
        for (int64_t at = 0; at < MAIN_LENGTH; at++)
            bench_require(data[indices[at]] == (at < MAIN_COUNT), "wrong result");
    }
    bench_time(contenders, 4, ROUNDS);
    bool many = threads >= MANY_CORES;
    char job[64];
    (void)snprintf(job, sizeof job, "random 5e6 += 1, %d threads", threads);
    bench_report("CPU", job, 0, &contenders[0], &contenders[2], "speed", many ? 3 : 1.3);
    (void)snprintf(job, sizeof job, "random 5e6 += 1, %d threads, prepared", threads);
    bench_report("CPU", job, 0, &contenders[1], &contenders[2], "speed", many ? 20 : 5);
    (void)snprintf(job, sizeof job, "preparing 5e6 random indices, %d threads", threads);
    contenders[0].name = "our update, not prepared";
    bench_report("CPU", job, 0, &contenders[3], &contenders[0], "time", 3);
}

int main(void) {
    data = calloc(MAIN_LENGTH, sizeof *data);
    indices = calloc(MAIN_LENGTH, sizeof *indices);
    bench_require(data && indices, "out of memory");
    make_arrays();
    int threads = ixv_threads();
    measure(threads);
    if (threads > 2)
        measure(2);
    ixv_release(queue);
    return 0;
}
