#include "array/temporal.h"

#include "array/expression.h"
#include "scalar/op.h"

/* It narrows by way of a float, so that what does not fit is a fault. */
Error *temporal_publish(Array *node, const Unit *unit, Array **out) {
    Array wide, cast;
    if (!unit || !dtype_is_integer(node->dtype))
        return array_publish_tree(node, out);
    if (node->dtype != unit->dtype) {
        TRY(cast_describe(&wide, node, IXV_F64));
        TRY(cast_describe(&cast, unit->dtype == IXV_I32 ? &wide : node, unit->dtype));
        node = &cast;
    }
    node->unit = unit;
    return array_publish_tree(node, out);
}

Error *temporal_label(Array *a, const Unit *unit, Array **out) {
    if (a->dtype != unit->dtype || a->unit)
        return error_new(IXV_ERROR_TYPE,
                         "the format \"%.100s\" labels plain numbers of %s, but this is %s of %s",
                         unit->format, dtype_name(unit->dtype), UNIT_TEXT(a->unit), dtype_name(a->dtype));
    Array node = *a;
    node.unit = unit;
    if (node.kind == NODE_SCALAR)
        node.scalar.literal = false;
    return array_publish(&node, out);
}

static Error *meaningless(const char *call, const Array *a, const Array *b) {
    return error_new(IXV_ERROR_TYPE,
                     "%s has no meaning for %s%s%s. Cast to an integer type for the plain counts.", call,
                     UNIT_TEXT(a->unit), b ? " and " : "", b ? UNIT_TEXT(b->unit) : "");
}

static Array *number(Array *node, int64_t value) {
    scalar_describe(node, IXV_I64, &value, false);
    return node;
}

/* The nodes of a Rescaled. */
enum { FACTOR, PRODUCT, LEAST, GREATEST, RAISED, CLAMPED, BEYOND, SPARE };

/* PRODUCT is `a` in ticks that are `factor` times shorter, wherever BEYOND does not say that it overflows. */
static Error *multiply(Array *nodes, Array *a, int64_t factor) {
    TRY(operator_describe(&nodes[PRODUCT], IXV_MULTIPLY, a, number(&nodes[FACTOR], factor)));
    TRY(operator_describe(&nodes[RAISED], IXV_MAXIMUM, a, number(&nodes[LEAST], INT64_MIN / factor)));
    TRY(operator_describe(&nodes[CLAMPED], IXV_MINIMUM, &nodes[RAISED],
                          number(&nodes[GREATEST], INT64_MAX / factor)));
    return operator_describe(&nodes[BEYOND], IXV_NOT_EQUAL, a, &nodes[CLAMPED]);
}

static int64_t factor_to(const Array *a, int64_t tick) {
    return a->unit ? a->unit->tick / tick : 1;
}

/* `out` becomes op(a, b). An integer that has wrapped lies far from the same result in floats, and casting
 * that is then the fault. */
static Error *check_overflow(Rescaled *out, int op, Array *a, Array *b) {
    enum {
        WRAPPED = 1,
        WIDE,
        TRUE_VALUE,
        ERROR,
        DISTANCE,
        LIMIT,
        WRAPS,
        NUDGE,
        OUTSIDE,
        ZERO,
        CHOICE,
        GUARD,
        RESULT
    };
    Array *nodes = out->nodes;
    TRY(operator_describe(out->array = &nodes[WRAPPED], op, a, b));
    int dtype = nodes[WRAPPED].dtype;
    if (!dtype_is_integer(dtype) || (op != IXV_ADD && op != IXV_SUBTRACT && op != IXV_MULTIPLY))
        return NULL;
    scalar_describe(&nodes[LIMIT], IXV_F64, &(f64){dtype == IXV_I32 ? 0x1p31 : 0x1p63}, false);
    scalar_describe(&nodes[NUDGE], IXV_F64, &(f64){1 + 0x1p-52},
                    false); /* since just below -2^63 rounds to that */
    scalar_describe(&nodes[ZERO], IXV_F64, &(f64){0}, false);
    TRY(cast_describe(&nodes[WIDE], a, IXV_F64));
    TRY(operator_describe(&nodes[TRUE_VALUE], op, &nodes[WIDE], b));
    TRY(operator_describe(&nodes[ERROR], IXV_SUBTRACT, &nodes[TRUE_VALUE], &nodes[WRAPPED]));
    TRY(operator_describe(&nodes[DISTANCE], IXV_ABS, &nodes[ERROR], NULL));
    TRY(operator_describe(&nodes[WRAPS], IXV_GREATER, &nodes[DISTANCE], &nodes[LIMIT]));
    TRY(operator_describe(&nodes[OUTSIDE], IXV_MULTIPLY, &nodes[TRUE_VALUE], &nodes[NUDGE]));
    TRY(where_describe(&nodes[CHOICE], &nodes[WRAPS], dtype == IXV_I32 ? &nodes[TRUE_VALUE] : &nodes[OUTSIDE],
                       &nodes[ZERO]));
    TRY(cast_describe(&nodes[GUARD], &nodes[CHOICE], dtype));
    return operator_describe(out->array = &nodes[RESULT], IXV_OR, &nodes[WRAPPED], &nodes[GUARD]);
}

