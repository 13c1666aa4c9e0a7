#include "passes/fuse.h"

#include <inttypes.h>
#include <stdio.h>

#include "passes/lower_fused.h"
#include "passes/reduction.h"
#include "passes/spill.h"

/* Threads that share an indexed row this long each have whole sectors of it, so one is no better off alone.
 */
enum { MIN_SHARED_ROW = 16 };

/* So that they fit among the parameters of a GPU's kernel. */
enum { MAX_SCALARS = 1024 };

#define END(fusion, ...) ((void)snprintf((fusion)->end, sizeof(fusion)->end, __VA_ARGS__), false)

/* Why a statement cannot be in a fused plan at all, or NULL. */
static const char *why_alone(const Statement *statement) {
    if (shape_count(statement_loop(statement)) == 0)
        return "has no elements";
    if (!statement->reduces)
        return NULL;
    if (statement->dst->kind != NODE_MEMORY)
        return "reduces into a view";
    if (statement->src->has_nulls)
        return "reduces what may be null";
    int dtype = statement->src->dtype;
    bool rounds = statement->op == IXV_ADD || statement->op == IXV_MULTIPLY;
    if (rounds && dtype_computed(dtype) != dtype && statement->dst->dtype != dtype)
        return "rounds its result to a half before converting it";
    bool has_one_result = statement->axes & 1 && shape_count(&statement->dst->shape) == 1;
    return statement->by_row || has_one_result ? NULL : "reduces long rows to several results";
}

