#include "array/expression.h"

#include <inttypes.h>

#include "array/functor.h"
#include "scalar/op.h"

static bool is_literal(const Array *array) {
    return array->kind == NODE_SCALAR && array->scalar.literal;
}

/* NumPy 2's rule: a literal keeps only its category. */
static int promote(const Array *a, const Array *b) {
    if (is_literal(a) == is_literal(b))
        return dtype_promote(a->dtype, b->dtype);
    int typed = is_literal(a) ? b->dtype : a->dtype, literal = is_literal(a) ? a->dtype : b->dtype;
    if (dtype_category(literal) <= dtype_category(typed))
        return typed;
    return dtype_category(typed) == CATEGORY_FLOAT ? dtype_promote(typed, IXV_COMPLEX64) : literal;
}

static bool is_negative(const Array *literal) {
    return literal->dtype == IXV_I64 && literal->scalar.value.as_i64 < 0;
}

/* True unless the array is an integer literal that `dtype` cannot hold. */
static bool fits(const Array *array, int dtype) {
    if (!is_literal(array) || !dtype_is_integer(array->dtype) || dtype_category(dtype) > CATEGORY_INTEGER)
        return true;
    u64 bits = array->scalar.value.words[0];
    bool has_sign = dtype_family(dtype) == FAMILY_SIGNED;
    int digits = dtype == IXV_BOOL ? 1 : 8 * dtype_size(dtype) - has_sign;
    if (is_negative(array))
        return has_sign && ~bits >> digits == 0;
    return digits == 64 || bits >> digits == 0;
}

static Error *check_fit(const Array *array, int dtype) {
    if (fits(array, dtype))
        return NULL;
    u64 bits = array->scalar.value.words[0];
    return error_new(IXV_ERROR_OVERFLOW, "the integer %s%" PRIu64 " does not fit in %s",
                     is_negative(array) ? "-" : "", is_negative(array) ? 0 - bits : bits, dtype_name(dtype));
}

static Error *find_operand_dtype(int op, const Array *a, const Array *b, int *dtype) {
    const OpInfo *info = op_info(op);
    int promoted = b ? promote(a, b) : a->dtype;
    if (b && info->typing == TYPING_COMPARE && !(fits(a, promoted) && fits(b, promoted)))
        promoted = dtype_promote(a->dtype, b->dtype);
    /* As in NumPy, each operand becomes a float on its own: i8 and u8 meet in f16, not in i16's f32. */
    if (b && info->typing == TYPING_FLOAT && dtype_is_integer(promoted) && !is_literal(a) && !is_literal(b))
        promoted = dtype_promote(op_operand_dtype(op, a->dtype), op_operand_dtype(op, b->dtype));
    *dtype = op_operand_dtype(op, promoted);
    if (!op_result_dtype(op, *dtype)) {
        if (!b || a->dtype == b->dtype)
            return error_new(IXV_ERROR_TYPE, "%s is not defined for %s", info->name, dtype_name(a->dtype));
        return error_new(IXV_ERROR_TYPE, "%s is not defined for %s and %s, which promote to %s", info->name,
                         dtype_name(a->dtype), dtype_name(b->dtype), dtype_name(promoted));
    }
    if (!b || info->typing == TYPING_LOGICAL)
        return NULL;
    TRY(check_fit(a, *dtype));
    return check_fit(b, *dtype);
}

/* Starts a node over operands that are broadcast together. NULL ends the list. */
static Error *combine(Array *node, NodeKind kind, int dtype, Array *const *operands) {
    array_start(node, kind, dtype, &operands[0]->shape);
    for (; *operands; operands++) {
        TRY(shape_join(&node->shape, &(*operands)->shape, "operands"));
        array_attach(node, *operands);
    }
    return NULL;
}

Error *operator_describe(Array *node, int op, Array *a, Array *b) {
    int dtype;
    TRY(find_operand_dtype(op, a, b, &dtype));
    node->operation = (Operator){op, dtype};
    return combine(node, NODE_OPERATOR, op_result_dtype(op, dtype), (Array *[]){a, b, NULL});
}

