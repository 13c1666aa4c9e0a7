/* Expressions of dates, times and durations: which have a meaning, and in what unit.
 *
 * The library's own expressions see only integers, so these rules apply where a caller's operands come in. */
#ifndef ARRAY_TEMPORAL_H
#define ARRAY_TEMPORAL_H

#include "array/unit.h"

/* An operand in another unit. `array` is the operand itself, or else one of the nodes. */
typedef struct Rescaled {
    Array *array;
    Array nodes[14];
} Rescaled;

/* What ixv_as_time gives. */
Error *temporal_label(Array *a, const Unit *unit, Array **out);

/* What ixv_unary or, if there is a `b`, ixv_binary gives. */
Error *temporal_operator(int op, Array *a, Array *b, Array **out);

/* Brings the alternatives of a choice to one unit, which is NULL if neither has any. */
Error *temporal_unify(const char *call, Array *a, Array *b, Rescaled *left, Rescaled *right,
                      const Unit **unit);

/* The same for the two sides of a search, where what does not fit becomes the greatest or least integer. */
Error *temporal_align(const char *call, Array *a, Array *b, Rescaled *left, Rescaled *right);

/* Publishes a tree in a unit, which may be NULL. Integers of another width are converted, and floats lose it.
 */
Error *temporal_publish(Array *node, const Unit *unit, Array **out);

/* Refuses a reduction or scan that has no meaning. */
Error *temporal_check_reduction(const Array *src, int op);

/* Refuses a store, with `op` 0 for an assignment, that would mix units. */
Error *temporal_check_store(const Array *dst, int op, const Array *src);

/* Gives a new result, unless there is an error or no result, the unit of the source whose values it has. */
static inline Error *temporal_keep(Error *error, const Array *src, Array *const *result) {
    if (!error && src->unit && result && (*result)->dtype == src->dtype)
        (*result)->unit = src->unit;
    return error;
}

#endif
