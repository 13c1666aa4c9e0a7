/* What the library and the code that it compiles for the CPU agree on, and the words that code is written in.
 */
#ifndef CODEGEN_BLOCK_JOB_H
#define CODEGEN_BLOCK_JOB_H

#include "scalar/bounds.h"
#include "scalar/fault.h"
#include "scalar/functions.h"

enum {
    MAX_BLOCK = 2048,    /* elements */
    STAGE_TILE = 16,     /* elements that pass through the stages together; 8 and 64 were slower */
    ELEMENTS_AHEAD = 32, /* how far an indexed element is prefetched. From 16 to 64 all time alike */
    ROWS_AHEAD = 4,
    STRIP = 8,              /* elements between two prefetches of what is read in order, in a short loop */
    BYTES_AHEAD = 4096,     /* for those. On an EPYC, 1,024 is slower than not prefetching */
    NEAR_BYTES = 256 << 10, /* elements that stay so close together are in the second-level cache */
    MAX_UNROLLED_COLUMNS = 8,
    CACHE_LINE = 64,
    MAX_PREFETCH_BYTES = 512, /* of a row; the processor then follows by itself */
};

/* Some rows and columns of the loop's last two axes. */
typedef struct BlockJob {
    const u64 *words;
    const i64 *sizes, *at; /* of the loop, and the block's first element */
    i64 rows, columns;
    i64 layers; /* such blocks, along the axis before those. With totals or deferred stores there is one. */
    void *room; /* of ixv_room() bytes */
    char *const *totals; /* for each reduction, room for the block's values */
    u64 lowest, length;  /* the bytes that an owner stores to */

    /* Returns once the blocks before this one have made their stores. */
    void (*await_turn)(void *context);
    void *context;
} BlockJob;

/* Runs the block in row-major order, up to an element at or before the first whose test faults, and returns
 * how many it has done. It has stored nothing of the others. */
typedef i64 (*BlockRun)(const BlockJob *job);

/* A prefetch of a bad address is harmless, but forming the pointer would not be, so it is an integer. */
static inline void prefetch_bytes(u64 address, u64 bytes) {
    for (u64 byte = 0; byte < bytes; byte += CACHE_LINE)
        __builtin_prefetch((const void *)(uintptr_t)(address + byte)); /* NOLINT(performance-no-int-to-ptr) */
}

static inline void prefetch_row(u64 address, u64 bytes) {
    prefetch_bytes(address, bytes < MAX_PREFETCH_BYTES ? bytes : MAX_PREFETCH_BYTES);
}

/* Whether `count` elements, of which the first and the last are `distance` bytes apart, seem to lie all over.
 * If not, neighbours share cache lines, and a prefetch for each of them costs more than it saves. */
static inline bool lie_apart(u64 distance, i64 count) {
    u64 near = NEAR_BYTES + (u64)count * CACHE_LINE;
    return distance + near > 2 * near;
}

/* For an index of at most 32 bits, which is good if its position is below this. On a longer axis some that
 * are not are good too. */
static inline u32 narrow_extent(u64 extent) {
    return extent < INT32_MAX ? (u32)extent : INT32_MAX;
}

static inline u32 narrow_position(u32 index, u32 rule, u64 extent) {
    u32 from_end = extent <= INT32_MAX ? (u32)extent : 0;
    return rule & INDEX_FROM_END && (i32)index < 0 ? index + from_end : index - (rule & INDEX_ONE_BASED);
}

#ifdef GENERATED
#define EXPORTED __attribute__((visibility("default")))
#define STOP_AT(column)                                   \
    do {                                                  \
        done = (layer * rows + row) * columns + (column); \
        goto stop;                                        \
    } while (0)
#define WORD(k) w##k
#define AT(axis) (u64) i##axis
#define LANE(r) r
#define BITS(Type, low, high) \
    ((union {                 \
        u64 words[2];         \
        Type value;           \
    }){{low, high}})          \
        .value
/* `?:` with no branch. Data such as a wind's sign would defeat the processor's guess. */
#define BLEND(Type, condition, yes, no)                                       \
    ({                                                                        \
        union {                                                               \
            u64 bits;                                                         \
            Type value;                                                       \
        } a_ = {0}, b_ = {0};                                                 \
        a_.value = yes;                                                       \
        b_.value = no;                                                        \
        a_.bits = b_.bits ^ ((a_.bits ^ b_.bits) & -(u64)((condition) != 0)); \
        a_.value;                                                             \
    })
/* Both values must seem to be needed, or GCC computes each in a branch of its own. */
#ifdef __x86_64__
#define BLEND_FLOATS(Type, condition, yes, no) \
    ({                                         \
        Type a_ = yes, b_ = no;                \
        __asm__("" : "+x"(a_), "+x"(b_));      \
        (condition) ? a_ : b_;                 \
    })
#else
#define BLEND_FLOATS BLEND
#endif
#define TYPES(Type, Real, Unsigned) \
    typedef Type T;                 \
    typedef Real P;                 \
    typedef Unsigned U;
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif
#endif

#endif
