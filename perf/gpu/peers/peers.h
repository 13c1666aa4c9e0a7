/* What a user would write in CUDA instead, and the few runtime calls that the benchmarks need. All of it is
 * on one stream, and ends the program on failure. */
#ifndef PERF_PEERS_H
#define PERF_PEERS_H

#include <stddef.h>
#include <stdint.h>

#include "harness/bench.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Starts CUDA, and returns the stream. */
void *peer_start(void);

void *peer_allocate(size_t size); /* zeroed */
void peer_free(void *data);
void peer_clear(void *data, size_t size);
void peer_copy(void *to, const void *from, size_t size); /* in any direction; may return before it is done */
void peer_wait(void);

/* Fills an index that counts from 1, the same on every run. */
void peer_draw_indices(int64_t *index, int64_t count, int64_t length, Pattern pattern);

/* Compares two arrays on the device, and waits for the answer. */
int peer_equal(const double *a, const double *b, int64_t count);

/* data[index[k] - 1] += 1: unchecked, one element a thread. The first is wrong if an index repeats. */
void peer_add_one(double *data, const int64_t *index, int64_t count);
void peer_add_one_atomically(double *data, const int64_t *index, int64_t count);

/* The same job for a tuned kernel, whose working memory is allocated ahead. */
typedef struct Increment {
    double *data;
    int64_t *index, length, count;
    int64_t *sorted; /* as long as the index */
    void *scratch;
    size_t scratch_size;
} Increment;

typedef struct Tuning {
    const char *name;
    void (*launch)(const Increment *job);
    int allows_repeats;
} Tuning;

enum { TUNINGS = 8 };
extern const Tuning peer_tunings[TUNINGS];

/* Tests the indices in one kernel, and waits for the answer. */
int peer_in_bounds(const int64_t *index, int64_t count, int64_t length);

void peer_launch_nothing(void);

/* Of the memory pool that `data` came from: how far its use has peaked above the present since the last call.
 */
uint64_t peer_pool_excess(void *data);

/* ---- CUB. Each keeps its scratch memory from one call to the next. ---- */

/* data[k] += 1, by DeviceFor::ForEachN, ForEachN and Bulk. */
void cub_add_one_u8(uint8_t *data, int64_t count);
void cub_add_one_f64(double *data, int64_t count);
void cub_bulk_add_one(double *data, int64_t count);

void cub_sum(const double *data, int64_t count, double *sum);
void cub_gather_then_sum(const double *data, const int64_t *index, int64_t count, double *gathered,
                         double *sum);
void cub_sum_through_iterator(const double *data, const int64_t *index, int64_t count, double *sum);
void cub_radix_sort(const uint32_t *keys, uint32_t *sorted, int64_t count);

void cub_select(const double *data, const uint8_t *mask, double *kept, int64_t *kept_count, int count);

/* Sorts row numbers by a Table of comparator.h, which the comparator holds, or points to in device memory. */
void cub_sort_rows_by_value(const int32_t *rows, int32_t *sorted, int count, const void *host_table);
void cub_sort_rows_by_reference(const int32_t *rows, int32_t *sorted, int count, const void *device_table);

#ifdef __cplusplus
}
#endif

#endif
