#include "ops/scatter.h"

#include "base/memory.h"
#include "codegen/launch.h"
#include "ops/overwrite.h"
#include "ops/radix.h"
#include "ops/reorder.h"
#include "passes/arrange.h"
#include "passes/derive.h"
#include "passes/strategy.h"

/* Lays out a sort of the keys in new scratch memory. `*scratch` is NULL if that cannot be spared. */
static Error *make_room(Queue *queue, const Plan *plan, const Groups *groups, Sort *sort, char **scratch) {
    *sort = (Sort){.keys = {.count = (u64)groups->count, .size = dtype_size(groups->key_dtype)},
                   .bits = sort_bits((u64)groups->limit),
                   .value_size = groups->gathers ? dtype_size(groups->permutation_dtype) : 0};
    size_t own = sort_scratch_size(sort), keys = sort_room(sort->keys.count, sort->keys.size);
    size_t size = own + 2 * keys + sort_room(sort->keys.count, sort->value_size);
    if (strategy_must_group(plan, queue->stream->machine))
        TRY(queue_scratch(queue, size, scratch));
    else if (!(*scratch = queue_spare_scratch(queue, size)))
        return NULL;
    sort->keys.data = *scratch + own;
    sort->keys_out = sort->keys.data + keys;
    sort->values_out = sort->keys_out + keys;
    return NULL;
}

static Error *run_unless(Queue *queue, Plan *plan, unsigned ruled_out, Pass *pass);

/* Each tile of a long row runs an edge's steps again, so what those gather is first copied to the sorted
 * order. */
static Error *gather_edges(Queue *queue, Plan *grouped, Pass *pass) {
    Error *error = NULL;
    for (int k = 0; !error && k < grouped->step_count; k++) {
        char *data = groups_gather_often(grouped, k)
                         ? queue_spare_scratch(queue, (size_t)(grouped->loop.sizes[plan_key_axis(grouped)] *
                                                               dtype_size(grouped->steps[k].code.dtype)))
                         : NULL;
        Plan *snapshot = data ? plan_new_derived(grouped) : NULL;
        if (snapshot && !(error = plan_derive_snapshot(grouped, k, snapshot))) {
            plan_place_snapshot(grouped, k, snapshot, data);
            error = queue_run(queue, snapshot, pass);
        }
        memory_free(snapshot);
    }
    return error;
}

static Error *run_grouped(Queue *queue, Plan *plan, Groups *groups, Plan *derived, Pass *pass) {
    Sort sort;
    char *scratch = NULL;
    if (!groups->keys) {
        TRY(make_room(queue, plan, groups, &sort, &scratch));
        if (!scratch)
            return run_unless(queue, plan, 1U << STRATEGY_GROUPED, pass);
    } else if (groups->permutation) {
        TRY(queue_use(queue, plan->prepared->inputs[PREPARED_SORTED]->memory.buffer));
        TRY(queue_use(queue, plan->prepared->inputs[PREPARED_PERMUTATION]->memory.buffer));
        TRY(reorder_sources(queue, plan, groups));
    }

    /* A strict operation gets this far only if its indices are good. */
    uint32_t faulting = plan->faulting & ~(plan->strict ? plan->indices : 0);
    if (faulting & ~groups->tests && plan_derive_tests(plan, faulting, derived)) {
        TRY(queue_run_joined(queue, derived, pass));
        faulting = 0;
    }
    if (scratch) {
        groups_derive_keys(plan, groups, faulting, sort.keys.data, derived);
        TRY(queue_run_joined(queue, derived, pass));
        TRY(sort_run(queue, &sort, scratch));
        groups->keys = sort.keys_out;
        groups->permutation = groups->gathers ? sort.values_out : NULL;
    }
    /* A crew zeroes the rows that follow its keys, so a long gap would hold up the whole kernel. */
    bool clears =
        plan->overwritten && groups->prepared && groups->prepared->prepared.widest_gap < MAX_KEY_STEP;
    TRY(plan->overwritten && !clears ? overwrite_fill(queue, plan, pass) : NULL);
    groups_derive_plan(plan, groups, derived);
    derived->choice = plan->choice;
    derived->cleared_keys = clears ? groups->limit : 0;
    TRY(machine_is_gpu(queue->stream->machine) ? gather_edges(queue, derived, pass) : NULL);
    return ops_scatter(queue, derived, pass);
}

static Error *run_unless(Queue *queue, Plan *plan, unsigned ruled_out, Pass *pass) {
    Stream *stream = queue->stream;
    Groups groups;
    Choice choice =
        strategy_choose(plan, &(Request){stream->device, stream->machine, stream->asked, ruled_out}, &groups);
    /* Of a plan that follows keys, the reason to tell is why it does. */
    plan->choice = (Choice){choice.strategy, plan->keys == NO_ADDRESS ? choice.reason : plan->choice.reason};
    plan->seeks_hot_lines = strategy_seeks_hot_lines(plan, stream->asked);
    plan->stores[0].repeats &= groups.count != 1;
    if (choice.strategy == STRATEGY_PARTITIONED &&
        !(plan->scratch = queue_spare_scratch(queue, stream->backend->plans.scratch_size(stream, plan))))
        return run_unless(queue, plan, ruled_out | 1U << STRATEGY_PARTITIONED, pass);
    if (choice.strategy != STRATEGY_GROUPED || plan->keys != NO_ADDRESS)
        return queue_run(queue, plan, pass);
    if (!groups_fit(plan))
        return error_new(
            IXV_ERROR_LIMIT,
            "the operation is too large to be ordered or reproducible on a GPU. Evaluate a part of "
            "its source first.");
    Plan *derived = plan_new_derived(plan);
    if (!derived && !strategy_must_group(plan, stream->machine))
        return run_unless(queue, plan, 1U << STRATEGY_GROUPED, pass);
    Error *error = derived ? run_grouped(queue, plan, &groups, derived, pass) : error_no_memory();
    memory_free(derived);
    return error;
}

Error *ops_scatter(Queue *queue, Plan *plan, Pass *pass) {
    if (!plan->stores[0].repeats && !plan->addresses[plan->stores[0].address].term_count && !plan->prepared)
        return queue_run(queue, plan, pass);
    plan_order_axes(plan);
    return run_unless(queue, plan, 0, pass);
}
