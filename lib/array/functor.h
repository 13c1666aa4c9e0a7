/* A functor: a function of the caller's, with its state and arrays. */
#ifndef ARRAY_FUNCTOR_H
#define ARRAY_FUNCTOR_H

#include "array/array.h"
#include "base/os.h"

enum {
    MAX_FUNCTOR_ARRAYS = 8,
    MAX_FUNCTOR_ARRAY_AXES = 4,
    MAX_STATE_BY_VALUE = 1024, /* bytes */
    STATE_COPIES = 4,
};

/* One version of a functor's state. Its bytes never change. */
typedef struct State {
    Handle handle;
    Array *bytes; /* u8 on the host, aligned to a cache line */

    /* Copies on devices, each for the queue whose stream made it, the oldest replaced first. Under
     * LOCK_STATES. */
    Array *copies[STATE_COPIES];
    uint64_t queues[STATE_COPIES];
    int oldest;
} State;

/* What the functors that binding makes have in common. */
typedef struct Routine {
    Handle handle;
    char *source, *name;                     /* NULL for a host function */
    uint64_t hashes[2];                      /* of both */
    bool calls_fail, calls_updates, is_long; /* the first two are guesses from the text */
    ixv_host_function host;
    void *context;
    ixv_release_callback release;

    int64_t state_size;
    bool by_value;
    State *state; /* NULL if there is none. Under LOCK_STATES. */
} Routine;

struct ixv_functor {
    Handle handle;
    Routine *routine;
    int array_count;
    Array *arrays[MAX_FUNCTOR_ARRAYS];
};

/* As the functions of ixview.h with the same names describe them. */
Error *functor_create(const char *source, const char *name, const void *state, int64_t size, uint32_t flags,
                      Functor **out);
Error *functor_from_host(ixv_host_function function, void *context, ixv_release_callback release,
                         Functor **out);
Error *functor_bind(const Functor *functor, int count, Array *const *arrays, Functor **out);
Error *functor_set_state(const Functor *functor, const void *state, int64_t size);

/* A new reference to the present state, or NULL if there is none. */
State *functor_state(const Functor *functor);

/* A new reference to the copy that a queue made, or NULL. */
Array *state_find_copy(State *state, uint64_t queue);
void state_keep_copy(State *state, uint64_t queue, Array *copy);

#endif
