/* Finds the rows of a column that are in a set. */
#include "ops/membership.h"
#include "table/chunks.h"
#include "table/predicates.h"
#include "table/sides.h"

static Error *search_plain(Steps *self, Table *column, Array **out) {
    if (!predicate_class(column) || !predicate_class(self->other)) {
        TRY(predicate_constant(column->rows, false, !predicate_class(column), out));
    } else if (predicate_has_numbers(column, self->other)) {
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
    return predicate_through_dictionary(self, search_plain, tables[0], out);
}

static Error *search(Steps *self, Table *column, Table *set, Array **out) {
    TRY(predicate_check_types("isin", false, column, set));
    TRY(predicate_decode(self, &set));
    self->other = set;
    if (predicate_has_numbers(column, set) && !table_chunk(column, 0)->dictionary) {
        TRY(predicate_decode(self, &column));
    } else if (!predicate_has_numbers(column, set) && predicate_class(set)) {
        Table **sorted = KEPT(self, Table);
        TRY(sides_sort(self->queue, set, sorted));
        self->other = *sorted;
    }
    return predicate_test_all(self, search_chunk, &column, 1, out);
}

Error *table_isin(Queue *queue, Table *column, Table *set, Array **out) {
    Steps self = {.queue = queue};
    TRY(table_check_device(queue, column));
    TRY(table_check_device(queue, set));
    return steps_release(&self, 0, search(&self, column, set, out));
}
