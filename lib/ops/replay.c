#include "ops/replay.h"

#include "base/pool.h"
#include "ir/print.h"
#include "ops/reduce.h"
#include "ops/statement.h"
#include "passes/arrange.h"
#include "passes/follow.h"
#include "passes/spill.h"
#include "passes/strategy.h"

enum { SORTED_BYTES = 20 }; /* of scratch, roughly, for each key */

static Error *run_stage(Queue *queue, const Fused *fused, const Stage *stage) {
    const Statement *first = &fused->statements[stage->fusion.first];
    PLAN(plan);
    TRY(plan_copy(&stage->fusion.plan, &plan));
    Pass pass = {.verb = VERB_ASSIGN, .counts = true, .survives = true};
    for (const Statement *each = first; each < first + stage->fusion.count; each++)
        pass.survives &= each->flags & IXV_NEVER_DROP && !each->dst->has_inbounds && !each->src->has_inbounds;
    return first->reduces && !plan.fused ? ops_reduce_into(queue, &plan, first, &pass)
                                         : ops_run_plan(queue, &plan, &pass);
}

static const Store *find_spilled(const Stream *stream, const Plan *plan) {
    for (int k = 0; plan->fused && k < plan->store_count; k++)
        if (spill_is_needed(plan, &plan->stores[k], machine_is_gpu(stream->machine)))
            return &plan->stores[k];
    return NULL;
}

/* Copies a kernel's plan, and makes the choices that a run would, as far as they need no memory. */
static Error *foresee(const Stream *stream, const Stage *stage, Plan *plan) {
    TRY(plan_copy(&stage->fusion.plan, plan));
    if (shape_count(&plan->loop) == 0)
        return NULL;
    Request request = {stream->device, stream->machine, stream->asked, 1U << STRATEGY_PARTITIONED};
    Groups groups = {0};
    plan->reduction.out = plan->store_count ? NULL : (char *)plan; /* any address marks it as a reduction */
    plan->reduction.into_existing = true;
    if (plan->fused)
        return follow_and_choose(plan, &request, find_spilled(stream, plan));
    plan->segmented = strategy_segments(plan, stream->device, stream->machine);
    plan->seeks_hot_lines = strategy_seeks_hot_lines(plan, stream->asked);
    plan_arrange(plan);
    if (plan->stores[0].repeats)
        plan->choice = strategy_choose(plan, &request, &groups);
    request.ruled_out |= 1U << STRATEGY_GROUPED;
    if (plan->choice.strategy == STRATEGY_GROUPED && !groups.keys &&
        groups.count > MAX_FRUGAL_BYTES / SORTED_BYTES)
        plan->choice = strategy_choose(plan, &request, &groups);
    return NULL;
}

/* Whether a run would hand the plan to the back end much as it is. */
static bool is_foreseen(const Stream *stream, const Plan *plan) {
    for (int k = 0; k < plan->address_count; k++)
        if (plan->addresses[k].dtype && !plan->addresses[k].data)
            return false;
    return shape_count(&plan->loop) && !plan->call_count && (plan->fused || !plan->prepared) &&
           !find_spilled(stream, plan) && plan->choice.strategy != STRATEGY_GROUPED &&
           (plan->fused || !plan->stores[0].repeats || dtype_size(plan->stores[0].dtype) >= 4);
}

typedef struct Compiles {
    const Stream *stream;
    const Stage *_Atomic next;
    Error *_Atomic error; /* the first */
} Compiles;

static void claim_compiles(void *argument, int worker) {
    (void)worker;
    Compiles *job = argument;
    for (const Stage *stage = job->next; stage && !job->error;) {
        if (!atomic_compare_exchange_weak(&job->next, &stage, stage->next))
            continue;
        PLAN(plan);
        Error *error = foresee(job->stream, stage, &plan), *none = NULL;
        if (!error && is_foreseen(job->stream, &plan))
            error = job->stream->backend->plans.compile(job->stream, &plan);
        if (error && !atomic_compare_exchange_strong(&job->error, &none, error))
            handle_release(error);
        stage = job->next;
    }
}

/* A block's kernels are compiled side by side, so its first run waits for the slowest and not for their sum.
 */
static Error *compile_all(const Queue *queue, Fused *fused) {
    if (fused->has_run || fused->stage_count < 2 || !queue->stream->backend->plans.compile ||
        queue->in_flight.capture)
        return NULL;
    Compiles job = {queue->stream, fused->stages, NULL};
    pool_run((int)lesser(fused->stage_count, pool_size()), claim_compiles, &job);
    fused->has_run = !job.error;
    return job.error;
}

Error *replay_run(Queue *queue, Fused *fused) {
    TRY(fused_plan_for(fused, queue));
    TRY(queue_begin(queue));
    Label *own = queue->label;
    queue->frugal = true;
    Error *error = compile_all(queue, fused);
    for (const Stage *stage = fused->stages; stage && !error; stage = stage->next) {
        queue->label = stage->label;
        error = run_stage(queue, fused, stage);
    }
    queue->label = own;
    queue->frugal = false;
    return queue_end(queue, error);
}

static Error *describe_stage(const Stream *stream, const Stage *stage, Text *text) {
    for (int k = 0; k < stage->label->part_count; k++) {
        const Label *label = stage->label->parts[k];
        text_add(text, "  statement %d: ", label->statement.number);
        label_write_operation(label->statement.verb, label->statement.op, text);
        text_add(text, "%s%s\n", *label->text ? " at " : "", label->text);
    }
    PLAN(plan);
    const Store *spilled = find_spilled(stream, &stage->fusion.plan);
    if (spilled)
        text_add(text, "  updates are first listed in scratch memory, because %s\n",
                 spilled->order == ORDER_LOOP                        ? "they must be made in order"
                 : spilled->order && machine_is_gpu(stream->machine) ? "they must be reproducible"
                                                                     : "halves are summed in a wider type");
    TRY(foresee(stream, stage, &plan));
    if (plan.step_count > stage->fusion.plan.step_count)
        text_add(text, "  iterations follow a prepared index, so that its target is written in order\n");
    if (shape_count(&plan.loop))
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
