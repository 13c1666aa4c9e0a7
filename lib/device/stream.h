/* What every back end's own structure for a queue starts with: a device, a stream and a fault record. */
#ifndef DEVICE_STREAM_H
#define DEVICE_STREAM_H

#include "base/code_cache.h"
#include "base/os.h"
#include "ir/plan.h"
#include "passes/machine.h"

typedef struct Backend Backend;

/* When the CPU compiles a plan, by IXVIEW_COMPILE. */
typedef enum Compiling { COMPILE_WHEN_IT_PAYS, COMPILE_ALWAYS, COMPILE_NEVER } Compiling;

typedef struct Stream {
    const Backend *backend;
    Device device;
    const Machine *machine;
    void *handle;               /* the caller's stream */
    bool permanent;             /* it is one of the device's own, which cannot be destroyed */
    const uint32_t *faulted;    /* on the host: not 0 once a fault is recorded. Read it by stream_faulted */
    const uint32_t *fault_flag; /* the same on the device */
    bool per_thread;            /* the handle names another stream on each thread */
    bool frees_aside;           /* memory is freed on a stream of our own, behind a fence on this one */
    Strategy asked;             /* by IXVIEW_PATH */
    Compiling compiling;
    bool logs;     /* each plan's text goes to standard error, */
    bool explains; /* or is added to this */
    Text explanation;

    /* The queue's: takes over a reference, and holds it until the work of the call under way has passed. */
    Error *(*keep_code)(void *keeper, Code *code);
    void *keeper;
} Stream;

static inline bool stream_faulted(const Stream *stream) {
    return __atomic_load_n(stream->faulted, __ATOMIC_ACQUIRE) != 0;
}

/* Prints a plan that is about to run, if anyone asked. The format says how the device's threads share it. */
#define STREAM_EXPLAIN(stream, ...) \
    ((stream)->logs || (stream)->explains ? stream_explain(stream, __VA_ARGS__) : (void)0)
void stream_explain(Stream *stream, const Plan *plan, Choice choice, const char *format, ...)
    PRINTF_LIKE(4, 5);

#endif
