#include "passes/reduction.h"

#include "array/expression.h"
#include "array/fold.h"
#include "ir/emit.h"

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
    return combiner->functor ? value_convert(combiner->initial->scalar.value, combiner->initial->dtype, dtype)
                             : fold_initial(combiner->op, dtype);
}

Error *plan_lower_reduction(const Statement *statement, const Combiner *combiner, unsigned axes, Plan *plan,
                            Shape *result) {
    const Array *src = statement->src;
    int dtype = src->dtype;
    Address place = {0};
    TRY(combiner->functor ? check_initial(src, combiner->initial)
                          : fold_find_dtype(combiner->op, src->dtype, &dtype));
    TRY(fold_find_shape(&src->shape, axes, combiner->op, result));
    shape_strides_along(&src->shape, ~axes, place.strides);
    uint8_t computed = (uint8_t)dtype_computed(dtype);
    Statement filling = *statement;
    filling.nulls = combiner->functor ? NULLS_SKIP : NULLS_FILL;
    filling.filler = find_initial(combiner, computed);
    TRY(plan_lower_source(&filling, computed, plan));
    Emitter emitter = {.plan = plan};
    plan->reduction = (Reduction){.value = plan->reduction.value,
                                  .dtype = (uint8_t)dtype,
                                  .place = emit_address(&emitter, &place),
                                  .op = (uint8_t)combiner->op,
                                  .initial = filling.filler};
    if (combiner->functor) {
        Call call = call_describe(combiner->functor, USE_VALUE, computed, 2, (uint8_t[]){computed, computed});
        plan->reduction.call = emit_call(&emitter, &call);
    }
    return emitter.error;
}
