/* Times contenders against each other, and prints each measurement as a line of JSON (see rows.py). */
#ifndef PERF_BENCH_H
#define PERF_BENCH_H

#include <ixview.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The usual sizes of data[index] += 1: the array, the index, and the index of a small call. */
enum { DATA_LENGTH = 10000000, INDEX_COUNT = 5000000, SMALL_COUNT = 20 };

/* Under the power law, element k is selected in proportion to 1 / k. */
typedef enum Pattern { PATTERN_RANGE, PATTERN_RANDOM, PATTERN_POWER_LAW, PATTERNS } Pattern;
extern const char *const bench_pattern_names[PATTERNS];

/* The element that index k selects, counting from 0. */
int64_t bench_index(Pattern pattern, int64_t k, int64_t length);

/* What measures one table of docs/performance.md. */
typedef struct Group {
    const char *table;
    void (*measure)(void);
} Group;

/* Runs the group that the program's one argument names. */
void bench_run(const Group *groups, size_t count, int argc, char **argv);

typedef struct Timing {
    double microseconds; /* the median */
    double spread;       /* the interquartile range over the median */
} Timing;

typedef struct Contender {
    const char *name;
    void (*run)(void); /* returns when the work is done */
    Timing time;
} Contender;

/* Sets each one's time, by the rule in timing.py. */
void bench_time(Contender *contenders, int count, int most_rounds);

Timing bench_summarize(double *microseconds, int count);
double bench_now(void); /* microseconds */

/* Prints a row. The goal is the least that the peer's time over ours should be, or without a peer the most
 * that ours should be; 0 is none. `bytes` is how many the job must move, or 0. */
void bench_report(const char *name, double bytes, const Contender *ours, const Contender *peer, double goal);
void bench_report_memory(const char *name, double amount, const char *unit, double goal);

/* Formats a name, which lasts until the next call. */
const char *bench_name(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Both end the program on failure. */
void bench_require(int condition, const char *what);
void bench_check(ixv_error *error);

/* Zeroed host memory. */
void *bench_allocate(size_t size);

/* The next of a fixed sequence of 32 random bits. */
uint32_t bench_random(void);

/* The function f of a source. */
ixv_functor *bench_functor(const char *source, const void *state, size_t size, uint32_t flags);

/* Requires that the first `count` values are `expected` and the rest 0. */
void bench_verify(const char *name, const double *values, int64_t length, int64_t count, double expected);

#ifdef __cplusplus
}
#endif

#endif