/* Whether a fault is the same for all elements of a row. */
static bool faults_by_rows(const Plan *plan) {
    uint32_t varying = 0;
    for (const Step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        varying |= step->varies > 1 || step->code.needs & varying ? step->code.bit : 0;
    return !(varying & plan->faulting);
}

typedef struct Survey {
    int64_t longest;                   /* row */
    bool alike, has_parts, has_totals; /* the last is true if a reduction has several results */
} Survey;

static Survey survey_of(const Statement *statements, int count) {
    Survey survey = {.longest = 1, .alike = true};
    for (const Statement *statement = statements; statement < statements + count; statement++) {
        if (statement_row(statement) > survey.longest)
            survey.longest = statement_row(statement);
        survey.alike &= shape_same(statement_loop(statements), statement_loop(statement));
        survey.has_parts |= statement->src->has_parts || statement->dst->has_parts;
        survey.has_totals |= statement->reduces && shape_count(&statement->dst->shape) > 1;
    }
    return survey;
}

static Error *lower_in(Form form, const Statement *statements, int count, Plan *plan,
                       Dependence *dependence) {
    TRY(plan_lower_fused(statements, count, form, plan, dependence));
    int scalars = 0;
    for (int k = 0; k < plan->step_count; k++)
        scalars += plan->steps[k].code.kind == STEP_SCALAR;
    if (scalars > MAX_SCALARS)
        return error_new(IXV_ERROR_LIMIT, "the operation needs more than %d scalars.", MAX_SCALARS);
    int snapshots = 0; /* only a lone statement runs with any, and each takes an address */
    for (int k = 0; count == 1 && dependence->hazard && k < plan->step_count; k++)
        snapshots += plan_load_overlaps(plan, k);
    return spill_check_room(plan, snapshots);
}

/* A short row goes to one thread, unless its elements might as well have one each. */
static Error *lower_kernel(const Statement *statements, int count, Plan *plan, Dependence *dependence,
                           Form *form) {
    Survey survey = survey_of(statements, count);
    bool is_long = survey.longest > IXV_MAX_ROW;
    *form = FORM_ELEMENTS;
    if (is_long && survey.has_totals && count > 1)
        return error_new(IXV_ERROR_LIMIT, "a reduction to several results cannot be fused with long rows.");
    if (is_long)
        return lower_in(FORM_ELEMENTS, statements, count, plan, dependence);
    if (survey.longest > 1 && survey.alike && !survey.has_parts && (count == 1 || !survey.has_totals)) {
        Error *error = lower_in(FORM_ELEMENTS, statements, count, plan, dependence);
        if (error && error->code != IXV_ERROR_LIMIT)
            return error;
        handle_release(error);
        if (!error && faults_by_rows(plan) &&
            (count == 1 ||
             (!dependence->hazard && (survey.longest >= MIN_SHARED_ROW || !plan_is_indexed(plan)))))
            return NULL;
    }
    *form = FORM_ROWS;
    return lower_in(FORM_ROWS, statements, count, plan, dependence);
}

static bool can_follow(const Statement *statements, Fusion *fusion) {
    int next = fusion->first + fusion->count;
    const Shape *loop = statement_loop(&statements[fusion->first]), *own = statement_loop(&statements[next]);
    for (int k = next - 1; k <= next; k++)
        if (why_alone(&statements[k]))
            return END(fusion, "statement %d %s", k + 1, why_alone(&statements[k]));
    if (!loop->ndim != !own->ndim || (loop->ndim && loop->sizes[0] != own->sizes[0]))
        return END(fusion, "statement %d loops over the leading axis of %s, and statement %d over that of %s",
                   next + 1, SHAPE_TEXT(own), fusion->first + 1, SHAPE_TEXT(loop));
    return fusion->count < MAX_FUSED || END(fusion, "a kernel has at most %d statements", MAX_FUSED);
}

static bool is_independent(Dependence found, Fusion *fusion) {
    int one = fusion->first + found.one + 1, other = fusion->first + found.other + 1;
    switch (found.hazard) {
    case HAZARD_READ:
        return END(fusion, "statement %d may read what statement %d writes in another iteration", one, other);
    case HAZARD_WRITE:
        return END(fusion, "statements %d and %d may write one element in different iterations", other, one);
    case HAZARD_TOTAL:
        return END(fusion, "statement %d uses the result of the reduction in statement %d", one, other);
    default:
        return true;
    }
}

/* Tries one more statement, and counts it if it fits. */
static Error *grow(const Statement *statements, Fusion *fusion, bool *fits) {
    Dependence dependence;
    Form form;
    Error *error =
        lower_kernel(statements + fusion->first, fusion->count + 1, &fusion->plan, &dependence, &form);
    if (error && error->code != IXV_ERROR_LIMIT)
        return error;
    *fits = error ? END(fusion, "with statement %d, %.*s", fusion->first + fusion->count + 1,
                        (int)strcspn(error->message, "."), error->message)
                  : is_independent(dependence, fusion);
    fusion->count += *fits;
    handle_release(error);
    return NULL;
}

static Error *lower_as_it_is(const Statement *statement, Fusion *fusion) {
    Shape shape;
    Statement source = {
        .src = statement->src, .device = statement->device, .check_always = statement->check_always};
    TRY(statement->reduces ? plan_lower_reduction(&source, &(Combiner){.op = statement->op}, statement->axes,
                                                  &fusion->plan, &shape)
                           : plan_lower(statement, &fusion->plan));
    const Plan *plan = &fusion->plan;
    fusion->row = shape_count(&plan->loop) && faults_by_rows(plan) ? statement_row(statement) : 0;
    return NULL;
}

Error *fuse_statements(const Statement *statements, int first, int count, Fusion *fusion) {
    fusion->first = first;
    fusion->count = 1;
    fusion->end[0] = '\0';
    for (bool fits = true; fits && first + fusion->count < count && can_follow(statements, fusion);)
        TRY(grow(statements, fusion, &fits));
    const Statement *own = statements + first;
    bool is_lone = fusion->count == 1;
    if (is_lone && (why_alone(own) || statement_row(own) == 1 || statement_row(own) > IXV_MAX_ROW))
        return lower_as_it_is(own, fusion);
    Dependence dependence;
    Form form;
    Error *error = lower_kernel(own, fusion->count, &fusion->plan, &dependence, &form);
    if (error && !(is_lone && error->code == IXV_ERROR_LIMIT))
        return error;
    handle_release(error);
    if (is_lone && (error || form == FORM_ELEMENTS))
        return lower_as_it_is(own, fusion);
    const Shape *loop = &fusion->plan.loop;
    fusion->row = faults_by_rows(&fusion->plan) ? shape_count(loop) / loop->sizes[0] : 0;
    return NULL;
}
