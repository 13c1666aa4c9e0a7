/* Moves the kept rows of a whole tile by vectors, on x86-64 processors with AVX2. */
#ifndef CPU_COMPRESS_H
#define CPU_COMPRESS_H

#include "device/text.h"

/* Whether the processor has the instructions, here and in masked_bits.c, and may use them. */
bool compress_is_available(void);

static inline bool compress_takes(u64 width) {
    return width && width <= 16 && !(width & (width - 1));
}

/* The part is of fixed values, and the tile is whole and fits in the output. Returns true only if those are
 * views, and it has seen that they all are sound. */
bool compress_tile(const Selection *selection, const Part *part, u64 tile);

#endif
