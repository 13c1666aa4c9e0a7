#include "gpu/caller.h"

#include <stdatomic.h>
#include <unistd.h>

#include "cuda/gpu.h"

enum { PATIENCE_MS = 5000, USED_MEMORY_NOW = 7 /* CU_MEMPOOL_ATTR_USED_MEM_CURRENT */ };

static AnyFunction find(const char *name) {
    const char *why;
    return os_find_function(os_open_library("libcuda.so.1", &why), name);
}

/* Calls a function of the driver directly, past the library's own table and its injected failures. */
#define CALL(name, types, ...) \
    CHECK_INT(((CUresult(*) types)find(#name))(__VA_ARGS__), CUDA_SUCCESS) /* NOLINT */

static Gpu *first_gpu(void) {
    Gpu *gpu = NULL;
    OK(gpu_find(0, &gpu));
    return gpu;
}

void set_context(CUcontext context) {
    CALL(cuCtxSetCurrent, (CUcontext), context);
}

CUcontext current_context(void) {
    CUcontext context = NULL;
    CALL(cuCtxGetCurrent, (CUcontext *), &context);
    return context;
}

CUstream new_stream(void) {
    CUstream stream = NULL;
    set_context(first_gpu()->context);
    CALL(cuStreamCreate, (CUstream *, unsigned), &stream, CU_STREAM_NON_BLOCKING);
    return stream;
}

CUstream use_new_stream(void) {
    CUstream stream = new_stream();
    queue = new_queue(IXV_CUDA, stream);
    return stream;
}

void destroy_stream(CUstream stream) {
    CALL(cuStreamDestroy_v2, (CUstream), stream);
}

void wait_for_stream(CUstream stream) {
    CALL(cuStreamSynchronize, (CUstream), stream);
}

static atomic_bool stalled;

static void hold_stream(void *unused) {
    (void)unused;
    for (int waited = 0; stalled && waited < PATIENCE_MS; waited++)
        usleep(1000);
    stalled = false;
}

void stall(CUstream stream) {
    stalled = true;
    CALL(cuLaunchHostFunc, (CUstream, CUhostFn, void *), stream, hold_stream, NULL);
}

void resume(void) {
    if (!atomic_exchange(&stalled, false))
        FAIL("a call waited for the stream");
}

void begin_capture(CUstream stream) {
    CALL(cuStreamBeginCapture_v2, (CUstream, int), stream, 0);
}

Graph end_capture(CUstream stream) {
    Graph graph = {0};
    CALL(cuStreamEndCapture, (CUstream, CUgraph *), stream, &graph.graph);
    CALL(cuGraphInstantiateWithFlags, (void **, CUgraph, unsigned long long), &graph.executable, graph.graph,
         0);
    return graph;
}

void replay(Graph graph, CUstream stream) {
    CALL(cuGraphLaunch, (void *, CUstream), graph.executable, stream);
}

void destroy_graph(Graph graph) {
    CALL(cuGraphExecDestroy, (void *), graph.executable);
    CALL(cuGraphDestroy, (CUgraph), graph.graph);
}

uint64_t pool_in_use(void) {
    uint64_t bytes = 0;
    set_context(first_gpu()->context);
    CALL(cuCtxSynchronize, (void), );
    CALL(cuMemPoolGetAttribute, (CUmemoryPool, int, void *), first_gpu()->pool, USED_MEMORY_NOW, &bytes);
    return bytes;
}

static void count_release(void *releases) {
    ++*(int *)releases;
}

ixv_array *counted(ixv_array *memory, int *releases) {
    ixv_array *out = NULL;
    OK(ixv_wrap_owned(IXV_CUDA, 0, ixv_array_data(memory), ixv_array_dtype(memory), ixv_array_ndim(memory),
                      ixv_array_shape(memory), ixv_array_strides(memory), 0, count_release, releases, &out));
    return out;
}

void await_release(const int *releases) {
    for (int waited = 0; !*releases && waited < PATIENCE_MS; waited++) {
        OK(ixv_sync(queue));
        usleep(1000);
    }
    CHECK_INT(*releases, 1);
}
