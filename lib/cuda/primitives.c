/* How a primitive is found and launched, and those that work on keys. */
#include "cuda/primitives.h"

#include <stdio.h>

#include "cuda/transfer.h"

static const Skeleton radix_skeleton = {"radix", {"ixview_count_digits", "ixview_move_digits"}},
                      key_stats_skeleton = {"key_stats", {"ixview_key_stats"}},
                      leaders_skeleton = {"leaders", {"ixview_find_leaders"}},
                      search_skeleton = {"search", {"ixview_search"}},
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

Error *primitive_launch(const Stream *stream, const Skeleton *skeleton, Variant variant, int kernel,
                        u64 blocks, const void *job) {
    const CudaStream *self = (const CudaStream *)stream;
    Functions functions;
    TRY(primitive_find(self, skeleton, variant, &functions));
    return stream_launch(self, functions.at[kernel], (int64_t)blocks, 0, job);
}

int cuda_count_spans(Stream *stream) {
    int spans = SPANS_EACH * ((CudaStream *)stream)->gpu->machine.processors;
    return spans < MAX_SPANS ? spans : MAX_SPANS;
}

static Variant radix_variant(const RadixPass *pass) {
    return (Variant){pass->keys.size, pass->value_size, pass->order.infinity != 0,
                     pass->keys.count > UINT32_MAX - SPAN_TILE};
}

Error *cuda_count_digits(Stream *stream, const RadixPass *pass) {
    return primitive_launch(stream, &radix_skeleton, radix_variant(pass), 0,
                            spans_of(pass->keys.count, pass->span), pass);
}

Error *cuda_move_digits(Stream *stream, const RadixPass *pass) {
    return primitive_launch(stream, &radix_skeleton, radix_variant(pass), 1,
                            spans_of(pass->keys.count, SPAN_TILE), pass);
}

Error *cuda_describe_keys(Stream *stream, Keys keys, KeyStats *stats) {
    TRY(cuda_zero(stream, stats, sizeof *stats));
    return primitive_launch(stream, &key_stats_skeleton, (Variant){.key_size = keys.size}, 0,
                            spans_of(keys.count, SPAN_TILE), &(KeyStatsJob){keys, stats});
}

Error *cuda_find_leaders(Stream *stream, const Leaders *job) {
    u64 blocks = (u64)lesser((int64_t)spans_of(job->keys.count, BLOCK_THREADS), INT32_MAX);
    return primitive_launch(stream, &leaders_skeleton, (Variant){.key_size = job->keys.size}, 0, blocks, job);
}

Error *cuda_search(Stream *stream, const Search *job) {
    Variant variant = {.key_size = job->keys.size, .floats = job->order.infinity != 0};
    return primitive_launch(stream, &search_skeleton, variant, 0,
                            spans_of(job->values.count, (u64)SEARCH_LANES * BLOCK_THREADS), job);
}

Error *cuda_clear_if_faulted(Stream *stream, char *data, size_t size, const Pass *pass) {
    ClearJob job = {stream_launch_head((CudaStream *)stream, pass, 1), data, size};
    return primitive_launch(stream, &clear_skeleton, (Variant){0}, 0, (u64)stream->machine->processors, &job);
}
