/* From an index to a position on an axis, for host and device. */
#ifndef SCALAR_BOUNDS_H
#define SCALAR_BOUNDS_H

#include "scalar/types.h"

/* The bits of a rule, which says how an index is read. */
enum {
    INDEX_ONE_BASED = 1, /* also the base itself */
    INDEX_SIGNED = 2,
    INDEX_FROM_END = 4, /* only with INDEX_SIGNED */
    INDEX_CLIP = 8,
    INDEX_WRAP = 16,
};

/* `index` is widened to 64 bits, with its sign. It is valid exactly if the result is below `extent`: one
 * that is too low becomes a huge unsigned number, so one comparison tests both ends. */
SHARED u64 index_decode(u64 index, u32 rule, u64 extent) {
    return (rule & INDEX_FROM_END) && (i64)index < 0 ? index + extent : index - (rule & INDEX_ONE_BASED);
}

/* As index_decode, then clips or wraps if the rule says so, which needs an extent above 0. */
SHARED u64 index_position(u64 index, u32 rule, u64 extent) {
    u64 position = index_decode(index, rule, extent);
    if (!(rule & (INDEX_CLIP | INDEX_WRAP)) || position < extent)
        return position;
    bool too_low = ((rule & INDEX_SIGNED) && (i64)index < 0) || index < (rule & INDEX_ONE_BASED);
    if (rule & INDEX_CLIP)
        return too_low ? 0 : extent - 1;
    return too_low ? extent - 1 - ~position % extent : position % extent;
}

/* Whether an index can be bad, and a good one differs from its position. */
SHARED bool index_is_shifted(u32 rule) {
    return rule & (INDEX_ONE_BASED | INDEX_FROM_END) && !(rule & (INDEX_CLIP | INDEX_WRAP));
}

#endif
