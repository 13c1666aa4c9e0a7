#include "cpu/masked_bits.h"

static inline u64 kept_at(const u16 *chunks, u64 row) {
    u64 word;
    memcpy(&word, chunks + row / CHUNK_ROWS, sizeof word);
    return word;
}

/* Of the 64 rows from `row` on, those whose bit is zero, and any past the `count` that there are. */
static inline u64 zeros_at(Bits bits, u64 row, u64 count) {
    u64 word = 0, first = bits.offset + row;
    if (!bits.data)
        return 0;
    if (row + 64 < count) { /* so there is a ninth byte */
        memcpy(&word, bits.data + first / 8, sizeof word);
        return ~(word >> first % 8 | (u64)bits.data[first / 8 + 8] << 1 << (63 - first % 8));
    }
    for (u64 last = count; last > row; last--)
        word = 2 * word + bit_at(bits, last - 1);
    return ~word;
}

u64 masked_bits_tally(const Selection *selection, Bits bits, u64 begin, u64 end) {
    u64 sum = 0;
    for (u64 row = begin; row < end; row += 64)
        sum += (u64)count_ones(kept_at(selection->chunks, row) & ~zeros_at(bits, row, selection->count));
    return sum;
}

/* Most rows are valid, so it starts from ones and looks for the zeros. */
void masked_bits_move(const Selection *selection, Bits bits, u64 begin, u64 end, u64 *out, u64 at) {
    u64 *first = out += at / 64, held = 0, used = at % 64;
    for (u64 row = begin; row < end; row += 64) {
        u64 kept = kept_at(selection->chunks, row), count = (u64)count_ones(kept);
        u64 word = count ? ~0ULL >> (64 - count) : 0;
        for (u64 zeros = kept & zeros_at(bits, row, selection->count); zeros; zeros &= zeros - 1)
            word ^= 1ULL << count_ones(kept & (zeros - 1) & ~zeros);
        held |= word << used;
        if (used + count >= 64) {
            if (out == first)
                ATOMIC_OR(out, held);
            else
                *out = held;
            out++;
            held = word >> 1 >> (63 - used);
        }
        used = (used + count) % 64;
    }
    if (held)
        ATOMIC_OR(out, held);
}
