/* The jobs that select rows, by a mask or by keys, and the parts of them that are the same on host and
 * device.
 *
 * Work is cut into tiles of SPAN_TILE rows, and those into chunks of CHUNK_ROWS. With a mask they are the
 * input's rows, and with keys the output's. Bits are Arrow's: the lowest of a byte comes first. */
#ifndef DEVICE_ROWS_H
#define DEVICE_ROWS_H

#include "device/keys.h"
#include "scalar/fault.h"

enum { CHUNK_ROWS = 16, TILE_CHUNKS = SPAN_TILE / CHUNK_ROWS };

/* The row that a skipped key selects. */
#define NO_ROW (~0ULL)

typedef struct Bits {
    const u8 *data; /* NULL stands for all ones */
    u64 offset;
} Bits;

/* Turns a mask into chunks, and counts the rows that each tile keeps. A row is kept if all three say so. */
typedef struct Packing {
    const b8 *truths; /* may be NULL */
    Bits bits, validity;
    u64 count;
    u16 *chunks; /* whole tiles of them; they may be `bits` itself */
    u64 *counts;
} Packing;

typedef struct Selection {
    const u16 *chunks; /* of a mask, or NULL */
    const u64 *starts; /* of a mask: for each tile, and after the last, the rows kept before it */
    Keys keys;         /* else these; with no data, they all select row 0 */
    u64 count;         /* the rows that the tiles cover */
    u64 room;          /* the rows of the output. Only a fixed part may have fewer than are selected. */
} Selection;

typedef enum PartKind {
    PART_NONE,
    PART_BITS,
    PART_FIXED,
    PART_TEXT,  /* offsets, and the bytes between them or the rows of a list's child */
    PART_VIEWS, /* text as Arrow's views, and the bytes of those that are not inline */
} PartKind;

/* Arrow gives no size for the bytes of text, so they are taken to end at the array's last offset. */
typedef struct TextEnd {
    u64 last; /* that offset's number, from row 0. A struct may show only the first rows of a column. */
    i64 size; /* of the bytes if it is known, and else the greatest i64 */
} TextEnd;

/* A buffer that views point into. */
typedef struct Heap {
    const char *data;
    i64 size;
} Heap;

/* What is moved as one: the validity or the values of a column. A skipped row is zero, or empty. */
typedef struct Part {
    PartKind kind;
    u64 width;      /* in bytes, of a value or an offset */
    const char *in; /* row 0's value or offset. NULL stands for numbers of 4 or 8 bytes, */
    u64 first;      /* which count from this */
    const char *bytes;
    Bits bits; /* or the validity of text, whose nulls become empty */
    char *out; /* bits, which are whole words of 64, and the first offset start as zero */
    char *bytes_out;
    u64 byte_count; /* that are moved there in all */
    u64 *tallies;   /* of text: each tile's bytes, which are scanned before it is moved */
    TextEnd end;
    u64 *unsound; /* of text: 0, until a tally leaves the complement of the first row with bad offsets */
    const Heap
        *heaps; /* of views. Those that are moved as fixed values keep `unsound`, for the CPU to test them. */
    u32 heap_count;
    u32 key_size; /* of a list, whose `bytes_out` gets the keys of its child's rows; else 0 */
} Part;

typedef struct RowCount {
    const u64 *kept;
    u64 room;
    i64 *out;
} RowCount;

#ifdef __CUDACC__
#define COUNT_ONES(word) __popc(word)
#define LOWEST_ONE(word) (__ffs(word) - 1)
#define ATOMIC_OR(target, word) atomicOr(target, word)
#define ATOMIC_MAX(target, word) atomicMax(target, word)
#else
#define COUNT_ONES(word) count_ones(word)
#define LOWEST_ONE(word) __builtin_ctz(word)
#define ATOMIC_OR(target, word) __atomic_fetch_or(target, word, __ATOMIC_RELAXED)
#define ATOMIC_MAX(target, word) atomic_raise(target, word)

