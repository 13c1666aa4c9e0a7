#include "base/memory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/inject.h"

enum { CACHE_LINE = 64 };

InjectHook inject_hook;
static atomic_int_least64_t live_blocks;

void memory_count_live(int change) {
    atomic_fetch_add_explicit(&live_blocks, change, memory_order_relaxed);
}

static void *counted(void *block) {
    if (block)
        memory_count_live(1);
    return block;
}

void *memory_resize(void *block, size_t size) {
    if (inject_failure("malloc"))
        return NULL;
    size = size ? size : 1;
    return block ? realloc(block, size) : counted(malloc(size));
}

void *memory_allocate(size_t size) {
    return memory_resize(NULL, size);
}

void *memory_zeroed(size_t size) {
    void *block = memory_allocate(size);
    return block ? memset(block, 0, size) : NULL;
}

char *memory_copy_text(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = memory_allocate(size);
    return copy ? memcpy(copy, text, size) : NULL;
}

void *memory_allocate_data(size_t size) {
    bool huge = size >= 2 * (size_t)HUGE_PAGE;
    void *block = NULL;
    if (inject_failure("malloc") || posix_memalign(&block, huge ? HUGE_PAGE : CACHE_LINE, size ? size : 1))
        return NULL;
#ifdef MADV_HUGEPAGE
    if (huge)
        (void)madvise(block, size, MADV_HUGEPAGE);
#endif
    return counted(block);
}

void memory_free(void *block) {
    if (block)
        memory_count_live(-1);
    free(block);
}

int64_t memory_live_blocks(void) {
    return atomic_load(&live_blocks);
}
