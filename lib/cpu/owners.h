/* Divides a target among the threads that own it. */
#ifndef CPU_OWNERS_H
#define CPU_OWNERS_H

#include "passes/strategy.h"

/* Divides it evenly, going by a sample of the store's offsets, which it reorders. Owner k gets the offsets
 * from bounds[k] up to bounds[k + 1]. False if the stores lie so close together that one thread is faster. */
bool owners_divide(const Plan *plan, const Machine *machine, int64_t *sample, int count, int owners,
                   int64_t *bounds);

#endif
