/* The controls of a mock for libcuda.so.1 and NVRTC, for one thread at a time.
 *
 * It runs no kernels. Device memory is zeroed host memory, behind addresses that the host cannot follow. It
 * keeps account of all that it hands out, and aborts with a message at any call that CUDA forbids. */
#ifndef TESTS_MOCK_DRIVER_MOCK_H
#define TESTS_MOCK_DRIVER_MOCK_H

#include <stdbool.h>

#include "cuda/driver_table.h"

enum { CUDA_ERROR_ILLEGAL_ADDRESS = 700, CUDA_ERROR_UNKNOWN = 999 };

typedef enum Kind {
    DEVICE_MEMORY,
    PINNED_MEMORY,
    EVENT,
    MODULE,
    USER_OBJECT,
    STREAM,
    POOL,
    CONTEXT,
    GRAPH,
    NVRTC_PROGRAM,
    FUNCTION, /* last, since it lives as long as its module and is not counted */
} Kind;

/* What the mock's kernels claim to have found. */
enum { FAKE_ROWS = 2, FAKE_BAD_INDEX = 77 };

typedef struct Mock {
    /* The machine. */
    int version, devices, architecture;
    int compiler_minor;      /* of NVRTC's version. Whichever it is, it knows the architectures of 12.8. */
    bool needs_exact_cubins; /* the GPU runs none of a relative's */
    CUresult start;          /* what cuInit returns */
    bool has_no_pools;       /* as a vGPU */
    unsigned reachers; /* bit k says that device k can reach the first, which is the only one that works */

    /* Asked at each call; a result other than 0 fails it. A call that frees or restores something does so all
     * the same, as the driver's do when they pass on an earlier error. */
    CUresult (*interfere)(const char *call);
    CUresult sticky; /* from now on, the result of every call that needs the context */
    bool behind;     /* no event that is queried has happened yet */
    bool faults;     /* the next map kernel meets FAKE_BAD_INDEX */

    /* The accounts. */
    int live[FUNCTION];
    int launches, compiles;
    unsigned granted; /* bit k says that device k was given access to a pool */
    int compiler;     /* the major version of the NVRTC that compiled last */
    char target[16];  /* what for, such as "sm_90" */
} Mock;

extern Mock mock;

const char *mock_kind_name(Kind kind);

/* A thread's stack of contexts, and its capture mode. */
typedef struct ThreadState {
    CUcontext contexts[16];
    int depth;
    CUstreamCaptureMode mode;
} ThreadState;

ThreadState *mock_thread(void);

/* What a caller does around the library's calls. None of these is interfered with. */
CUcontext mock_other_context(void);
CUstream mock_new_stream(void);
void mock_begin_capture(CUstream stream);
CUgraph mock_end_capture(CUstream stream);
void mock_destroy_graph(CUgraph graph);

/* As cudaDeviceReset: only pools and their allocations are left. The next retain starts the context again. */
void mock_reset(void);

#define DECLARE_DRIVER(name, parameters) CUresult name parameters;
#define DECLARE_NVRTC(name, Result, parameters) Result name parameters;
DRIVER_FUNCTIONS(DECLARE_DRIVER)
NVRTC_FUNCTIONS(DECLARE_NVRTC)

#endif
