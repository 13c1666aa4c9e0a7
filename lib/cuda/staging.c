#include "cuda/staging.h"

#include "base/memory.h"

enum { SIZE_CLASSES = 3 };

/* At most 16, 64 and 256 MiB in all. */
static const struct {
    size_t size;
    int most;
} size_classes[SIZE_CLASSES] = {{4 << 10, 4096}, {256 << 10, 256}, {STAGING_LARGEST, 64}};

typedef struct Line {
    Chunk *oldest, *newest;
    int made;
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

/* `*must_wait` says that the chunk's last copy is still running. */
static Error *take_locked(Gpu *gpu, int size_class, Chunk **out, bool *must_wait) {
    if (!gpu->staging)
        gpu->staging = memory_zeroed(sizeof(Staging));
    if (!gpu->staging)
        return error_no_memory();
    Line *line = &gpu->staging->lines[size_class];
    Chunk *chunk = line->oldest;
    bool ready = chunk && CU(cuEventQuery, chunk->copied) == CUDA_SUCCESS;
    if (ready || (chunk && line->made >= size_classes[size_class].most)) {
        line->oldest = chunk->next;
        *must_wait = !ready;
        *out = chunk;
        return NULL;
    }
    TRY(make_chunk(size_class, out));
    line->made++;
    return NULL;
}

Error *staging_take(Gpu *gpu, size_t size, Chunk **out) {
    int size_class = 0;
    while (size_classes[size_class].size < size)
        size_class++;
    bool must_wait = false;
    lock_take(&gpu->lock);
    Error *error = take_locked(gpu, size_class, out, &must_wait);
    lock_drop(&gpu->lock);
    if (must_wait && (error = CU_ERROR(cuEventSynchronize, (*out)->copied)))
        staging_return(gpu, *out);
    return error;
}

void staging_return(Gpu *gpu, Chunk *chunk) {
    lock_take(&gpu->lock);
    Line *line = &gpu->staging->lines[chunk->size_class];
    chunk->next = NULL;
    *(line->oldest ? &line->newest->next : &line->oldest) = chunk;
    line->newest = chunk;
    lock_drop(&gpu->lock);
}
