#include "table/checks.h"

#include <inttypes.h>

static const char *contents(const Table *table) {
    return table_type(table)->nesting ? "elements" : "bytes";
}

Error *table_check_bytes(const Table *table, u64 bytes) {
    if (bytes > (u64)MAX_ELEMENTS)
        return error_new(IXV_ERROR_LIMIT, "%s would have %" PRIu64 " %s, and the limit is 2^56",
                         COLUMN_TEXT(table), bytes, contents(table));
    if (table_type(table)->width > 4 || bytes <= INT32_MAX)
        return NULL;
    return error_new(IXV_ERROR_OVERFLOW,
                     "%s would have %" PRIu64
                     " %s, which its 32-bit offsets do not reach. Give it a large %s type.",
                     COLUMN_TEXT(table), bytes, contents(table),
                     table_type(table)->nesting ? "list" : "string or large binary");
}

Error *table_require_bytes(const Table *table, u64 bytes) {
    if (!bytes || table->buffers[BYTES].data || table->heaps || table_type(table)->nesting)
        return NULL;
    return error_new(IXV_ERROR_ARGUMENT,
                     "%s is not a valid Arrow array: its offsets span %" PRIu64 " bytes, but it has none",
                     COLUMN_TEXT(table), bytes);
}

/* Gives values whose first is a copy, in `room`, of the table's offset or view of that number. */
static Error *fetch(Stream *stream, const Table *table, int64_t number, i64 room[2], Part *copy) {
    *copy = table_values_part(table);
    const char *from = copy->in + (u64)number * copy->width;
    copy->in = (const char *)room;
    copy->heaps = table->heaps ? table->heaps->list : NULL;
    if (stream && table->device.type != IXV_CPU)
        return stream->backend->memory.download(stream, room, from, copy->width);
    memcpy(room, from, copy->width);
    return NULL;
}

static Error *check_view(Stream *stream, const Table *table, int64_t row) {
    union {
        i64 room[2];
        View view;
    } copy = {{0}};
    Part part;
    TRY(fetch(stream, table, row, copy.room, &part));
    if (text_is_sound(&part, 0, 0))
        return NULL;
    return error_new(IXV_ERROR_RANGE,
                     "%s is not a valid Arrow array: row %" PRId64
                     " has %d bytes from %d on in data buffer %d, which its %u data buffers do not hold",
                     COLUMN_TEXT(table), row, copy.view.length, copy.view.offset, copy.view.heap,
                     part.heap_count);
}

static Error *read_offset(Stream *stream, const Table *table, int64_t number, int64_t *offset) {
    union {
        i64 room[2];
        i32 narrow;
    } copy = {{0}};
    Part part;
    TRY(fetch(stream, table, number, copy.room, &part));
    *offset = part.width == sizeof copy.narrow ? copy.narrow : copy.room[0];
    return NULL;
}

Error *table_check_offsets(Stream *stream, const Table *table, int64_t first, int64_t rows) {
    int64_t begin, end, last;
    if (!rows || table->heaps)
        return rows ? check_view(stream, table, first) : NULL;
    TRY(read_offset(stream, table, first, &begin));
    TRY(read_offset(stream, table, first + rows, &end));
    TRY(read_offset(stream, table, (int64_t)table->end.last, &last));
    int64_t limit = lesser(last, table->end.size);
    if (offsets_are_sound(begin, end, limit))
        return NULL;
    return error_new(IXV_ERROR_RANGE,
                     "%s is not a valid Arrow array: its offset is %" PRId64 " at row %" PRId64
                     " and %" PRId64 " at row %" PRId64
                     ", but they must never fall, and lie from 0 to the end of its %s, %" PRId64,
                     COLUMN_TEXT(table), begin, first, end, first + rows, contents(table), limit);
}

