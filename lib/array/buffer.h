/* Memory that someone has to give back: ours, or the caller's with a release callback. */
#ifndef ARRAY_BUFFER_H
#define ARRAY_BUFFER_H

#include "base/error.h"

/* The arrays that own a buffer hold one reference between them. Each queue or graph that may still touch it
 * holds another. A buffer with no owners left is an orphan. */
typedef struct Buffer {
    Handle handle;
    atomic_int_least64_t owners;
    atomic_uint_least64_t last_batch; /* that took it, so that one seldom takes it twice */
    atomic_bool exposed;              /* the caller has its address, and so may have work of its own on it */
    char *data;
    ixv_release_callback release; /* may be NULL */
    void *context;
    bool allocated; /* by a back end, whose own the context is */

    /* The rest is of memory on a GPU. */
    atomic_size_t size;         /* that it spans; 0 once it has been freed in stream order */
    atomic_uint_least64_t user; /* the last queue that used it, or 0 */
    atomic_bool shared;         /* a second queue or a graph has used it */
    bool has_owner_stream;      /* see ixv_set_owner_stream */
    void *owner_stream;
} Buffer;

/* Has one owner. On failure `release` is not called. */
Error *buffer_new(void *data, ixv_release_callback release, void *context, Buffer **out);

/* Likewise, with new memory on the host that is aligned for any vector. */
Error *buffer_allocate(size_t size, Buffer **out);

/* Both take NULL. */
void buffer_own(Buffer *buffer);
void buffer_disown(Buffer *buffer);

static inline bool buffer_is_orphan(const Buffer *buffer) {
    return buffer->owners == 0;
}

/* Grows whenever a buffer becomes an orphan while it is held, which tells queues to look. */
extern atomic_uint_least64_t buffer_orphans;

/* A large orphan does not wait for its queue's next call. Smaller ones cannot add up to much, since a stream
 * takes only about a thousand launches ahead. */
static inline bool buffer_is_large(const Buffer *buffer) {
    return buffer->size >= 256 << 10;
}

/* Likewise grows whenever a large one is left waiting for a queue. */
extern atomic_uint_least64_t buffer_large_orphans;

#endif
