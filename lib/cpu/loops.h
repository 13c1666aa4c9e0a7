/* The typed loops that a block passes through. Each reads and writes `count` elements. An output may be an
 * input itself, but overlaps none otherwise. */
#ifndef CPU_LOOPS_H
#define CPU_LOOPS_H

#include "scalar/op.h"

typedef void (*ComputeLoop)(void *out, const void *a, const void *b, int64_t count);
typedef void (*ConvertLoop)(void *out, const void *in, int64_t count);

/* Loops that only move elements, and so depend only on their size. Strides and offsets count elements. */
typedef struct MoveLoops {
    void (*copy)(void *out, int64_t out_stride, const void *in, int64_t in_stride, int64_t count);
    void (*stretch)(void *out, const void *in, int64_t count, int64_t times); /* each one, so many times */
    void (*gather)(void *out, const void *base, const int64_t *offsets, int64_t count);
    void (*scatter)(void *base, const int64_t *offsets, const void *in, int64_t count);
    void (*select)(void *out, const b8 *condition, const void *a, const void *b, int64_t count);
} MoveLoops;

typedef struct Loops {
    ComputeLoop compute[DTYPE_LIMIT][OP_LIMIT];
    ConvertLoop convert[DTYPE_LIMIT][DTYPE_LIMIT]; /* from, to */
    MoveLoops move[17];                            /* by size in bytes */

    /* Applies index_position, and returns whether every result is below the extent. */
    bool (*position)(u64 *out, const u64 *indices, u32 rule, u64 extent, int64_t count);

    /* offsets += stride * terms */
    void (*add_term)(int64_t *offsets, const int64_t *terms, int64_t stride, int64_t count);

    /* Marks the f32 or f64 values for which cast_is_possible is false. */
    void (*impossible_casts)(b8 *out, const void *in, int dtype, f64 lowest, f64 above, int64_t count);
} Loops;

/* The build of the loops that suits this processor; the portable one if IXVIEW_PORTABLE=1. */
const Loops *loops_select(void);

extern const Loops loops_portable;
#if defined(__x86_64__)
extern const Loops loops_avx2;
#endif

#endif
