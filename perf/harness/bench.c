#include "bench.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { FEWEST_ROUNDS = 3, MAX_CONTENDERS = 16 };
static const double DEFAULT_SECONDS = 0.25, SETTLING_MICROSECONDS = 2000;

const char *const bench_pattern_names[PATTERNS] = {"a range", "random with repeats", "power law"};

static const char *table;

void bench_run(const Group *groups, size_t count, int argc, char **argv) {
    for (size_t k = 0; k < count && argc == 2; k++)
        if (!strcmp(argv[1], groups[k].table)) {
            table = groups[k].table;
            groups[k].measure();
            return;
        }
    for (size_t k = 0; k < count; k++)
        (void)fprintf(stderr, "%s\n", groups[k].table);
    bench_require(0, "the one argument must be one of these tables");
}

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

Timing bench_summarize(double *microseconds, int count) {
    qsort(microseconds, (size_t)count, sizeof *microseconds, compare);
    double median = microseconds[count / 2];
    return (Timing){median, (microseconds[3 * count / 4] - microseconds[count / 4]) / median};
}

static void shuffle(int *order, int count) {
    static unsigned short seed[3] = {1, 2, 3};
    for (int k = 0; k < count; k++) {
        int other = (int)(nrand48(seed) % (k + 1));
        order[k] = order[other];
        order[other] = k;
    }
}

void bench_time(Contender *contenders, int count, int most_rounds) {
    bench_require(count <= MAX_CONTENDERS, "too many contenders");
    const char *setting = getenv("PERF_SECONDS");
    double seconds = setting ? strtod(setting, NULL) : DEFAULT_SECONDS, deadline = 0;
    double *times = bench_allocate((size_t)count * (size_t)most_rounds * sizeof *times);
    int order[MAX_CONTENDERS] = {0}, rounds = 0;
    do {
        shuffle(order, count);
        for (int k = 0; k < count; k++) {
            double *own = &times[order[k] * most_rounds];
            if (rounds && own[rounds - 1] < SETTLING_MICROSECONDS)
                contenders[order[k]].run();
            double start = bench_now();
            contenders[order[k]].run();
            own[rounds] = bench_now() - start;
        }
        if (!rounds++)
            deadline = bench_now() + 1e6 * seconds;
    } while (seconds > 0 && rounds < most_rounds && (rounds < FEWEST_ROUNDS || bench_now() < deadline));
    for (int k = 0; k < count; k++)
        contenders[k].time = bench_summarize(&times[k * most_rounds + rounds / 10], rounds - rounds / 10);
    free(times);
}

void bench_report(const char *name, double bytes, const Contender *ours, const Contender *peer, double goal) {
    printf("{\"table\": \"%s\", \"case\": \"%s\", \"value\": %.3f, \"spread\": %.4f, ", table, name,
           ours->time.microseconds, ours->time.spread);
    if (peer)
        printf("\"peer\": \"%s\", \"peer_value\": %.3f, ", peer->name, peer->time.microseconds);
    printf("\"bytes\": %.0f, \"goal\": %g}\n", bytes, goal);
    (void)fflush(stdout);
}

void bench_report_memory(const char *name, double amount, const char *unit, double goal) {
    printf("{\"table\": \"%s\", \"case\": \"%s\", \"value\": %g, \"unit\": \"%s\", \"goal\": %g}\n", table,
           name, amount, unit, goal);
    (void)fflush(stdout);
}

const char *bench_name(const char *format, ...) {
    static char name[160];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    return name;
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

int64_t bench_index(Pattern pattern, int64_t k, int64_t length) {
    if (pattern == PATTERN_RANGE)
        return k;
    double uniform = bench_random() * 0x1p-32;
    return (int64_t)(pattern == PATTERN_RANDOM ? uniform * (double)length : pow((double)length, uniform) - 1);
}
