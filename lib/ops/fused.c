#include "ops/fused.h"

#include "array/expression.h"
#include "array/fold.h"
#include "array/view.h"
#include "base/memory.h"

static void drop_stages(Fused *fused) {
    for (Stage *stage; (stage = fused->stages); memory_free(stage)) {
        fused->stages = stage->next;
        plan_free(&stage->fusion.plan);
        handle_release(stage->label);
        handle_release(stage->memo);
    }
    fused->stage_count = 0;
}

static void release_arrays(const Statement *statement) {
    handle_release((void *)statement->dst);
    handle_release((void *)statement->src);
    handle_release((void *)statement->by_row);
}

static void destroy(Handle *handle) {
    Fused *fused = (Fused *)handle;
    handle->kind = 0;
    drop_stages(fused);
    for (int k = 0; k < fused->count; k++) {
        release_arrays(&fused->statements[k]);
        handle_release(fused->labels[k]);
    }
    memory_free(fused->statements);
    memory_free((void *)fused->labels);
    memory_free(fused->label);
    memory_free(fused->description);
    lock_destroy(&fused->lock);
    memory_free(fused);
}

Error *fused_create(Fused **out) {
    Fused *fused = memory_zeroed(sizeof *fused);
    if (!fused)
        return error_no_memory();
    handle_init(&fused->handle, HANDLE_FUSED, destroy);
    lock_init(&fused->lock);
    fused->check_always = os_switch("IXVIEW_CHECK_BOUNDS");
    *out = fused;
    return NULL;
}

Error *fused_set_label(Fused *fused, const char *label) {
    char *copy = label ? memory_copy_text(label) : NULL;
    if (label && !copy)
        return error_no_memory();
    lock_take(&fused->lock);
    memory_free(fused->label);
    fused->label = copy;
    lock_drop(&fused->lock);
    return NULL;
}

/* Makes a reduction the assignment of its lazy form, unless that would pass a limit. Takes the reference. */
static Error *assign_if_it_fits(Statement *statement, Array *lazy) {
    Statement assignment = *statement;
    assignment.src = lazy;
    assignment.op = assignment.reduces = false;
    PLAN(plan);
    Error *error = plan_lower(&assignment, &plan);
    handle_release(error ? lazy : (void *)statement->src);
    if (!error)
        *statement = assignment;
    if (error && error->code != IXV_ERROR_LIMIT)
        return error;
    handle_release(error);
    return NULL;
}

/* A short reduction that keeps the leading axis becomes the assignment of an expression. */
static Error *settle_reduction(Statement *statement) {
    Array *src = (Array *)statement->src, node;
    const Shape *shape = &src->shape;
    Array result = {.kind = NODE_MEMORY};
    TRY(fold_find_dtype(statement->op, src->dtype, &result.dtype));
    TRY(fold_find_shape(shape, statement->axes, statement->op, &result.shape));
    if (!shape_same(&result.shape, &statement->dst->shape))
        return error_new(IXV_ERROR_SHAPE, "the reduction has shape %s, but its destination has shape %s",
                         SHAPE_TEXT(&result.shape), SHAPE_TEXT(&statement->dst->shape));
    TRY(expression_check_assign(statement->dst, &result));
    bool keeps_rows = !(statement->axes & 1);
    if (fold_length(shape, keeps_rows ? statement->axes : ~1U) > IXV_MAX_ROW || !shape_count(shape))
        return NULL;
    TRY(fold_describe(&node, src, statement->op, statement->axes & ~1U));
    if (!keeps_rows)
        node.dtype = dtype_computed(node.dtype);
    Array *lazy;
    TRY(array_publish(&node, &lazy));
    if (keeps_rows)
        return assign_if_it_fits(statement, lazy);
    statement->by_row = lazy;
    return NULL;
}

