/* Shares a primitive's items among threads, a span at a time. */
#ifndef CPU_SPANS_H
#define CPU_SPANS_H

#include "scalar/types.h"

/* For a loop that its callers specialise by constants. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Does the items from `begin` up to `end`, which are span number `span`. */
typedef void (*SpanTask)(const void *job, u64 span, u64 begin, u64 end);

void for_each_span(SpanTask task, const void *job, u64 count, u64 span);

#endif
