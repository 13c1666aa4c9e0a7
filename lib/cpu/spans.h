/* Shares a primitive's items among threads, a span at a time. */
#ifndef CPU_SPANS_H
#define CPU_SPANS_H

#include "base/interrupt.h"
#include "scalar/types.h"

/* For a loop that its callers specialise by constants. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Does the items from `begin` up to `end`, which are span number `span`. */
typedef void (*SpanTask)(const void *job, u64 span, u64 begin, u64 end);

/* Fails only if it is interrupted. */
Error *for_each_span(SpanTask task, const void *job, u64 count, u64 span);

/* For a task whose span may be long: where the stretch from `at` on ends, or `at` if it is interrupted. */
static inline u64 span_stretch_end(u64 begin, u64 at, u64 end) {
    if (at > begin && at < end && interrupt_poll())
        return at;
    return end - at > INTERRUPT_WORK ? at + INTERRUPT_WORK : end;
}

#endif