Error *where_describe(Array *node, Array *condition, Array *a, Array *b) {
    int dtype = promote(a, b);
    TRY(check_fit(a, dtype));
    TRY(check_fit(b, dtype));
    return combine(node, NODE_WHERE, dtype, (Array *[]){condition, a, b, NULL});
}

Error *cast_describe(Array *node, Array *a, int dtype) {
    if (dtype_category(a->dtype) == CATEGORY_COMPLEX && dtype_category(dtype) != CATEGORY_COMPLEX &&
        dtype != IXV_BOOL)
        return error_new(IXV_ERROR_TYPE,
                         "casting %s to %s would lose the imaginary part. Take the real part first.",
                         dtype_name(a->dtype), dtype_name(dtype));
    return combine(node, NODE_CAST, dtype, (Array *[]){a, NULL});
}

Error *assert_describe(Array *node, Array *a, Array *code) {
    if (dtype_family(code->dtype) != FAMILY_SIGNED)
        return error_new(IXV_ERROR_TYPE, "`code` must be of a signed integer type, not %s",
                         dtype_name(code->dtype));
    return combine(node, NODE_ASSERT, a->dtype, (Array *[]){a, code, NULL});
}

Error *nullable_describe(Array *node, Array *values, Array *validity) {
    if (validity->dtype != IXV_BOOL)
        return error_new(IXV_ERROR_TYPE, "`validity` must be of type bool, not %s",
                         dtype_name(validity->dtype));
    TRY(combine(node, NODE_NULLABLE, values->dtype, (Array *[]){values, validity, NULL}));
    node->has_nulls = true;
    return NULL;
}

Error *filled_describe(Array *node, Array *a, Array *filler) {
    int dtype = promote(a, filler);
    TRY(check_fit(a, dtype));
    TRY(check_fit(filler, dtype));
    TRY(combine(node, NODE_FILLED, dtype, (Array *[]){a, filler, NULL}));
    node->has_nulls = a->has_nulls && filler->has_nulls;
    return NULL;
}

Array *validity_describe(Array *node, Array *a) {
    bool is_column = a->kind == NODE_NULLABLE && !a->inputs[1]->has_nulls &&
                     (a->inputs[0]->kind == NODE_MEMORY || a->inputs[0]->kind == NODE_BITS);
    if (is_column && shape_same(&a->inputs[1]->shape, &a->shape))
        return a->inputs[1];
    array_start(node, NODE_VALIDITY, IXV_BOOL, &a->shape);
    array_attach(node, a);
    node->has_nulls = false;
    return node;
}

/* As in `promote`, the literals count only by their category, unless all are. */
static int promote_all(int count, Array *const *parts) {
    Array typed = {.kind = NODE_MEMORY}, literal = {.kind = NODE_SCALAR, .scalar.literal = true};
    for (int k = 0; k < count; k++) {
        Array *kin = is_literal(parts[k]) ? &literal : &typed;
        kin->dtype = kin->dtype ? dtype_promote(kin->dtype, parts[k]->dtype) : parts[k]->dtype;
    }
    return typed.dtype && literal.dtype ? promote(&typed, &literal) : typed.dtype | literal.dtype;
}

static Error *find_stack_shape(int count, Array *const *parts, int axis, Shape *shape) {
    Shape each = {0};
    for (int k = 0; k < count; k++)
        TRY(shape_join(&each, &parts[k]->shape, "parts"));
    if (axis < 0 || axis > each.ndim)
        return error_new(IXV_ERROR_SHAPE,
                         "`axis` is %d, but a stack of parts of shape %s has the axes 0 to %d", axis,
                         SHAPE_TEXT(&each), each.ndim);
    if (each.ndim == MAX_AXES)
        return error_new(IXV_ERROR_LIMIT, "a stack of parts of shape %s would have more than %d axes",
                         SHAPE_TEXT(&each), MAX_AXES);
    shape->ndim = each.ndim + 1;
    for (int at = 0; at < shape->ndim; at++)
        shape->sizes[at] = at == axis ? count : each.sizes[at - (at > axis)];
    return shape_check(shape);
}

