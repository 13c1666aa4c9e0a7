/* Times contenders against each other, and prints each measurement as a line of JSON for report.py. */
#ifndef PERF_BENCH_H
#define PERF_BENCH_H

#include <ixview.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The main job: view(data, idx) .+= 1.0 */
enum { MAIN_LENGTH = 10000000, MAIN_COUNT = 5000000, SMALL_COUNT = 20 };

typedef struct Contender {
    const char *name;
    void (*run)(void); /* returns when the work is done */
    double microseconds;
} Contender;

/* Sets each one's median. Every round runs them all in a new order, so none always inherits another's cache.
 */
void bench_time(Contender *contenders, int count, int rounds);

double bench_median(double *values, int count);
double bench_now(void); /* microseconds */

/* `goal` is "speed" (the peer's time over ours is at least `limit`), "time" (ours over the peer's is at most
 * `limit`), "extra" (ours is at most `limit` microseconds longer), "under" (ours is under `limit`
 * microseconds) or "none". `peer` may be NULL. */
void bench_report(const char *device, const char *job, double bytes, const Contender *ours,
                  const Contender *peer, const char *goal, double limit);

/* A goal of "memory": `bytes` is under `limit`. */
void bench_report_memory(const char *device, const char *job, double bytes, double limit);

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
