#include "cpu/compress.h"

#include "cpu/loops.h"
#include "cpu/prefetch.h"
#include "cpu/spans.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,bmi2,popcnt")))

enum {
    LINE = 64,
    STAGED_BYTES = 2048,
    PREFETCHED_BYTES = 2048,
    STREAMED_BYTES =
        4 << 20, /* of an output that would leave the caches anyway; streaming then saved a seventh */
};

bool compress_is_available(void) {
    return loops_select() != &loops_portable && __builtin_cpu_supports("bmi2");
}

/* For each byte, the places of its ones, a byte for each. */
#define PLACE(m, k) ((u64)((m) >> (k)&1) * (k) << 8 * __builtin_popcount((m) & ((1 << (k)) - 1)))
#define PLACES(m) \
    PLACE(m, 1) | PLACE(m, 2) | PLACE(m, 3) | PLACE(m, 4) | PLACE(m, 5) | PLACE(m, 6) | PLACE(m, 7)
#define TIMES_4(X, m) X(m), X((m) + 1), X((m) + 2), X((m) + 3)
#define TIMES_16(X, m) TIMES_4(X, m), TIMES_4(X, (m) + 4), TIMES_4(X, (m) + 8), TIMES_4(X, (m) + 12)
#define TIMES_64(X, m) TIMES_16(X, m), TIMES_16(X, (m) + 16), TIMES_16(X, (m) + 32), TIMES_16(X, (m) + 48)
static const u64 places[256] = {TIMES_64(PLACES, 0), TIMES_64(PLACES, 64), TIMES_64(PLACES, 128),
                                TIMES_64(PLACES, 192)};

/* Over the views that are not inline, in each of their four fields. The greatest has the end for the offset.
 */
typedef struct Extremes {
    __m256i least, greatest, signs;
} Extremes;

ALWAYS_INLINE TARGET void note_views(Extremes *extremes, __m256i views) {
    __m256i lengths = _mm256_shuffle_epi32(views, 0),
            is_inline = _mm256_cmpgt_epi32(_mm256_set1_epi32(INLINE_BYTES + 1), lengths);
    __m256i own = _mm256_andnot_si256(is_inline, views);
    extremes->least = _mm256_min_epu32(extremes->least, _mm256_or_si256(views, is_inline));
    extremes->greatest = _mm256_max_epu32(
        extremes->greatest, _mm256_add_epi32(own, _mm256_slli_si256(own, offsetof(View, offset))));
    extremes->signs = _mm256_or_si256(extremes->signs, _mm256_or_si256(own, lengths));
}

/* Whether even the furthest end lies within each heap that could be meant. */
static TARGET bool are_sound(const Extremes *extremes, const Part *part) {
    enum { MOST_HEAPS = 64 };
    View least[2], greatest[2], signs[2];
    memcpy(least, &extremes->least, sizeof least);
    memcpy(greatest, &extremes->greatest, sizeof greatest);
    memcpy(signs, &extremes->signs, sizeof signs);
    bool sound = true;
    for (int k = 0; k < 2; k++) {
        u32 first = (u32)least[k].heap, last = (u32)greatest[k].heap;
        sound &= (signs[k].length | signs[k].offset) >= 0;
        sound &= !greatest[k].length || (last < part->heap_count && last - first < MOST_HEAPS);
        for (u32 heap = first; sound && greatest[k].length && heap <= last; heap++)
            sound = (u32)greatest[k].offset <= part->heaps[heap].size;
    }
    return sound;
}

/* Moves those of eight rows that are kept, and may write as much as all would take. Returns where they end.
 */
