/* What a stream's work may still touch: buffers, code, and the labels that a fault would name.
 *
 * An operation only adds to an open batch, which costs no driver call. When that batch grows long or has an
 * orphan in it, a later call closes it behind a fence, and it is let go once the fence has passed. A captured
 * operation adds to its graph's batch instead. Releasing a buffer can call the user, so what is let go is
 * first gathered as garbage, for the queue to release once it has dropped its lock. */
#ifndef QUEUE_IN_FLIGHT_H
#define QUEUE_IN_FLIGHT_H

#include "device/backend.h"
#include "queue/label.h"

typedef struct HandleList {
    Handle **items;
    size_t count, capacity;
} HandleList;

/* Takes over a reference, unless memory runs out. */
Error *handle_list_add(HandleList *list, void *handle);

typedef struct InFlight InFlight;

typedef struct Batch {
    struct Batch *next;
    uint64_t id; /* unique in the process */
    HandleList handles;
    Fence *fence;      /* of a closed batch */
    atomic_bool ended; /* of a graph's batch: the graph is gone */
} Batch;

struct InFlight {
    Stream *stream;
    uint64_t queue; /* its id */
    bool busy;      /* work was queued, outside a capture, since the stream was last seen idle */
    Batch *open;
    Batch *closed, *last_closed; /* oldest first */
    Batch *graphs;               /* the newest is first */
    uint64_t capture;            /* under way, or 0 */
    uint64_t newest_capture;     /* the one that the first of `graphs` is for */
    Batch *kept;                 /* passed, but with labels that the unread fault may name */
    Batch *garbage;
    uint64_t orphans_seen, large_orphans_seen;
    bool has_large; /* a closed batch may have a large orphan */
};

/* Grows whenever a graph that holds something ends. */
extern atomic_uint_least64_t in_flight_graphs_ended;

Error *in_flight_add_buffer(InFlight *in_flight, Buffer *buffer);

Error *in_flight_add_code(InFlight *in_flight, Code *code);

/* Also tells the back end of a new capture, so every pass calls it. `label` may be NULL. */
Error *in_flight_add_pass(InFlight *in_flight, Label *label);

/* Closes the open batch if that is due, and lets go of what has passed. Never waits. */
void in_flight_tidy(InFlight *in_flight);

/* The second half of that, which does not touch the stream. */
void in_flight_let_passed_go(InFlight *in_flight);

/* Whether in_flight_tidy has a large orphan to see to. */
bool in_flight_have_large_orphan(const InFlight *in_flight);

/* Waits while more memory than a limit is kept only for earlier calls' work, so that a host which runs far
 * ahead does not pile up its temporaries. The call under way has queued its work, so the device stays busy.
 */
void in_flight_limit_orphans(InFlight *in_flight);

/* The stream has passed all its work: frees every orphan of our own that was waiting for that. */
void in_flight_free_orphans(InFlight *in_flight);

/* For want of memory: waits for the stream, and frees every orphan of our own that was waiting for it. The
 * stream has been entered. */
void in_flight_reclaim(InFlight *in_flight);

/* Lets go of the batches of graphs that are gone. Does not touch the stream. */
void in_flight_prune_graphs(InFlight *in_flight);

/* The stream is idle and has no unread fault. Lets go of all but the batches of live graphs, and an open
 * batch of a few labels and cached code, which the next call would only make again. */
void in_flight_clear(InFlight *in_flight);

/* Moves the garbage to the front of a batch. */
void in_flight_take_garbage(InFlight *in_flight, Batch **garbage);

/* Releases batches taken from `garbage`. */
void in_flight_release(Batch *garbage);

#endif
