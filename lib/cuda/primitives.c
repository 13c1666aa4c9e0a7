#include "cuda/primitives.h"

#include <stdio.h>

#include "cuda/transfer.h"

static const Skeleton scan_skeleton = {"scan", {"ixview_sum_spans", "ixview_scan_spans"}},
                      radix_skeleton = {"radix", {"ixview_count_digits", "ixview_move_digits"}},
                      key_stats_skeleton = {"key_stats", {"ixview_key_stats"}},
                      leaders_skeleton = {"leaders", {"ixview_find_leaders"}},
                      clear_skeleton = {"clear", {"ixview_clear"}};

enum { SPANS_EACH = 6 }; /* for a multiprocessor: enough for counting to run at the speed of memory */

PrimitiveText primitive_text(const char *file, Variant variant) {
    PrimitiveText source;
    (void)snprintf(source.text, sizeof source.text,
                   "#define KEY_SIZE %d\n#define VALUE_SIZE %d\n#define FLOATS %d\n#define WIDE %d\n#include "
                   "\"cuda/kernels/%s.cuh\"\n",
                   variant.key_size, variant.value_size, variant.floats, variant.wide, file);
    return source;
}

Error *primitive_find(const CudaStream *self, const Skeleton *skeleton, Variant variant,
                      Functions *functions) {
    return kernel_cache_find_text(self, primitive_text(skeleton->file, variant).text, skeleton, NULL,
                                  functions);
}

int cuda_count_spans(Stream *stream) {
    int spans = SPANS_EACH * ((CudaStream *)stream)->gpu->machine.processors;
    return spans < MAX_SPANS ? spans : MAX_SPANS;
}

Error *cuda_scan(Stream *stream, const Scan *scan) {
    const CudaStream *self = (CudaStream *)stream;
    Functions functions;
    TRY(primitive_find(self, &scan_skeleton, (Variant){0}, &functions));
    int64_t spans = (int64_t)spans_of(scan->count, scan->span);
    if (spans > 1)
        TRY(stream_launch(self, functions.at[0], spans - 1, 0, scan));
    return stream_launch(self, functions.at[1], spans, 0, scan);
}

/* A block has `each` keys. */
static Error *launch_radix(Stream *stream, const RadixPass *pass, int which, u64 each) {
    const CudaStream *self = (CudaStream *)stream;
    Functions functions;
    Variant variant = {pass->keys.size, pass->value_size, pass->order.infinity != 0,
                       pass->keys.count > UINT32_MAX - SPAN_TILE};
    TRY(primitive_find(self, &radix_skeleton, variant, &functions));
    return stream_launch(self, functions.at[which], (int64_t)spans_of(pass->keys.count, each), 0, pass);
}

Error *cuda_count_digits(Stream *stream, const RadixPass *pass) {
    return launch_radix(stream, pass, 0, pass->span);
}

Error *cuda_move_digits(Stream *stream, const RadixPass *pass) {
    return launch_radix(stream, pass, 1, SPAN_TILE);
}

Error *cuda_describe_keys(Stream *stream, Keys keys, KeyStats *stats) {
    const CudaStream *self = (CudaStream *)stream;
    Functions functions;
    TRY(primitive_find(self, &key_stats_skeleton, (Variant){.key_size = keys.size}, &functions));
    TRY(cuda_zero(stream, stats, sizeof *stats));
    return stream_launch(self, functions.at[0], (int64_t)spans_of(keys.count, SPAN_TILE), 0,
                         &(KeyStatsJob){keys, stats});
}

Error *cuda_find_leaders(Stream *stream, const Leaders *job) {
    const CudaStream *self = (CudaStream *)stream;
    Functions functions;
    TRY(primitive_find(self, &leaders_skeleton, (Variant){.key_size = job->keys.size}, &functions));
    return stream_launch(self, functions.at[0],
                         lesser((int64_t)spans_of(job->keys.count, BLOCK_THREADS), INT32_MAX), 0, job);
}

Error *cuda_clear_if_faulted(Stream *stream, char *data, size_t size, const Pass *pass) {
    const CudaStream *self = (CudaStream *)stream;
    Functions functions;
    TRY(primitive_find(self, &clear_skeleton, (Variant){0}, &functions));
    ClearJob job = {stream_launch_head(self, pass, 1), data, size};
    return stream_launch(self, functions.at[0], self->gpu->machine.processors, 0, &job);
}
