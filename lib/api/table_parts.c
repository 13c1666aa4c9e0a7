/* Asking about a table, and reaching its parts. */
#include <inttypes.h>

#include "api/require.h"
#include "table/chunks.h"
#include "table/operations.h"
#include "table/span.h"

static const Table *or_blank(const Table *table) {
    static Field no_field;
    static const Table blank = {.field = &no_field};
    return handle_is(table, HANDLE_TABLE) ? table : &blank;
}

int64_t ixv_table_row_count(const ixv_table *table) {
    return or_blank(table)->rows;
}

int32_t ixv_table_column_count(const ixv_table *table) {
    return type_is_struct(table_type(or_blank(table))) ? ixv_table_child_count(table) : 0;
}

const char *ixv_table_name(const ixv_table *table) {
    return or_blank(table)->field->name;
}

const char *ixv_table_format(const ixv_table *table) {
    return or_blank(table)->field->format;
}

int32_t ixv_table_dtype(const ixv_table *table) {
    return table_type(or_blank(table))->dtype;
}

int64_t ixv_table_width(const ixv_table *table) {
    return table_type(or_blank(table))->width;
}

int64_t ixv_table_null_count(const ixv_table *table) {
    return or_blank(table)->null_count;
}

int32_t ixv_table_device_type(const ixv_table *table) {
    return or_blank(table)->device.type;
}

int32_t ixv_table_device_id(const ixv_table *table) {
    return or_blank(table)->device.id;
}

const void *ixv_table_buffer(const ixv_table *table, int32_t buffer) {
    return buffer >= 0 ? table_expose(or_blank(table), buffer) : NULL;
}

int64_t ixv_table_offset(const ixv_table *table) {
    return or_blank(table)->offset;
}

int32_t ixv_table_has_dictionary(const ixv_table *table) {
    return table_chunk(or_blank(table), 0)->dictionary != NULL;
}

int32_t ixv_table_child_count(const ixv_table *table) {
    return table_chunk(or_blank(table), 0)->column_count;
}

int64_t ixv_table_chunk_count(const ixv_table *table) {
    return handle_is(table, HANDLE_TABLE) ? table_chunk_count(table) : 0;
}

static Error *require_part(const Table *table, const char *name, int64_t number, int64_t count,
                           const char *parts) {
    TRY(require_table(table, "table"));
    if (number >= 0 && number < count)
        return NULL;
    return error_new(IXV_ERROR_RANGE, "`%s` is %" PRId64 ", but the table has %" PRId64 " %s", name, number,
                     count, parts);
}

static Error *require_one_chunk(const Table *table) {
    return table->chunks
               ? error_new(IXV_ERROR_ARGUMENT, "`table` has %" PRId64 " chunks, so ask about one of those",
                           table_chunk_count(table))
               : NULL;
}

ixv_error *ixv_table_column(ixv_table *table, int32_t column, ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_part(table, "column", column, ixv_table_column_count(table), "columns"));
    return table_column(table, column, out);
}

ixv_error *ixv_table_child(ixv_table *table, int32_t child, ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_part(table, "child", child, ixv_table_child_count(table), "children"));
    TRY(require_one_chunk(table));
    *out = table_retained(table->children[child]);
    return NULL;
}

ixv_error *ixv_table_chunk(ixv_table *table, int64_t chunk, ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_part(table, "chunk", chunk, ixv_table_chunk_count(table), "chunks"));
    *out = table_retained(table_chunk(table, chunk));
    return NULL;
}

ixv_error *ixv_table_dictionary(ixv_table *table, ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_table(table, "table"));
    if (!ixv_table_has_dictionary(table))
        return error_new(IXV_ERROR_TYPE, "%s has no dictionary", COLUMN_TEXT(table));
    Table *whole;
    TRY(table_whole(table, &whole));
    *out = table_retained(whole->dictionary);
    handle_release(whole);
    return NULL;
}

ixv_error *ixv_table_span(ixv_table *table, int64_t row, int64_t *span) {
    TRY(require_pointer(span, "span"));
    TRY(require_part(table, "row", row, ixv_table_row_count(table), "rows"));
    TRY(require_one_chunk(table));
    const Type *type = table_type(table);
    if (table->device.type != IXV_CPU)
        return error_new(IXV_ERROR_DEVICE, "`table` is on %s. Bring it to the host first.",
                         DEVICE_TEXT(table->device));
    if (type_is_struct(type) || (!type->nesting && !type_is_text(type)))
        return error_new(IXV_ERROR_TYPE, "%s has the format \"%.100s\", whose rows have no span",
                         COLUMN_TEXT(table), table->field->format);
    RowSpan found;
    TRY(table_span(table, row, &found));
    memcpy(span, &found, sizeof found);
    return NULL;
}
