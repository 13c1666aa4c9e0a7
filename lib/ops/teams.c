#include "ops/teams.h"

#include "array/layout.h"
#include "array/view.h"
#include "base/memory.h"
#include "ops/accumulate.h"
#include "passes/follow.h"
#include "passes/lower.h"
#include "passes/spill.h"

static Error *give_memory(Queue *queue, Array *list) {
    size_t size;
    TRY(layout_dense_size(list->dtype, &list->shape, &size));
    return queue_scratch(queue, size, &list->memory.data);
}

/* It shares the kernel's serial, so a bad index there does not drop it. */
static Error *apply(Queue *queue, Spill *spill, Pass *pass) {
    Array view;
    TRY(view_describe(&view, &spill->target, 1, (int32_t[]){0}, (Array *[]){&spill->keys},
                      IXV_SKIP | IXV_ONE_BASED));
    PLAN(plan);
    TRY(plan_lower(
        &(Statement){&view, &spill->values, spill->op, queue->stream->device, .flags = spill->flags}, &plan));
    pass->joined = true;
    return ops_accumulate(queue, &plan, pass);
}

static Error *run_kernel(Queue *queue, Plan *plan, bool has_spilled, Pass *pass) {
    const Stream *stream = queue->stream;
    int steps = plan->step_count;
    TRY(follow_and_choose(plan, &(Request){stream->device, stream->machine, stream->asked, 0}, has_spilled));
    /* Only following a prepared index adds steps. */
    for (int k = PREPARED_SORTED; plan->step_count > steps && k <= PREPARED_PERMUTATION; k++)
        TRY(queue_use(queue, plan->prepared->inputs[k]->memory.buffer));
    return queue_run(queue, plan, pass);
}

static Error *run_spilling(Queue *queue, Plan *plan, const int *leads, int count, Spill *spills, Pass *pass) {
    for (int k = 0; k < count; k++) {
        TRY(spill_describe(plan, &plan->stores[leads[k]], queue->stream->device, &spills[k]));
        TRY(give_memory(queue, &spills[k].keys));
        TRY(give_memory(queue, &spills[k].values));
        TRY(spill_team(plan, leads[k], &spills[k]));
    }
    TRY(run_kernel(queue, plan, true, pass));
    for (int k = 0; k < count; k++)
        TRY(apply(queue, &spills[k], pass));
    return NULL;
}

Error *ops_run_teams(Queue *queue, Plan *plan, Pass *pass) {
    int leads[MAX_FUSED], count = 0;
    for (int k = 0; k < plan->store_count; k++)
        if (spill_is_needed(plan, &plan->stores[k], machine_is_gpu(queue->stream->machine)))
            leads[count++] = k;
    if (!count)
        return run_kernel(queue, plan, false, pass);
    Spill *spills = memory_allocate((size_t)count * sizeof *spills);
    Error *error = spills ? run_spilling(queue, plan, leads, count, spills, pass) : error_no_memory();
    memory_free(spills);
    return error;
}
