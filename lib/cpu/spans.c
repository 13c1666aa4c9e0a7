#include "cpu/spans.h"

#include <stdatomic.h>

#include "base/pool.h"

enum { THREAD_ITEMS = 1 << 16 };

typedef struct Spans {
    SpanTask task;
    const void *job;
    u64 count, span;
    atomic_uint_least64_t claimed;
} Spans;

static void claim_spans(void *argument, int worker) {
    (void)worker;
    Spans *spans = argument;
    for (u64 k; (k = spans->claimed++) * spans->span < spans->count;) {
        u64 end = (k + 1) * spans->span;
        spans->task(spans->job, k, k * spans->span, end < spans->count ? end : spans->count);
    }
}

void for_each_span(SpanTask task, const void *job, u64 count, u64 span) {
    u64 wanted = count / THREAD_ITEMS;
    pool_run(wanted < (u64)pool_size() ? (int)wanted : pool_size(), claim_spans,
             &(Spans){task, job, count, span, 0});
}
