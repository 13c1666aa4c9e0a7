/* Binary search. */
#include "cpu/primitives.h"
#include "cpu/spans.h"

enum {
    LANES = 16,      /* searches in step: about as many loads as a core keeps in flight */
    VALUE_WORK = 16, /* in items of for_each_span */
    SPAN_VALUES = 4096,
};

/* The size is a constant, and so is whether the keys are floats. */
ALWAYS_INLINE void search_sized(Search job, int size, bool floats, u64 begin, u64 end) {
    u64 low[LANES], ranks[LANES];
    job.keys.size = job.values.size = size;
    if (!floats)
        job.order.infinity = 0;
    else if (!job.order.infinity)
        __builtin_unreachable();
    for (u64 at = begin; at < end; at += LANES)
        search_values(&job, at, 1, end, LANES, low, ranks);
}

static void search_span(const void *argument, u64 span, u64 begin, u64 end) {
    (void)span;
    const Search *job = argument;
    int size = job->keys.size;
    bool floats = job->order.infinity != 0;
    begin /= VALUE_WORK;
    end /= VALUE_WORK;
    if (size == 4)
        floats ? search_sized(*job, 4, true, begin, end) : search_sized(*job, 4, false, begin, end);
    else if (size == 8)
        floats ? search_sized(*job, 8, true, begin, end) : search_sized(*job, 8, false, begin, end);
    else
        search_sized(*job, size, floats, begin, end);
}

Error *cpu_search(Stream *stream, const Search *job) {
    (void)stream;
    return for_each_span(search_span, job, job->values.count * VALUE_WORK, (u64)SPAN_VALUES * VALUE_WORK);
}
