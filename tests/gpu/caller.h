/* What a caller does with CUDA around our calls: streams, contexts and graphs. */
#ifndef TESTS_GPU_CALLER_H
#define TESTS_GPU_CALLER_H

#include "cuda/driver.h"
#include "unit/support.h"

/* Makes the primary context current, and replaces `queue` by one on a new non-blocking stream. */
CUstream use_new_stream(void);

CUstream new_stream(void);
void destroy_stream(CUstream stream);
void wait_for_stream(CUstream stream);
void set_context(CUcontext context);
CUcontext current_context(void);

/* Stops the stream until `resume`, which fails the case if the stop had to be ended by its time limit: that
 * means that something in between waited for the stream. */
void stall(CUstream stream);
void resume(void);

typedef struct Graph {
    CUgraph graph;
    void *executable;
} Graph;

/* In global mode, the strictest: an unsafe call on any thread breaks the capture. */
void begin_capture(CUstream stream);
Graph end_capture(CUstream stream);
void replay(Graph graph, CUstream stream);
void destroy_graph(Graph graph);

/* The bytes of our pool that are handed out, once every queued free is done. */
uint64_t pool_in_use(void);

/* Describes the same memory again, with a callback that adds one to `*releases`. */
ixv_array *counted(ixv_array *memory, int *releases);

/* Makes calls on `queue` until `*releases` is 1: a graph's end is noticed on another thread. */
void await_release(const int *releases);

#endif
