/* Updates of scattered elements, one after another, so that repeats accumulate in order. */
#ifndef CPU_UPDATE_LOOPS_H
#define CPU_UPDATE_LOOPS_H

#include "scalar/op.h"

/* How far ahead a scattered element is prefetched. From 16 to 64 all time alike on random indices. */
enum { PREFETCH_DISTANCE = 32 };

/* base[offsets[k]] = op(base[offsets[k]], values[k]) */
typedef void (*UpdateLoop)(void *base, const int64_t *offsets, const void *values, int64_t count);

extern const UpdateLoop update_loops[DTYPE_LIMIT][OP_LIMIT];

#endif
