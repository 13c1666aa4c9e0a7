#include "ops/radix.h"

#include "ops/scan.h"

KeyOrder sort_order(int dtype, bool descending) {
    static const u64 infinities[DTYPE_LIMIT] = {
        [IXV_F16] = 0x7c00, [IXV_BF16] = 0x7f80, [IXV_F32] = 0x7f800000, [IXV_F64] = 0x7ff0000000000000};
    u64 sign = (u64)(dtype_family(dtype) == FAMILY_SIGNED) << (8 * dtype_size(dtype) - 1);
    return (KeyOrder){descending ? ~sign : sign, infinities[dtype]};
}

static u64 span_of(const Queue *queue, u64 count) {
    return span_for(count, (u64)queue->stream->backend->keys.count_spans(queue->stream));
}

static size_t tile_counts_size(u64 count) {
    return sort_room(spans_of(count, SPAN_TILE) << MAX_DIGIT_BITS, sizeof(u32));
}

/* The counts come first, with room for their scan, then the tiles' counts, and a second place for keys and
 * values. */
size_t sort_scratch_size(const Sort *sort) {
    u64 count = sort->keys.count, spans = spans_of(count, SPAN_TILE);
    u64 counts = (spans < MAX_SPANS ? spans : MAX_SPANS) << MAX_DIGIT_BITS;
    return sort_room(scan_counts_room(counts), sizeof(u64)) + tile_counts_size(count) +
           sort_room(count, sort->keys.size) + sort_room(count, sort->value_size);
}

static Error *run_pass(Queue *queue, const RadixPass *pass) {
    Stream *stream = queue->stream;
    u64 counts = spans_of(pass->keys.count, pass->span) << pass->bits;
    TRY(stream->backend->keys.count_digits(stream, pass));
    TRY(scan_counts(stream, pass->counts, counts));
    return stream->backend->keys.move_digits(stream, pass);
}

Error *sort_run(Queue *queue, const Sort *sort, char *scratch) {
    u64 count = sort->keys.count;
    TRY(scratch ? NULL : queue_scratch(queue, sort_scratch_size(sort), &scratch));
    char *spare_values = scratch + sort_scratch_size(sort) - sort_room(count, sort->value_size);
    char *spare_keys = spare_values - sort_room(count, sort->keys.size);
    RadixPass pass = {.keys = sort->keys,
                      .order = sort->order,
                      .values = sort->values,
                      .value_size = sort->value_size,
                      .span = span_of(queue, count),
                      .counts = (u64 *)scratch,
                      .tile_counts = (u32 *)(spare_keys - tile_counts_size(count))};
    for (int left = (sort->bits - 1) / MAX_DIGIT_BITS + 1; left > 0; left--) {
        /* Digits of equal width: the fewer there are in a pass, the longer are the runs that it writes. */
        pass.bits = (sort->bits - pass.shift) / left;
        pass.keys_out = left % 2 ? sort->keys_out : spare_keys;
        pass.values_out = left % 2 ? sort->values_out : spare_values;
        TRY(run_pass(queue, &pass));
        pass.keys.data = pass.keys_out;
        pass.values = pass.values_out;
        pass.shift += pass.bits;
    }
    return NULL;
}
