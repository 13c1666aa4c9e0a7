/* Short rows of plain memory, and positions, are moved by the back end. For any other source or destination
 * it lists the kept positions, and the rest is an ordinary assignment through those. */
#include "ops/compact.h"

#include "array/expression.h"
#include "array/layout.h"
#include "array/view.h"
#include "ops/compound.h"
#include "ops/nulls.h"
#include "ops/radix.h"
#include "ops/result.h"
#include "ops/selection.h"
#include "ops/statement.h"
#include "passes/lower.h"

enum { MAX_MOVED_BYTES = 64 }; /* of a row; an assignment shares longer ones among more threads */

typedef struct Compaction {
    Queue *queue;
    Pass pass;
    Selection selection;
    Array *src, *mask; /* with the mask's axes as one */
    Array flat_src, flat_mask;
    Array keys, kept; /* the positions plus one, or 0 past the last; and the source's view through them */
    Array present, column, written; /* the destination, masked where there is no key */
    Plan *plan;
} Compaction;

static Error *start(Compaction *self, Queue *queue, Array *src, Array *mask, Pass pass) {
    self->queue = queue;
    self->pass = pass;
    self->src = src;
    self->mask = mask;
    TRY(view_check_mask(mask));
    int axes = mask->shape.ndim;
    if (axes == 0 || axes > src->shape.ndim ||
        memcmp(mask->shape.sizes, src->shape.sizes, (size_t)axes * sizeof(int64_t)) != 0)
        return error_new(IXV_ERROR_SHAPE, "a mask of shape %s does not match the leading axes of shape %s",
                         SHAPE_TEXT(&mask->shape), SHAPE_TEXT(&src->shape));
    if (axes == 1)
        return NULL;
    Shape rows = {src->shape.ndim - axes + 1, {shape_count(&mask->shape)}};
    memcpy(rows.sizes + 1, src->shape.sizes + axes, (size_t)(rows.ndim - 1) * sizeof(int64_t));
    TRY(reshape_describe(self->src = &self->flat_src, src, &rows));
    return reshape_describe(self->mask = &self->flat_mask, mask, &(Shape){1, {rows.sizes[0]}});
}

static Shape with_rows(const Array *array, int64_t rows) {
    Shape shape = array->shape;
    shape.sizes[0] = rows;
    return shape;
}

/* Describes the move to a destination, if the back end can make it. */
static bool find_part(const Compaction *self, const Array *dst, Part *part) {
    const Array *src = self->src;
    Shape row = with_rows(dst, 1);
    *part = (Part){.kind = PART_FIXED, .width = (u64)(shape_count(&row) * dtype_size(dst->dtype))};
    if (dst->kind != NODE_MEMORY || !layout_is_dense(dst) || !part->width || part->width > MAX_MOVED_BYTES)
        return false;
    part->out = dst->memory.data;
    if (src->kind == NODE_COUNTER) {
        part->first = (u64)src->counter.first;
        return dtype_is_integer(dst->dtype) && part->width >= 4;
    }
    if (!layout_is_dense_on(src, dst->device))
        return false;
    part->in = src->memory.data;
    return src->dtype == dst->dtype && !layout_may_overlap(src, dst);
}

static Error *move_part(Compaction *self, const Array *dst, const Part *part) {
    TRY(queue_use_memory(self->queue, dst));
    TRY(part->in ? queue_use_memory(self->queue, self->src) : NULL);
    return selection_move(self->queue, &self->selection, part, 1, &self->pass);
}

/* Makes `kept`, over keys at `data`. */
static Error *describe_kept(Compaction *self, int64_t rows, char *data) {
    int dtype = place_dtype(self->src->shape.sizes[0]);
    TRY(layout_describe(&self->keys, self->queue->stream->device, data, dtype, &(Shape){1, {rows}}, NULL));
    return view_describe(&self->kept, self->src, 1, (int32_t[]){0}, (Array *[]){&self->keys},
                         IXV_SKIP | IXV_ONE_BASED | VIEW_IS_OURS);
}

static Error *list_kept(Compaction *self, int64_t rows) {
    Stream *stream = self->queue->stream;
    Part part = {.kind = PART_FIXED, .width = self->src->shape.sizes[0] <= UINT32_MAX ? 4 : 8, .first = 1};
    TRY(queue_scratch(self->queue, (size_t)rows * part.width, &part.out));
    TRY(describe_kept(self, rows, part.out));
    TRY(stream->backend->memory.zero(stream, part.out, (size_t)rows * part.width));
    return selection_move(self->queue, &self->selection, &part, 1, &self->pass);
}

/* A destination's own indices are tested only in the rows that are written. */
static Error *lower_assignment(Compaction *self, Array *dst) {
    if (dst->kind != NODE_MEMORY) {
        Shape column = {dst->shape.ndim, {dst->shape.sizes[0], 1, 1, 1, 1, 1, 1, 1}};
        TRY(reshape_describe(&self->column, &self->keys, &column));
        TRY(cast_describe(&self->present, &self->column, IXV_BOOL));
        TRY(masked_describe(&self->written, dst, &self->present));
        dst = &self->written;
    }
    Statement statement = {.dst = dst,
                           .src = &self->kept,
                           .device = self->queue->stream->device,
                           .check_always = self->queue->check_always,
                           .nulls = NULLS_FAULT};
    return plan_lower(&statement, self->plan);
}

static Error *write_count(Compaction *self, int64_t room, const Array *count) {
    Queue *queue = self->queue;
    RowCount job = {selection_kept(&self->selection), (u64)room, (i64 *)count->memory.data};
    TRY(queue_start_pass(queue, true, &self->pass));
    TRY(queue->stream->backend->rows.count(queue->stream, &job, &self->pass));
    queue_end_pass(queue, &self->pass);
    return NULL;
}

