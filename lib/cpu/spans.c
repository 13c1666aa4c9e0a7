#include "cpu/spans.h"

#include <stdatomic.h>

#include "base/pool.h"

enum { THREAD_ITEMS = 1 << 16, ITEM_WORK = 8 };

typedef struct Spans {
    SpanTask task;
    const void *job;
    u64 count, span;
    atomic_uint_least64_t claimed;
} Spans;

static void claim_spans(void *argument, int worker) {
    (void)worker;
    Spans *spans = argument;
    int64_t work = 0;
    for (u64 k; (k = spans->claimed++) * spans->span < spans->count;) {
        if (interrupt_before(&work, (int64_t)spans->span * ITEM_WORK))
            return;
        u64 end = (k + 1) * spans->span;
        spans->task(spans->job, k, k * spans->span, end < spans->count ? end : spans->count);
    }
}

Error *for_each_span(SpanTask task, const void *job, u64 count, u64 span) {
    u64 wanted = count / THREAD_ITEMS;
    pool_run(wanted < (u64)pool_size() ? (int)wanted : pool_size(), claim_spans,
             &(Spans){task, job, count, span, 0});
    return interrupt_error();
}
