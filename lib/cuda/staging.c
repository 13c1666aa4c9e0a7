#include "cuda/staging.h"

#include "base/memory.h"

enum { SIZE_CLASSES = 3, STREAMS_ASKED = 8 };

/* Past 16, 64 and 256 MiB, a stream waits for a chunk of its own. */
static const struct {
    size_t size;
    int most;
} size_classes[SIZE_CLASSES] = {{4 << 10, 4096}, {256 << 10, 256}, {STAGING_LARGEST, 64}};

typedef struct Line {
    Chunk *oldest, **end; /* `end` is valid while there are any */
    atomic_int made;
} Line;

typedef struct Staging {
    Line lines[SIZE_CLASSES];
} Staging;

static Error *make_chunk(int size_class, Chunk **out) {
    Chunk *chunk = memory_zeroed(sizeof *chunk);
    if (!chunk)
        return error_no_memory();
    void *data = NULL;
    Error *error = CU_ERROR(cuEventCreate, &chunk->copied, CU_EVENT_DISABLE_TIMING);
    error = error ? error : CU_ERROR(cuMemHostAlloc, &data, size_classes[size_class].size, 0);
    if (error) {
        if (chunk->copied)
            (void)CU(cuEventDestroy_v2, chunk->copied);
        memory_free(chunk);
        return error;
    }
    chunk->data = data;
    chunk->size_class = size_class;
    *out = chunk;
    return NULL;
}

static Chunk *unlink_chunk(Line *line, Chunk **link) {
    Chunk *chunk = *link;
    *link = chunk->next;
    if (!chunk->next)
        line->end = link;
    return chunk;
}

/* A stream's chunks come free in order, so only its oldest is asked about. If none is free and no more may be
 * made, gives the user's own oldest: waiting for another stream's could be a deadlock. */
static Chunk *find_chunk(Line *line, int most, uint64_t user) {
    uint64_t behind[STREAMS_ASKED];
    int asked = 0;
    Chunk **own = NULL;
    for (Chunk **link = &line->oldest; *link; link = &(*link)->next) {
        own = own || (*link)->user != user ? own : link;
        bool known = false;
        for (int k = 0; k < asked; k++)
            known |= behind[k] == (*link)->user;
        if (known || (asked == STREAMS_ASKED && own != link))
            continue;
        if (CU(cuEventQuery, (*link)->copied) == CUDA_SUCCESS) {
            (*link)->user = 0;
            return unlink_chunk(line, link);
        }
        if (asked < STREAMS_ASKED)
            behind[asked++] = (*link)->user;
    }
    return own && line->made >= most ? unlink_chunk(line, own) : NULL;
}

Error *staging_take(Gpu *gpu, size_t size, uint64_t user, Chunk **out) {
    int size_class = 0;
    while (size_classes[size_class].size < size)
        size_class++;
    lock_take(&gpu->lock);
    if (!gpu->staging)
        gpu->staging = memory_zeroed(sizeof(Staging));
    Line *line = gpu->staging ? &gpu->staging->lines[size_class] : NULL;
    Chunk *chunk = line ? find_chunk(line, size_classes[size_class].most, user) : NULL;
    lock_drop(&gpu->lock);
    if (!line)
        return error_no_memory();
    if (!chunk) {
        TRY(make_chunk(size_class, &chunk));
        line->made++;
    }
    Error *error = chunk->user ? CU_ERROR(cuEventSynchronize, chunk->copied) : NULL;
    chunk->user = user;
    if (error)
        staging_return(gpu, chunk);
    *out = chunk;
    return error;
}

void staging_return(Gpu *gpu, Chunk *chunk) {
    lock_take(&gpu->lock);
    Line *line = &gpu->staging->lines[chunk->size_class];
    chunk->next = NULL;
    *(line->oldest ? line->end : &line->oldest) = chunk;
    line->end = &chunk->next;
    lock_drop(&gpu->lock);
}
