/* The types and shapes of reductions, and the short ones that are expressions. */
#ifndef ARRAY_FOLD_H
#define ARRAY_FOLD_H

#include "array/array.h"

/* The type of a reduction by `op`, by NumPy's rule. */
Error *fold_find_dtype(int op, int source, int *dtype);

/* The shape that is left without `axes`, which are bits. `op` is 0 for a functor. */
Error *fold_find_shape(const Shape *shape, unsigned axes, int op, Shape *result);

/* The result of no elements. */
Value fold_initial(int op, int dtype);

/* How many elements make one of the result. */
int64_t fold_length(const Shape *shape, unsigned axes);

Error *fold_describe(Array *node, Array *src, int op, unsigned axes);

#endif
