/* A scope owns handles, and keeps the first error of the calls that made them. */
#ifndef QUEUE_SCOPE_H
#define QUEUE_SCOPE_H

#include "queue/queue.h"

typedef struct ixv_scope Scope;

struct ixv_scope {
    Handle handle;
    Queue *queue; /* NULL only if the scope began with an error */
    Error *error;
    HandleList handles;
    int64_t calls;
};

/* Takes over `error`, with which `queue` is not used. Never gives NULL. */
Scope *scope_create(Queue *queue, Error *error);

/* Takes over an error and a handle, either of which may be NULL. Gives the handle, or NULL if the scope has
 * an error by then. `scope` may be NULL too, for one that has failed. */
void *scope_keep(Scope *scope, Error *error, void *handle);

/* Counts one of the scope's own calls, and takes over its error, which then says which call that was. */
Error *scope_count_call(Scope *scope, const char *function, Error *error);

/* Releases what the scope owns, and one reference to it. Gives its error, or if it `waits` the fault. */
Error *scope_end(Scope *scope, bool waits);

#endif
