/* What the files of the mock share: its objects, and the start of each call. */
#ifndef TESTS_MOCK_DRIVER_OBJECTS_H
#define TESTS_MOCK_DRIVER_OBJECTS_H

#include <stdlib.h>
#include <string.h>

#include "mock_driver/mock.h"

/* A handle is the address of one of these. None is used twice, so a stale handle is always known. */
typedef struct Object {
    Kind kind;
    bool live;
    bool is_pooled;     /* of device memory */
    bool is_registered; /* of pinned memory, whose bytes are then the caller's */
    char *bytes;        /* of memory; the source of a program or module; the name of a function */
    size_t size;
    struct Object *module; /* of a function */
    struct Object *graph;  /* that captures a stream, or captured an event, or uses memory, or owns this */
    CUhostFn destructor;   /* of a user object */
    void *argument;
} Object;

__attribute__((noreturn, format(printf, 1, 2))) void misuse(const char *format, ...);

/* It has `size` bytes, which are a copy of `bytes` or zero. */
void *object_new(Kind kind, const void *bytes, size_t size);
Object *object_of(const void *handle, Kind kind);
void object_end(Object *object);

/* The next live object of a kind. NULL starts and ends the walk. */
Object *object_after(Object *object, Kind kind);

CUdeviceptr address_of(const Object *memory);

/* The device or pinned memory, live or not, that has an address; or NULL. */
Object *memory_at(CUdeviceptr address);

/* Where the host finds some bytes of live device memory. */
void *device_bytes(CUdeviceptr address, size_t size);

/* The graph that a stream is being captured into, or NULL. */
Object *capture_of(CUstream stream);

typedef enum Needs {
    NEEDS_NOTHING,
    NEEDS_DRIVER,     /* cuInit was called, and in this process */
    NEEDS_CONTEXT,    /* and the primary context is current */
    NEEDS_NO_CAPTURE, /* and no stream is being captured, unless the thread's mode is relaxed */
} Needs;

/* Checks what a call needs, and gives the error that it is to return. */
CUresult begin_call(const char *call, Needs needs);

#define BEGIN(needs)                                    \
    do {                                                \
        CUresult failure = begin_call(__func__, needs); \
        if (failure)                                    \
            return failure;                             \
    } while (0)

/* The mock's cubin or PTX is its target, a newline and the source. This gives the target's architecture
 * if it has the prefix, "sm_" or "compute_", or else 0. */
static inline int architecture_in(const char *target, const char *prefix) {
    return strncmp(target, prefix, strlen(prefix)) != 0 ? 0 : (int)strtol(target + strlen(prefix), NULL, 10);
}

#endif