/* It is lowered by itself, so that whatever is wrong with it shows now. */
static Error *check(const Fused *fused, Statement *statement) {
    const Array *target;
    bool repeats;
    TRY(view_find_target(statement->dst, &target, &repeats));
    statement->device = fused->count ? fused->statements[0].device : target->device;
    statement->check_always = fused->check_always;
    statement->nulls = NULLS_FAULT;
    if (!device_same(target->device, statement->device))
        return error_new(IXV_ERROR_DEVICE, "the destination is on %s, but the block's first is on %s",
                         DEVICE_TEXT(target->device), DEVICE_TEXT(statement->device));
    TRY(statement->reduces ? settle_reduction(statement) : NULL);
    PLAN(plan);
    if (!statement->reduces)
        return plan_lower(statement, &plan);
    Statement source = {.src = statement->src, .device = statement->device};
    return plan_lower_source(&source, statement->src->dtype, &plan);
}

static Error *make_room(Fused *fused) {
    size_t count = (size_t)fused->count;
    if (fused->planned)
        return error_new(IXV_ERROR_ARGUMENT, "`fused` has been planned, so it takes no more statements");
    if (count == IXV_MAX_STATEMENTS)
        return error_new(IXV_ERROR_LIMIT,
                         "the block would have %d statements, and the limit is %d. Split it.",
                         fused->count + 1, IXV_MAX_STATEMENTS);
    if (count & (count - 1))
        return NULL;
    Statement *statements = memory_resize(fused->statements, (2 * count + 1) * sizeof *statements);
    fused->statements = statements ? statements : fused->statements;
    Label **labels = (Label **)memory_resize((void *)fused->labels, (2 * count + 1) * sizeof(Label *));
    fused->labels = labels ? labels : fused->labels;
    return statements && labels ? NULL : error_no_memory();
}

static Error *append(Fused *fused, Statement *statement) {
    LabelledStatement named = {fused->count + 1,
                               statement->reduces ? VERB_REDUCE
                               : statement->op    ? VERB_UPDATE
                                                  : VERB_ASSIGN,
                               (u8)statement->op};
    TRY(make_room(fused));
    TRY(check(fused, statement));
    Label *label = label_new(fused->label ? fused->label : "");
    if (!label)
        return error_no_memory();
    label->statement = named;
    fused->labels[fused->count] = label;
    fused->statements[fused->count++] = *statement;
    return NULL;
}

Error *fused_add(Fused *fused, Statement statement) {
    handle_retain((void *)statement.dst);
    handle_retain((void *)statement.src);
    lock_take(&fused->lock);
    Error *error = append(fused, &statement);
    lock_drop(&fused->lock);
    if (error)
        release_arrays(&statement);
    return error;
}

static Error *add_stages(Fused *fused) {
    Stage **end = &fused->stages;
    for (int first = 0; first < fused->count; first += (*end)->fusion.count, end = &(*end)->next) {
        Stage *stage = *end = memory_zeroed(sizeof *stage);
        if (!stage)
            return error_no_memory();
        fused->stage_count++;
        TRY(fuse_statements(fused->statements, first, fused->count, &stage->fusion));
        Plan *plan = &stage->fusion.plan;
        plan->memo = plan->fused && !plan->call_count ? &stage->memo : NULL;
        if (!(stage->label = label_of_kernel(fused->labels + first, stage->fusion.count, stage->fusion.row)))
            return error_no_memory();
    }
    return NULL;
}

Error *fused_plan(Fused *fused) {
    if (fused->planned)
        return NULL;
    lock_take(&fused->lock);
    Error *error = fused->planned ? NULL : add_stages(fused);
    if (error)
        drop_stages(fused);
    fused->planned = !error;
    lock_drop(&fused->lock);
    return error;
}

Error *fused_plan_for(Fused *fused, const Queue *queue) {
    TRY(fused_plan(fused));
    if (!fused->count || device_same(fused->statements[0].device, queue->stream->device))
        return NULL;
    return error_new(IXV_ERROR_DEVICE, "the block's destinations are on %s, but the queue is on %s",
                     DEVICE_TEXT(fused->statements[0].device), DEVICE_TEXT(queue->stream->device));
}
