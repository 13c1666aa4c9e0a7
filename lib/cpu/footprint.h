/* The bytes that a part of a fused plan's loop may update, as its indices show before it runs. The loop has
 * one axis.
 */
#ifndef CPU_FOOTPRINT_H
#define CPU_FOOTPRINT_H

#include "cpu/loops.h"
#include "ir/plan.h"

/* A span for each team; the last has any that follow it too. */
enum { FOOTPRINT_SPANS = 3 };

typedef struct Footprint {
    uintptr_t lowest[FOOTPRINT_SPANS], end[FOOTPRINT_SPANS];
} Footprint;

/* Adds that of the elements from `begin` up to `end`. A footprint starts as zeros. */
void footprint_add(Footprint *footprint, const Plan *plan, const Loops *loops, int64_t begin, int64_t end);

static inline bool footprints_meet(const Footprint *a, const Footprint *b) {
    bool meet = false;
    for (int k = 0; k < FOOTPRINT_SPANS; k++)
        meet |= a->lowest[k] < b->end[k] && b->lowest[k] < a->end[k];
    return meet;
}

#endif
