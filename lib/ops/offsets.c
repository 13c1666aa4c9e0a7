#include "ops/offsets.h"

#include <inttypes.h>
#include <stdio.h>

#include "array/expression.h"
#include "array/layout.h"
#include "array/view.h"
#include "ops/compound.h"
#include "ops/prepare.h"
#include "ops/radix.h"
#include "ops/result.h"
#include "ops/scan.h"
#include "ops/statement.h"
#include "passes/lower.h"

typedef struct Offsets {
    Compound compound;
    Array dense; /* i64 or u64 */
    int64_t last, count, base;
    bool covers; /* they must span all the entries */
} Offsets;

/* Waits, and returns a fault if there is one. The offsets are in scratch memory, which outlasts that. */
static Error *read_offset(const Offsets *self, int64_t at, u64 *offset) {
    return queue_download(self->compound.queue, offset, (const u64 *)self->dense.memory.data + at,
                          sizeof *offset);
}

static Phrase phrase_of_offset(const Offsets *self, u64 offset) {
    Phrase phrase;
    bool negative = self->dense.dtype == IXV_I64 && (i64)offset < 0;
    (void)snprintf(phrase.text, sizeof phrase.text, "%s%" PRIu64, negative ? "-" : "",
                   negative ? 0 - offset : offset);
    return phrase;
}

/* The position of the first offset that is above the next, or `last` if none is. */
static Error *find_fall(Offsets *self, int64_t *fall) {
    Queue *queue = self->compound.queue;
    Array before, after, falls, positions, none, candidates, result;
    TRY(slice_describe(&before, &self->dense, 0, 0, self->last, 1));
    TRY(slice_describe(&after, &self->dense, 0, 1, self->last, 1));
    TRY(operator_describe(&falls, IXV_LESS, &after, &before));
    TRY(counter_describe(&positions, &falls.shape, 0, 0));
    TRY(where_describe(&candidates, &falls, &positions, number_describe(&none, self->last)));
    TRY(scratch_describe(&result, queue, IXV_I64, &(Shape){0}));
    TRY(compound_reduce(&self->compound, &result, IXV_MINIMUM, &candidates, 1, NULL, READ_FIRST));
    return queue_download(queue, fall, result.memory.data, sizeof *fall);
}

static Error *check_order(Offsets *self) {
    int64_t fall = self->last;
    u64 before, after;
    TRY(self->last ? find_fall(self, &fall) : NULL);
    if (fall == self->last)
        return NULL;
    TRY(read_offset(self, fall, &before));
    TRY(read_offset(self, fall + 1, &after));
    return error_new(IXV_ERROR_RANGE,
                     "offsets must not fall, but %s is followed by %s at position %" PRId64 "%s",
                     phrase_of_offset(self, before).text, phrase_of_offset(self, after).text,
                     fall + 1 + self->base, self->base ? ", counting from 1" : "");
}

static Error *check_ends(const Offsets *self) {
    u64 start, end, base = (u64)self->base, limit = base + (u64)self->count;
    TRY(read_offset(self, 0, &start));
    TRY(read_offset(self, self->last, &end));
    if (self->covers ? start != base : start < base || (self->dense.dtype == IXV_I64 && (i64)start < 0))
        return error_new(IXV_ERROR_RANGE, "the first offset is %s, but must be %" PRIu64 "%s",
                         phrase_of_offset(self, start).text, base, self->covers ? "" : " or more");
    if (self->covers ? end != limit : end > limit)
        return error_new(IXV_ERROR_RANGE,
                         "the last offset is %s, but with a `count` of %" PRId64 " it must be %" PRIu64 "%s",
                         phrase_of_offset(self, end).text, self->count, limit,
                         self->covers ? "" : " or less");
    return NULL;
}

/* An entry's group, counted from 1, is the number of offsets that are not past it. That is out of range for
 * an entry before the first offset, or from the last on. */
static Error *write_groups(Offsets *self, Array *groups) {
    Array marks, number;
    TRY(compound_store(&self->compound, groups, 0, number_describe(&number, 0), READ_FIRST));
    TRY(view_describe(&marks, groups, 1, (int32_t[]){0}, (Array *[]){&self->dense},
                      IXV_SKIP | (self->base ? IXV_ONE_BASED : 0)));
    scalar_describe(&number, IXV_U8, &(u8){1}, false);
    TRY(compound_store(&self->compound, &marks, IXV_ADD, &number, READ_FIRST));
    return scan_run(self->compound.queue, groups, IXV_ADD, 0, false, groups);
}

static Error *expand(Offsets *self, const Array *offsets, Array **groups) {
    Queue *queue = self->compound.queue;
    TRY(queue_require_waiting(queue, "ixv_prepare_offsets"));
    TRY(scratch_describe(&self->dense, queue, offsets->dtype == IXV_U64 ? IXV_U64 : IXV_I64,
                         &offsets->shape));
    TRY(ops_evaluate_plain(queue, &self->dense, offsets, &self->compound.pass));
    TRY(check_order(self));
    TRY(check_ends(self));
    TRY(queue_new_array(queue, place_dtype(self->last + 1), &(Shape){1, {self->count}}, groups));
    return write_groups(self, *groups);
}

Error *ops_prepare_offsets(Queue *queue, Array *offsets, int64_t count, uint32_t flags, Array **out) {
    if (!dtype_is_integer(offsets->dtype))
        return error_new(IXV_ERROR_TYPE, "offsets must be of an integer type, not %s",
                         dtype_name(offsets->dtype));
    if (offsets->shape.ndim != 1 || offsets->shape.sizes[0] == 0)
        return error_new(
            IXV_ERROR_SHAPE,
            "offsets have one axis, with one more than there are groups, but these have shape %s",
            SHAPE_TEXT(&offsets->shape));
    TRY(plan_check_size(&offsets->shape));
    TRY(plan_check_size(&(Shape){1, {count}}));
    Offsets self = {.compound = {.queue = queue, .pass = {.verb = VERB_PREPARE}},
                    .last = offsets->shape.sizes[0] - 1,
                    .count = count,
                    .base = (flags & IXV_ONE_BASED) != 0,
                    .covers = !(flags & IXV_SKIP)};
    TRY(queue_begin(queue));
    Array *groups = NULL;
    Error *error = queue_end(queue, expand(&self, offsets, &groups));
    error = error ? error : ops_prepare(queue, groups, self.last, IXV_ONE_BASED | (flags & IXV_SKIP), out);
    handle_release(groups);
    return error;
}