/* For plain x86-64, the compiler's own is a call. This sums pairs of bits, then fours, then bytes. */
static inline int count_ones(u64 word) {
    word -= word >> 1 & 0x5555555555555555ULL;
    word = (word & 0x3333333333333333ULL) + (word >> 2 & 0x3333333333333333ULL);
    return (int)(((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fULL) * 0x0101010101010101ULL >> 56);
}

static inline void atomic_raise(u64 *target, u64 word) {
    u64 seen = 0;
    while (seen < word &&
           !__atomic_compare_exchange_n(target, &seen, word, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}
#endif

SHARED u32 rows_in_chunk(u64 count, u64 chunk) {
    u64 first = chunk * CHUNK_ROWS;
    return first >= count ? 0 : count - first < CHUNK_ROWS ? (u32)(count - first) : (u32)CHUNK_ROWS;
}

SHARED bool bit_at(Bits bits, u64 at) {
    return !bits.data || (bits.data[(bits.offset + at) / 8] >> (bits.offset + at) % 8 & 1);
}

/* Up to CHUNK_ROWS bits. It reads only the bytes that have them. */
SHARED u32 bits_at(Bits bits, u64 at, u32 count) {
    u32 all = (1U << count) - 1, shift = (u32)(bits.offset + at) % 8;
    if (!bits.data || !count)
        return all;
    const u8 *bytes = bits.data + (bits.offset + at) / 8;
    u32 word = bytes[0] | (shift + count > 8 ? bytes[1] << 8 : 0) | (shift + count > 16 ? bytes[2] << 16 : 0);
    return word >> shift & all;
}

/* A bit for each of eight bools. The sum carries into the top bit of each byte that is not 0, and the product
 * brings those bits together. */
SHARED u32 pack_eight(u64 truths) {
    const u64 low = 0x7f7f7f7f7f7f7f7fULL;
    return (u32)(((((truths & low) + low) | truths) & ~low) * 0x0002040810204081ULL >> 56);
}

/* Up to CHUNK_ROWS of them. */
SHARED u32 pack_truths(const b8 *truths, u32 count) {
    u32 word = 0;
    if (count == CHUNK_ROWS) {
        u64 halves[2];
        memcpy(halves, truths, sizeof halves);
        return pack_eight(halves[0]) | pack_eight(halves[1]) << 8;
    }
    for (u32 k = 0; k < count; k++)
        word |= (u32)(truths[k] != 0) << k;
    return word;
}

SHARED void pack_all(u16 *chunks, const b8 *truths, u64 count) {
    for (u64 chunk = 0; chunk * CHUNK_ROWS < count; chunk++)
        chunks[chunk] = (u16)pack_truths(truths + chunk * CHUNK_ROWS, rows_in_chunk(count, chunk));
}

SHARED u32 pack_chunk(const Packing *packing, u64 chunk) {
    u64 first = chunk * CHUNK_ROWS;
    u32 count = rows_in_chunk(packing->count, chunk);
    u32 word = bits_at(packing->bits, first, count) & bits_at(packing->validity, first, count);
    return packing->truths && count ? word & pack_truths(packing->truths + first, count) : word;
}

SHARED u64 row_of_key(Keys keys, u64 at) {
    return keys.data ? key_at(keys, at) - 1 : 0;
}

/* How many rows a chunk gives. */
SHARED u32 rows_from_chunk(const Selection *selection, u64 chunk) {
    return selection->chunks ? (u32)COUNT_ONES(selection->chunks[chunk])
                             : rows_in_chunk(selection->count, chunk);
}

/* The bits of the rows that a chunk of keys selects. */
SHARED u32 gather_bits(const Selection *selection, Bits bits, u64 chunk) {
    u32 word = 0, count = rows_in_chunk(selection->count, chunk);
    for (u32 k = 0; k < count; k++) {
        u64 row = row_of_key(selection->keys, chunk * CHUNK_ROWS + k);
        word |= (u32)(row != NO_ROW && bit_at(bits, row)) << k;
    }
    return word;
}

/* The ones in the rows that a chunk gives. */
SHARED u32 tally_bits(const Selection *selection, Bits bits, u64 chunk) {
    if (!selection->chunks)
        return (u32)COUNT_ONES(gather_bits(selection, bits, chunk));
    u32 count = rows_in_chunk(selection->count, chunk);
    return (u32)COUNT_ONES(selection->chunks[chunk] & bits_at(bits, chunk * CHUNK_ROWS, count));
}

/* The bits of the rows that a chunk gives, side by side. Most rows are valid, so it looks for the zeros. */
SHARED u32 select_bits(const Selection *selection, Bits bits, u64 chunk) {
    if (!selection->chunks)
        return gather_bits(selection, bits, chunk);
    u32 kept = selection->chunks[chunk], word = (1U << COUNT_ONES(kept)) - 1;
    u32 zeros = kept & ~bits_at(bits, chunk * CHUNK_ROWS, rows_in_chunk(selection->count, chunk));
    for (; zeros; zeros &= zeros - 1)
        word ^= 1U << COUNT_ONES(kept & (zeros - 1) & ~zeros);
    return word;
}

/* Writes the bits that some chunks give, from bit `at` of the output on. Its first and last words may be
 * shared with other threads. */
SHARED void move_bits(const Selection *selection, const Part *part, u64 chunk, u32 chunks, u64 at) {
    u32 *out = (u32 *)part->out + at / 32, held = (u32)(at % 32);
    u64 word = 0;
    bool shared = held != 0;
    for (u32 k = 0; k < chunks; k++) {
        word |= (u64)select_bits(selection, part->bits, chunk + k) << held;
        held += rows_from_chunk(selection, chunk + k);
        if (held < 32)
            continue;
        if (shared)
            ATOMIC_OR(out, (u32)word);
        else
            *out = (u32)word;
        out++;
        shared = false;
        word >>= 32;
        held -= 32;
    }
    if (word)
        ATOMIC_OR(out, (u32)word);
}

/* Writes how many of the kept rows fit. Returns how many do not, and describes that fault. */
SHARED u64 row_count_write(const RowCount *job, Culprit *culprit) {
    u64 kept = *job->kept, written = kept < job->room ? kept : job->room;
    Culprit overflow = {written, kept, written, job->room, {FAULT_CAPACITY, 0, 0, 0, 0, 0, 0}};
    *job->out = (i64)written;
    *culprit = overflow;
    return kept - written;
}

#endif