static Error *rescale(Rescaled *out, Array *a, int64_t tick) {
    int64_t factor = factor_to(a, tick);
    out->array = a;
    return factor == 1 ? NULL : check_overflow(out, IXV_MULTIPLY, a, number(&out->nodes[FACTOR], factor));
}

static Error *saturate(Rescaled *out, Array *a, int64_t tick) {
    Array *nodes = out->nodes, *spare = nodes + SPARE;
    out->array = a;
    if (factor_to(a, tick) == 1)
        return NULL;
    TRY(multiply(nodes, a, factor_to(a, tick)));
    TRY(operator_describe(&spare[0], IXV_LESS, a, &nodes[CLAMPED]));
    TRY(where_describe(&spare[3], &spare[0], number(&spare[1], INT64_MIN), number(&spare[2], INT64_MAX)));
    return where_describe(out->array = &spare[4], &nodes[BEYOND], &spare[3], &nodes[PRODUCT]);
}

static bool are_alike(const Array *a, const Array *b) {
    return !a->unit || !b->unit || a->unit->quantity == b->unit->quantity;
}

/* Of two that are alike: the one with the shorter tick, a timestamp before a date, and else the first. */
static const Unit *finer(const Array *a, const Array *b) {
    if (!a->unit || !b->unit)
        return a->unit ? a->unit : b->unit;
    if ((a->unit->format[1] == 'd') != (b->unit->format[1] == 'd') && a->unit->tick == b->unit->tick)
        return a->unit->format[1] == 'd' ? b->unit : a->unit;
    return b->unit->tick < a->unit->tick ? b->unit : a->unit;
}

Error *temporal_unify(const char *call, Array *a, Array *b, Rescaled *left, Rescaled *right,
                      const Unit **unit) {
    left->array = a;
    right->array = b;
    if (!(*unit = finer(a, b)))
        return NULL;
    if (!are_alike(a, b) || !dtype_is_integer(a->dtype) || !dtype_is_integer(b->dtype))
        return meaningless(call, a, b);
    /* A date in ms is a whole number of days, which a timestamp need not be. */
    if (a->unit && b->unit && (*unit)->format[1] == 'd' && a->unit->format[1] != b->unit->format[1])
        TRY(unit_derive(*unit, (*unit)->tick, unit));
    TRY(rescale(left, a, (*unit)->tick));
    return rescale(right, b, (*unit)->tick);
}

Error *temporal_align(const char *call, Array *a, Array *b, Rescaled *left, Rescaled *right) {
    const Unit *unit = finer(a, b);
    if (!are_alike(a, b))
        return meaningless(call, a, b);
    TRY(saturate(left, a, unit ? unit->tick : 1));
    return saturate(right, b, unit ? unit->tick : 1);
}

/* Where the coarser one overflows in the other's ticks, it lies beyond the other as it does beyond its clamp.
 */
static Error *compare(int op, Array *a, Array *b, Array **out) {
    Array nodes[SPARE], inside, outside, either, valid, nullable;
    int64_t tick = finer(a, b)->tick;
    bool left = factor_to(a, tick) > 1;
    if (!left && factor_to(b, tick) == 1) {
        TRY(operator_describe(&inside, op, a, b));
        return array_publish(&inside, out);
    }
    TRY(multiply(nodes, left ? a : b, factor_to(left ? a : b, tick)));
    TRY(operator_describe(&inside, op, left ? &nodes[PRODUCT] : a, left ? b : &nodes[PRODUCT]));
    TRY(operator_describe(&outside, op, left ? a : &nodes[CLAMPED], left ? &nodes[CLAMPED] : b));
    TRY(where_describe(&either, &nodes[BEYOND], &outside, &inside));
    if (!either.has_nulls)
        return array_publish_tree(&either, out);
    TRY(nullable_describe(&nullable, &either, validity_describe(&valid, left ? b : a)));
    return array_publish_tree(&nullable, out);
}

