/* What the GPU benchmarks share. */
#ifndef PERF_GPU_H
#define PERF_GPU_H

#include "harness/bench.h"
#include "peers/peers.h"

/* An array of DATA_LENGTH, and the indices 1 to INDEX_COUNT. */
typedef struct Job {
    void *stream;
    double *data;
    int64_t *index, *host_index;
    double *read_back;
    ixv_queue *queue;
} Job;

extern Job job;

/* Queues data[index] += 1.0 over the first `count` indices. */
void job_add(const int64_t *index, int64_t count, uint32_t flags);

/* Runs a contender on zeros, and requires that it added `expected` to the first `count` elements alone. */
void job_verify(const Contender *contender, int64_t count, double expected);

/* Describes device memory of one axis. */
ixv_array *job_wrap(void *data, int32_t dtype, int64_t count);

/* New device memory with a copy of the host's. */
void *job_upload(const void *host, size_t size);

void measure_increments(void);
void measure_modes(void);
void measure_small_calls(void);
void measure_functors(void);
void measure_repeats(void);
void measure_state_passing(void);
void measure_sorts(void);
void measure_filters(void);
void measure_strings(void);

/* The first call needs a new process each time: this program again, with FIRST_CALL_ARGUMENT. */
#define FIRST_CALL_ARGUMENT "--first-call"
void measure_first_call(void);
void report_own_first_call(void);

#endif
