/* Reducing, sorting, scanning, searching and compacting. */
#include "api/require.h"
#include "array/temporal.h"
#include "ops/compact.h"
#include "ops/extremes.h"
#include "ops/membership.h"
#include "ops/reduce.h"
#include "ops/scan.h"
#include "ops/search.h"
#include "ops/sorting.h"
#include "ops/unique.h"

/* Gives the axes as bits. */
static Error *require_reduction(const Queue *queue, const Array *src, int32_t count, const int32_t *axes,
                                uint32_t flags, unsigned *bits) {
    TRY(require_queue(queue));
    TRY(require_array(src, "src"));
    TRY(require_flags(flags, 0));
    return require_reduced_axes(src, count, axes, bits);
}

ixv_error *ixv_reduce(ixv_queue *queue, ixv_array *src, int32_t op, int32_t count, const int32_t *axes,
                      uint32_t flags, ixv_array **out) {
    REQUIRE_OUT(out);
    unsigned bits;
    TRY(require_reduction(queue, src, count, axes, flags, &bits));
    TRY(require_op(op, 2));
    TRY(temporal_check_reduction(src, op));
    return temporal_keep(ops_reduce(queue, src, &(Combiner){.op = op}, bits, out), src, out);
}

ixv_error *ixv_reduce_with(ixv_queue *queue, ixv_array *src, ixv_functor *functor, ixv_array *initial,
                           int32_t count, const int32_t *axes, uint32_t flags, ixv_array **out) {
    REQUIRE_OUT(out);
    unsigned bits;
    TRY(require_reduction(queue, src, count, axes, flags, &bits));
    TRY(require_functor(functor, "functor"));
    TRY(require_array(initial, "initial"));
    return ops_reduce(queue, src, &(Combiner){.functor = functor, .initial = initial}, bits, out);
}

static Error *require_sort(const Queue *queue, const Array *keys, const Functor *less, uint32_t flags,
                           uint32_t more) {
    TRY(require_queue(queue));
    TRY(require_array(keys, "keys"));
    TRY(less ? require_functor(less, "less") : NULL);
    return require_flags(flags, IXV_DESCENDING | more);
}

ixv_error *ixv_sort(ixv_queue *queue, ixv_array *keys, ixv_functor *less, uint32_t flags, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_sort(queue, keys, less, flags, 0));
    return temporal_keep(ops_sort(queue, &(SortRequest){keys, NULL, less, flags, {[SORTED_KEYS] = out}}),
                         keys, out);
}

ixv_error *ixv_argsort(ixv_queue *queue, ixv_array *keys, ixv_functor *less, uint32_t flags,
                       ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_sort(queue, keys, less, flags, IXV_ONE_BASED));
    return ops_sort(queue, &(SortRequest){keys, NULL, less, flags, {[SORTED_PLACES] = out}});
}

ixv_error *ixv_sort_by_key(ixv_queue *queue, ixv_array *keys, ixv_array *values, ixv_functor *less,
                           uint32_t flags, ixv_array **keys_out, ixv_array **values_out) {
    if (values_out)
        *values_out = NULL;
    REQUIRE_OUT(keys_out);
    TRY(require_pointer(values_out, "values_out"));
    TRY(require_sort(queue, keys, less, flags, 0));
    TRY(require_array(values, "values"));
    SortRequest request = {
        keys, values, less, flags, {[SORTED_KEYS] = keys_out, [SORTED_VALUES] = values_out}};
    return temporal_keep(temporal_keep(ops_sort(queue, &request), keys, keys_out), values, values_out);
}

ixv_error *ixv_scan(ixv_queue *queue, ixv_array *src, int32_t op, int32_t axis, uint32_t flags,
                    ixv_array **out) {
    REQUIRE_OUT(out);
    unsigned bit;
    TRY(require_reduction(queue, src, 1, &axis, flags & ~IXV_EXCLUSIVE, &bit));
    TRY(require_op(op, 2));
    TRY(temporal_check_reduction(src, op));
    return temporal_keep(ops_scan(queue, src, op, axis, flags & IXV_EXCLUSIVE, out), src, out);
}

