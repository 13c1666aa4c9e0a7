#include "ops/overwrite.h"

#include "array/layout.h"
#include "base/memory.h"
#include "ops/scatter.h"
#include "ops/statement.h"
#include "passes/derive.h"
#include "scalar/op.h"

static const Array *target_of(const Plan *plan) {
    return plan->overwritten->inputs[0];
}

static bool reads(const Plan *plan, const Array *target) {
    for (const Step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        const Array *memory =
            step->code.kind == STEP_LOAD ? plan->addresses[step->code.address].memory : NULL;
        if (memory && layout_may_overlap(memory, target))
            return true;
    }
    return false;
}

Error *overwrite_check(const Plan *plan) {
    const Array *dst = plan->overwritten;
    int op = plan->stores[0].op;
    if (op != IXV_ADD && op != IXV_MULTIPLY && op != IXV_MINIMUM && op != IXV_MAXIMUM)
        return error_new(IXV_ERROR_ARGUMENT,
                         "IXV_OVERWRITE is for add, multiply, minimum and maximum, not for %s",
                         op_info(op)->name);
    if (dst->kind != NODE_INDEXED || dst->input_count != 2 || target_of(plan)->kind != NODE_MEMORY)
        return error_new(IXV_ERROR_ARGUMENT,
                         "with IXV_OVERWRITE, the destination must be memory seen through one index");
    if (reads(plan, target_of(plan)))
        return error_new(IXV_ERROR_ARGUMENT,
                         "with IXV_OVERWRITE, neither the source nor the index may overlap the destination");
    if (plan->address_count == MAX_ADDRESSES)
        return error_new(IXV_ERROR_LIMIT, "the operation has too many arrays. Evaluate a part of it first.");
    return NULL;
}

Error *overwrite_skipped(Plan *plan, const Array *dst) {
    if (dst->kind != NODE_MEMORY || (shape_count(&dst->shape) && !layout_is_dense(dst)) || reads(plan, dst))
        return error_new(IXV_ERROR_ARGUMENT, "with IXV_OVERWRITE, an assignment's destination must be "
                                             "row-major memory that the source does not overlap");
    plan->stores[0].zeroes = true;
    return NULL;
}

static Error *fill(Queue *queue, const Array *memory, bool value, Pass *pass) {
    Array scalar;
    scalar_describe(&scalar, IXV_BOOL, &value, false);
    return ops_assign(queue, memory, &scalar, pass);
}

Error *overwrite_fill(Queue *queue, const Plan *plan, Pass *pass) {
    return fill(queue, target_of(plan), plan->stores[0].op == IXV_MULTIPLY, pass);
}

/* An extreme starts from the identity where it will have values, and is zero elsewhere. If the tests are the
 * same along a row, only its first element is marked so, and then copied to the others. */
static Error *start_extremes(Queue *queue, const Plan *plan, Plan *marks, Pass *pass) {
    const Indexed *indexed = &plan->overwritten->indexed;
    const Array *target = target_of(plan);
    plan_derive_identities(plan, ((1U << indexed->ndim) - 1) << indexed->first, marks);
    Array firsts = *target;
    for (int axis = 0; axis < target->shape.ndim; axis++)
        if (axis != indexed->first)
            firsts.shape.sizes[axis] =
                marks->loop.sizes[axis < indexed->first ? axis : axis + indexed->ndim - 1];
    TRY(fill(queue, &firsts, false, pass));
    TRY(ops_scatter(queue, marks, pass));
    return shape_same(&firsts.shape, &target->shape) ? NULL : ops_assign(queue, target, &firsts, pass);
}

Error *overwrite_begin(Queue *queue, Plan *plan, Pass *pass) {
    int op = plan->stores[0].op;
    if (plan->segmented && op != IXV_MULTIPLY && shape_count(&target_of(plan)->shape))
        return NULL;
    Error *error;
    if (op == IXV_MINIMUM || op == IXV_MAXIMUM) {
        Plan *marks = plan_new_derived(plan);
        error = marks ? start_extremes(queue, plan, marks, pass) : error_no_memory();
        memory_free(marks);
    } else {
        error = overwrite_fill(queue, plan, pass);
    }
    plan->overwritten = NULL;
    return error;
}
