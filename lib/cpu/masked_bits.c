#include "cpu/masked_bits.h"

#include "cpu/spans.h"

/* With `quick`, each takes one instruction of x86-64. */
ALWAYS_INLINE u64 ones_in(u64 word, bool quick) {
#if defined(__x86_64__)
    if (quick) {
        __asm__("popcnt %1, %0" : "=r"(word) : "r"(word) : "cc");
        return word;
    }
#endif
    return (void)quick, (u64)count_ones(word);
}

/* The bits of the kept rows, side by side. Most rows are valid, so it starts from ones and looks for the
 * zeros. */
ALWAYS_INLINE u64 kept_bits(u64 kept, u64 zeros, bool quick) {
    u64 word;
#if defined(__x86_64__)
    if (quick) {
        __asm__("pext %2, %1, %0" : "=r"(word) : "r"(~zeros), "r"(kept));
        return word;
    }
#endif
    word = kept ? ~0ULL >> (64 - ones_in(kept, quick)) : 0;
    for (zeros &= kept; zeros; zeros &= zeros - 1)
        word ^= 1ULL << ones_in(kept & (zeros - 1) & ~zeros, quick);
    return word;
}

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
        /* Only if it is needed: a mask that is packed in place has another thread's tile there. */
        u64 ninth = bits.data[(first + 63) / 8];
        return ~(word >> first % 8 | ninth << 1 << (63 - first % 8));
    }
    for (u64 last = count; last > row; last--)
        word = 2 * word + bit_at(bits, last - 1);
    return ~word;
}

u64 masked_bits_tally(const Selection *selection, Bits bits, u64 begin, u64 end, bool quick) {
    u64 sum = 0;
    for (u64 row = begin; row < end; row += 64)
        sum += ones_in(kept_at(selection->chunks, row) & ~zeros_at(bits, row, selection->count), quick);
    return sum;
}

u64 masked_bits_pack(const Packing *packing, u64 begin, bool quick) {
    u64 sum = 0;
    for (u64 row = begin; row < begin + SPAN_TILE; row += 64) {
        u64 left = row < packing->count ? packing->count - row : 0,
            word = left < 64 ? (1ULL << left) - 1 : ~0ULL;
        word &= ~(zeros_at(packing->bits, row, packing->count) |
                  zeros_at(packing->validity, row, packing->count));
        memcpy(packing->chunks + row / CHUNK_ROWS, &word, sizeof word);
        sum += ones_in(word, quick);
    }
    return sum;
}

void masked_bits_move(const Selection *selection, Bits bits, u64 begin, u64 end, u64 *out, u64 at,
                      bool quick) {
    u64 *first = out += at / 64, held = 0, used = at % 64;
    for (u64 row = begin; row < end; row += 64) {
        u64 kept = kept_at(selection->chunks, row), count = ones_in(kept, quick);
        u64 word = kept_bits(kept, zeros_at(bits, row, selection->count), quick);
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
