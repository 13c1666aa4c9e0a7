/* A scan along the middle axis of dense memory, for host and device.
 *
 * A long axis is cut into spans. Each is scanned alone, and its results are then combined with the last
 * result of the span before. So that last result is both a result and the carry, bit for bit, and rounding
 * cannot make a running sum fall where two spans meet. Any smaller pieces are joined in the same way. */
#ifndef DEVICE_SCAN_H
#define DEVICE_SCAN_H

#include "scalar/types.h"

typedef struct Scan {
    const char *in;
    char *out; /* it may be `in` itself */
    u64 outer, length,
        inner; /* the shape, with no size of 0. A column is the `length` elements of one scan. */
    int in_dtype, dtype, op;
    bool exclusive;
    u64 initial[2]; /* the first result if `exclusive`, in the type that `dtype` is computed in */
    char *scratch;
} Scan;

/* Of a lone column. Its scratch has one value for each span but the last. */
enum { SHORTEST_SCAN_SPAN = 2048 };

/* On a GPU, each thread has this many elements of a tile. */
enum { SCAN_ITEMS = 8 };

/* A block has one span of some columns, and `lanes` threads for each. `near` neighbouring threads have
 * neighbouring columns. Both are powers of 2. */
typedef struct ScanJob {
    Scan scan;
    u64 span; /* whole tiles */
    u32 spans, groups;
    u32 lanes, near;
} ScanJob;

#endif
