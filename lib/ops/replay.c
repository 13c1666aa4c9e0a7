#include "ops/replay.h"

#include "ir/print.h"
#include "ops/reduce.h"
#include "ops/statement.h"
#include "passes/arrange.h"
#include "passes/spill.h"
#include "passes/strategy.h"

static Error *run_stage(Queue *queue, const Fused *fused, const Stage *stage) {
    const Statement *first = &fused->statements[stage->fusion.first];
    PLAN(plan);
    TRY(plan_copy(&stage->fusion.plan, &plan));
    Pass pass = {.verb = VERB_ASSIGN, .counts = true};
    return first->reduces && !plan.fused ? ops_reduce_into(queue, &plan, first->dst, &pass)
                                         : ops_run_plan(queue, &plan, &pass);
}

Error *replay_run(Queue *queue, Fused *fused) {
    TRY(fused_plan_for(fused, queue));
    TRY(queue_begin(queue));
    Label *own = queue->label;
    Error *error = NULL;
    for (const Stage *stage = fused->stages; stage && !error; stage = stage->next) {
        queue->label = stage->label;
        error = run_stage(queue, fused, stage);
    }
    queue->label = own;
    return queue_end(queue, error);
}

/* Makes the choices that a run would, as far as they need no memory. */
static void choose_strategy(const Stream *stream, Plan *plan, Text *text) {
    Request request = {stream->device, stream->machine, stream->asked, 0};
    Groups groups;
    for (int k = 0; plan->fused && k < plan->store_count; k++)
        if (spill_is_needed(plan, &plan->stores[k], machine_is_gpu(stream->machine))) {
            text_add(text, "  updates are first listed in scratch memory, because %s\n",
                     plan->stores[k].ordered ? "they must be made in order"
                                             : "halves are summed in a wider type");
            break;
        }
    plan_order_axes(plan);
    if (plan->fused)
        strategy_choose_for_teams(plan, &request);
    else if (plan->store_count)
        plan->choice = strategy_choose(plan, &request, &groups);
}

static Error *describe_stage(const Stream *stream, const Stage *stage, Text *text) {
    for (int k = 0; k < stage->label->part_count; k++) {
        const Label *label = stage->label->parts[k];
        text_add(text, "  statement %d: ", label->statement.number);
        label_write_operation(label->statement.verb, label->statement.op, text);
        text_add(text, "%s%s\n", *label->text ? " at " : "", label->text);
    }
    PLAN(plan);
    TRY(plan_copy(&stage->fusion.plan, &plan));
    if (shape_count(&plan.loop) == 0)
        return NULL;
    plan.reduction.out = plan.store_count ? NULL : (char *)&plan; /* any address marks it as one */
    choose_strategy(stream, &plan, text);
    plan_print(&plan, plan.choice, text);
    return NULL;
}

static Error *describe(const Stream *stream, const Fused *fused, Text *text) {
    text_add(text, "%d statement%s in %d kernel%s on %s\n", fused->count, fused->count == 1 ? "" : "s",
             fused->stage_count, fused->stage_count == 1 ? "" : "s", DEVICE_TEXT(stream->device));
    int number = 1;
    const char *reason = "";
    for (const Stage *stage = fused->stages; stage; reason = stage->fusion.end, stage = stage->next) {
        text_add(text, "kernel %d: loop %s%s%s\n", number++, SHAPE_TEXT(&stage->fusion.plan.loop),
                 *reason ? ", split off because " : "", reason);
        TRY(describe_stage(stream, stage, text));
    }
    return text->failed ? error_no_memory() : NULL;
}

Error *replay_describe(const Queue *queue, Fused *fused, const char **out) {
    TRY(fused_plan_for(fused, queue));
    Text text = {0};
    lock_take(&fused->lock);
    Error *error = fused->description ? NULL : describe(queue->stream, fused, &text);
    if (!fused->description && !error)
        fused->description = text_finish(&text);
    else
        text_clear(&text);
    *out = fused->description;
    lock_drop(&fused->lock);
    return error;
}