/* Of the rehearsal, so that memory which is not the device's is refused before the mask has run. */
static Error *check_memory(const Compaction *self) {
    for (int k = 0; k < self->plan->address_count; k++) {
        const Array *memory = self->plan->addresses[k].memory;
        if (memory && memory->memory.data != self->keys.memory.data &&
            device_same(memory->device, self->queue->stream->device))
            TRY(queue_use_memory(self->queue, memory));
    }
    return NULL;
}

static Error *compact_begun(Compaction *self, Array *dst, Array **count) {
    int64_t rows = dst->shape.sizes[0];
    Part part;
    TRY(check_memory(self));
    TRY(selection_by_mask(self->queue, self->mask, &self->pass, &self->selection));
    TRY(queue_new_array(self->queue, IXV_I64, &(Shape){0}, count));
    self->selection.room = (u64)rows;
    if (find_part(self, dst, &part)) {
        TRY(move_part(self, dst, &part));
    } else if (rows) {
        TRY(list_kept(self, rows));
        TRY(lower_assignment(self, dst));
        TRY(ops_run_plan(self->queue, self->plan, &self->pass));
        self->pass.joined = true;
    }
    return write_count(self, rows, *count);
}

/* The assignment is lowered once over keys that are never touched, so that it is refused before anything
 * runs. */
static Error *rehearse(Compaction *self, Array *dst) {
    static int64_t untouched;
    TRY(describe_kept(self, dst->shape.sizes[0], (char *)&untouched));
    return lower_assignment(self, dst);
}

Error *ops_compact(Queue *queue, Array *dst, Array *src, Array *mask, Array **count) {
    Compaction self;
    PLAN(plan);
    self.plan = &plan;
    TRY(start(&self, queue, src, mask, (Pass){.verb = VERB_COMPACT, .counts = true}));
    Shape wanted = with_rows(self.src, dst->shape.ndim ? dst->shape.sizes[0] : 0);
    if (!shape_same(&dst->shape, &wanted))
        return error_new(IXV_ERROR_SHAPE, "a destination of shape %s cannot hold the rows of shape %s",
                         SHAPE_TEXT(&dst->shape), SHAPE_TEXT(&self.src->shape));
    Array reachable, *result = NULL;
    TRY(slice_describe(&reachable, dst, 0, 0, lesser(wanted.sizes[0], self.src->shape.sizes[0]), 1));
    TRY(rehearse(&self, &reachable));
    TRY(queue_begin(queue));
    Error *error = queue_end(queue, compact_begun(&self, &reachable, &result));
    return ops_hand_over(error, result, count);
}

/* Writes whether a row that is kept has a null. Its faults come later, with its values. */
static Error *find_kept_nulls(Compaction *self, Array *any) {
    int64_t rows = self->src->shape.sizes[0];
    Array bytes, bits, column, valid, is_null, kept;
    TRY(layout_describe(&bytes, self->queue->stream->device, (void *)self->selection.chunks, IXV_U8,
                        &(Shape){1, {divide_up(rows, 8)}}, NULL));
    TRY(bits_describe(&bits, &bytes, 0, rows));
    bits.packed.immutable = true;
    TRY(reshape_describe(&column, &bits, &(Shape){self->src->shape.ndim, {rows, 1, 1, 1, 1, 1, 1, 1}}));
    TRY(operator_describe(&is_null, IXV_LOGICAL_NOT, validity_describe(&valid, self->src), NULL));
    TRY(is_null.inputs[0] != &valid ? operator_describe(&kept, IXV_AND, &is_null, &column)
                                    : masked_describe(&kept, &is_null, &column));
    TRY(scratch_describe(any, self->queue, IXV_BOOL, &(Shape){0}));
    Compound compound = {.queue = self->queue, .pass = self->pass};
    return compound_reduce(&compound, any, IXV_LOGICAL_OR, &kept, (1U << kept.shape.ndim) - 1, NULL,
                           READ_AGAIN);
}

static Error *filter_begun(Compaction *self, Array **result) {
    Queue *queue = self->queue;
    Part part;
    Array any = {0};
    b8 keeps_nulls = false;
    TRY(queue_require_waiting(queue, "ixv_filter"));
    TRY(selection_by_mask(queue, self->mask, &self->pass, &self->selection));
    TRY(self->src->has_nulls ? find_kept_nulls(self, &any) : NULL);
    TRY(queue_download(queue, &self->selection.room, selection_kept(&self->selection), sizeof(u64)));
    TRY(self->src->has_nulls ? queue_download(queue, &keeps_nulls, any.memory.data, sizeof keeps_nulls)
                             : NULL);
    Shape shape = with_rows(self->src, (int64_t)self->selection.room);
    TRY(queue_new_array(queue, self->src->dtype, &shape, result));
    self->pass = (Pass){.verb = VERB_FILTER_ROWS};
    if (find_part(self, *result, &part))
        return move_part(self, *result, &part);
    TRY(list_kept(self, shape.sizes[0]));
    TRY(ops_evaluate(queue, *result, &self->kept, &self->pass));
    return keeps_nulls ? nulls_follow(queue, &self->pass, &self->kept, result) : NULL;
}

Error *ops_filter(Queue *queue, Array *src, Array *mask, Array **out) {
    Compaction self;
    Array *result = NULL;
    TRY(start(&self, queue, src, mask, (Pass){.verb = VERB_FILTER}));
    TRY(plan_check_size(&src->shape));
    TRY(queue_begin(queue));
    Error *error = queue_end(queue, filter_begun(&self, &result));
    return ops_hand_over(error, result, out);
}
