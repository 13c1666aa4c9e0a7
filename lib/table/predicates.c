/* Masks from columns of any type: comparisons, membership and nulls. */
#include <inttypes.h>

#include "array/expression.h"
#include "array/layout.h"
#include "array/temporal.h"
#include "array/view.h"
#include "base/memory.h"
#include "ops/compact.h"
#include "ops/membership.h"
#include "ops/result.h"
#include "scalar/op.h"
#include "table/chunks.h"
#include "table/operations.h"
#include "table/sides.h"
#include "table/span.h"

/* The handles that one predicate makes on its way, which are released together. */
typedef struct Steps {
    Queue *queue;
    int op;
    Table *other; /* a set, or one row for all; else NULL */
    bool swapped; /* that is the left operand */
    void *made[24];
    int count;
} Steps;

#define KEPT(self, Kind) ((Kind **)&(self)->made[(self)->count++])

static Error *release_from(Steps *self, int count, Error *error) {
    while (self->count > count) {
        handle_release(self->made[--self->count]);
        self->made[self->count] = NULL;
    }
    return error;
}

typedef enum Class {
    CLASS_NULL,
    CLASS_NUMBER,
    CLASS_DECIMAL,
    CLASS_TIME,
    CLASS_BYTES,
    CLASS_INTERVAL,
    CLASS_NESTED
} Class;

/* That of its values, under any dictionaries. */
static const Table *decoded_type(const Table *table) {
    for (table = table_chunk(table, 0); table->dictionary;)
        table = table->dictionary;
    return table;
}

static Class class_of(const Table *table) {
    table = decoded_type(table);
    const Type *type = table_type(table);
    char letter = *table->field->format;
    if (type->nesting || type_is_null(type))
        return type->nesting ? CLASS_NESTED : CLASS_NULL;
    if (letter == 't')
        return type->dtype ? CLASS_TIME : CLASS_INTERVAL;
    return type->dtype ? CLASS_NUMBER : letter == 'd' ? CLASS_DECIMAL : CLASS_BYTES;
}

static bool extensions_differ(const Field *a, const Field *b, const char *key) {
    MetadataValue left = field_metadata(a, key), right = field_metadata(b, key);
    return left.size && right.size &&
           (left.size != right.size || memcmp(left.data, right.data, (size_t)left.size) != 0);
}

static Error *check_types(const char *call, bool orders, const Table *a, const Table *b) {
    Class left = class_of(a), right = class_of(b);
    const Field *first = decoded_type(a)->field, *second = decoded_type(b)->field;
    bool alike = left == right || !left || !right || (left <= CLASS_DECIMAL && right <= CLASS_DECIMAL);
    if (left == CLASS_INTERVAL && right == CLASS_INTERVAL)
        alike = !orders && !strcmp(first->format, second->format);
    if (!alike || left == CLASS_NESTED || right == CLASS_NESTED)
        return error_new(
            IXV_ERROR_TYPE,
            "%s has no meaning for %s, of the format \"%.100s\", and values of the format \"%.100s\"", call,
            COLUMN_TEXT(a), first->format, second->format);
    if (extensions_differ(first, second, "ARROW:extension:name") ||
        extensions_differ(first, second, "ARROW:extension:metadata"))
        return error_new(IXV_ERROR_TYPE, "%s has no meaning for %s and values of another extension type",
                         call, COLUMN_TEXT(a));
    return NULL;
}

static bool are_numbers(const Table *a, const Table *b) {
    return table_type(decoded_type(a))->dtype && table_type(decoded_type(b))->dtype;
}

static Error *constant(int64_t rows, bool truth, bool is_null, Array **out) {
    Array value, valid, nullable, all;
    scalar_describe(&value, IXV_BOOL, &(b8){truth}, false);
    scalar_describe(&valid, IXV_BOOL, &(b8){0}, false);
    TRY(nullable_describe(&nullable, &value, &valid));
    TRY(broadcast_describe(&all, is_null ? &nullable : &value, &(Shape){1, {rows}}));
    return array_publish_tree(&all, out);
}

static Error *apply(int op, Array *a, Array *b, Array **out) {
    Array node;
    if (a->unit || b->unit)
        return temporal_operator(op, a, b, out);
    TRY(operator_describe(&node, op, a, b));
    return array_publish(&node, out);
}

