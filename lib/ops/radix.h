/* A stable radix sort, made of the back ends' passes and scan. */
#ifndef OPS_RADIX_H
#define OPS_RADIX_H

#include "queue/queue.h"

typedef struct Sort {
    Keys keys; /* at least one; they are left as they are */
    KeyOrder order;
    int bits;           /* those of a key that can be set: 1 or more */
    const char *values; /* they move with the keys; NULL stands for 0, 1, 2, ... */
    int value_size;     /* 4 or 8, or 0 if there are none */
    char *keys_out, *values_out;
} Sort;

/* The elements of dense memory. */
static inline Keys keys_of(const Array *memory) {
    return (Keys){memory->memory.data, (u64)shape_count(&memory->shape), dtype_size(memory->dtype)};
}

/* The type of an index that numbers so many rows, from 0 or from 1. */
static inline int place_dtype(int64_t rows) {
    return rows <= UINT32_MAX ? IXV_U32 : IXV_I64;
}

/* The bits of the keys up to `limit`. */
static inline int sort_bits(u64 limit) {
    return 64 - __builtin_clzll(limit | 1);
}

/* The room that `count` items take, such that what follows them is aligned. */
static inline size_t sort_room(u64 count, int size) {
    return (count * (size_t)size + 255) / 256 * 256;
}

/* The order of ixv_sort, for a type that is not complex. */
KeyOrder sort_order(int dtype, bool descending);

/* The bytes of scratch that it needs. */
size_t sort_scratch_size(const Sort *sort);

/* The queue has been begun. If `scratch` is NULL, it takes its own. */
Error *sort_run(Queue *queue, const Sort *sort, char *scratch);

#endif
