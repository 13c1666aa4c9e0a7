/* Every host allocation passes through here. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

enum { HUGE_PAGE = 2 << 20 };

/* Each returns NULL when memory runs out. */
void *memory_allocate(size_t size);
void *memory_zeroed(size_t size);
void *memory_resize(void *block, size_t size);
char *memory_copy_text(const char *text);

/* For elements: aligned to a cache line, and on huge pages when large. */
void *memory_allocate_data(size_t size);

void memory_free(void *block);

/* Blocks in use, for tests of leaks. One that is kept as a spare is taken out of the count. */
int64_t memory_live_blocks(void);
void memory_count_live(int change);

#endif
