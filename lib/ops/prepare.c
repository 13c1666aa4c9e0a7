#include "ops/prepare.h"

#include "array/layout.h"
#include "array/view.h"
#include "base/memory.h"
#include "ops/operands.h"
#include "ops/radix.h"
#include "passes/derive.h"
#include "passes/group.h"
#include "passes/lower.h"

enum { INPUTS = PREPARED_PERMUTATION + 1 };

typedef struct Preparation {
    Queue *queue;
    const Array *index;
    Prepared found;
    Array *inputs[INPUTS]; /* released at the end, when the result has retained those that it wants */

    /* The keys are those of an assignment through the index to bytes that are never touched, so the tests and
     * the fault are the ordinary ones. */
    Array target, view, zero;
    Plan *plan, *derived;
} Preparation;

static Error *lower_assignment(Preparation *self, Array *index, uint32_t flags) {
    static char untouched;
    Device device = self->queue->stream->device;
    TRY(layout_describe(&self->target, device, &untouched, IXV_U8, &(Shape){1, {self->found.extent}}, NULL));
    TRY(view_describe(&self->view, &self->target, 1, (int32_t[]){0}, &index, flags));
    scalar_describe(&self->zero, IXV_U8, &(u8){0}, false);
    TRY(plan_lower(
        &(Statement){.dst = &self->view, .src = &self->zero, .device = device, .check_always = true},
        self->plan));
    self->target.memory.data = NULL; /* so that the device is not asked about it */
    return NULL;
}

static Error *write_keys(Preparation *self) {
    Groups groups;
    if (!groups_fit(self->plan))
        return error_new(IXV_ERROR_LIMIT,
                         "the index is too large an expression to prepare. Evaluate it first.");
    TRY(operands_gather(self->queue, self->plan));
    groups_find(self->plan, self->queue->stream->device, &groups);
    TRY(queue_new_array(self->queue, groups.key_dtype, &self->index->shape, &self->inputs[PREPARED_KEYS]));
    groups_derive_keys(self->plan, &groups, self->plan->faulting, self->inputs[PREPARED_KEYS]->memory.data,
                       self->derived);
    return queue_run(self->queue, self->derived, &(Pass){.verb = VERB_PREPARE});
}

/* Waits, and returns a fault if there is one. */
static Error *describe_keys(Preparation *self, int input, KeyStats *stats) {
    Stream *stream = self->queue->stream;
    char *result;
    TRY(queue_scratch(self->queue, sizeof *stats, &result));
    TRY(stream->backend->keys.describe(stream, keys_of(self->inputs[input]), (KeyStats *)result));
    return queue_download(self->queue, stats, result, sizeof *stats);
}

static Error *sort_keys(Preparation *self) {
    Sort sort = {.keys = keys_of(self->inputs[PREPARED_KEYS]), .bits = sort_bits((u64)self->found.extent)};
    Shape flat = {1, {(int64_t)sort.keys.count}};
    int permutation_dtype = sort.keys.count <= UINT32_MAX ? IXV_U32 : IXV_U64;
    TRY(queue_new_array(self->queue, self->inputs[PREPARED_KEYS]->dtype, &flat,
                        &self->inputs[PREPARED_SORTED]));
    sort.keys_out = self->inputs[PREPARED_SORTED]->memory.data;
    if (2 * sort.keys.size + dtype_size(permutation_dtype) <= PREPARED_BYTES_EACH) {
        TRY(queue_new_array(self->queue, permutation_dtype, &flat, &self->inputs[PREPARED_PERMUTATION]));
        sort.values_out = self->inputs[PREPARED_PERMUTATION]->memory.data;
        sort.value_size = dtype_size(permutation_dtype);
    }
    return sort_run(self->queue, &sort, NULL);
}

/* There are no keys, but an index that the index is made from is tested all the same. */
static Error *examine_nothing(Preparation *self) {
    if (plan_derive_tests(self->plan, self->plan->indices, self->derived)) {
        TRY(operands_gather(self->queue, self->derived));
        TRY(queue_run(self->queue, self->derived, &(Pass){.verb = VERB_PREPARE}));
    }
    self->found.step = 1;
    self->found.sorted = true;
    return queue_download(self->queue, NULL, NULL, 0);
}

static Error *examine(Preparation *self) {
    TRY(queue_require_waiting(self->queue, "ixv_prepare"));
    if (shape_count(&self->index->shape) == 0)
        return examine_nothing(self);
    KeyStats stats;
    TRY(write_keys(self));
    TRY(describe_keys(self, PREPARED_KEYS, &stats));
    Prepared *found = &self->found;
    found->skips = stats.skips;
    found->sorted = !stats.descends;
    if (!stats.skips && !stats.uneven) {
        found->start = (int64_t)stats.first - 1;
        found->step = (int64_t)(stats.second - stats.first);
    }
    if (!found->sorted && !found->step) {
        TRY(sort_keys(self));
        TRY(describe_keys(self, PREPARED_SORTED, &stats));
    }
    found->most_repeats = (int64_t)stats.longest;
    found->widest_gap = greater((int64_t)stats.widest - 1, found->extent - (int64_t)stats.last);
    return NULL;
}

static Error *publish(const Preparation *self, Array **out) {
    static atomic_uint_least64_t published;
    Array node;
    array_start(&node, NODE_PREPARED, IXV_I64, &self->index->shape);
    node.prepared = self->found;
    node.prepared.id = ++published;
    int wanted = self->found.step ? 0 : self->inputs[PREPARED_PERMUTATION] ? INPUTS : 1;
    for (int k = 0; k < wanted; k++)
        array_attach(&node, self->inputs[k]);
    node.depth = node.uses = 1;
    node.has_skips = self->found.skips;
    node.has_nulls = self->found.skips && self->index->has_nulls;
    node.device = self->queue->stream->device;
    return array_publish(&node, out);
}

Error *ops_prepare(Queue *queue, Array *index, int64_t extent, uint32_t flags, Array **out) {
    PLAN(plan);
    Preparation self = {.queue = queue,
                        .index = index,
                        .found = {.extent = extent, .mode = flags & IXV_MODE_MASK},
                        .plan = &plan};
    TRY(lower_assignment(&self, index, flags));
    self.derived = plan_new_derived(&plan);
    Error *error = self.derived ? queue_begin(queue) : error_no_memory();
    error = error ? error : queue_end(queue, examine(&self));
    error = error ? error : publish(&self, out);
    for (int k = 0; k < INPUTS; k++)
        handle_release(self.inputs[k]);
    memory_free(self.derived);
    return error;
}
