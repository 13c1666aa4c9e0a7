/* Large blocks of host memory that are kept for a moment after their use. The system clears each new page,
 * which takes longer than a filter takes to fill it. */
#ifndef BASE_SPARES_H
#define BASE_SPARES_H

#include <stddef.h>

enum { SMALLEST_SPARE = 4 << 20, MOST_SPARE_BYTES = 512 << 20, SPARE_SECONDS = 1 };

/* As memory_allocate_data, for at least SMALLEST_SPARE bytes. If no spare fits, others are freed first, so
 * that they do not add to the peak. */
void *spares_take(size_t size);

/* Keeps the block or frees it. The system may take a spare's pages whenever it is short of them. */
void spares_give(void *block);

/* Frees those that have lain for SPARE_SECONDS, as the other two do. */
void spares_expire(void);

/* For tests. */
size_t spares_bytes(void);

#endif
