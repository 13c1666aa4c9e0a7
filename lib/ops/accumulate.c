#include "ops/accumulate.h"

#include "array/layout.h"
#include "base/memory.h"
#include "ops/radix.h"
#include "ops/scatter.h"
#include "passes/accumulator.h"
#include "passes/strategy.h"

enum {
    MIN_CONTENDED = 1 << 10, /* fewer updates of one element are exchanged in the time of two more launches */
    FEW_REPEATS = 32,

    /* A mirror is as fast as finding leaders up to this many accumulators for each update. */
    MAX_MIRRORED = 8,
    MAX_MIRRORED_BY_ROWS = 2,
    LONG_ROW = 8,
    FREE_TO_MIRROR = 1 << 18, /* elements: a GPU copies them in the time of the launches that this saves */
};

/* A sum in half precision would stall: in bf16, 256 + 1 is 256. */
static bool needs_accumulators(const Plan *plan) {
    return !dtype_is_integer(plan->stores[0].dtype) && plan_aggregator(plan) == IXV_ADD;
}

/* A GPU has no instruction that updates fewer than 4 bytes, and a loop of compare-and-swap on a hot element
 * takes time in the square of the threads. Minima and the like soon stop changing it, and so leave the loop.
 */
static bool gains_by_accumulators(const Queue *queue, const Plan *plan) {
    int aggregator = plan_aggregator(plan);
    return machine_is_gpu(queue->stream->machine) && shape_count(&plan->loop) >= MIN_CONTENDED &&
           (aggregator == IXV_ADD || aggregator == IXV_MULTIPLY || aggregator == IXV_XOR) &&
           !(plan->prepared && plan->prepared->prepared.most_repeats <= FEW_REPEATS);
}

static bool can_mirror(const Queue *queue, const Plan *plan, const Groups *groups) {
    int64_t length = plan_target_span(plan).length;
    int64_t each = groups->row >= LONG_ROW ? MAX_MIRRORED_BY_ROWS : MAX_MIRRORED;
    return length <= each * shape_count(&plan->loop) ||
           (length <= FREE_TO_MIRROR && machine_is_gpu(queue->stream->machine));
}

/* `*data` is NULL if the plan can do without, and it cannot be had at once. */
static Error *take_scratch(Queue *queue, const Plan *plan, size_t size, char **data) {
    if (needs_accumulators(plan) || queue->in_flight.capture)
        return queue_scratch(queue, size, data);
    *data = queue_spare_scratch(queue, size);
    return NULL;
}

static Error *make_mirror(Queue *queue, const Plan *plan, Accumulators *self, char **scratch) {
    const Array *target = self->target.memory;
    int dtype = accumulator_dtype(plan);
    Span span = plan_target_span(plan);
    self->saved = sort_room((u64)span.length, dtype_size(dtype));
    TRY(take_scratch(queue, plan, 2 * self->saved, scratch));
    self->groups.keys = NULL;
    return *scratch
               ? layout_describe(&self->memory, target->device, *scratch - span.lowest * dtype_size(dtype),
                                 dtype, &target->shape, target->memory.strides)
               : NULL;
}

/* The scratch has the keys, their leaders, the table that finds those, and the accumulators. */
static Error *make_rows(Queue *queue, Plan *plan, Accumulators *rows, Plan *derived, Pass *pass,
                        char **scratch) {
    Groups *groups = &rows->groups;
    if (dtype_size(groups->permutation_dtype) > dtype_size(groups->key_dtype))
        groups->key_dtype = groups->permutation_dtype;
    Keys keys = {.count = (u64)groups->count, .size = dtype_size(groups->key_dtype)};
    int dtype = accumulator_dtype(plan);
    Shape all = {1, {shape_count(&plan->loop)}};
    size_t room = sort_room(keys.count, keys.size), tables = (2 + SLOTS_FOR_EACH_KEY) * room;
    rows->saved = sort_room((u64)all.sizes[0], dtype_size(dtype));
    TRY(take_scratch(queue, plan, tables + 2 * rows->saved, scratch));
    if (!*scratch)
        return NULL;
    groups->keys = keys.data = *scratch;
    rows->leaders = *scratch + room;
    TRY(layout_describe(&rows->memory, queue->stream->device, *scratch + tables, dtype, &all, NULL));

    groups_derive_keys(plan, groups, 0, keys.data, derived);
    TRY(queue_run_joined(queue, derived, pass));
    plan->prepared = NULL; /* which says nothing about the leaders */
    Stream *stream = queue->stream;
    TRY(stream->backend->memory.zero(stream, *scratch + 2 * room, SLOTS_FOR_EACH_KEY * room));
    return stream->backend->keys.find_leaders(stream, &(Leaders){keys, rows->leaders, *scratch + 2 * room});
}

static Error *run_through(Queue *queue, Plan *plan, Accumulators *accumulators, Plan *derived, Pass *pass) {
    accumulators->target = plan->addresses[plan->stores[0].address];
    groups_find_unsorted(plan, &accumulators->groups);
    char *scratch = NULL;
    if (accumulators->groups.count > 1)
        TRY(can_mirror(queue, plan, &accumulators->groups)
                ? make_mirror(queue, plan, accumulators, &scratch)
                : make_rows(queue, plan, accumulators, derived, pass, &scratch));
    if (!scratch)
        return ops_scatter(queue, plan, pass);
    accumulators_derive_copy(plan, accumulators, false, derived);
    TRY(queue_run_joined(queue, derived, pass));
    accumulators_derive_copy(plan, accumulators, true, derived);
    accumulators_redirect(accumulators, plan);
    TRY(ops_scatter(queue, plan, pass));
    return queue_run(queue, derived, pass); /* still joined, so a bad index does not drop it */
}

Error *ops_accumulate(Queue *queue, Plan *plan, Pass *pass) {
    const Store *store = plan->stores;
    if (dtype_size(store->dtype) >= 4 || plan->store_count > 1 || !store->repeats ||
        plan->order == ORDER_LOOP || strategy_must_group(plan, queue->stream->machine) ||
        !plan_aggregator(plan) || !(needs_accumulators(plan) || gains_by_accumulators(queue, plan)) ||
        shape_count(&plan->addresses[store->address].memory->shape) == 0)
        return ops_scatter(queue, plan, pass);
    if (!groups_fit(plan))
        return needs_accumulators(plan)
                   ? error_new(IXV_ERROR_LIMIT,
                               "the operation is too large to be summed in a wider type than %s. "
                               "Evaluate a part of its source first.",
                               dtype_name(store->dtype))
                   : ops_scatter(queue, plan, pass);
    Accumulators accumulators;
    Plan *derived = plan_new_derived(plan);
    Error *error = derived ? run_through(queue, plan, &accumulators, derived, pass) : error_no_memory();
    memory_free(derived);
    return error;
}
