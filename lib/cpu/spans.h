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

/* For a task whose span may be long: where the stretch from `at` on ends, or `at` if it is interrupted.
 * Stretches start short and grow, since a sort's first keys touch hundreds of new huge pages: 0.7 s in all.
 */
static inline u64 span_stretch_end(u64 begin, u64 at, u64 end) {
    enum { SHORTEST = 16 };
    if (at == end || end - begin <= INTERRUPT_WORK)
        return end;
    if (interrupt_poll())
        return at;
    u64 length = SHORTEST + (at - begin) / 2;
    length = length < INTERRUPT_WORK ? length : INTERRUPT_WORK;
    return end - at > length ? at + length : end;
}

#endif
