#include "ops/sorting.h"

#include "array/expression.h"
#include "array/layout.h"
#include "array/view.h"
#include "ops/calls.h"
#include "ops/nulls.h"
#include "ops/radix.h"
#include "ops/result.h"
#include "ops/statement.h"
#include "passes/lower.h"

typedef struct Sorting {
    Queue *queue;
    const SortRequest *request;
    Pass pass;
    Array *results[SORT_RESULTS];

    /* Dense, on the queue's device. A comparator's keys have the type that it sees. */
    Array keys, sorted, places;
    int place_size; /* 0 if they are not needed */
} Sorting;

static Error *make_scratch(const Sorting *self, int dtype, Array *node) {
    return scratch_describe(node, self->queue, dtype, &self->request->keys->shape);
}

static Error *make_dense(Sorting *self) {
    const SortRequest *request = self->request;
    const Array *keys = request->keys, *result = self->results[SORTED_KEYS];
    int dtype = request->less ? dtype_computed(keys->dtype) : keys->dtype;
    if (result && result->dtype == dtype && !array_has_gaps(keys))
        TRY(layout_describe(&self->sorted, result->device, result->memory.data, dtype, &result->shape, NULL));
    else
        TRY(make_scratch(self, dtype, &self->sorted));
    if (request->values || request->results[SORTED_PLACES] || array_has_gaps(keys)) {
        TRY(make_scratch(self, place_dtype(keys->shape.sizes[0]), &self->places));
        self->place_size = dtype_size(self->places.dtype);
    }
    Array truths; /* any byte but 0 is the same bool */
    if (dtype == IXV_BOOL) {
        TRY(operator_describe(&truths, IXV_LOGICAL_OR, request->keys, request->keys));
        keys = &truths;
    }
    if (keys->dtype == dtype && layout_is_dense_on(keys, self->sorted.device)) {
        TRY(queue_use_memory(self->queue, keys));
        return layout_describe(&self->keys, keys->device, keys->memory.data, dtype, &keys->shape, NULL);
    }
    TRY(make_scratch(self, dtype, &self->keys));
    return ops_evaluate(self->queue, &self->keys, keys, &self->pass);
}

static Error *sort_by_radix(Sorting *self) {
    Sort sort = {.keys = keys_of(&self->keys),
                 .order = sort_order(self->keys.dtype, self->request->flags & IXV_DESCENDING),
                 .bits = 8 * dtype_size(self->keys.dtype),
                 .value_size = self->place_size,
                 .keys_out = self->sorted.memory.data,
                 .values_out = self->place_size ? self->places.memory.data : NULL};
    return sort_run(self->queue, &sort, NULL);
}

static Error *sort_by_merging(Sorting *self) {
    Queue *queue = self->queue;
    uint8_t dtype = (uint8_t)self->keys.dtype;
    Call less = call_describe(self->request->less, USE_VALUE, IXV_BOOL, 2, (uint8_t[]){dtype, dtype});
    TRY(calls_gather(queue, &less, NULL));
    MergeSort sort = {.less = &less,
                      .descending = self->request->flags & IXV_DESCENDING,
                      .keys = keys_of(&self->keys),
                      .value_size = self->place_size,
                      .keys_out = {self->sorted.memory.data},
                      .values_out = {self->place_size ? self->places.memory.data : NULL}};
    u64 count = sort.keys.count;
    size_t keys = sort_room(count, sort.keys.size), values = sort_room(count, sort.value_size);
    TRY(queue_scratch(queue, keys + values + (count / MIN_MERGE_TILE + 2) * sizeof(u64), &sort.keys_out[1]));
    sort.values_out[1] = sort.keys_out[1] + keys;
    sort.splits = (u64 *)(sort.values_out[1] + values);
    TRY(queue_start_pass(queue, true, &self->pass));
    Error *error = queue->stream->backend->keys.merge_sort(queue->stream, &sort, &self->pass);
    queue_end_pass(queue, &self->pass);
    return error;
}

static Error *describe_in_order(Sorting *self, Array *parent, Array *node) {
    return view_describe(node, parent, 1, (int32_t[]){0}, (Array *[]){&self->places},
                         IXV_INBOUNDS | VIEW_IS_OURS);
}

