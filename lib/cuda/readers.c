#include "cuda/readers.h"

#include "base/memory.h"
#include "cuda/stream.h"

enum { MOST_BYTES_BEHIND = 512 << 20 };

struct Reader {
    Reader *next;
    CUstream stream;
    CUevent passed;
};

/* The per-thread handle names many streams. */
static bool is_same_stream(CUstream a, CUstream b) {
    return a == b && device_address(a) != PER_THREAD_STREAM;
}

static bool is_superseded(const Reader *reader, CUstream stream) {
    return is_same_stream(reader->stream, stream) || CU(cuEventQuery, reader->passed) == CUDA_SUCCESS;
}

static void drop_first(Reader **link) {
    Reader *reader = *link;
    *link = reader->next;
    if (reader->passed)
        (void)CU(cuEventDestroy_v2, reader->passed);
    memory_free(reader);
}

static void mark(Gpu *gpu, Reader **readers, CUstream stream) {
    Reader *added = memory_zeroed(sizeof *added);
    if (!added || CU(cuEventCreate, &added->passed, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS ||
        CU(cuEventRecord, added->passed, stream) != CUDA_SUCCESS) {
        (void)CU(cuStreamSynchronize, stream); /* nothing else would say when it has passed */
        if (added)
            drop_first(&added);
        return;
    }
    added->stream = stream;
    lock_take(&gpu->lock);
    for (Reader **link = readers; *link;)
        if (is_superseded(*link, stream))
            drop_first(link);
        else
            link = &(*link)->next;
    added->next = *readers;
    *readers = added;
    lock_drop(&gpu->lock);
}

typedef struct Unmarked {
    struct Unmarked *next;
    Buffer *buffer;
    Reader **readers;
    CUstream stream;
} Unmarked;

static void put_off(Gpu *gpu, Unmarked *entry) {
    entry->next = gpu->unmarked;
    while (!atomic_compare_exchange_weak(&gpu->unmarked, &entry->next, entry))
        continue;
}

static bool try_marking(Gpu *gpu, Reader **readers, CUstream stream) {
    bool captured;
    if (stream_ask_captured(stream, &captured) != CUDA_SUCCESS)
        (void)stream_ask_captured(stream, &captured); /* the failure may pass */
    if (!captured)
        mark(gpu, readers, stream);
    return !captured;
}

void readers_add(Gpu *gpu, Buffer *buffer, Reader **readers, CUstream stream) {
    if (try_marking(gpu, readers, stream)) {
        readers_mark(gpu, stream);
        return;
    }
    buffer->shared = true; /* so that no queue frees it in its own stream's order */
    handle_retain(buffer);
    Unmarked *entry = memory_allocate(sizeof *entry);
    if (!entry)
        return; /* to lose the memory is safe, and to reuse it is not */
    *entry = (Unmarked){NULL, buffer, readers, stream};
    put_off(gpu, entry);
}

static void settle(Gpu *gpu, Unmarked *entry, CUstream known, bool all_passed) {
    for (Unmarked *next; entry; entry = next) {
        next = entry->next;
        bool exists = entry->stream == known || device_address(entry->stream) <= LEGACY_STREAM;
        if (all_passed || (exists && try_marking(gpu, entry->readers, entry->stream))) {
            handle_release(entry->buffer);
            memory_free(entry);
        } else {
            put_off(gpu, entry);
        }
    }
}

void readers_mark(Gpu *gpu, CUstream known) {
    Scope scope;
    if (!gpu->unmarked || !gpu_try_enter(gpu, &scope))
        return;
    settle(gpu, atomic_exchange(&gpu->unmarked, NULL), known, false);
    gpu_leave(&scope, NULL);
}

void readers_outwait(Gpu *gpu) {
    Unmarked *list = atomic_exchange(&gpu->unmarked, NULL);
    settle(gpu, list, NULL, list && CU(cuCtxSynchronize, ) == CUDA_SUCCESS);
}

/* Gives `stream` itself if there can be no other. */
static CUstream branch_off(Gpu *gpu, CUstream stream) {
    Error *error = streams_order(gpu->freeing, stream);
    handle_release(error);
    return error ? stream : gpu->freeing;
}

CUstream readers_finish(Gpu *gpu, Reader **readers, CUstream stream, int64_t size) {
    CUstream freeing = stream;
    for (; *readers; drop_first(readers)) {
        if (is_superseded(*readers, stream))
            continue;
        if (freeing == stream && (freeing = branch_off(gpu, stream)) != stream)
            gpu->bytes_behind += size;
        if (CU(cuStreamWaitEvent, freeing, (*readers)->passed, 0) != CUDA_SUCCESS)
            (void)CU(cuEventSynchronize, (*readers)->passed);
    }
    return freeing;
}

void readers_forget(Reader **readers) {
    for (; *readers; drop_first(readers))
        (*readers)->passed = NULL;
}

Error *readers_catch_up(Gpu *gpu, CUstream stream) {
    if (gpu->bytes_behind <= MOST_BYTES_BEHIND)
        return NULL;
    gpu->bytes_behind = 0;
    return streams_order(stream, gpu->freeing);
}
