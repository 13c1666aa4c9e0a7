/* Compares two columns. */
#include <inttypes.h>

#include "array/expression.h"
#include "array/temporal.h"
#include "array/view.h"
#include "ops/compact.h"
#include "scalar/op.h"
#include "table/chunks.h"
#include "table/predicates.h"
#include "table/sides.h"

static Error *apply(int op, Array *a, Array *b, Array **out) {
    Array node;
    if (a->unit || b->unit)
        return temporal_operator(op, a, b, out);
    TRY(operator_describe(&node, op, a, b));
    return array_publish(&node, out);
}

static Error *compare_plain(Steps *self, Table *a, Table *b, Array **out) {
    if (!predicate_class(a) || !predicate_class(b))
        return predicate_constant((a->rows == 1 ? b : a)->rows, false, true, out);
    if (!predicate_has_numbers(a, b)) {
        TRY(sides_compare(self->queue, self->op, a, b, out));
        TRY(table_give_nulls(a, out));
        return table_give_nulls(b, out);
    }
    Array **left = KEPT(self, Array), **right = KEPT(self, Array);
    TRY(table_numbers(a, left));
    TRY(table_numbers(b, right));
    return apply(self->op, *left, *right, out);
}

static Error *compare_with_one(Steps *self, Table *column, Array **out) {
    return compare_plain(self, self->swapped ? self->other : column, self->swapped ? column : self->other,
                         out);
}

static bool is_ordered(const Table *table) {
    return table->dictionary && table->field->flags & SCHEMA_ORDERED;
}

/* The positions at which `op` holds between two columns with no dictionary. It waits. */
static Error *find_where(Steps *self, int op, Table *a, Table *b, Array **positions) {
    Steps inner = {.queue = self->queue, .op = op};
    Array **mask = KEPT(&inner, Array);
    Error *error = compare_plain(&inner, a, b, mask);
    return steps_release(&inner, 0, error ? error : ops_nonzero(self->queue, *mask, 1, 0, positions));
}

/* What an ordered dictionary ranks by is the position in it, as in pandas and Polars. */
static Error *rank(Steps *self, Table *ordered, Table *other, Array **ranks) {
    Table *values = ordered->dictionary, *sought = is_ordered(other) ? other->dictionary : other;
    if (sought->rows == (is_ordered(other) ? values->rows : 1)) {
        Array **positions = KEPT(self, Array), first;
        TRY(predicate_decode(self, &values));
        TRY(predicate_decode(self, &sought));
        if (!is_ordered(other) && sought->null_count > 0)
            return predicate_constant(1, false, true, ranks);
        TRY(find_where(self, is_ordered(other) ? IXV_NOT_EQUAL : IXV_EQUAL, values, sought, positions));
        if (is_ordered(other) && !(*positions)->shape.sizes[0])
            return table_numbers(other, ranks);
        if (!is_ordered(other) && (*positions)->shape.sizes[0]) {
            TRY(slice_describe(&first, *positions, 0, 0, 1, 1));
            return array_publish(&first, ranks);
        }
    }
    return error_new(IXV_ERROR_TYPE,
                     "%s has an ordered dictionary, so %s takes only one of its values, or a column with the "
                     "same dictionary",
                     COLUMN_TEXT(ordered), op_info(self->op)->name);
}

static Error *compare_ranks(Steps *self, Table *a, Table *b, Array **out) {
    Array **own = KEPT(self, Array), **ranks = KEPT(self, Array);
    bool left = is_ordered(a);
    TRY(table_numbers(left ? a : b, own));
    TRY(rank(self, left ? a : b, left ? b : a, ranks));
    return apply(self->op, left ? *own : *ranks, left ? *ranks : *own, out);
}

static bool orders(int op) {
    return op != IXV_EQUAL && op != IXV_NOT_EQUAL;
}

static Error *compare_pair(Steps *self, Table *const *tables, Array **out) {
    Table *a = tables[0], *b = self->other ? self->other : tables[1];
    if (orders(self->op) && (is_ordered(a) || is_ordered(b)))
        return compare_ranks(self, self->swapped ? b : a, self->swapped ? a : b, out);
    TRY(predicate_decode(self, &b));
    if (!self->other) {
        TRY(predicate_decode(self, &a));
        return compare_plain(self, a, b, out);
    }
    Table *given = self->other;
    self->other = b;
    Error *error = predicate_through_dictionary(self, compare_with_one, a, out);
    self->other = given;
    return error;
}

static Error *compare(Steps *self, Table *a, Table *b, Array **out) {
    if (a->rows != b->rows && a->rows != 1 && b->rows != 1)
        return error_new(IXV_ERROR_SHAPE, "%s has %" PRId64 " rows, so it cannot be compared with %" PRId64,
                         COLUMN_TEXT(a), a->rows, b->rows);
    TRY(predicate_check_types(op_info(self->op)->name, orders(self->op), a, b));
    if (predicate_has_numbers(a, b) && !table_chunk(a, 0)->dictionary && !table_chunk(b, 0)->dictionary) {
        TRY(predicate_decode(self, &a));
        TRY(predicate_decode(self, &b));
    }
    self->swapped = a->rows == 1 && b->rows != 1;
    self->other = self->swapped ? a : b->rows == 1 ? b : NULL;
    return predicate_test_all(self, compare_pair, (Table *[]){self->swapped ? b : a, b}, self->other ? 1 : 2,
                              out);
}

Error *table_compare(Queue *queue, int op, Table *a, Table *b, Array **out) {
    Steps self = {.queue = queue, .op = op};
    TRY(table_check_device(queue, a));
    TRY(table_check_device(queue, b));
    return steps_release(&self, 0, compare(&self, a, b, out));
}