/* A null's offsets count too, since its neighbours share them. Its view means nothing. */
Error *table_check_each_row(const Table *table, int64_t first, int64_t rows) {
    Part text = table_values_part(table);
    i64 limit = rows ? text_limit(&text) : 0;
    for (int64_t row = first; row < first + rows; row++)
        if (!text_is_sound(&text, (u64)row, limit) && (!table->heaps || has_text(&text, (u64)row)))
            return table_check_offsets(NULL, table, row, 1);
    return NULL;
}

Error *table_check_for_gpu(const Table *table) {
    static const char *const names[] = {"list view", "sparse union", "dense union", "run-end encoded"};
    if (type_needs_host(table_type(table)))
        return error_new(IXV_ERROR_TYPE, "%s has the type %s (format \"%.100s\"), which only the CPU takes",
                         COLUMN_TEXT(table), names[table_type(table)->nesting - NESTING_LIST_VIEW],
                         table->field->format);
    for (int k = 0; k < table->child_count; k++)
        TRY(table_check_for_gpu(table->children[k]));
    return NULL;
}

Error *table_stray_index(const Table *table, int64_t row, int64_t size) {
    return error_new(IXV_ERROR_RANGE,
                     "row %" PRId64 " of %s has an index outside its dictionary of %" PRId64 " values", row,
                     COLUMN_TEXT(table), size);
}

/* An extension type may give its storage a unit, as pandas' periods do. */
static Error *check_extensions(const Table *first, const Table *other, int64_t number) {
    static const char *const keys[] = {"ARROW:extension:name", "ARROW:extension:metadata"};
    for (int k = 0; first->field != other->field && k < 2; k++) {
        MetadataValue a = field_metadata(first->field, keys[k]), b = field_metadata(other->field, keys[k]);
        if (a.size != b.size || memcmp(a.data, b.data, (size_t)a.size) != 0)
            return error_new(
                IXV_ERROR_TYPE,
                "%s has different extension types: %s is \"%.*s\" in table 0, but \"%.*s\" in table %" PRId64,
                COLUMN_TEXT(first), keys[k], (int)lesser(a.size, 100), a.data, (int)lesser(b.size, 100),
                b.data, number);
    }
    return NULL;
}

/* Libraries differ in what they call the child of a list, and so that is not compared. */
Error *table_check_alike(const Table *first, const Table *other, int64_t number) {
    if (other->device.type != IXV_CPU)
        return error_new(IXV_ERROR_DEVICE, "table %" PRId64 " is on %s. Bring it to the host first.", number,
                         DEVICE_TEXT(other->device));
    if (first->dictionary && other->dictionary &&
        (first->field->flags ^ other->field->flags) & SCHEMA_ORDERED)
        return error_new(IXV_ERROR_TYPE,
                         "%s has an ordered dictionary in only one of table 0 and table %" PRId64,
                         COLUMN_TEXT(first), number);
    if (strcmp(first->field->format, other->field->format) != 0 ||
        first->column_count != other->column_count || !first->dictionary != !other->dictionary)
        return error_new(IXV_ERROR_TYPE,
                         "%s has the format \"%.100s\"%s and %d columns in table 0, but \"%.100s\"%s and %d "
                         "in table %" PRId64,
                         COLUMN_TEXT(first), first->field->format, first->dictionary ? ", a dictionary" : "",
                         first->column_count, other->field->format, other->dictionary ? ", a dictionary" : "",
                         other->column_count, number);
    TRY(check_extensions(first, other, number));
    for (int k = 0; k < first->child_count; k++) {
        const Table *a = first->children[k], *b = other->children[k];
        if ((type_is_struct(table_type(first)) || type_is_union(table_type(first))) &&
            strcmp(a->field->name, b->field->name) != 0)
            return error_new(IXV_ERROR_TYPE, "table %" PRId64 " has a column \"%.160s\" in the place of %s",
                             number, b->field->name, COLUMN_TEXT(a));
        TRY(table_check_alike(a, b, number));
    }
    return NULL;
}
