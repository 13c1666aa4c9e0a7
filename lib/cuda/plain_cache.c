#include "cuda/plain_cache.h"

#include "base/memory.h"

/* The driver rounds sizes up to this anyway. */
enum { GRANULE = 512 };

/* A block serves a request that it exceeds by at most this fraction. So many of the newest are considered. */
enum { SLACK_SHARE = 4, MOST_CONSIDERED = 32 };

static size_t round_up(size_t size) {
    return (size + GRANULE - 1) / GRANULE * GRANULE;
}

static PlainBlock **bin_of(PlainCache *cache, size_t size) {
    return &cache->bins[PLAIN_BINS - 1 - __builtin_clzll(size)];
}

static bool has_passed(const PlainBlock *block) {
    return CU(cuEventQuery, block->freed) == CUDA_SUCCESS;
}

static PlainBlock *unlink_block(PlainCache *cache, PlainBlock **link) {
    PlainBlock *block = *link;
    *link = block->next;
    cache->freed_bytes -= block->size;
    return block;
}

/* One handle can name several streams in turn, or one for each thread, so the order is made explicit. */
static bool is_ordered(const PlainBlock *block, CUstream stream) {
    return block->stream == stream ? CU(cuStreamWaitEvent, stream, block->freed, 0) == CUDA_SUCCESS
                                   : has_passed(block);
}

PlainBlock *plain_cache_reuse(PlainCache *cache, size_t size, CUstream stream) {
    size = round_up(size);
    PlainBlock *block = NULL;
    lock_take(&cache->lock);
    PlainBlock **link = bin_of(cache, size);
    for (int k = 0; *link && !block && k < MOST_CONSIDERED; k++)
        if ((*link)->size >= size && (*link)->size - size <= size / SLACK_SHARE && is_ordered(*link, stream))
            block = unlink_block(cache, link);
        else
            link = &(*link)->next;
    lock_drop(&cache->lock);
    return block;
}

static void destroy(PlainBlock *block) {
    if (block->address)
        (void)CU(cuMemFree_v2, block->address);
    if (block->freed)
        (void)CU(cuEventDestroy_v2, block->freed);
    memory_free(block);
}

Error *plain_block_new(size_t size, PlainBlock **out) {
    PlainBlock *block = memory_zeroed(sizeof *block);
    if (!block)
        return error_no_memory();
    block->size = round_up(size);
    Error *error = CU_ERROR(cuEventCreate, &block->freed, CU_EVENT_DISABLE_TIMING);
    error = error ? error : CU_ERROR(cuMemAlloc_v2, &block->address, block->size);
    if (error)
        destroy(block);
    else
        *out = block;
    return error;
}

void plain_cache_free(PlainCache *cache, PlainBlock *block, CUstream stream) {
    /* Without the event nothing would say when the memory is idle, and it is lost. So this tries twice. */
    CUresult result = CU(cuEventRecord, block->freed, stream);
    if (result != CUDA_SUCCESS && CU(cuEventRecord, block->freed, stream) != CUDA_SUCCESS) {
        block->address = 0;
        destroy(block);
        return;
    }
    block->stream = stream;
    lock_take(&cache->lock);
    PlainBlock **bin = bin_of(cache, block->size);
    block->next = *bin;
    *bin = block;
    cache->freed_bytes += block->size;
    lock_drop(&cache->lock);
}

void plain_cache_trim(PlainCache *cache, size_t keep) {
    if (cache->freed_bytes <= keep)
        return;
    PlainBlock *idle = NULL;
    lock_take(&cache->lock);
    for (int bin = PLAIN_BINS; bin--;)
        for (PlainBlock **link = &cache->bins[bin]; *link && cache->freed_bytes > keep;) {
            if (!has_passed(*link)) {
                link = &(*link)->next;
                continue;
            }
            PlainBlock *block = unlink_block(cache, link);
            block->next = idle;
            idle = block;
        }
    lock_drop(&cache->lock);
    for (PlainBlock *next; idle; idle = next) {
        next = idle->next;
        destroy(idle);
    }
}
