#include "ops/unique.h"

#include "array/expression.h"
#include "array/layout.h"
#include "array/view.h"
#include "ops/compound.h"
#include "ops/nulls.h"
#include "ops/radix.h"
#include "ops/result.h"
#include "ops/scan.h"
#include "ops/selection.h"
#include "passes/lower.h"

typedef struct Distinct {
    Compound compound;
    Array *src;
    int64_t first;
    Array **const *wanted;
    Array *results[UNIQUE_RESULTS];
    int place_dtype;

    /* Dense vectors, with an entry for each element that is not skipped. */
    Array keys, sorted;
    Array places; /* in the source, of the sorted keys; until then of the keys, or with no data */
    Array heads;  /* whether each sorted key starts a run */

    Array starts; /* of the runs, and then the end of the last */
} Distinct;

static Error *make_vector(const Distinct *self, Array *node, int dtype, int64_t count) {
    return scratch_describe(node, self->compound.queue, dtype, &(Shape){1, {count}});
}

/* Waits, and returns a fault if there is one. */
static Error *select_and_count(Distinct *self, const Array *mask, Selection *selection) {
    Queue *queue = self->compound.queue;
    TRY(selection_by_mask(queue, mask, &self->compound.pass, selection));
    return queue_download(queue, &selection->room, selection_kept(selection), sizeof(u64));
}

/* Moves the selected elements of dense memory, or with NULL their positions. */
static Error *move_selected(Distinct *self, const Selection *selection, const Array *from, const Array *to) {
    Part part = {.kind = PART_FIXED,
                 .width = (u64)dtype_size(to->dtype),
                 .in = from ? from->memory.data : NULL,
                 .out = to->memory.data};
    return selection_move(self->compound.queue, selection, &part, 1, &self->compound.pass);
}

static Error *leave_out_skipped(Distinct *self) {
    Array present, marks, flat, all = self->keys;
    Selection selection;
    TRY(scratch_describe(&marks, self->compound.queue, IXV_BOOL, &self->src->shape));
    TRY(compound_evaluate(&self->compound, &marks, validity_describe(&present, self->src), NULL, READ_AGAIN));
    TRY(reshape_describe(&flat, &marks, &all.shape));
    TRY(select_and_count(self, &flat, &selection));
    TRY(make_vector(self, &self->keys, all.dtype, (int64_t)selection.room));
    TRY(make_vector(self, &self->places, self->place_dtype, (int64_t)selection.room));
    TRY(move_selected(self, &selection, &all, &self->keys));
    return move_selected(self, &selection, NULL, &self->places);
}

static Error *gather_keys(Distinct *self) {
    Array *src = self->src, truths, dense;
    if (src->dtype == IXV_BOOL) /* any byte but 0 is the same bool */
        TRY(operator_describe(src = &truths, IXV_LOGICAL_OR, self->src, self->src));
    TRY(compound_make_dense(&self->compound, src, src->dtype, NULL, &dense));
    TRY(reshape_describe(&self->keys, &dense, &(Shape){1, {shape_count(&src->shape)}}));
    return array_has_gaps(src) ? leave_out_skipped(self) : NULL;
}

static Error *sort_keys(Distinct *self) {
    int dtype = self->keys.dtype;
    int64_t count = self->keys.shape.sizes[0];
    Sort sort = {
        .keys = keys_of(&self->keys), .order = sort_order(dtype, false), .bits = 8 * dtype_size(dtype)};
    TRY(make_vector(self, &self->sorted, dtype, count));
    sort.keys_out = self->sorted.memory.data;
    if (self->wanted[UNIQUE_FIRST] || self->wanted[UNIQUE_INVERSE]) {
        sort.values = self->places.memory.data;
        TRY(make_vector(self, &self->places, self->place_dtype, count));
        sort.value_size = dtype_size(self->place_dtype);
        sort.values_out = self->places.memory.data;
    }
    return count ? sort_run(self->compound.queue, &sort, NULL) : NULL;
}

/* A NaN differs from everything, but only NaNs come after it. */
static Error *mark_heads(Distinct *self) {
    int64_t count = self->sorted.shape.sizes[0];
    Array before, after, differs, is_number, changes, part, truth;
    TRY(make_vector(self, &self->heads, IXV_BOOL, count));
    if (!count)
        return NULL;
    scalar_describe(&truth, IXV_BOOL, &(b8){1}, false);
    TRY(slice_describe(&part, &self->heads, 0, 0, 1, 1));
    TRY(compound_store(&self->compound, &part, 0, &truth, READ_FIRST));
    TRY(slice_describe(&before, &self->sorted, 0, 0, count - 1, 1));
    TRY(slice_describe(&after, &self->sorted, 0, 1, count - 1, 1));
    TRY(operator_describe(&differs, IXV_NOT_EQUAL, &before, &after));
    TRY(operator_describe(&is_number, IXV_EQUAL, &before, &before));
    TRY(operator_describe(&changes, IXV_AND, &differs, &is_number));
    TRY(slice_describe(&part, &self->heads, 0, 1, count - 1, 1));
    return compound_store(&self->compound, &part, 0, &changes, READ_FIRST);
}