/* The skipped and null keys were sorted as zeros. A stable sort by one bit moves them behind all others. */
static Error *put_skipped_last(Sorting *self) {
    Array kept, dense, in_order, flags, flags_out, places;
    TRY(make_scratch(self, IXV_BOOL, &dense));
    TRY(ops_evaluate(self->queue, &dense, validity_describe(&kept, self->request->keys), &self->pass));
    TRY(describe_in_order(self, &dense, &in_order));
    TRY(make_scratch(self, IXV_BOOL, &flags));
    TRY(ops_evaluate(self->queue, &flags, &in_order, &self->pass));

    TRY(make_scratch(self, IXV_BOOL, &flags_out));
    TRY(make_scratch(self, self->places.dtype, &places));
    Sort sort = {.keys = keys_of(&flags),
                 .order = sort_order(IXV_U8, true),
                 .bits = 1,
                 .values = self->places.memory.data,
                 .value_size = self->place_size,
                 .keys_out = flags_out.memory.data,
                 .values_out = places.memory.data};
    TRY(sort_run(self->queue, &sort, NULL));
    self->places.memory.data = places.memory.data;
    return describe_in_order(self, &self->keys, &self->sorted);
}

static Error *finish_result(Sorting *self, Array *unsorted, Array **result) {
    Array in_order;
    TRY(ops_clear_if_dropped(self->queue, *result, &self->pass));
    if (!*result || !unsorted->has_nulls)
        return NULL;
    TRY(describe_in_order(self, unsorted, &in_order));
    return nulls_follow(self->queue, &self->pass, &in_order, result);
}

static Error *write_results(Sorting *self) {
    Array *const *results = self->results, base, source;
    if (results[SORTED_KEYS] && !array_same(results[SORTED_KEYS], &self->sorted))
        TRY(ops_evaluate(self->queue, results[SORTED_KEYS], &self->sorted, &self->pass));
    if (results[SORTED_PLACES]) {
        scalar_describe(&base, IXV_I64, &(i64){(self->request->flags & IXV_ONE_BASED) != 0}, false);
        TRY(operator_describe(&source, IXV_ADD, &self->places, &base));
        TRY(ops_evaluate(self->queue, results[SORTED_PLACES], &source, &self->pass));
    }
    if (results[SORTED_VALUES]) {
        TRY(describe_in_order(self, self->request->values, &source));
        TRY(ops_evaluate(self->queue, results[SORTED_VALUES], &source, &self->pass));
    }
    TRY(finish_result(self, self->request->values, &self->results[SORTED_VALUES]));
    return finish_result(self, self->request->keys, &self->results[SORTED_KEYS]);
}

static Error *sort_begun(Sorting *self) {
    const SortRequest *request = self->request;
    for (int k = 0; k < SORT_RESULTS; k++) {
        const Array *like = k == SORTED_VALUES ? request->values : request->keys;
        if (request->results[k])
            TRY(queue_new_array(self->queue, k == SORTED_PLACES ? IXV_I64 : like->dtype, &like->shape,
                                &self->results[k]));
    }
    TRY(make_dense(self));
    if (request->keys->shape.sizes[0] > 0) {
        TRY(request->less ? sort_by_merging(self) : sort_by_radix(self));
        TRY(array_has_gaps(request->keys) ? put_skipped_last(self) : NULL);
    }
    return write_results(self);
}

static Error *check_request(const SortRequest *request) {
    const Array *keys = request->keys, *values = request->values;
    if (keys->shape.ndim != 1)
        return error_new(IXV_ERROR_SHAPE, "the keys of a sort have one axis, but these have shape %s",
                         SHAPE_TEXT(&keys->shape));
    if (!request->less && dtype_family(keys->dtype) == FAMILY_COMPLEX)
        return error_new(IXV_ERROR_TYPE, "%s has no order, so sorting it needs a comparator",
                         dtype_name(keys->dtype));
    if (values && (values->shape.ndim == 0 || values->shape.sizes[0] != keys->shape.sizes[0]))
        return error_new(IXV_ERROR_SHAPE,
                         "values of shape %s do not have a row for each of the keys, of shape %s",
                         SHAPE_TEXT(&values->shape), SHAPE_TEXT(&keys->shape));
    TRY(plan_check_size(&keys->shape));
    return values ? plan_check_size(&values->shape) : NULL;
}

Error *ops_sort(Queue *queue, const SortRequest *request) {
    TRY(check_request(request));
    Sorting self = {.queue = queue, .request = request, .pass = ops_result_pass(VERB_SORT, request->keys)};
    self.pass.survives &= !(request->values && request->values->has_inbounds);
    TRY(queue_begin(queue));
    Error *error = queue_end(queue, sort_begun(&self));
    for (int k = 0; k < SORT_RESULTS; k++)
        if (error)
            handle_release(self.results[k]);
        else if (request->results[k])
            *request->results[k] = self.results[k];
    return error;
}
