#include "passes/reduction.h"

#include "array/expression.h"
#include "ir/emit.h"
#include "scalar/op.h"

static bool is_extreme(int op) {
    return op == IXV_MINIMUM || op == IXV_MAXIMUM;
}

/* NumPy's rule. */
static Error *find_result_dtype(int op, int source, int *dtype) {
    *dtype = source;
    if (op == IXV_LOGICAL_OR || op == IXV_LOGICAL_AND)
        *dtype = IXV_BOOL;
    else if (!is_extreme(op) && op != IXV_ADD && op != IXV_MULTIPLY)
        return error_new(
            IXV_ERROR_ARGUMENT,
            "`op` is %s, but a reduction takes add, multiply, minimum, maximum, logical_or or logical_and",
            op_info(op)->name);
    else if (!is_extreme(op) && dtype_category(source) <= CATEGORY_INTEGER)
        *dtype = dtype_family(source) == FAMILY_UNSIGNED ? IXV_U64 : IXV_I64;
    if (op_result_dtype(op, dtype_computed(*dtype)))
        return NULL;
    return error_new(IXV_ERROR_TYPE, "%s is not defined for %s", op_info(op)->name, dtype_name(source));
}

static Error *check_initial(const Array *src, const Array *initial) {
    if (initial->kind != NODE_SCALAR)
        return error_new(IXV_ERROR_ARGUMENT, "`initial` must be a scalar or a literal");
    Error *cause = expression_check_assign(src, initial);
    if (!cause)
        return NULL;
    Error *error = error_new(cause->code, "`initial` does not suit elements of %s: %s",
                             dtype_name(src->dtype), cause->message);
    handle_release(cause);
    return error;
}

static Value find_initial(const Combiner *combiner, int dtype) {
    int op = combiner->op;
    if (combiner->functor)
        return value_convert(combiner->initial->scalar.value, combiner->initial->dtype, dtype);
    if (is_extreme(op) && dtype != IXV_BOOL)
        return op_identity(op, dtype);
    return value_convert((Value){.as_i64 = op == IXV_MULTIPLY || op == IXV_LOGICAL_AND || op == IXV_MINIMUM},
                         IXV_I64, dtype);
}

/* Also gives the address of an element's place in the result. */
static Error *find_result(const Shape *shape, unsigned axes, int op, Shape *result, Address *place) {
    int64_t strides[MAX_AXES], reduced = 1;
    *result = (Shape){0};
    for (int axis = 0; axis < shape->ndim; axis++)
        if (axes >> axis & 1)
            reduced *= shape->sizes[axis];
        else
            result->sizes[result->ndim++] = shape->sizes[axis];
    shape_dense_strides(result, strides);
    for (int axis = 0, kept = 0; axis < shape->ndim; axis++)
        place->strides[axis] = axes >> axis & 1 ? 0 : strides[kept++];
    if (reduced == 0 && is_extreme(op))
        return error_new(IXV_ERROR_SHAPE, "there is no %s of no elements, and the source has shape %s",
                         op_info(op)->name, SHAPE_TEXT(shape));
    return NULL;
}

Error *plan_lower_reduction(const Statement *statement, const Combiner *combiner, unsigned axes, Plan *plan,
                            Shape *result) {
    const Array *src = statement->src;
    int dtype = src->dtype;
    Address place = {0};
    TRY(combiner->functor ? check_initial(src, combiner->initial)
                          : find_result_dtype(combiner->op, src->dtype, &dtype));
    TRY(find_result(&src->shape, axes, combiner->op, result, &place));
    uint8_t computed = (uint8_t)dtype_computed(dtype);
    TRY(plan_lower_source(statement, computed, plan));
    Emitter emitter = {.plan = plan};
    plan->reduction = (Reduction){.value = plan->reduction.value,
                                  .dtype = (uint8_t)dtype,
                                  .place = emit_address(&emitter, &place),
                                  .op = (uint8_t)combiner->op,
                                  .initial = find_initial(combiner, computed)};
    if (combiner->functor) {
        Call call = call_describe(combiner->functor, USE_VALUE, computed, 2, (uint8_t[]){computed, computed});
        plan->reduction.call = emit_call(&emitter, &call);
    }
    return emitter.error;
}
