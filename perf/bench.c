#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WARM_UP_ROUNDS = 3, MAX_CONTENDERS = 16 };

void bench_require(int condition, const char *what) {
    if (condition)
        return;
    (void)fprintf(stderr, "benchmark failed: %s\n", what);
    exit(EXIT_FAILURE);
}

void bench_check(ixv_error *error) {
    if (error)
        bench_require(0, ixv_error_message(error));
}

void bench_verify(const char *name, const double *values, int64_t length, int64_t count, double expected) {
    for (int64_t k = 0; k < length; k++)
        if (values[k] != (k < count ? expected : 0)) {
            (void)fprintf(stderr, "%s left %g at element %lld\n", name, values[k], (long long)k);
            bench_require(0, "wrong result");
        }
}

double bench_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

static int compare(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double bench_median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, compare);
    return values[count / 2];
}

static void shuffle(int *order, int count) {
    static unsigned short seed[3] = {1, 2, 3};
    for (int k = 0; k < count; k++) {
        int other = (int)(nrand48(seed) % (k + 1));
        order[k] = order[other];
        order[other] = k;
    }
}

void bench_time(Contender *contenders, int count, int rounds) {
    double *times = calloc((size_t)count * (size_t)rounds, sizeof *times);
    bench_require(times && count <= MAX_CONTENDERS, "too many contenders");
    int order[MAX_CONTENDERS] = {0};
    for (int round = -WARM_UP_ROUNDS; round < rounds; round++) {
        shuffle(order, count);
        for (int k = 0; k < count; k++) {
            double start = bench_now();
            contenders[order[k]].run();
            if (round >= 0)
                times[order[k] * rounds + round] = bench_now() - start;
        }
    }
    for (int k = 0; k < count; k++)
        contenders[k].microseconds = bench_median(&times[(size_t)k * (size_t)rounds], rounds);
    free(times);
}

void bench_report(const char *device, const char *job, double bytes, const Contender *ours,
                  const Contender *peer, const char *goal, double limit) {
    printf("{\"device\": \"%s\", \"job\": \"%s\", \"bytes\": %.0f, \"microseconds\": %.3f, \"peers\": {",
           device, job, bytes, ours->microseconds);
    if (peer)
        printf("\"%s\": %.3f", peer->name, peer->microseconds);
    printf("}, \"goal\": \"%s\", \"limit\": %g}\n", goal, limit);
    (void)fflush(stdout);
}

void *bench_allocate(size_t size) {
    void *memory = calloc(size, 1);
    bench_require(memory != NULL, "out of memory");
    return memory;
}

uint32_t bench_random(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

ixv_functor *bench_functor(const char *source, const void *state, size_t size, uint32_t flags) {
    ixv_functor *functor;
    bench_check(ixv_functor_create(source, "f", state, (int64_t)size, flags, &functor));
    return functor;
}

void bench_report_memory(const char *device, const char *job, double bytes, double limit) {
    printf("{\"device\": \"%s\", \"job\": \"%s\", \"bytes\": %g, \"microseconds\": 0, \"peers\": {}, "
           "\"goal\": \"memory\", \"limit\": %g}\n",
           device, job, bytes, limit);
}
