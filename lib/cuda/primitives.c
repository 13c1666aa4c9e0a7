#include "cuda/primitives.h"

#include <stdio.h>

#include "cuda/kernel_cache.h"

static const Skeleton scan_skeleton = {"scan", {"ixview_sum_spans", "ixview_scan_spans"}},
                      radix_skeleton = {"radix", {"ixview_count_digits", "ixview_move_digits"}},
                      study_skeleton = {"study", {"ixview_study"}},
                      clear_skeleton = {"clear", {"ixview_clear"}};

enum { SPANS_EACH = 6 }; /* for a multiprocessor: enough for counting to run at the speed of memory */

PrimitiveText primitive_text(const char *file, const RadixPass *pass) {
    PrimitiveText source;
    (void)snprintf(source.text, sizeof source.text,
                   "#define KEY_SIZE %d\n#define VALUE_SIZE %d\n#define FLOATS %d\n#define WIDE %d\n#include "
                   "\"cuda/kernels/%s.cuh\"\n",
                   pass->keys.size, pass->value_size, pass->order.infinity != 0,
                   pass->keys.count > UINT32_MAX - SPAN_TILE, file);
    return source;
}

static Error *find(const CudaStream *self, const Skeleton *skeleton, const RadixPass *pass,
                   Functions *functions) {
    return kernel_cache_find_text(self->gpu, primitive_text(skeleton->file, pass).text, skeleton, NULL,
                                  functions);
}

int cuda_count_spans(Stream *stream) {
    int spans = SPANS_EACH * ((CudaStream *)stream)->gpu->machine.processors;
    return spans < MAX_SPANS ? spans : MAX_SPANS;
}

Error *cuda_scan(Stream *stream, const Scan *scan) {
    const CudaStream *self = (CudaStream *)stream;
    Functions functions;
    TRY(find(self, &scan_skeleton, &(RadixPass){0}, &functions));
    int64_t spans = (int64_t)spans_of(scan->count, scan->span);
    if (spans > 1)
        TRY(stream_launch(self, functions.at[0], spans - 1, 0, scan));
    return stream_launch(self, functions.at[1], spans, 0, scan);
}

/* A block has `each` keys. */
static Error *launch_radix(Stream *stream, const RadixPass *pass, int which, u64 each) {
    const CudaStream *self = (CudaStream *)stream;
    Functions functions;
    TRY(find(self, &radix_skeleton, pass, &functions));
    return stream_launch(self, functions.at[which], (int64_t)spans_of(pass->keys.count, each), 0, pass);
}

Error *cuda_count_digits(Stream *stream, const RadixPass *pass) {
    return launch_radix(stream, pass, 0, pass->span);
}

Error *cuda_move_digits(Stream *stream, const RadixPass *pass) {
    return launch_radix(stream, pass, 1, SPAN_TILE);
}

Error *cuda_study(Stream *stream, Keys keys, Study *study) {
    const CudaStream *self = (CudaStream *)stream;
    Functions functions;
    TRY(find(self, &study_skeleton, &(RadixPass){.keys.size = keys.size}, &functions));
    CU_TRY(cuMemsetD8Async, device_address(study), 0, sizeof *study, stream_handle(self));
    return stream_launch(self, functions.at[0], (int64_t)spans_of(keys.count, SPAN_TILE), 0,
                         &(StudyJob){keys, study});
}

Error *cuda_clear_if_faulted(Stream *stream, char *data, size_t size, const Pass *pass) {
    const CudaStream *self = (CudaStream *)stream;
    Functions functions;
    TRY(find(self, &clear_skeleton, &(RadixPass){0}, &functions));
    ClearJob job = {stream_launch_head(self, pass, 1), data, size};
    return stream_launch(self, functions.at[0], self->gpu->machine.processors, 0, &job);
}
