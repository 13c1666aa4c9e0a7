#include "ops/grouped.h"

#include "base/memory.h"
#include "ops/radix.h"
#include "plan/derive.h"

/* Fewer elements than this are done sooner than they are regrouped. */
enum { MIN_GROUPED = 1 << 15 };

/* Whether only groups can give the result that was asked for. */
static bool needs_groups(const Queue *queue, const Plan *plan) {
    return plan->ordered && plan->store.repeats && !queue->stream->backend->keeps_order;
}

/* A host function's failure skips the elements after it in row-major order, so that order must stay. */
static bool may_want_groups(const Queue *queue, const Plan *plan) {
    if ((!plan->store.repeats && !plan->prepared) || plan_calls_host(plan))
        return false;
    Preference preference = queue->stream->preference;
    return preference ? preference == PREFER_GROUPED : shape_count(&plan->loop) >= MIN_GROUPED;
}

/* Lays out a sort of the keys in new scratch memory. `*scratch` is NULL if that cannot be spared. */
static Error *make_room(Queue *queue, const Plan *plan, const Groups *groups, Sort *sort, char **scratch) {
    *sort = (Sort){.keys = {.count = (u64)groups->count, .size = dtype_size(groups->key_dtype)},
                   .bits = sort_bits((u64)groups->limit),
                   .value_size = groups->gathers ? dtype_size(groups->order_dtype) : 0};
    size_t own = sort_scratch_size(sort), keys = sort_room(sort->keys.count, sort->keys.size);
    size_t size = own + 2 * keys + sort_room(sort->keys.count, sort->value_size);
    if (needs_groups(queue, plan))
        TRY(queue_scratch(queue, size, scratch));
    else if (!(*scratch = queue_spare_scratch(queue, size)))
        return NULL;
    sort->keys.data = *scratch + own;
    sort->keys_out = sort->keys.data + keys;
    sort->values_out = sort->keys_out + keys;
    return NULL;
}

static Error *run_grouped(Queue *queue, Plan *plan, Groups *groups, Plan *part, Pass *pass) {
    Sort sort;
    char *scratch = NULL;
    if (!groups->keys) {
        TRY(make_room(queue, plan, groups, &sort, &scratch));
        if (!scratch)
            return queue_run(queue, plan, pass);
    } else if (groups->order) {
        TRY(queue_use(queue, plan->prepared->parts[PREPARED_SORTED]->memory.buffer));
        TRY(queue_use(queue, plan->prepared->parts[PREPARED_ORDER]->memory.buffer));
    }

    /* A strict operation gets this far only if its indices are good. */
    uint32_t faulting = plan->faulting & ~(plan->strict ? plan->indices : 0);
    if (faulting & ~groups->tests && plan_derive_tests(plan, faulting, part)) {
        TRY(queue_run_joined(queue, part, pass));
        faulting = 0;
    }
    if (scratch) {
        groups_derive_keys(plan, groups, faulting, sort.keys.data, part);
        TRY(queue_run_joined(queue, part, pass));
        TRY(sort_run(queue, &sort, scratch));
        groups->keys = sort.keys_out;
        groups->order = groups->gathers ? sort.values_out : NULL;
    }
    groups_derive_plan(plan, groups, part);
    return queue_run(queue, part, pass);
}

Error *ops_run_stores(Queue *queue, Plan *plan, Pass *pass) {
    Stream *stream = queue->stream;
    bool needed = needs_groups(queue, plan);
    if (!needed && !may_want_groups(queue, plan))
        return queue_run(queue, plan, pass);
    Groups groups;
    groups_find(plan, stream->device, &groups);
    if (groups.count == 1) {
        plan->store.repeats = false;
        return queue_run(queue, plan, pass);
    }
    bool fits = groups_fit(plan);
    if (needed && !fits)
        return error_new(IXV_ERROR_LIMIT,
                         "the operation is too large to be ordered on a GPU. Evaluate a part of "
                         "its source first.");
    if (!fits || !(needed || stream->preference || stream->backend->wants_groups(stream, plan, &groups)))
        return queue_run(queue, plan, pass);
    Plan *part = memory_allocate(sizeof *part);
    if (!part)
        return needed ? error_no_memory() : queue_run(queue, plan, pass);
    Error *error = run_grouped(queue, plan, &groups, part, pass);
    memory_free(part);
    return error;
}
