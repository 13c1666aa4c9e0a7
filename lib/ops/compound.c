#include "ops/compound.h"

#include "array/fold.h"
#include "array/layout.h"
#include "ops/overwrite.h"
#include "ops/reduce.h"
#include "ops/result.h"
#include "ops/statement.h"

static void adopt(Compound *self, Plan *plan, Reading reading) {
    self->pass.joined = true;
    if (reading == READ_FIRST) {
        self->strict |= plan->strict;
        return;
    }
    plan->faulting = plan->indices = 0;
    plan->strict = false;
    plan->position = NO_ADDRESS;
    for (Step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        if (step->code.kind == STEP_INDEX)
            step->code.address = NO_ADDRESS;
}

static Error *lower(const Compound *self, Statement statement, Plan *plan) {
    statement.device = self->queue->stream->device;
    statement.check_always = self->queue->check_always;
    return plan_lower(&statement, plan);
}

static Error *store(Compound *self, Statement statement, Reading reading) {
    PLAN(plan);
    TRY(lower(self, statement, &plan));
    TRY(plan.overwritten ? overwrite_check(&plan) : NULL);
    adopt(self, &plan, reading);
    return ops_run_plan(self->queue, &plan, &self->pass);
}

Error *compound_store(Compound *self, const Array *dst, int op, const Array *src, Reading reading) {
    return store(self, (Statement){.dst = dst, .src = src, .op = op}, reading);
}

Error *compound_overwrite(Compound *self, const Array *dst, int op, const Array *src, Reading reading) {
    return store(self, (Statement){.dst = dst, .src = src, .op = op, .flags = IXV_OVERWRITE}, reading);
}

Error *compound_evaluate(Compound *self, const Array *dst, const Array *src, const Array *filler,
                         Reading reading) {
    PLAN(plan);
    TRY(lower(self, (Statement){.dst = dst, .src = src}, &plan));
    self->skips = plan.faulting || array_has_gaps(src);
    if (filler && self->skips)
        TRY(compound_store(self, dst, 0, filler, READ_FIRST));
    else
        plan.stores[0].zeroes = true;
    adopt(self, &plan, reading);
    return ops_run_plan(self->queue, &plan, &self->pass);
}

Error *compound_reduce(Compound *self, const Array *dst, int op, const Array *src, unsigned axes,
                       const Array *none, Reading reading) {
    PLAN(plan);
    Shape shape;
    Queue *queue = self->queue;
    Statement statement = {.src = src, .device = queue->stream->device, .check_always = queue->check_always};
    TRY(plan_lower_reduction(&statement, &(Combiner){.op = op}, axes, &plan, &shape));
    if (none)
        plan.reduction.initial = none->scalar.value;
    adopt(self, &plan, reading);
    return ops_run_reduction(queue, &plan, dst, &self->pass);
}

Error *compound_make_dense(Compound *self, const Array *src, int dtype, const Array *filler, Array *dense) {
    if (src->dtype != dtype || !layout_is_dense_on(src, self->queue->stream->device)) {
        TRY(scratch_describe(dense, self->queue, dtype, &src->shape));
        return compound_evaluate(self, dense, src, filler, READ_FIRST);
    }
    self->skips = false;
    TRY(queue_use_memory(self->queue, src));
    return layout_describe(dense, src->device, src->memory.data, dtype, &src->shape, NULL);
}

Error *compound_finish(Compound *self, const Array *result) {
    self->pass.joined = true;
    return self->pass.survives && !self->strict ? NULL
                                                : ops_clear_if_dropped(self->queue, result, &self->pass);
}

Array *initial_describe(Array *node, int op, int dtype) {
    Value initial = fold_initial(op, dtype_computed(dtype));
    scalar_describe(node, dtype_computed(dtype), &initial, false);
    return node;
}
