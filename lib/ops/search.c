#include "ops/search.h"

#include "array/expression.h"
#include "ops/compound.h"
#include "ops/nulls.h"
#include "ops/radix.h"
#include "ops/result.h"
#include "passes/lower.h"

typedef struct Searching {
    Compound compound;
    Array *sorted, *values;
    int key_dtype, value_dtype; /* that they are compared in */
    uint32_t flags;
} Searching;

/* A signed integer and a u64 would meet in f64, which rounds them, so each keeps its sign. */
static Error *find_dtypes(Searching *self) {
    int keys = self->sorted->dtype, values = self->values->dtype;
    if (dtype_family(keys) == FAMILY_COMPLEX || dtype_family(values) == FAMILY_COMPLEX)
        return error_new(IXV_ERROR_TYPE,
                         "complex numbers have no order, so %s cannot be searched for among %s",
                         dtype_name(values), dtype_name(keys));
    Array key, less;
    scalar_describe(&key, keys, &(Value){.words = {0}}, false);
    TRY(operator_describe(&less, IXV_LESS, &key, self->values));
    self->key_dtype = self->value_dtype = less.operation.operand_dtype;
    if (dtype_is_integer(keys) && dtype_is_integer(values) && !dtype_is_integer(self->key_dtype)) {
        self->key_dtype = keys == IXV_U64 ? IXV_U64 : IXV_I64;
        self->value_dtype = values == IXV_U64 ? IXV_U64 : IXV_I64;
    }
    return NULL;
}

static Array *greatest_describe(Array *node, int dtype) {
    if (dtype_is_integer(dtype))
        return initial_describe(node, IXV_MINIMUM, dtype);
    scalar_describe(node, IXV_F32, &(f32){NAN}, false);
    return node;
}

/* They stood in as the greatest key, but come after even that. */
static Error *stop_before_nulls(Searching *self, const Array *result) {
    Array valid, count, base, last;
    TRY(scratch_describe(&count, self->compound.queue, IXV_I64, &(Shape){0}));
    TRY(compound_reduce(&self->compound, &count, IXV_ADD, validity_describe(&valid, self->sorted), 1, NULL,
                        READ_AGAIN));
    TRY(operator_describe(&last, IXV_ADD, &count,
                          number_describe(&base, (self->flags & IXV_ONE_BASED) != 0)));
    return compound_store(&self->compound, result, IXV_MINIMUM, &last, READ_FIRST);
}

static Error *search_begun(Searching *self, Array *result) {
    Compound *compound = &self->compound;
    Stream *stream = compound->queue->stream;
    Array keys, values, greatest, kept;
    TRY(compound_make_dense(compound, self->sorted, self->key_dtype,
                            greatest_describe(&greatest, self->key_dtype), &keys));
    TRY(compound_make_dense(compound, self->values, self->value_dtype, NULL, &values));
    Search job = {.keys = keys_of(&keys),
                  .values = keys_of(&values),
                  .order = sort_order(self->key_dtype, false),
                  .right = self->flags & IXV_RIGHT,
                  .signs_differ = self->key_dtype != self->value_dtype,
                  .first = (self->flags & IXV_ONE_BASED) != 0,
                  .out = (i64 *)result->memory.data};
    if (!job.values.count)
        return NULL;
    TRY(stream->backend->keys.search(stream, &job));
    TRY(self->sorted->has_nulls ? stop_before_nulls(self, result) : NULL);
    if (!compound->skips)
        return compound_finish(compound, result);
    /* This is the result, but skipped wherever the values are. */
    TRY(where_describe(&kept, self->values, result, result));
    return compound_evaluate(compound, result, &kept, NULL, READ_AGAIN);
}

Error *ops_search(Queue *queue, Array *sorted, Array *values, uint32_t flags, Array **out) {
    if (sorted->shape.ndim != 1)
        return error_new(IXV_ERROR_SHAPE, "`sorted` must have one axis, but has shape %s",
                         SHAPE_TEXT(&sorted->shape));
    Searching self = {.compound = {.queue = queue, .pass = ops_result_pass(VERB_SEARCH, sorted)},
                      .sorted = sorted,
                      .values = values,
                      .flags = flags};
    self.compound.pass.survives &= !values->has_inbounds;
    TRY(find_dtypes(&self));
    TRY(plan_check_size(&sorted->shape));
    TRY(plan_check_size(&values->shape));
    TRY(queue_begin(queue));
    Array *result = NULL;
    Error *error = queue_new_array(queue, IXV_I64, &values->shape, &result);
    error = error ? error : search_begun(&self, result);
    error = error ? error : nulls_follow(queue, &self.compound.pass, values, &result);
    return ops_hand_over(queue_end(queue, error), result, out);
}
