/* Every host allocation passes through here. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

/* Each returns NULL when memory runs out. */
void *memory_allocate(size_t size);
void *memory_zeroed(size_t size);
void *memory_resize(void *block, size_t size);
char *memory_copy_text(const char *text);

/* For elements: aligned to a cache line, and on huge pages when large. */
void *memory_allocate_data(size_t size);

void memory_free(void *block);

/* Blocks allocated and not yet freed, for tests of leaks. */
int64_t memory_live_blocks(void);

#endif
