#include "array/expression.h"
#include "array/view.h"
#include "passes/lowering.h"
#include "scalar/op.h"

static bool stores_through_index(const Plan *plan) {
    const Address *address = &plan->addresses[plan->stores[0].address];
    for (int k = 0; k < address->term_count; k++)
        if (plan->steps[address->terms[k]].code.kind == STEP_INDEX)
            return true;
    return false;
}

/* Without repeats an update is a load, an operator and a plain store. Of a lone statement, two kinds stay
 * updates all the same: sums through an index, because a GPU's atomic add beats its plain load and store on
 * scattered elements, and those through a prepared index, which may be regrouped. So does one that
 * overwrites, which has nothing to load. */
static bool stays_update(const Plan *plan, const Statement *statement, const Store *store, int dtype) {
    int op = statement->op;
    bool scattered_sum = (op == IXV_ADD || op == IXV_SUBTRACT) && dtype == store->dtype &&
                         dtype_size(dtype) >= 4 && stores_through_index(plan);
    return store->repeats || statement->flags & IXV_OVERWRITE ||
           (!plan->fused && (scattered_sum || plan->prepared));
}

static Register lower_update(Lowering *lowering, Store *store, int dtype, Register value) {
    Emitter *emitter = &lowering->emitter;
    int op = lowering->statement->op;
    value = lower_as_operand(emitter, op, value, dtype, 0);
    if (stays_update(emitter->plan, lowering->statement, store, dtype)) {
        store->op = (uint8_t)op;
        return value;
    }
    Register old = lower_as_operand(emitter, 0, lower_load(lowering, store->address, store->dtype), dtype, 0);
    return emit_convert(emitter, emit_compute(emitter, op, old, value), store->dtype);
}

void lower_store(Lowering *lowering, const Coordinate *end, bool repeats, int operand_dtype) {
    Emitter *emitter = &lowering->emitter;
    const Statement *statement = lowering->statement;
    Store *store = &emitter->plan->stores[emitter->plan->store_count++];
    *store =
        (Store){.dtype = (uint8_t)statement->dst->dtype, .repeats = repeats, .statement = emitter->statement};
    Place place;
    place_in_input(&place, statement->dst, end, 0);
    lowering->role = ROLE_DESTINATION;
    lowering->masks = lowering->skips = 0;
    lowering->operand = 0;
    lowering->masks |= lower_views(lowering, &place).tests;
    store->address = emitter->error ? 0 : lower_memory(lowering, &place);
    store->needs = lowering->destination_tests = place.tests;

    lowering->role = ROLE_SOURCE;
    place_in_input(&place, statement->src, end, lowering->masks | lowering->skips);
    Register value = lower_plain_value(lowering, &place, store->dtype);
    value = statement->op && !emitter->error ? lower_update(lowering, store, operand_dtype, value)
                                             : emit_convert(emitter, value, store->dtype);
    store->value = value.step;
    store->needs |= value.tests;
}

Error *plan_check_size(const Shape *shape) {
    if (shape_count(shape) <= MAX_LOOP)
        return NULL;
    return error_new(IXV_ERROR_LIMIT, "the shape %s is too large: one operation has at most 2^40 elements",
                     SHAPE_TEXT(shape));
}

Error *statement_check(const Statement *statement, bool *repeats, int *operand_dtype) {
    const Array *dst = statement->dst, *src = statement->src, *target;
    TRY(view_find_target(dst, &target, repeats));
    if (!device_same(target->device, statement->device))
        return error_new(IXV_ERROR_DEVICE, "the destination is on %s, but the queue is on %s%s",
                         DEVICE_TEXT(target->device), DEVICE_TEXT(statement->device),
                         target->device.type == IXV_CPU ? ". Use ixv_read to bring data to the host." : "");
    if (!shape_stretches(&src->shape, &dst->shape))
        return error_new(IXV_ERROR_SHAPE,
                         "cannot broadcast a source of shape %s to a destination of shape %s",
                         SHAPE_TEXT(&src->shape), SHAPE_TEXT(&dst->shape));
    TRY(plan_check_size(&dst->shape));
    if (!statement->op)
        return expression_check_assign(dst, src);
    TRY(expression_check_update(dst, statement->op, src, operand_dtype));
    if (op_info(statement->op)->modular && dtype_is_integer(dst->dtype))
        *operand_dtype = dst->dtype;
    return NULL;
}

