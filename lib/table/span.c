#include "table/span.h"

#include <inttypes.h>

#include "table/checks.h"

/* A signed integer of the table's own row, in a buffer of entries of that width. */
static int64_t integer_at(const Table *table, int buffer, int64_t width, int64_t row) {
    u64 bits = key_at((Keys){table->buffers[buffer].data, 0, (int)width}, (u64)(table->offset + row));
    return (int64_t)(bits << (64 - 8 * width)) >> (64 - 8 * width);
}

int64_t table_run_end(const Table *table, int64_t run) {
    const Table *ends = table->children[0];
    int64_t end = integer_at(ends, VALUES, table_type(ends)->width, run);
    return greater(end, 0) - table->offset;
}

/* Whatever the ends hold, the run that it finds ends after the row, unless it is the one past the last. */
static int64_t find_run(const Table *table, int64_t row) {
    int64_t low = 0, high = table->children[0]->rows;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (table_run_end(table, middle) > row)
            high = middle;
        else
            low = middle + 1;
    }
    return low < table->children[0]->rows ? low : table->children[1]->rows;
}

static Error *find_text(const Table *table, int64_t row, RowSpan *span) {
    Part text = table_values_part(table);
    u64 length;
    TRY(table_check_each_row(table, row, 1));
    u64 address = text_at(&text, (u64)row, &length);
    *span = (RowSpan){table_type(table)->nesting ? 0 : BYTES, (int64_t)(address - (u64)text.bytes),
                      (int64_t)length};
    if (table->heaps && length <= INLINE_BYTES)
        *span = (RowSpan){VALUES, text_bytes(address) - table->buffers[VALUES].data, (int64_t)length};
    else if (table->heaps)
        *span = (RowSpan){BYTES + view_at(&text, (u64)row)->heap, view_at(&text, (u64)row)->offset,
                          (int64_t)length};
    return table_require_bytes(table, length);
}

Error *table_span(const Table *table, int64_t row, RowSpan *span) {
    const Type *type = table_type(table);
    *span = (RowSpan){0};
    if (!bit_at(table_bits(table, VALIDITY), (u64)row))
        return NULL;
    if (type->kind == PART_TEXT || type->kind == PART_VIEWS)
        return find_text(table, row, span);
    if (type->nesting == NESTING_FIXED_LIST) {
        *span = (RowSpan){0, row * type->length, type->length};
    } else if (type->nesting == NESTING_LIST_VIEW) {
        *span = (RowSpan){0, integer_at(table, VALUES, type->width, row),
                          integer_at(table, EXTRA, type->width, row)};
    } else if (type->nesting == NESTING_RUNS) {
        *span = (RowSpan){1, find_run(table, row), 1};
    } else {
        int id = (int)integer_at(table, VALUES, 1, row);
        *span = (RowSpan){field_child_of(table->field, id),
                          type_extra_width(type) ? integer_at(table, EXTRA, 4, row) : row, 1};
        if (span->part < 0)
            return error_new(IXV_ERROR_RANGE,
                             "%s is not a valid Arrow array: row %" PRId64
                             " has the type id %d, but its format is \"%.100s\"",
                             COLUMN_TEXT(table), row, id, table->field->format);
    }
    int64_t rows = table->children[span->part]->rows;
    if (span->first >= 0 && span->count >= 0 && span->first <= rows && span->count <= rows - span->first)
        return NULL;
    return error_new(IXV_ERROR_RANGE,
                     "%s is not a valid Arrow array: row %" PRId64 " has %" PRId64 " elements from %" PRId64
                     " on, but its child has %" PRId64,
                     COLUMN_TEXT(table), row, span->count, span->first, rows);
}

Error *table_row_is_null(const Table *table, int64_t row, bool *is_null) {
    const Type *type = table_type(table);
    RowSpan span;
    if (type->nesting && !type_has_validity(type)) {
        TRY(table_span(table, row, &span));
        return table_row_is_null(table->children[span.part], span.first, is_null);
    }
    *is_null = type_is_null(type) || !bit_at(table_bits(table, VALIDITY), (u64)row);
    if (*is_null || !table->dictionary)
        return NULL;
    u64 index = key_at((Keys){table->buffers[VALUES].data, 0, (int)type->width}, (u64)(table->offset + row));
    if (index >= (u64)lesser(table->dictionary->rows, table_index_limit(table)))
        return table_stray_index(table, row, table->dictionary->rows);
    return table_row_is_null(table->dictionary, (int64_t)index, is_null);
}
