/* Selects rows on a GPU. */
#include "cuda/kernels/row_jobs.h"
#include "cuda/primitives.h"

enum { PACK_MASK, COUNT_ROWS };
enum { TALLY, MOVE };
enum { WIDEST_UNIT = 16 };
enum {
    SHARE_BYTES = 128 << 10,
    MOST_SHARES = 256
}; /* so that a few tiles of long strings still fill the GPU */

static const Skeleton mask_skeleton = {"mask", {"ixview_pack_mask", "ixview_count_rows"}},
                      bits_skeleton = {"bits", {"ixview_tally_bits", "ixview_move_bits"}},
                      text_skeleton = {"text", {"ixview_tally_text", "ixview_move_text"}},
                      move_skeleton = {"move", {"ixview_move"}},
                      compare_skeleton = {"compare", {"ixview_compare"}};

static u64 blocks_for(u64 rows, u64 tiles_each) {
    return spans_of(rows, SPAN_TILE * tiles_each);
}

Error *cuda_pack_mask(Stream *stream, const Packing *packing) {
    return primitive_launch(stream, &mask_skeleton, (Variant){0}, PACK_MASK,
                            blocks_for(packing->count, BLOCK_WARPS), packing);
}

Error *cuda_count_rows(Stream *stream, const RowCount *job, const Pass *pass) {
    const CudaStream *self = (CudaStream *)stream;
    Functions functions;
    TRY(primitive_find(self, &mask_skeleton, (Variant){0}, &functions));
    return stream_launch_sized(self, functions.at[COUNT_ROWS], 1, 32, 0,
                               &(CountJob){stream_launch_head(self, pass, 1), *job});
}

static Variant variant_of(const Selection *selection) {
    return (Variant){.key_size = selection->chunks ? 0 : selection->keys.size};
}

static Error *launch_part(const Stream *stream, int kernel, const PartJob *job) {
    bool is_text = job->part.kind != PART_BITS;
    Variant variant = variant_of(&job->selection);
    variant.value_size = is_text ? (int)job->part.width : 0;
    return primitive_launch(stream, is_text ? &text_skeleton : &bits_skeleton, variant, kernel,
                            blocks_for(job->selection.count, is_text ? 1 : BLOCK_WARPS) * job->shares, job);
}

Error *cuda_tally(Stream *stream, const Selection *selection, const Part *part, u64 *total) {
    return launch_part(stream, TALLY,
                       &(PartJob){.selection = *selection, .part = *part, .total = total, .shares = 1});
}

/* Its unit is the widest that the width and both addresses allow. */
static Error *launch_move(const Stream *stream, const PartJob *job) {
    Variant variant = variant_of(&job->selection);
    u64 alignments = job->part.width | device_address(job->part.in) | device_address(job->part.out);
    variant.value_size = 1 << __builtin_ctzll(alignments | WIDEST_UNIT);
    return primitive_launch(stream, &move_skeleton, variant, 0, blocks_for(job->selection.count, 1), job);
}

Error *cuda_move_rows(Stream *stream, const Selection *selection, const Part *parts, int64_t count,
                      const Pass *pass) {
    PartJob job = {.launch = stream_launch_head((CudaStream *)stream, pass, 1), .selection = *selection};
    for (int64_t k = 0; k < count; k++) {
        job.part = parts[k];
        job.shares = (u32)lesser(
            1 + (int64_t)(job.part.byte_count / SHARE_BYTES / blocks_for(selection->count, 1)), MOST_SHARES);
        TRY(job.part.kind == PART_FIXED ? launch_move(stream, &job) : launch_part(stream, MOVE, &job));
    }
    return NULL;
}

Error *cuda_compare(Stream *stream, const Comparison *job) {
    enum { MOST_BLOCKS = 1 << 20 };
    u64 blocks = (u64)lesser((int64_t)spans_of(job->count, BLOCK_THREADS), MOST_BLOCKS);
    return primitive_launch(stream, &compare_skeleton, (Variant){0}, 0, blocks,
                            &(CompareJob){((CudaStream *)stream)->slot->record, *job});
}
