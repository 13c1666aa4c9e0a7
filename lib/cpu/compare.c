/* Compares columns of text or decimals on the CPU. */
#include "cpu/primitives.h"
#include "cpu/spans.h"

static void compare_span(const void *argument, u64 span, u64 begin, u64 end) {
    (void)span;
    const Comparison job = *(const Comparison *)argument;
    for (u64 row = begin; row < end; row++)
        job.out[row] = comparison_at(&job, row);
}

Error *cpu_compare(Stream *stream, const Comparison *job) {
    (void)stream;
    return for_each_span(compare_span, job, job->count, SPAN_TILE);
}
