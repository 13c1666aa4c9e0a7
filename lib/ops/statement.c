#include "ops/statement.h"

#include "array/layout.h"
#include "base/memory.h"
#include "ops/operands.h"
#include "plan/derive.h"
#include "plan/lower.h"

/* Only an operation's first pass counts it as dropped. */
static Error *run_pass(Queue *queue, Plan *plan, Pass *pass) {
    TRY(queue_run(queue, plan, pass));
    pass->counts = pass->strict = false;
    return NULL;
}

static Error *run_snapshot(Queue *queue, Plan *plan, int step, Plan *snapshot, Pass *pass) {
    TRY(plan_derive_snapshot(plan, step, snapshot));
    size_t size;
    char *data;
    TRY(layout_dense_size(snapshot->store.dtype, &snapshot->loop, &size));
    TRY(queue_scratch(queue, size, &data));
    plan_place_snapshot(plan, step, snapshot, data);
    return run_pass(queue, snapshot, pass);
}

static int find_overlap(const Plan *plan, int from) {
    while (from < plan->step_count && !plan_load_overlaps(plan, from))
        from++;
    return from;
}

/* Copies what the stores would overwrite, and tests a strict operation's indices. A fault in that test closes
 * the gate on the main pass, as it does on any later one. */
static Error *run_early_passes(Queue *queue, Plan *plan, int overlap, Plan *part, Pass *pass) {
    for (; overlap < plan->step_count; overlap = find_overlap(plan, overlap + 1))
        TRY(run_snapshot(queue, plan, overlap, part, pass));
    if (!plan->strict || !plan_derive_tests(plan, part))
        return NULL;
    pass->strict = true;
    return run_pass(queue, part, pass);
}

static Error *run_without_elements(Queue *queue, const Plan *plan, Plan *tests, Pass *pass) {
    if (!plan_derive_tests(plan, tests))
        return NULL;
    TRY(operands_gather(queue, tests));
    return run_pass(queue, tests, pass);
}

static Error *run_plan(Queue *queue, Plan *plan, Pass *pass) {
    bool empty = shape_count(&plan->loop) == 0;
    if (!empty)
        TRY(operands_gather(queue, plan));
    int overlap = empty ? 0 : find_overlap(plan, 0);
    if (empty || plan->strict || overlap < plan->step_count) {
        Plan *part = memory_allocate(sizeof *part);
        if (!part)
            return error_no_memory();
        Error *error = empty ? run_without_elements(queue, plan, part, pass)
                             : run_early_passes(queue, plan, overlap, part, pass);
        memory_free(part);
        TRY(error);
    }
    return empty ? NULL : run_pass(queue, plan, pass);
}

static Error *lower(const Queue *queue, const Array *dst, int op, const Array *src, Plan *plan) {
    return plan_lower(&(Statement){dst, src, op, queue->stream->device, queue->check_always}, plan);
}

Error *ops_store(Queue *queue, const Array *dst, int op, const Array *src) {
    Plan plan;
    TRY(lower(queue, dst, op, src, &plan));
    if (!op && array_same(dst, src))
        return NULL;
    Pass pass = {.verb = op ? VERB_UPDATE : VERB_ASSIGN, .op = (u8)op, .counts = true};
    TRY(queue_begin(queue));
    return queue_end(queue, run_plan(queue, &plan, &pass));
}

Error *ops_evaluate(Queue *queue, const Array *dst, const Array *src, Verb verb) {
    Plan plan;
    TRY(lower(queue, dst, 0, src, &plan));
    plan.store.zeroes = true;
    return run_plan(queue, &plan, &(Pass){.verb = (u8)verb, .counts = verb != VERB_READ});
}
