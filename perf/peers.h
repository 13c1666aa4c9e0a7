/* What a user would write in CUDA instead, and the few runtime calls that the benchmarks need. All of it is
 * on one stream, and ends the program on failure. */
#ifndef PERF_PEERS_H
#define PERF_PEERS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Starts CUDA, and returns the stream. */
void *peer_start(void);

void *peer_allocate(size_t size); /* zeroed */
void peer_clear(void *data, size_t size);
void peer_copy(void *to, const void *from, size_t size); /* in any direction; may return before it is done */
void peer_wait(void);

/* data[index[k] - 1] += 1: unchecked, not atomic, one element a thread. */
void peer_add_one(double *data, const int64_t *index, int64_t count);

/* Tests the indices in one kernel, and waits for the answer. */
int peer_in_bounds(const int64_t *index, int64_t count, int64_t length);

void peer_launch_nothing(void);

#ifdef __cplusplus
}
#endif

#endif
