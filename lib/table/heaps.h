/* The buffers that a column's views point into. Results share them with their source. */
#ifndef TABLE_HEAPS_H
#define TABLE_HEAPS_H

#include "queue/queue.h"

typedef struct Pin Pin;

typedef struct Heaps {
    Handle handle;
    int count;
    int64_t bytes; /* in all */
    int64_t rows;  /* of the column that they were made for */
    Buffer *owner; /* of them all, or NULL if they have pins or are borrowed */
    bool packed;   /* they are windows on the owner's bytes, as put_text makes them */
    Heap *list;
    int64_t *sizes;    /* again, as Arrow lists them */
    Pin **pins;        /* or NULL */
    Buffer *on_device; /* a copy of the list, for a column on a GPU */
} Heaps;

/* Over the buffers of an imported array, which `owner` keeps alive. The queue has been begun, or is NULL for
 * the host; likewise below. */
Error *heaps_import(Queue *queue, const void *const *data, const int64_t *sizes, int count, int64_t rows,
                    Buffer *owner, Heaps **out);

/* Over `bytes` of new memory, which is `owner->data`. */
Error *heaps_allocate(Queue *queue, int64_t bytes, int64_t rows, Heaps **out);

/* A copy on the queue's GPU of heaps on the host, or with `download` the reverse, which waits. */
Error *heaps_transfer(Queue *queue, const Heaps *heaps, bool download, Heaps **out);

/* Keeps them until the stream has passed this call's work. */
Error *heaps_use(Queue *queue, const Heaps *heaps);

/* Whether a result of so many rows should share them, or else copy its own text and let them go. */
bool heaps_are_worth_sharing(const Heaps *heaps, int64_t rows);

#endif
