/* A prefetch through an index that has not been checked. */
#ifndef CPU_PREFETCH_H
#define CPU_PREFETCH_H

#include <stdint.h>

/* A prefetch of a bad address is harmless, but forming the pointer would not be, so it is an integer. */
static inline void prefetch(const void *base, uint64_t offset) {
    __builtin_prefetch((const void *)((uintptr_t)base + offset)); /* NOLINT(performance-no-int-to-ptr) */
}

#endif
