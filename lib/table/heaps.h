/* The buffers that a column's views point into. Results share them with their source. */
#ifndef TABLE_HEAPS_H
#define TABLE_HEAPS_H

#include "queue/queue.h"

typedef struct Pin Pin;

typedef struct Heaps {
    Handle handle;
    int count;
    int64_t bytes; /* in all */
    Buffer *owner; /* of them all, or NULL if they have pins or are borrowed */
    bool packed;   /* they are windows on the owner's bytes, as put_text makes them */
    Heap *list;
    int64_t *sizes;    /* again, as Arrow lists them */
    Pin **pins;        /* or NULL */
    Buffer *on_device; /* a copy of the list, for a column on a GPU */
} Heaps;

/* Over the buffers of an imported array, which `owner` keeps alive. The queue has been begun, or is NULL for
 * the host; likewise below. */
Error *heaps_import(Queue *queue, const void *const *data, const int64_t *sizes, int count, Buffer *owner,
                    Heaps **out);

/* Over `bytes` of new memory, which is `owner->data`. */
Error *heaps_allocate(Queue *queue, int64_t bytes, Heaps **out);

/* A copy on the queue's GPU of heaps on the host, or with `download` the reverse, which waits. */
Error *heaps_transfer(Queue *queue, const Heaps *heaps, bool download, Heaps **out);

/* Keeps them until the stream has passed this call's work. */
Error *heaps_use(Queue *queue, const Heaps *heaps);

/* A result shares them only if they take at most HEAP_SHARE times its own bytes. Else it copies its text. */
enum { HEAP_SHARE = 4 };

static inline bool heaps_are_worth_sharing(const Heaps *heaps, int64_t rows, int64_t long_bytes) {
    return heaps->bytes <= HEAP_SHARE * (rows * (int64_t)sizeof(View) + long_bytes);
}

#endif