Error *lower_begin(Lowering *lowering, const Statement *statement, int64_t row) {
    Plan *plan = lowering->emitter.plan;
    const Array *dst = statement->dst, *src = statement->src;
    lowering->statement = statement;
    lowering->role = ROLE_SOURCE;
    lowering->source_count = 0;
    lowering->earlier_stores = plan->store_count;
    plan->unrolled |= src->has_parts || (dst && dst->has_parts);
    return visits_start(lowering->visits, (int)row * (src->uses + (dst ? dst->uses : 0)));
}

Error *lower_finish(Lowering *lowering, uint32_t obeyed) {
    Emitter *emitter = &lowering->emitter;
    Plan *plan = emitter->plan;
    plan->position = NO_ADDRESS;
    if (plan->faulting) {
        Address position = {0};
        shape_dense_strides(&plan->loop, position.strides);
        for (int axis = 0; axis < plan->loop.ndim; axis++)
            position.strides[axis] *= plan->loop.sizes[axis] != 1;
        plan->position = emit_address(emitter, &position);
    }
    plan->optional = (uint32_t)(((u64)1 << emitter->test_count) - 1) & ~plan->faulting & ~obeyed;
    for (int k = 0; k < plan->store_count; k++)
        plan->stores[k].needs &= plan->optional;
    return emit_finish(emitter);
}

/* A prepared index has its order at hand, so a sum through it is reproducible without being asked. */
static void settle_order(const Statement *statement, Plan *plan) {
    bool is_prepared_sum = plan->prepared && plan_aggregator(plan) == IXV_ADD;
    plan->order =
        plan_store_order(plan, plan->stores, statement->flags | (is_prepared_sum ? IXV_REPRODUCIBLE : 0));
    plan->overwritten = statement->flags & IXV_OVERWRITE ? statement->dst : NULL;
}

/* A lone statement's loop is the shape of its destination, or of its source if it has none. */
static Error *lower_alone(const Statement *statement, bool repeats, int dtype, Plan *plan) {
    const Shape *loop = statement->dst ? &statement->dst->shape : &statement->src->shape;
    Coordinate at[MAX_AXES];
    for (int axis = 0; axis < loop->ndim; axis++)
        at[axis] = (Coordinate){axis, 0, 1};
    Visits visits;
    Lowering lowering = {.emitter.plan = plan, .visits = &visits};
    plan_start(plan, loop);
    TRY(lower_begin(&lowering, statement, 1));
    lowering.emitter.many_buckets = visits.step_buckets;
    uint32_t obeyed;
    if (statement->dst) {
        lower_store(&lowering, at + loop->ndim, repeats, dtype);
        obeyed = plan->stores[0].needs;
        if (!lowering.emitter.error)
            settle_order(statement, plan);
    } else {
        Place place;
        place_in_input(&place, statement->src, at + loop->ndim, 0);
        Register value = lower_plain_value(&lowering, &place, dtype);
        plan->reduction.value = emit_convert(&lowering.emitter, value, dtype).step;
        obeyed = value.tests;
    }
    visits_end(&visits);
    return lower_finish(&lowering, obeyed);
}

Error *plan_lower(const Statement *statement, Plan *plan) {
    bool repeats;
    int operand_dtype = 0;
    TRY(statement_check(statement, &repeats, &operand_dtype));
    return lower_alone(statement, repeats, operand_dtype, plan);
}

Error *plan_lower_source(const Statement *statement, int dtype, Plan *plan) {
    TRY(plan_check_size(&statement->src->shape));
    return lower_alone(statement, false, dtype, plan);
}

Error *plan_lower_bits(const Statement *statement, char *out, Plan *plan) {
    Statement dropping = *statement;
    dropping.nulls = NULLS_FILL;
    TRY(plan_lower_source(&dropping, IXV_BOOL, plan));
    Emitter emitter = {.plan = plan};
    plan->stores[plan->store_count++] =
        (Store){.address = emit_address(&emitter, &(Address){.dtype = IXV_BOOL, .data = out, .strides = {1}}),
                .dtype = IXV_BOOL,
                .zeroes = true,
                .packs = true,
                .value = plan->reduction.value};
    return emitter.error;
}
