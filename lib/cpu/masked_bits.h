/* Tallies and moves the bits that a mask keeps, 64 rows at a time. `quick` is compress_is_available(). */
#ifndef CPU_MASKED_BITS_H
#define CPU_MASKED_BITS_H

#include "device/rows.h"

/* Both take the rows from `begin` to `end`, which are one tile's. */
u64 masked_bits_tally(const Selection *selection, Bits bits, u64 begin, u64 end, bool quick);

/* Writes from bit `at` of `out` on, which is zero. Other threads may share its first and last words. */
void masked_bits_move(const Selection *selection, Bits bits, u64 begin, u64 end, u64 *out, u64 at,
                      bool quick);

/* Packs the tile from row `begin` on of a mask that has no `truths`, and counts the rows that it keeps. */
u64 masked_bits_pack(const Packing *packing, u64 begin, bool quick);

#endif
