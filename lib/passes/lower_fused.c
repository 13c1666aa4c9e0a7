#include "passes/lower_fused.h"

#include "array/fold.h"
#include "array/layout.h"
#include "array/view.h"
#include "passes/lowering.h"
#include "scalar/op.h"

/* How a statement stores. */
typedef struct Member {
    const Array *target;
    bool repeats;
    uint32_t flags;
    int op, dtype; /* of an update: a difference counts as a sum */
    int team;      /* the first statement of those whose updates interleave with its own */
} Member;

static Error *describe_member(const Statement *statement, int number, Member *member) {
    *member = (Member){.target = statement->dst, .flags = statement->flags, .team = number};
    if (statement->reduces)
        return NULL;
    member->op = statement->op == IXV_SUBTRACT ? IXV_ADD : statement->op;
    TRY(statement_check(statement, &member->repeats, &member->dtype));
    return view_find_target(statement->dst, &member->target, &member->repeats);
}

/* Two updates of the very same elements follow each other in a register, unless they are sums of halves,
 * which are rounded only once. Where the order changes more than the rounding, it must have been asked for.
 */
static bool interleave(const Statement *statements, const Member *members, int a, int b) {
    const Member *left = &members[a], *right = &members[b];
    int dtype = left->target->dtype;
    bool sums = left->op == IXV_ADD;
    bool commutes = dtype == IXV_BOOL || (op_aggregator(left->op, dtype, dtype_computed(left->dtype)) &&
                                          op_aggregator(right->op, dtype, dtype_computed(right->dtype)));
    return left->op && left->op == right->op && (commutes || (left->flags | right->flags) & IXV_ORDERED) &&
           dtype == right->target->dtype &&
           (left->dtype == right->dtype ||
            (sums && dtype_category(left->dtype) == dtype_category(right->dtype))) &&
           (left->target->memory.data - right->target->memory.data) % dtype_size(dtype) == 0 &&
           layout_may_overlap(left->target, right->target) &&
           (left->repeats || right->repeats || (sums && dtype_computed(dtype) != dtype) ||
            !array_same(statements[a].dst, statements[b].dst));
}

static Error *form_teams(const Statement *statements, int count, Member *members) {
    for (int k = 0; k < count; k++)
        TRY(describe_member(&statements[k], k, &members[k]));
    for (bool joined = true; joined;) {
        joined = false;
        for (int b = 1; b < count; b++)
            for (int a = 0; a < b; a++)
                if (members[a].team != members[b].team && interleave(statements, members, a, b)) {
                    members[a].team = members[b].team = (int)lesser(members[a].team, members[b].team);
                    joined = members[a].repeats = members[b].repeats = true;
                }
    }
    return NULL;
}

/* Gives the stores of each team their lead, and one operator and type. */
static void unite_teams(Emitter *emitter, const Member *members) {
    Plan *plan = emitter->plan;
    Store *end = plan->stores + plan->store_count;
    for (Store *store = plan->stores; store < end; store++) {
        const Member *member = &members[store->statement];
        int dtype = plan_value_dtype(plan, store);
        store->lead = (uint8_t)(store - plan->stores);
        uint32_t flags = 0;
        plan->order = member->flags & IXV_ORDERED ? ORDER_LOOP : plan->order;
        if (!store->repeats)
            continue;
        for (Store *other = end; other-- > plan->stores;)
            if (members[other->statement].team == member->team) {
                store->lead = (uint8_t)(other - plan->stores);
                flags |= members[other->statement].flags;
                dtype = dtype_promote(dtype, plan_value_dtype(plan, other));
            }
        Register value = emit_convert(emitter, (Register){.step = store->value}, dtype);
        if (store->op == IXV_SUBTRACT)
            value = emit_compute(emitter, IXV_NEGATE, value, value);
        store->value = value.step;
        store->op = (uint8_t)member->op;
        store->order = (uint8_t)plan_store_order(plan, store, flags);
    }
}

/* `at` has a coordinate for each axis of `src`, and the result lacks those in `axes`. */
static void lower_total(Lowering *lowering, const Array *src, unsigned axes, const Coordinate *at) {
    Emitter *emitter = &lowering->emitter;
    const Statement *statement = lowering->statement;
    Coordinate kept[MAX_AXES];
    int count = 0, dtype;
    for (int axis = 0; axis < src->shape.ndim; axis++)
        if (!(axes >> axis & 1))
            kept[count++] = at[axis];
    Place place;
    place_in_input(&place, statement->dst, kept + count, 0);
    uint8_t address = lower_memory(lowering, &place);
    emit_fail(emitter, fold_find_dtype(statement->op, statement->src->dtype, &dtype));
    place_in_input(&place, src, at + src->shape.ndim, 0);
    Register value = emit_convert(emitter, lower_value(lowering, &place), dtype_computed(dtype));
    emitter->plan->stores[emitter->plan->store_count++] = (Store){.needs = value.tests,
                                                                  .value = value.step,
                                                                  .address = address,
                                                                  .dtype = (uint8_t)statement->dst->dtype,
                                                                  .op = (uint8_t)statement->op,
                                                                  .reduces = true,
                                                                  .statement = emitter->statement};
}

