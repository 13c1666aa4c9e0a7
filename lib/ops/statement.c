#include "ops/statement.h"

#include "ops/accumulate.h"
#include "ops/early.h"
#include "ops/few.h"
#include "ops/operands.h"
#include "ops/overwrite.h"
#include "ops/teams.h"
#include "passes/lower.h"
#include "passes/strategy.h"

Error *ops_run_plan(Queue *queue, Plan *plan, Pass *pass) {
    if (shape_count(&plan->loop) == 0) {
        TRY(ops_run_empty(queue, plan, pass));
        pass->joined |=
            plan->overwritten && !plan->strict; /* so that its own bad index does not drop the fill */
        return plan->overwritten ? overwrite_fill(queue, plan, pass) : NULL;
    }
    TRY(operands_gather(queue, plan));
    TRY(ops_run_early(queue, plan, pass));
    plan->segmented = !plan->fused && strategy_segments(plan, queue->stream->device, queue->stream->machine);
    TRY(plan->overwritten ? overwrite_begin(queue, plan, pass) : NULL);
    if (plan->fused)
        return ops_run_teams(queue, plan, pass);
    bool only_stores = plan->store_count && !plan_has_effects(plan);
    return only_stores ? ops_accumulate(queue, plan, pass) : queue_run(queue, plan, pass);
}

static Error *lower(const Queue *queue, Statement statement, Plan *plan) {
    statement.device = queue->stream->device;
    statement.check_always = queue->check_always;
    return plan_lower(&statement, plan);
}

Error *ops_store(Queue *queue, const Array *dst, int op, const Array *src, uint32_t flags) {
    bool done = false;
    TRY(op == IXV_ADD && !(flags & (IXV_OVERWRITE | IXV_REPRODUCIBLE)) ? ops_add_few(queue, dst, src, &done)
                                                                       : NULL);
    if (done)
        return NULL;
    PLAN(plan);
    TRY(lower(queue,
              (Statement){dst, src, op, .flags = op ? flags : flags & ~IXV_OVERWRITE, .nulls = NULLS_FAULT},
              &plan));
    TRY(!op && flags & IXV_OVERWRITE ? overwrite_skipped(&plan, dst) : NULL);
    TRY(plan.overwritten ? overwrite_check(&plan) : NULL);
    if (!op && array_same(dst, src))
        return NULL;
    Pass pass = {.verb = op ? VERB_UPDATE : VERB_ASSIGN, .op = (u8)op, .counts = true};
    pass.survives = flags & IXV_NEVER_DROP && !dst->has_inbounds && !src->has_inbounds;
    TRY(queue_begin(queue));
    /* A new result is never left uninitialised, though a strict or an inbounds index may drop the update. */
    bool fills = plan.overwritten && flags & IXV_NEVER_DROP && (plan.strict || !pass.survives);
    Error *error =
        fills ? overwrite_fill(queue, &plan, &(Pass){.verb = VERB_UPDATE, .survives = true}) : NULL;
    return queue_end(queue, error ? error : ops_run_plan(queue, &plan, &pass));
}

Error *ops_assign(Queue *queue, const Array *dst, const Array *src, Pass *pass) {
    PLAN(plan);
    TRY(lower(queue, (Statement){dst, src, .nulls = NULLS_FAULT}, &plan));
    return ops_run_plan(queue, &plan, pass);
}

static Error *evaluate(Queue *queue, Statement statement, Pass *pass) {
    PLAN(plan);
    TRY(lower(queue, statement, &plan));
    plan.stores[0].zeroes = true;
    return ops_run_plan(queue, &plan, pass);
}

Error *ops_evaluate(Queue *queue, const Array *dst, const Array *src, Pass *pass) {
    return evaluate(queue, (Statement){dst, src, .nulls = NULLS_FILL}, pass);
}

Error *ops_evaluate_plain(Queue *queue, const Array *dst, const Array *src, Pass *pass) {
    return evaluate(queue, (Statement){dst, src, .nulls = NULLS_FAULT}, pass);
}
