#include "ops/membership.h"

#include "array/expression.h"
#include "array/temporal.h"
#include "array/view.h"
#include "ops/result.h"
#include "ops/search.h"
#include "ops/sorting.h"

/* The handles that are made on the way. */
enum { VALUES, PRESENT, CANDIDATES, SORTED, PLACES, EQUAL, MADE };

/* What is null or skipped comes last as a null, which nothing equals. */
static Error *sort_set(Queue *queue, Array *set, Array **made) {
    Array valid, nullable, flat;
    if (set->has_skips) {
        TRY(ops_copy(queue, set, &made[VALUES]));
        TRY(ops_copy(queue, validity_describe(&valid, set), &made[PRESENT]));
        TRY(nullable_describe(&nullable, made[VALUES], made[PRESENT]));
    }
    TRY(reshape_describe(&flat, set->has_skips ? &nullable : set, &(Shape){1, {shape_count(&set->shape)}}));
    SortRequest request = {.keys = &flat, .results = {[SORTED_KEYS] = &made[SORTED]}};
    return temporal_keep(ops_sort(queue, &request), set, &made[SORTED]);
}

static Error *find_equal(Queue *queue, Array *a, Array **made) {
    Rescaled keys, values;
    Array candidates, equal;
    TRY(temporal_align("isin", made[SORTED], a, &keys, &values));
    TRY(ops_search(queue, keys.array, values.array, 0, &made[PLACES]));
    TRY(view_describe(&candidates, made[SORTED], 1, (int32_t[]){0}, &made[PLACES], IXV_CLIP | VIEW_IS_OURS));
    TRY(array_publish(&candidates, &made[CANDIDATES]));
    if (a->unit || candidates.unit)
        return temporal_operator(IXV_EQUAL, made[CANDIDATES], a, &made[EQUAL]);
    TRY(operator_describe(&equal, IXV_EQUAL, made[CANDIDATES], a));
    return array_publish(&equal, &made[EQUAL]);
}

static Error *look_up(Queue *queue, Array *a, Array *set, Array **made, Array **out) {
    Array falsehood, known, valid, result, *found = &falsehood;
    scalar_describe(&falsehood, IXV_BOOL, &(b8){0}, false);
    if (shape_count(&set->shape)) {
        TRY(sort_set(queue, set, made));
        TRY(find_equal(queue, a, made));
        TRY(filled_describe(found = &known, made[EQUAL], &falsehood));
    }
    TRY(a->has_nulls ? nullable_describe(&result, found, validity_describe(&valid, a))
                     : broadcast_describe(&result, found, &a->shape));
    return ops_copy(queue, &result, out);
}

Error *ops_isin(Queue *queue, Array *a, Array *set, Array **out) {
    Array *made[MADE] = {0};
    Error *error = look_up(queue, a, set, made, out);
    for (int k = 0; k < MADE; k++)
        handle_release(made[k]);
    return error;
}