/* Replaces `*table` by its rows' values, in one piece. */
static Error *decode(Steps *self, Table **table) {
    Table **decoded = KEPT(self, Table);
    TRY(table_whole(*table, decoded));
    while ((*table = *decoded)->dictionary) {
        Array *indices;
        TRY(table_numbers(*table, &indices));
        Error *error = table_take(self->queue, (*table)->dictionary, indices, IXV_CHECKED, decoded);
        handle_release(indices);
        TRY(error);
        handle_release(*table);
    }
    return NULL;
}

typedef Error *(*Predicate)(Steps *self, Table *column, Array **out);

static Error *through_dictionary(Steps *self, Predicate test, Table *column, Array **out);

static Error *look_up_answers(Steps *self, Predicate test, Table *column, Array **out) {
    Array **answers = KEPT(self, Array), **stored = KEPT(self, Array), **indices = KEPT(self, Array), view;
    TRY(through_dictionary(self, test, column->dictionary, answers));
    TRY(ops_copy(self->queue, *answers, stored));
    TRY(table_numbers(column, indices));
    TRY(view_describe(&view, *stored, 1, (int32_t[]){0}, indices, IXV_CHECKED));
    return array_publish(&view, out);
}

/* Tests each value of a dictionary once, and looks the rows up among those answers. */
static Error *through_dictionary(Steps *self, Predicate test, Table *column, Array **out) {
    if (!column->dictionary)
        return test(self, column, out);
    Steps inner = {.queue = self->queue, .op = self->op, .other = self->other, .swapped = self->swapped};
    return release_from(&inner, 0, look_up_answers(&inner, test, column, out));
}

