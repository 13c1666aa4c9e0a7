#include "array/fold.h"

#include <inttypes.h>

#include "scalar/op.h"

static bool is_extreme(int op) {
    return op == IXV_MINIMUM || op == IXV_MAXIMUM;
}

Error *fold_find_dtype(int op, int source, int *dtype) {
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

int64_t fold_length(const Shape *shape, unsigned axes) {
    int64_t length = 1;
    for (int axis = 0; axis < shape->ndim; axis++)
        length *= axes >> axis & 1 ? shape->sizes[axis] : 1;
    return length;
}

Error *fold_find_shape(const Shape *shape, unsigned axes, int op, Shape *result) {
    *result = (Shape){0};
    for (int axis = 0; axis < shape->ndim; axis++)
        if (!(axes >> axis & 1))
            result->sizes[result->ndim++] = shape->sizes[axis];
    if (fold_length(shape, axes) == 0 && is_extreme(op))
        return error_new(IXV_ERROR_SHAPE, "there is no %s of no elements, and the source has shape %s",
                         op_info(op)->name, SHAPE_TEXT(shape));
    return NULL;
}

Value fold_initial(int op, int dtype) {
    if (is_extreme(op) && dtype != IXV_BOOL)
        return op_identity(op, dtype);
    return value_convert((Value){.as_i64 = op == IXV_MULTIPLY || op == IXV_LOGICAL_AND || op == IXV_MINIMUM},
                         IXV_I64, dtype);
}

Error *fold_describe(Array *node, Array *src, int op, unsigned axes) {
    int dtype;
    Shape shape;
    TRY(fold_find_dtype(op, src->dtype, &dtype));
    TRY(fold_find_shape(&src->shape, axes, op, &shape));
    int64_t length = fold_length(&src->shape, axes);
    if (length > IXV_MAX_ROW)
        return error_new(IXV_ERROR_LIMIT,
                         "a lazy reduction would combine %" PRId64
                         " elements of shape %s, and the limit is %d. "
                         "Reduce them into memory first.",
                         length, SHAPE_TEXT(&src->shape), IXV_MAX_ROW);
    array_start(node, NODE_FOLD, dtype, &shape);
    node->fold = (Fold){op, axes};
    array_attach(node, src);
    node->uses = (int)lesser(1 + length * src->uses, IXV_MAX_NODES);
    node->has_skips = false; /* they are left out */
    return NULL;
}