static void lower_row(Lowering *lowering, const Member *member) {
    const Statement *statement = lowering->statement;
    const Shape *shape = statement->reduces ? &statement->by_row->shape : &statement->dst->shape;
    int64_t row = shape->ndim ? shape_count(shape) / shape->sizes[0] : 1;
    for (int64_t number = 0; number < row && !lowering->emitter.error; number++) {
        Coordinate at[MAX_AXES] = {{0, 0, 1}};
        int64_t rest = number;
        for (int axis = shape->ndim - 1; axis > 0; rest /= shape->sizes[axis--])
            at[axis] = (Coordinate){CONSTANT, rest % shape->sizes[axis], 0};
        if (statement->reduces)
            lower_total(lowering, statement->by_row, 1, at);
        else
            lower_store(lowering, at + shape->ndim, member->repeats, member->dtype);
    }
}

/* Finds a statement's coordinates in a loop of another shape, whose last axis is as long as the longest row.
 * Returns the test that skips the rest of that axis. */
static uint32_t fit_row(Lowering *lowering, const Shape *shape, int64_t row, Coordinate *at) {
    Emitter *emitter = &lowering->emitter;
    bool is_short = row < emitter->plan->loop.sizes[1];
    Shape trailing = {shape->ndim - 1, {0}};
    memcpy(trailing.sizes, shape->sizes + 1, (size_t)trailing.ndim * sizeof(int64_t));
    Address column = {.strides = {0, 1}};
    if (!is_short && trailing.ndim == 1)
        return 0;
    Step number = {
        .code = {.kind = STEP_NUMBER, .dtype = IXV_I64, .address = emit_address(emitter, &column)}};
    Register position = emit_own_index(emitter, emit_step(emitter, &number, false, false), 0, row, is_short);
    column = (Address){.term_count = 1, .terms = {position.step}, .term_strides = {1}};
    if (trailing.ndim == 1)
        at[1] = (Coordinate){FIRST_REGISTER + position.step, 0, 1};
    else
        lower_unravel(lowering, emit_address(emitter, &column), &trailing, at + 1);
    return position.tests;
}

static void lower_elements(Lowering *lowering, const Member *member) {
    Plan *plan = lowering->emitter.plan;
    const Statement *statement = lowering->statement;
    const Shape *shape = statement_loop(statement);
    Coordinate at[MAX_AXES];
    for (int axis = 0; axis < MAX_AXES; axis++)
        at[axis] = (Coordinate){axis, 0, 1};
    int64_t row = statement_row(statement);
    uint32_t beyond = shape_same(shape, &plan->loop) ? 0 : fit_row(lowering, shape, row, at);
    /* Every element of the loop's row would load a lone one while the first stores it. */
    bool repeats = member->repeats || (beyond && row == 1);
    if (statement->reduces)
        lower_total(lowering, statement->src, statement->axes, at);
    else
        lower_store(lowering, at + shape->ndim, repeats, member->dtype);
    plan->stores[plan->store_count - 1].needs |= beyond;
}

static Shape find_loop(const Statement *statements, int count, Form form) {
    const Shape *first = statement_loop(statements);
    Shape loop = {form == FORM_ROWS ? 1 : 2, {first->ndim ? first->sizes[0] : 1, 1}};
    bool alike = form == FORM_ELEMENTS;
    for (int k = 0; k < count; k++) {
        alike &= shape_same(first, statement_loop(&statements[k]));
        if (statement_row(&statements[k]) > loop.sizes[1])
            loop.sizes[1] = statement_row(&statements[k]);
    }
    return alike ? *first : loop;
}

static Error *check_stores(const Statement *statements, int count, Form form) {
    int stores = 0;
    for (int k = 0; k < count; k++)
        stores += form == FORM_ROWS ? (int)statement_row(&statements[k]) : 1;
    return stores <= MAX_FUSED_STORES
               ? NULL
               : error_new(IXV_ERROR_LIMIT, "the operation needs more than %d stores.", MAX_FUSED_STORES);
}

Error *plan_lower_fused(const Statement *statements, int count, Form form, Plan *plan,
                        Dependence *dependence) {
    Member members[MAX_FUSED];
    TRY(check_stores(statements, count, form));
    TRY(form_teams(statements, count, members));
    uint16_t buckets[MANY_BUCKETS] = {0};
    uint32_t readers[MAX_ADDRESSES] = {0};
    Visits visits;
    Lowering lowering = {{.plan = plan, .many_buckets = buckets}, .visits = &visits, .readers = readers};
    Shape loop = find_loop(statements, count, form);
    plan_start(plan, &loop);
    plan->fused = true;
    plan->unrolled = form == FORM_ROWS;
    /* A store may change what a node stands for, so each statement walks its own. Their equal steps are
     * shared. */
    for (int k = 0; k < count && !lowering.emitter.error; k++) {
        lowering.emitter.statement = (uint8_t)k;
        TRY(lower_begin(&lowering, &statements[k], form == FORM_ROWS ? statement_row(&statements[k]) : 1));
        (form == FORM_ROWS ? lower_row : lower_elements)(&lowering, &members[k]);
        visits_end(&visits);
    }
    TRY(lowering.emitter.error);
    unite_teams(&lowering.emitter, members);
    TRY(lower_finish(&lowering, 0));
    *dependence = plan_find_dependence(plan, readers);
    plan->independent = !dependence->hazard;
    return NULL;
}