Error *stack_new(int count, Array *const *parts, int axis, Array **out) {
    Shape shape;
    TRY(find_stack_shape(count, parts, axis, &shape));
    int dtype = promote_all(count, parts);
    for (int k = 0; k < count; k++)
        TRY(check_fit(parts[k], dtype));
    Array *rest = NULL, node;
    for (int first = (count - 1) / STACKED_PARTS * STACKED_PARTS; first >= 0; first -= STACKED_PARTS) {
        array_start(&node, NODE_STACK, dtype, &shape);
        node.stack = (Stack){axis, first};
        for (int k = first; k < count && k < first + STACKED_PARTS; k++)
            array_attach(&node, parts[k]);
        Array *later = rest;
        if (later)
            array_attach(&node, later);
        Error *error = array_publish(&node, &rest);
        handle_release(later);
        TRY(error);
    }
    *out = rest;
    return NULL;
}

Error *counter_describe(Array *node, const Shape *shape, int axis, int64_t first) {
    TRY(shape_check(shape));
    int64_t size = shape->sizes[axis];
    if (size && first > INT64_MAX - (size - 1))
        return error_new(IXV_ERROR_OVERFLOW, "%" PRId64 " indices from %" PRId64 " on do not fit in i64",
                         size, first);
    array_start(node, NODE_COUNTER, IXV_I64, shape);
    node->counter = (Counter){1U << axis, first};
    return NULL;
}

Error *bits_describe(Array *node, Array *bytes, int64_t first_bit, int64_t count) {
    if (bytes->dtype != IXV_U8)
        return error_new(IXV_ERROR_TYPE, "bits are read from u8, not %s", dtype_name(bytes->dtype));
    if (bytes->shape.ndim != 1)
        return error_new(IXV_ERROR_SHAPE, "bits are read from one axis, not shape %s",
                         SHAPE_TEXT(&bytes->shape));
    int64_t size = bytes->shape.sizes[0];
    if (first_bit < 0 || count < 0 || first_bit > 8 * size || count > 8 * size - first_bit)
        return error_new(IXV_ERROR_RANGE,
                         "`count` %" PRId64 " bits from `offset` %" PRId64 " on do not lie in %" PRId64
                         " bytes",
                         count, first_bit, size);
    array_start(node, NODE_BITS, IXV_BOOL, &(Shape){1, {count}});
    node->packed = (Packed){first_bit, false};
    array_attach(node, bytes);
    return shape_check(&node->shape);
}

Error *calling_describe(Array *node, Functor *functor, Use use, int dtype, Array *const *operands) {
    node->calling = (Calling){functor, use};
    TRY(combine(node, NODE_CALL, dtype, operands));
    for (int k = 0; k < functor->array_count && node->device.type == IXV_CPU; k++)
        node->device = functor->arrays[k]->device;
    return NULL;
}

Error *expression_check_assign(const Array *dst, const Array *src) {
    if (is_literal(src) && dtype_is_integer(src->dtype))
        return check_fit(src, dst->dtype);
    if (dtype_category(src->dtype) <= dtype_category(dst->dtype))
        return NULL;
    return error_new(IXV_ERROR_TYPE, "cannot store %s in a destination of %s without an explicit cast",
                     dtype_name(src->dtype), dtype_name(dst->dtype));
}

Error *expression_check_update(const Array *dst, int op, const Array *src, int *operand_dtype) {
    TRY(find_operand_dtype(op, dst, src, operand_dtype));
    if (dtype_category(*operand_dtype) <= dtype_category(dst->dtype))
        return NULL;
    return error_new(
        IXV_ERROR_TYPE,
        "%s of %s and %s gives %s, which cannot be stored in the destination without an explicit cast",
        op_info(op)->name, dtype_name(dst->dtype), dtype_name(src->dtype), dtype_name(*operand_dtype));
}
