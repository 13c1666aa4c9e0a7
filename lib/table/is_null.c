/* Finds the nulls of a column. */
#include "array/expression.h"
#include "array/layout.h"
#include "table/predicates.h"
#include "table/span.h"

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
        return predicate_constant(table->rows, type_is_null(type), false, out);
    Array **valid = KEPT(self, Array), node;
    TRY(table_bits_array(table, VALIDITY, valid));
    TRY(operator_describe(&node, IXV_LOGICAL_NOT, *valid, NULL));
    return array_publish(&node, out);
}

static Error *find_nulls(Steps *self, Table *const *tables, Array **out) {
    if (!tables[0]->dictionary)
        return find_plain_nulls(self, tables[0], out);
    Array **of_values = KEPT(self, Array), truth, node;
    TRY(predicate_through_dictionary(self, find_plain_nulls, tables[0], of_values));
    scalar_describe(&truth, IXV_BOOL, &(b8){1}, false);
    TRY(filled_describe(&node, *of_values, &truth));
    return array_publish_tree(&node, out);
}

Error *table_is_null(Queue *queue, Table *table, Array **out) {
    Steps self = {.queue = queue};
    TRY(table_check_device(queue, table));
    return steps_release(&self, 0, predicate_test_all(&self, find_nulls, &table, 1, out));
}
