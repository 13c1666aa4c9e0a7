/* Lazy expressions, and the rules for the types in them and in a store. */
#ifndef ARRAY_EXPRESSION_H
#define ARRAY_EXPRESSION_H

#include "array/array.h"

/* `b` is NULL for a unary operation. */
Error *operator_describe(Array *node, int op, Array *a, Array *b);
Error *where_describe(Array *node, Array *condition, Array *a, Array *b);
Error *cast_describe(Array *node, Array *a, int dtype);
Error *assert_describe(Array *node, Array *a, Array *code);

Error *nullable_describe(Array *node, Array *values, Array *validity);
Error *filled_describe(Array *node, Array *a, Array *filler);

/* Bools that are false at the nulls of `a`, and are skipped where it is. They are `node`, or a part of `a`.
 */
Array *validity_describe(Array *node, Array *a);

/* Of 1 to IXV_MAX_ROW parts. It takes several nodes, so it gives a handle. */
Error *stack_new(int count, Array *const *parts, int axis, Array **out);

/* `first` plus the coordinate on one axis of a shape. */
Error *counter_describe(Array *node, const Shape *shape, int axis, int64_t first);

Error *bits_describe(Array *node, Array *bytes, int64_t first_bit, int64_t count);

/* `operands` ends with NULL. */
Error *calling_describe(Array *node, Functor *functor, Use use, int dtype, Array *const *operands);

/* Checks the types of `dst = src`. */
Error *expression_check_assign(const Array *dst, const Array *src);

/* Checks the types of `dst = op(dst, src)`, and finds the one that both operands are converted to. */
Error *expression_check_update(const Array *dst, int op, const Array *src, int *operand_dtype);

#endif
