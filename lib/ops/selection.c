#include "ops/selection.h"

#include "array/expression.h"
#include "array/layout.h"
#include "array/view.h"
#include "ops/radix.h"
#include "ops/result.h"
#include "ops/scan.h"
#include "ops/statement.h"
#include "passes/lower.h"

static size_t tallies_size(u64 tiles) {
    return scan_counts_room(tiles) * sizeof(u64);
}

/* The memory of a mask that can be packed as it is, or NULL. */
static const Array *plain_memory(const Array *mask, Device device) {
    const Array *memory = mask->kind == NODE_BITS ? mask->inputs[0] : mask;
    return layout_is_dense_on(memory, device) ? memory : NULL;
}

static Bits bits_of(const Array *bits) {
    return (Bits){(const u8 *)bits->inputs[0]->memory.data, (u64)bits->packed.first_bit};
}

/* Such a mask may also have bits of validity, as a table's column has. */
static bool is_plain(const Array *mask, Device device) {
    if (mask->kind != NODE_NULLABLE)
        return plain_memory(mask, device);
    const Array *validity = mask->inputs[1];
    return plain_memory(mask->inputs[0], device) && validity->kind == NODE_BITS &&
           plain_memory(validity, device) && shape_same(&validity->shape, &mask->inputs[0]->shape);
}

static Error *describe_plain(Queue *queue, const Array *mask, Packing *packing) {
    if (mask->kind == NODE_NULLABLE) {
        packing->validity = bits_of(mask->inputs[1]);
        TRY(queue_use_memory(queue, mask->inputs[1]->inputs[0]));
        mask = mask->inputs[0];
    }
    if (mask->kind == NODE_BITS)
        packing->bits = bits_of(mask);
    else
        packing->truths = (const b8 *)mask->memory.data;
    return queue_use_memory(queue, plain_memory(mask, queue->stream->device));
}

static Error *evaluate_bits(Queue *queue, const Array *mask, Pass *pass, Packing *packing) {
    PLAN(plan);
    Statement statement = {.src = mask, .device = queue->stream->device, .check_always = queue->check_always};
    TRY(plan_lower_bits(&statement, (char *)packing->chunks, &plan));
    uint64_t serial = pass->serial;
    TRY(ops_run_plan(queue, &plan, pass));
    pass->joined = pass->serial != serial;
    packing->bits.data = (const u8 *)packing->chunks;
    return NULL;
}

Error *selection_by_mask(Queue *queue, const Array *mask, Pass *pass, Selection *selection) {
    Stream *stream = queue->stream;
    u64 count = (u64)mask->shape.sizes[0], tiles = spans_of(count, SPAN_TILE);
    char *scratch;
    TRY(plan_check_size(&mask->shape));
    TRY(queue_scratch(queue, tiles * SPAN_TILE / 8 + tallies_size(tiles), &scratch));
    Packing packing = {
        .count = count, .chunks = (u16 *)scratch, .counts = (u64 *)(scratch + tiles * SPAN_TILE / 8)};
    *selection =
        (Selection){.chunks = packing.chunks, .starts = packing.counts, .count = count, .room = count};
    TRY(is_plain(mask, stream->device) ? describe_plain(queue, mask, &packing)
                                       : evaluate_bits(queue, mask, pass, &packing));
    if (!count)
        return stream->backend->memory.zero(stream, packing.counts, sizeof(u64));
    TRY(stream->backend->rows.pack_mask(stream, &packing));
    return scan_counts(stream, packing.counts, tiles);
}

/* The keys are the numbers from 1 on, as a view gives them, and so 0 wherever it skips. */
Error *selection_by_index(Queue *queue, Array *index, int64_t rows, uint32_t flags, Pass *pass,
                          Selection *selection) {
    Array numbers, view, keys;
    TRY(plan_check_size(&index->shape));
    TRY(counter_describe(&numbers, &(Shape){1, {rows}}, 0, 1));
    TRY(view_describe(&view, &numbers, 1, (int32_t[]){0}, &index, flags & ~IXV_INBOUNDS));
    u64 count = (u64)index->shape.sizes[0];
    TRY(scratch_describe(&keys, queue, place_dtype(rows), &index->shape));
    *selection = (Selection){.keys = keys_of(&keys), .count = count, .room = count};
    return ops_evaluate(queue, &keys, &view, pass);
}

Error *selection_tally(Queue *queue, const Selection *selection, Part *part, u64 *total) {
    u64 tiles = selection_tiles(selection);
    if (!tiles)
        return NULL;
    char *tallies = NULL;
    if (part->kind != PART_BITS)
        TRY(queue_scratch(queue, tallies_size(tiles), &tallies));
    part->tallies = (u64 *)tallies;
    TRY(queue->stream->backend->rows.tally(queue->stream, selection, part, total));
    return tallies ? scan_counts(queue->stream, part->tallies, tiles) : NULL;
}

Error *selection_move(Queue *queue, const Selection *selection, const Part *parts, int64_t count,
                      Pass *pass) {
    if (!selection->count || !selection->room || !count)
        return NULL;
    TRY(queue_start_pass(queue, false, pass));
    TRY(queue->stream->backend->rows.move(queue->stream, selection, parts, count, pass));
    queue_end_pass(queue, pass);
    pass->joined = true;
    return NULL;
}