ALWAYS_INLINE TARGET char *compress_eight(u32 kept, const char *in, u64 width, char *out,
                                          Extremes *extremes) {
    static const u8 twice[16] = {0x00, 0x03, 0x0c, 0x0f, 0x30, 0x33, 0x3c, 0x3f,
                                 0xc0, 0xc3, 0xcc, 0xcf, 0xf0, 0xf3, 0xfc, 0xff};
    __m128i order = _mm_cvtsi64_si128((i64)places[kept]);
    if (width == 1) {
        _mm_storel_epi64((__m128i *)out, _mm_shuffle_epi8(_mm_loadl_epi64((const __m128i *)in), order));
    } else if (width == 2) {
        order = _mm_add_epi8(order, order);
        order = _mm_unpacklo_epi8(order, _mm_add_epi8(order, _mm_set1_epi8(1)));
        _mm_storeu_si128((__m128i *)out, _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)in), order));
    }
    if (width <= 2)
        return out + width * (u64)__builtin_popcount(kept);
    /* Wider rows are several lanes of 4 bytes. */
    u32 rows = 32 / (u32)width;
#pragma GCC unroll 4
    for (u32 row = 0; row < 8; row += rows, in += 32) {
        u32 lanes = kept >> row & ((1U << rows) - 1);
        lanes = width == 4 ? lanes : twice[width == 8 ? lanes : twice[lanes]];
        __m256i wide = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)&places[lanes]));
        __m256i values = _mm256_loadu_si256((const __m256i *)in);
        if (extremes)
            note_views(extremes, values);
        _mm256_storeu_si256((__m256i *)out, _mm256_permutevar8x32_epi32(values, wide));
        out += 4 * (u64)__builtin_popcount(lanes);
    }
    return out;
}

/* Rows are staged in the order of the output's cache lines, which are then written whole. So nothing is
 * written beyond the tile's own output, and a line that is streamed need not be read first. */
ALWAYS_INLINE TARGET void compress(const u8 *mask, const char *in, u64 width, char *out, bool streams,
                                   Extremes *extremes) {
    _Alignas(LINE) char stage[STAGED_BYTES + 2 * LINE];
    u64 skipped = (uintptr_t)out % LINE, rows = STAGED_BYTES / width;
    char *end = stage + skipped;
    for (u64 first = 0; first < SPAN_TILE; first += rows) {
#pragma GCC unroll 2
        for (u64 row = first; row < first + rows; row += 8) {
            for (u64 ahead = 0; ahead < 8 * width; ahead += LINE)
                prefetch(in, row * width + PREFETCHED_BYTES + ahead);
            end = compress_eight(mask[row / 8], in + row * width, width, end, extremes);
        }
        const char *line = stage;
        if (skipped && end - line >= LINE) {
            out = mempcpy(out, line + skipped, LINE - skipped);
            line += LINE;
            skipped = 0;
        }
        for (; end - line >= LINE; line += LINE, out += LINE)
            for (int k = 0; k < 2; k++)
                if (streams)
                    _mm256_stream_si256((__m256i *)out + k, ((const __m256i *)line)[k]);
                else
                    ((__m256i *)out)[k] = ((const __m256i *)line)[k];
        memmove(stage, line, LINE);
        end -= line - stage;
    }
    memcpy(out, stage + skipped, (size_t)(end - stage) - skipped);
    if (streams)
        _mm_sfence();
}

TARGET bool compress_tile(const Selection *selection, const Part *part, u64 tile) {
    const u8 *mask = (const u8 *)(selection->chunks + tile * TILE_CHUNKS);
    const char *in = part->in + tile * SPAN_TILE * part->width;
    char *out = part->out + selection->starts[tile] * part->width;
    bool streams = selection->room * part->width >= STREAMED_BYTES;
    if (part->width == 1) {
        compress(mask, in, 1, out, streams, NULL);
    } else if (part->width == 2) {
        compress(mask, in, 2, out, streams, NULL);
    } else if (part->width == 4) {
        compress(mask, in, 4, out, streams, NULL);
    } else if (part->width == 8) {
        compress(mask, in, 8, out, streams, NULL);
    } else {
        Extremes extremes = {_mm256_set1_epi32(-1), _mm256_setzero_si256(), _mm256_setzero_si256()};
        compress(mask, in, sizeof(View), out, streams, &extremes);
        return part->unsound && are_sound(&extremes, part);
    }
    return false;
}

#else
bool compress_is_available(void) {
    return false;
}

bool compress_tile(const Selection *selection, const Part *part, u64 tile) {
    (void)selection, (void)part, (void)tile;
    __builtin_unreachable();
}
#endif
