/* Scans along an axis. How the work is cut follows from the shape alone, and so do the bits of the result. */
#include "base/memory.h"
#include "cuda/primitives.h"
#include "scalar/op.h"

enum { TOTAL_SPANS, SCAN_SPANS };

static const Skeleton skeleton = {"scan", {"ixview_total_spans", "ixview_scan_spans"}};

enum {
    BLOCKS = 768,        /* that keep a large GPU busy, and are all resident on it */
    SPANS_FOR_LANE = 32, /* a block's lanes fetch the totals of all the spans before its own */
    FEWEST_TILES = 4,    /* of a column that is worth a second kernel */
};
_Static_assert(BLOCK_THREADS *SCAN_ITEMS >= SHORTEST_SCAN_SPAN, "a span is at least a tile");

/* The least power of 2 that is at least `count`, or else `most`. */
static u32 power_for(u64 count, u32 most) {
    u32 power = 1;
    while (power < most && power < count)
        power *= 2;
    return power;
}

static ScanJob cut(const Scan *scan) {
    ScanJob job = {.scan = *scan, .near = power_for(scan->inner, 32)};
    job.lanes = power_for(spans_of(scan->length, SCAN_ITEMS), BLOCK_THREADS / job.near);
    job.groups = (u32)spans_of(scan->outer * scan->inner, BLOCK_THREADS / job.lanes);
    u64 tile = (u64)job.lanes * SCAN_ITEMS, tiles = spans_of(scan->length, tile);
    int64_t spans = lesser(BLOCKS / job.groups, (int64_t)SPANS_FOR_LANE * job.lanes);
    job.span = spans_of(tiles, spans > 1 && tiles >= FEWEST_TILES ? (u64)spans : 1) * tile;
    job.spans = (u32)spans_of(scan->length, job.span);
    return job;
}

size_t cuda_scan_scratch_size(const Scan *scan) {
    return (cut(scan).spans - 1) * scan->outer * scan->inner * (u64)dtype_size(dtype_computed(scan->dtype));
}

char *scan_source(const Scan *scan) {
    int computed = dtype_computed(scan->dtype);
    const DtypeInfo *in = &dtype_table[scan->in_dtype], *type = &dtype_table[computed],
                    *out = &dtype_table[scan->dtype];
    Text text = {0};
    text_add(&text, "#define SCAN_TYPES TYPES(%s, %s, %s, %s, %s, %s, %s, %s, %s)\n", in->type_text,
             in->family_text, type->type_text, type->real_text, type->unsigned_text, type->family_text,
             out->type_text, out->real_text, out->family_text);
    text_add(&text, "#define COMBINED %s\n#include \"cuda/kernels/%s.cuh\"\n",
             op_expression(scan->op, computed), skeleton.file);
    return text_finish(&text);
}

Error *cuda_scan(Stream *stream, const Scan *scan) {
    const CudaStream *self = (CudaStream *)stream;
    Functions functions;
    char *source = scan_source(scan);
    Error *error =
        source ? kernel_cache_find_text(self, source, &skeleton, NULL, &functions) : error_no_memory();
    memory_free(source);
    TRY(error);
    ScanJob job = cut(scan);
    if (job.spans > 1)
        TRY(stream_launch(self, functions.at[TOTAL_SPANS], (int64_t)job.groups * (job.spans - 1), 0, &job));
    return stream_launch(self, functions.at[SCAN_SPANS], (int64_t)job.groups * job.spans, 0, &job);
}
