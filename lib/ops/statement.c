#include "ops/statement.h"

#include "array/layout.h"
#include "base/memory.h"
#include "ops/accumulate.h"
#include "ops/operands.h"
#include "ops/teams.h"
#include "passes/derive.h"
#include "passes/lower.h"
#include "passes/overlap.h"

static Error *run_snapshot(Queue *queue, Plan *plan, int step, Plan *snapshot, Pass *pass) {
    TRY(plan_derive_snapshot(plan, step, snapshot));
    size_t size;
    char *data;
    TRY(layout_dense_size(snapshot->stores[0].dtype, &snapshot->loop, &size));
    TRY(queue_scratch(queue, size, &data));
    plan_place_snapshot(plan, step, snapshot, data);
    return queue_run(queue, snapshot, pass);
}

static int find_overlap(const Plan *plan, int from) {
    while (from < plan->step_count && !plan_load_overlaps(plan, from))
        from++;
    return from;
}

/* Copies what the stores would overwrite, and tests a strict operation's indices. A fault in that test closes
 * the gate on the main pass, as it does on any later one. */
static Error *run_early_passes(Queue *queue, Plan *plan, int overlap, Plan *derived, Pass *pass) {
    for (; overlap < plan->step_count; overlap = find_overlap(plan, overlap + 1))
        TRY(run_snapshot(queue, plan, overlap, derived, pass));
    if (!plan->strict || !plan_derive_tests(plan, plan->indices, derived))
        return NULL;
    pass->strict = true;
    TRY(queue_run(queue, derived, pass));
    pass->joined = false;
    return NULL;
}

static Error *run_without_elements(Queue *queue, const Plan *plan, Plan *tests, Pass *pass) {
    if (!plan_derive_tests(plan, plan->indices, tests))
        return NULL;
    TRY(operands_gather(queue, tests));
    return queue_run(queue, tests, pass);
}

Error *ops_run_plan(Queue *queue, Plan *plan, Pass *pass) {
    bool empty = shape_count(&plan->loop) == 0;
    if (!empty)
        TRY(operands_gather(queue, plan));
    int overlap = empty || !plan->store_count || plan->independent ? plan->step_count : find_overlap(plan, 0);
    if (empty || plan->strict || overlap < plan->step_count) {
        Plan *derived = plan_new_derived(plan);
        if (!derived)
            return error_no_memory();
        Error *error = empty ? run_without_elements(queue, plan, derived, pass)
                             : run_early_passes(queue, plan, overlap, derived, pass);
        memory_free(derived);
        TRY(error);
    }
    if (empty)
        return NULL;
    if (plan->fused)
        return ops_run_teams(queue, plan, pass);
    bool only_stores = plan->store_count && !plan_has_effects(plan);
    return only_stores ? ops_accumulate(queue, plan, pass) : queue_run(queue, plan, pass);
}

static Error *lower(const Queue *queue, const Array *dst, int op, const Array *src, bool ordered,
                    Plan *plan) {
    return plan_lower(
        &(Statement){dst, src, op, queue->stream->device, queue->check_always, .ordered = ordered}, plan);
}

Error *ops_store(Queue *queue, const Array *dst, int op, const Array *src, uint32_t flags) {
    PLAN(plan);
    TRY(lower(queue, dst, op, src, flags & IXV_ORDERED, &plan));
    if (!op && array_same(dst, src))
        return NULL;
    Pass pass = {.verb = op ? VERB_UPDATE : VERB_ASSIGN, .op = (u8)op, .counts = true};
    pass.survives = flags & IXV_NEVER_DROP && !dst->has_inbounds && !src->has_inbounds;
    TRY(queue_begin(queue));
    return queue_end(queue, ops_run_plan(queue, &plan, &pass));
}

Error *ops_assign(Queue *queue, const Array *dst, const Array *src, Pass *pass) {
    PLAN(plan);
    TRY(lower(queue, dst, 0, src, false, &plan));
    return ops_run_plan(queue, &plan, pass);
}

Error *ops_evaluate(Queue *queue, const Array *dst, const Array *src, Pass *pass) {
    PLAN(plan);
    TRY(lower(queue, dst, 0, src, false, &plan));
    plan.stores[0].zeroes = true;
    return ops_run_plan(queue, &plan, pass);
}