static Error *compare_plain(Steps *self, Table *a, Table *b, Array **out) {
    if (!class_of(a) || !class_of(b))
        return constant((a->rows == 1 ? b : a)->rows, false, true, out);
    if (!are_numbers(a, b)) {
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
    return release_from(&inner, 0, error ? error : ops_nonzero(self->queue, *mask, 1, 0, positions));
}

/* What an ordered dictionary ranks by is the position in it, as in pandas and Polars. */
static Error *rank(Steps *self, Table *ordered, Table *other, Array **ranks) {
    Table *values = ordered->dictionary, *sought = is_ordered(other) ? other->dictionary : other;
    if (sought->rows == (is_ordered(other) ? values->rows : 1)) {
        Array **positions = KEPT(self, Array), first;
        TRY(decode(self, &values));
        TRY(decode(self, &sought));
        if (!is_ordered(other) && sought->null_count > 0)
            return constant(1, false, true, ranks);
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
    TRY(decode(self, &b));
    if (!self->other) {
        TRY(decode(self, &a));
        return compare_plain(self, a, b, out);
    }
    Table *given = self->other;
    self->other = b;
    Error *error = through_dictionary(self, compare_with_one, a, out);
    self->other = given;
    return error;
}

typedef struct Mapping {
    Steps *steps;
    Error *(*test)(Steps *self, Table *const *chunks, Array **out);
} Mapping;

static Error *test_chunk(void *context, Table *const *chunks, Table **out) {
    const Mapping *mapping = context;
    Steps *self = mapping->steps;
    int count = self->count;
    Array **mask = KEPT(self, Array);
    Error *error = mapping->test(self, chunks, mask);
    Table **bits = KEPT(self, Table);
    error = error ? error : table_from_array(self->queue, *mask, bits);
    return release_from(self, count, error ? error : table_to_host(self->queue, *bits, out));
}

/* Chunks are tested one by one, since their text or dictionaries may not fit in one piece. */
static Error *test_all(Mapping mapping, Table *const *tables, int count, Array **out) {
    if (!tables[0]->chunks && !tables[count - 1]->chunks)
        return mapping.test(mapping.steps, tables, out);
    Table **masks = KEPT(mapping.steps, Table);
    TRY(chunks_map(tables, count, test_chunk, &mapping, masks));
    return table_values(*masks, out);
}

static Error *compare(Steps *self, Table *a, Table *b, Array **out) {
    if (a->rows != b->rows && a->rows != 1 && b->rows != 1)
        return error_new(IXV_ERROR_SHAPE, "%s has %" PRId64 " rows, so it cannot be compared with %" PRId64,
                         COLUMN_TEXT(a), a->rows, b->rows);
    TRY(check_types(op_info(self->op)->name, orders(self->op), a, b));
    if (are_numbers(a, b) && !table_chunk(a, 0)->dictionary && !table_chunk(b, 0)->dictionary) {
        TRY(decode(self, &a));
        TRY(decode(self, &b));
    }
    self->swapped = a->rows == 1 && b->rows != 1;
    self->other = self->swapped ? a : b->rows == 1 ? b : NULL;
    return test_all((Mapping){self, compare_pair}, (Table *[]){self->swapped ? b : a, b}, self->other ? 1 : 2,
                    out);
}

Error *table_compare(Queue *queue, int op, Table *a, Table *b, Array **out) {
    Steps self = {.queue = queue, .op = op};
    TRY(table_check_device(queue, a));
    TRY(table_check_device(queue, b));
    return release_from(&self, 0, compare(&self, a, b, out));
}

static Error *search_plain(Steps *self, Table *column, Array **out) {
    if (!class_of(column) || !class_of(self->other)) {
        TRY(constant(column->rows, false, !class_of(column), out));
    } else if (are_numbers(column, self->other)) {
        Array **values = KEPT(self, Array), **set = KEPT(self, Array);
        TRY(table_numbers(column, values));
        TRY(table_numbers(self->other, set));
        return ops_isin(self->queue, *values, *set, out);
    } else {
        TRY(sides_search(self->queue, column, self->other, out));
    }
    return table_give_nulls(column, out);
}

static Error *search_chunk(Steps *self, Table *const *tables, Array **out) {
    return through_dictionary(self, search_plain, tables[0], out);
}

static Error *search(Steps *self, Table *column, Table *set, Array **out) {
    TRY(check_types("isin", false, column, set));
    TRY(decode(self, &set));
    self->other = set;
    if (are_numbers(column, set) && !table_chunk(column, 0)->dictionary) {
        TRY(decode(self, &column));
    } else if (!are_numbers(column, set) && class_of(set)) {
        Table **sorted = KEPT(self, Table);
        TRY(sides_sort(self->queue, set, sorted));
        self->other = *sorted;
    }
    return test_all((Mapping){self, search_chunk}, &column, 1, out);
}

Error *table_isin(Queue *queue, Table *column, Table *set, Array **out) {
    Steps self = {.queue = queue};
    TRY(table_check_device(queue, column));
    TRY(table_check_device(queue, set));
    return release_from(&self, 0, search(&self, column, set, out));
}

/* Of a union or of runs, whose nulls are their children's. */
static Error *find_nested_nulls(const Table *table, Array **out) {
    Buffer *owner;
    Array node;
    TRY(buffer_allocate((size_t)table->rows, &owner));
    Error *error = layout_describe(&node, HOST, owner->data, IXV_BOOL, &(Shape){1, {table->rows}}, NULL);
    node.memory.buffer = owner;
    for (int64_t row = 0; !error && row < table->rows; row++)
        error = table_row_is_null(table, row, (bool *)owner->data + row);
    error = error ? error : array_publish(&node, out);
    buffer_disown(owner);
    return error;
}

static Error *find_plain_nulls(Steps *self, Table *table, Array **out) {
    const Type *type = table_type(table);
    if (type->nesting && !type_has_validity(type))
        return find_nested_nulls(table, out);
    if (!table->buffers[VALIDITY].data)
        return constant(table->rows, type_is_null(type), false, out);
    Array **valid = KEPT(self, Array), node;
    TRY(table_bits_array(table, VALIDITY, valid));
    TRY(operator_describe(&node, IXV_LOGICAL_NOT, *valid, NULL));
    return array_publish(&node, out);
}

static Error *find_nulls(Steps *self, Table *const *tables, Array **out) {
    if (!tables[0]->dictionary)
        return find_plain_nulls(self, tables[0], out);
    Array **of_values = KEPT(self, Array), truth, node;
    TRY(through_dictionary(self, find_plain_nulls, tables[0], of_values));
    scalar_describe(&truth, IXV_BOOL, &(b8){1}, false);
    TRY(filled_describe(&node, *of_values, &truth));
    return array_publish_tree(&node, out);
}

Error *table_is_null(Queue *queue, Table *table, Array **out) {
    Steps self = {.queue = queue};
    TRY(table_check_device(queue, table));
    return release_from(&self, 0, test_all((Mapping){&self, find_nulls}, &table, 1, out));
}