static Error *describe_through(Array *node, Array *parent, Array *index) {
    return view_describe(node, parent, 1, (int32_t[]){0}, &index, IXV_INBOUNDS | IXV_UNIQUE | VIEW_IS_OURS);
}

static Error *store_sum(Distinct *self, const Array *dst, Array *src, int64_t number) {
    Array scalar, sum;
    TRY(operator_describe(&sum, IXV_ADD, src, number_describe(&scalar, number)));
    return compound_store(&self->compound, dst, 0, &sum, READ_FIRST);
}

/* The sort is stable, so the head of a run came first. */
static Error *write_first(Distinct *self, const Array *result) {
    Array starts, places;
    TRY(slice_describe(&starts, &self->starts, 0, 0, result->shape.sizes[0], 1));
    TRY(describe_through(&places, &self->places, &starts));
    return store_sum(self, result, &places, self->first);
}

static Error *write_inverse(Distinct *self, Array *result) {
    Array runs, flat, in_order, none;
    TRY(make_vector(self, &runs, self->place_dtype, self->heads.shape.sizes[0]));
    TRY(scan_run(self->compound.queue, &self->heads, IXV_ADD, 0, false, &runs));
    if (array_has_gaps(self->src))
        TRY(compound_store(&self->compound, result, 0, number_describe(&none, self->first - 1), READ_FIRST));
    TRY(reshape_describe(&flat, result, &(Shape){1, {shape_count(&result->shape)}}));
    TRY(describe_through(&in_order, &flat, &self->places));
    return store_sum(self, &in_order, &runs, self->first - 1);
}

static Error *write_counts(Distinct *self, const Array *result) {
    int64_t runs = result->shape.sizes[0];
    Array last, count, starts, ends, lengths;
    TRY(slice_describe(&last, &self->starts, 0, runs, 1, 1));
    TRY(compound_store(&self->compound, &last, 0, number_describe(&count, self->heads.shape.sizes[0]),
                       READ_FIRST));
    TRY(slice_describe(&starts, &self->starts, 0, 0, runs, 1));
    TRY(slice_describe(&ends, &self->starts, 0, 1, runs, 1));
    TRY(operator_describe(&lengths, IXV_SUBTRACT, &ends, &starts));
    return compound_store(&self->compound, result, 0, &lengths, READ_FIRST);
}

static Error *unique_begun(Distinct *self) {
    Queue *queue = self->compound.queue;
    Selection selection;
    TRY(queue_require_waiting(queue, "ixv_unique"));
    TRY(gather_keys(self));
    TRY(sort_keys(self));
    TRY(mark_heads(self));
    TRY(select_and_count(self, &self->heads, &selection));

    Shape runs = {1, {(int64_t)selection.room}};
    Array **results = self->results;
    for (int k = 0; k < UNIQUE_RESULTS; k++)
        if (self->wanted[k])
            TRY(queue_new_array(queue, k == UNIQUE_VALUES ? self->src->dtype : IXV_I64,
                                k == UNIQUE_INVERSE ? &self->src->shape : &runs, &results[k]));
    TRY(move_selected(self, &selection, &self->sorted, results[UNIQUE_VALUES]));
    if (results[UNIQUE_FIRST] || results[UNIQUE_COUNTS]) {
        TRY(make_vector(self, &self->starts, self->place_dtype, runs.sizes[0] + 1));
        TRY(move_selected(self, &selection, NULL, &self->starts));
    }
    TRY(results[UNIQUE_FIRST] ? write_first(self, results[UNIQUE_FIRST]) : NULL);
    if (results[UNIQUE_INVERSE]) {
        TRY(write_inverse(self, results[UNIQUE_INVERSE]));
        TRY(nulls_follow(queue, &self->compound.pass, self->src, &results[UNIQUE_INVERSE]));
    }
    return results[UNIQUE_COUNTS] ? write_counts(self, results[UNIQUE_COUNTS]) : NULL;
}

Error *ops_unique(Queue *queue, Array *src, int64_t first, Array **const *out) {
    if (dtype_family(src->dtype) == FAMILY_COMPLEX)
        return error_new(IXV_ERROR_TYPE, "%s has no order, so its distinct elements cannot be sorted",
                         dtype_name(src->dtype));
    TRY(plan_check_size(&src->shape));
    Distinct self = {.compound = {.queue = queue, .pass = {.verb = VERB_UNIQUE}},
                     .src = src,
                     .first = first,
                     .wanted = out,
                     .place_dtype = place_dtype(shape_count(&src->shape))};
    TRY(queue_begin(queue));
    Error *error = queue_end(queue, unique_begun(&self));
    for (int k = 0; k < UNIQUE_RESULTS; k++)
        error = out[k] ? ops_hand_over(error, self.results[k], out[k]) : error;
    return error;
}
