/* Making prepared indices, and asking what they found. */
#include <inttypes.h>

#include "api/require.h"
#include "ops/offsets.h"
#include "ops/prepare.h"

ixv_error *ixv_prepare(ixv_queue *queue, ixv_array *index, int64_t extent, uint32_t flags, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_queue(queue));
    TRY(require_array(index, "index"));
    TRY(require_flags(flags, VIEW_FLAGS));
    if (extent < 0 || extent > MAX_ELEMENTS)
        return error_new(extent < 0 ? IXV_ERROR_ARGUMENT : IXV_ERROR_LIMIT,
                         "`extent` is %" PRId64 ", but an axis has 0 to 2^56 elements", extent);
    return ops_prepare(queue, index, extent, flags, out);
}

ixv_error *ixv_prepare_offsets(ixv_queue *queue, ixv_array *offsets, int64_t count, uint32_t flags,
                               ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_queue(queue));
    TRY(require_array(offsets, "offsets"));
    TRY(require_count(count, "count"));
    TRY(require_flags(flags, IXV_ONE_BASED | IXV_SKIP));
    return ops_prepare_offsets(queue, offsets, count, flags, out);
}

static bool is_prepared(const Array *array) {
    return handle_is(array, HANDLE_ARRAY) && array->kind == NODE_PREPARED;
}

int64_t ixv_prepared_extent(const ixv_array *prepared) {
    return is_prepared(prepared) ? prepared->prepared.extent : 0;
}

int32_t ixv_prepared_is_range(const ixv_array *prepared) {
    return is_prepared(prepared) && prepared->prepared.step != 0;
}

int32_t ixv_prepared_is_sorted(const ixv_array *prepared) {
    return is_prepared(prepared) && prepared->prepared.sorted;
}

int32_t ixv_prepared_is_unique(const ixv_array *prepared) {
    return is_prepared(prepared) && prepared->prepared.most_repeats <= 1;
}

int64_t ixv_prepared_most_repeats(const ixv_array *prepared) {
    return is_prepared(prepared) ? prepared->prepared.most_repeats : 0;
}

int64_t ixv_prepared_bytes(const ixv_array *prepared) {
    int64_t bytes = 0;
    for (int k = 0; is_prepared(prepared) && k < prepared->input_count; k++)
        bytes += shape_count(&prepared->shape) * dtype_size(prepared->inputs[k]->dtype);
    if (is_prepared(prepared) && prepared->prepared.reordered)
        bytes += shape_count(&prepared->shape) * dtype_size(prepared->inputs[PREPARED_KEYS]->dtype);
    return bytes;
}