static bool is_extreme(int op) {
    return op == IXV_MINIMUM || op == IXV_MAXIMUM;
}

static bool is_quotient(int op) {
    return op == IXV_DIVIDE || op == IXV_FLOOR_DIVIDE || op == IXV_TRUNC_DIVIDE;
}

static bool is_remainder(int op) {
    return op == IXV_FLOOR_REMAINDER || op == IXV_TRUNC_REMAINDER;
}

/* The unit of a sum, or of a difference, in which `b` is a duration or both are points. */
static Error *find_sum_unit(int op, const Array *a, const Array *b, const Unit **unit) {
    const Unit *point = unit_is_length(a->unit) && op == IXV_ADD ? b->unit : a->unit;
    const Unit *other = point == a->unit ? b->unit : a->unit;
    int64_t tick = lesser(point->tick, other->tick);
    if (point->quantity <= QUANTITY_ZONED && other->quantity == QUANTITY_DURATION)
        return unit_derive(point, tick, unit);
    if (op == IXV_SUBTRACT && are_alike(a, b))
        return unit_derive(NULL, tick, unit);
    return meaningless(op_info(op)->name, a, b);
}

/* A plain number beside one counts its ticks, or scales a length. */
static Error *calculate(int op, Array *a, Array *b, Array **out) {
    Rescaled left = {.array = a}, right = {.array = b}, result;
    const Unit *unit = finer(a, b);
    bool both = a->unit && b->unit, is_sum = op == IXV_ADD || op == IXV_SUBTRACT;
    bool lengths = (!a->unit || unit_is_length(a->unit)) && (!b->unit || unit_is_length(b->unit));
    bool divides = is_quotient(op) || is_remainder(op);
    if (a->dtype == IXV_U64 || b->dtype == IXV_U64)
        return error_new(IXV_ERROR_TYPE, "%s of %s and u64 would be a float. Cast the number to i64.",
                         op_info(op)->name, UNIT_TEXT(unit));
    if (is_sum && both && !lengths) {
        TRY(find_sum_unit(op, a, b, &unit));
        TRY(rescale(&left, a, unit->tick));
        TRY(rescale(&right, b, unit->tick));
    } else if (is_extreme(op) || (is_sum && (lengths || a->unit || op == IXV_ADD)) ||
               (divides && both && lengths)) {
        TRY(temporal_unify(op_info(op)->name, a, b, &left, &right, &unit));
    } else if (both || !lengths || !(op == IXV_MULTIPLY || (divides && a->unit))) {
        return meaningless(op_info(op)->name, a, b);
    }
    TRY(check_overflow(&result, op, left.array, right.array));
    return temporal_publish(result.array, both && is_quotient(op) ? NULL : unit, out);
}

Error *temporal_operator(int op, Array *a, Array *b, Array **out) {
    if (b && op_info(op)->typing != TYPING_COMPARE)
        return calculate(op, a, b, out);
    if (b ? !are_alike(a, b) : !unit_is_length(a->unit))
        return meaningless(op_info(op)->name, a, b);
    if (b)
        return compare(op, a, b, out);
    Array node;
    TRY(operator_describe(&node, op, a, NULL));
    return temporal_publish(&node, op == IXV_NEGATE || op == IXV_ABS ? a->unit : NULL, out);
}

Error *temporal_check_reduction(const Array *src, int op) {
    bool has_meaning = !src->unit || is_extreme(op) || (unit_is_length(src->unit) && op != IXV_MULTIPLY);
    return has_meaning ? NULL : meaningless(op_info(op)->name, src, src);
}

Error *temporal_check_store(const Array *dst, int op, const Array *src) {
    if (!dst->unit)
        return NULL;
    Array *result = (Array *)src;
    TRY(op ? temporal_operator(op, (Array *)dst, result, &result) : NULL);
    const Unit *unit = result->unit;
    handle_release(op ? result : NULL);
    bool same_ticks = !src->unit || src->unit->tick == dst->unit->tick;
    if (same_ticks && (unit ? unit->quantity == dst->unit->quantity : !op))
        return NULL;
    return error_new(IXV_ERROR_TYPE, "cannot %s %s with %s. Make a new array, or cast to the plain counts.",
                     op ? "update" : "overwrite", UNIT_TEXT(dst->unit), UNIT_TEXT(src->unit));
}
