/* What the CPU benchmarks share. */
#ifndef PERF_CPU_H
#define PERF_CPU_H

#include "harness/bench.h"

#ifdef __cplusplus
extern "C" {
#endif

extern ixv_queue *queue;

/* Calls `measure` with the library on one thread and then on all. A peer takes its number from ixv_threads.
 */
void on_one_and_all_threads(void (*measure)(const char *threads));

/* std::stable_sort of row numbers by a Table of comparator.h: on several threads, libstdc++'s parallel one.
 */
void peer_sort_rows(int32_t *rows, int count, const void *table, int threads);

void measure_increments(void);
void measure_functors(void);
void measure_repeats(void);
void measure_planning(void);

#ifdef __cplusplus
}
#endif

#endif