static int64_t first_position(uint32_t flags) {
    return (flags & IXV_ONE_BASED) != 0;
}

ixv_error *ixv_argreduce(ixv_queue *queue, ixv_array *src, int32_t op, int32_t count, const int32_t *axes,
                         uint32_t flags, ixv_array **out) {
    REQUIRE_OUT(out);
    unsigned bits;
    TRY(require_reduction(queue, src, count, axes, flags & ~IXV_ONE_BASED, &bits));
    TRY(require_op(op, 2));
    return ops_argreduce(queue, src, op, bits, first_position(flags), out);
}

ixv_error *ixv_argreduce_groups(ixv_queue *queue, ixv_array *src, ixv_array *index, int64_t extent,
                                int32_t op, uint32_t flags, ixv_array **values_out,
                                ixv_array **positions_out) {
    if (positions_out)
        *positions_out = NULL;
    REQUIRE_OUT(values_out);
    TRY(require_pointer(positions_out, "positions_out"));
    TRY(require_queue(queue));
    TRY(require_array(src, "src"));
    TRY(require_index(index, "index"));
    TRY(require_count(extent, "extent"));
    TRY(require_op(op, 2));
    TRY(require_flags(flags, VIEW_FLAGS));
    Grouping grouping = {src, index, extent, op, flags};
    return temporal_keep(ops_argreduce_groups(queue, &grouping, values_out, positions_out), src, values_out);
}

ixv_error *ixv_searchsorted(ixv_queue *queue, ixv_array *sorted, ixv_array *values, uint32_t flags,
                            ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_queue(queue));
    TRY(require_array(sorted, "sorted"));
    TRY(require_array(values, "values"));
    TRY(require_flags(flags, IXV_RIGHT | IXV_ONE_BASED));
    Rescaled keys, sought;
    TRY(temporal_align("searchsorted", sorted, values, &keys, &sought));
    return ops_search(queue, keys.array, sought.array, flags, out);
}

ixv_error *ixv_isin(ixv_queue *queue, ixv_array *a, ixv_array *set, uint32_t flags, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_queue(queue));
    TRY(require_array(a, "a"));
    TRY(require_array(set, "set"));
    TRY(require_flags(flags, 0));
    return ops_isin(queue, a, set, out);
}

ixv_error *ixv_unique(ixv_queue *queue, ixv_array *src, uint32_t flags, ixv_array **values_out,
                      ixv_array **first_out, ixv_array **inverse_out, ixv_array **counts_out) {
    Array **results[UNIQUE_RESULTS] = {values_out, first_out, inverse_out, counts_out};
    for (int k = 0; k < UNIQUE_RESULTS; k++)
        if (results[k])
            *results[k] = NULL;
    TRY(require_pointer(values_out, "values_out"));
    TRY(require_queue(queue));
    TRY(require_array(src, "src"));
    TRY(require_flags(flags, IXV_ONE_BASED));
    return temporal_keep(ops_unique(queue, src, first_position(flags), results), src, values_out);
}

static Error *require_compaction(const Queue *queue, const Array *src, const Array *mask, uint32_t flags) {
    TRY(require_queue(queue));
    TRY(require_array(src, "src"));
    TRY(require_array(mask, "mask"));
    return require_flags(flags, 0);
}

ixv_error *ixv_compact(ixv_queue *queue, ixv_array *dst, ixv_array *src, ixv_array *mask, uint32_t flags,
                       ixv_array **count_out) {
    REQUIRE_OUT(count_out);
    TRY(require_compaction(queue, src, mask, flags));
    TRY(require_array(dst, "dst"));
    TRY(temporal_check_store(dst, 0, src));
    return ops_compact(queue, dst, src, mask, count_out);
}

ixv_error *ixv_filter(ixv_queue *queue, ixv_array *src, ixv_array *mask, uint32_t flags, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_compaction(queue, src, mask, flags));
    return temporal_keep(ops_filter(queue, src, mask, out), src, out);
}
