/* Reducing, sorting and compacting. */
#include "api/require.h"
#include "ops/compact.h"
#include "ops/reduce.h"
#include "ops/sorting.h"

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
    return ops_reduce(queue, src, &(Combiner){.op = op}, bits, out);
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
    return ops_sort(queue, &(SortRequest){keys, NULL, less, flags, {[SORTED_KEYS] = out}});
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
    return ops_sort(
        queue,
        &(SortRequest){keys, values, less, flags, {[SORTED_KEYS] = keys_out, [SORTED_VALUES] = values_out}});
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
    return ops_compact(queue, dst, src, mask, count_out);
}

ixv_error *ixv_filter(ixv_queue *queue, ixv_array *src, ixv_array *mask, uint32_t flags, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_compaction(queue, src, mask, flags));
    return ops_filter(queue, src, mask, out);
}
