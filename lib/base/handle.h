/* The reference-counted head of every object that is shared. */
#ifndef BASE_HANDLE_H
#define BASE_HANDLE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Unlikely bit patterns, so that a pointer to something else is seldom taken for a handle. */
typedef enum HandleKind {
    HANDLE_QUEUE = 0x69787671,
    HANDLE_ARRAY = 0x69787661,
    HANDLE_ERROR = 0x69787665,
    HANDLE_FUNCTOR = 0x69787666,
    HANDLE_FUSED = 0x69787675,
    HANDLE_TABLE = 0x69787674,
    HANDLE_SCOPE = 0x6978766f,
    HANDLE_FIELD = 0x69787664,
    HANDLE_HEAPS = 0x69787668,
    HANDLE_ROUTINE = 0x69787672,
    HANDLE_STATE = 0x69787673,
    HANDLE_BUFFER = 0x69787662,
    HANDLE_CODE = 0x69787663,
    HANDLE_MEMO = 0x6978766d,
    HANDLE_LABEL = 0x6978766c,
} HandleKind;

typedef struct Handle {
    uint32_t kind;
    atomic_int_least64_t references;
    void (*destroy)(struct Handle *handle); /* NULL for an object that is static or on the stack */
} Handle;

static inline void handle_init(Handle *handle, HandleKind kind, void (*destroy)(Handle *)) {
    handle->kind = kind;
    atomic_init(&handle->references, 1);
    handle->destroy = destroy;
}

static inline bool handle_is(const void *object, HandleKind kind) {
    return object && ((const Handle *)object)->kind == (uint32_t)kind;
}

static inline void handle_retain(void *object) {
    if (object)
        atomic_fetch_add_explicit(&((Handle *)object)->references, 1, memory_order_relaxed);
}

/* Gives up a reference. If that was the last, the caller must destroy the object. */
static inline bool handle_drop(void *object) {
    Handle *handle = object;
    return handle->destroy && atomic_fetch_sub(&handle->references, 1) == 1;
}

static inline void handle_release(void *object) {
    if (object && handle_drop(object))
        ((Handle *)object)->destroy(object);
}

#endif
