#include "table/table.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"

static void destroy(Handle *handle) {
    Table *table = (Table *)handle;
    handle->kind = 0;
    for (int k = 0; k < table->child_count; k++)
        handle_release(table->children[k]);
    handle_release(table->copy);
    for (int k = 0; k < BUFFERS; k++)
        buffer_disown(table->buffers[k].owner);
    handle_release(table->field);
    memory_free(table);
}

Error *table_new(Field *field, Device device, int64_t rows, int64_t columns, Table **out) {
    if (rows > MAX_LOOP)
        return error_new(IXV_ERROR_LIMIT, "a table has at most 2^40 rows, not %" PRId64, rows);
    if (columns >= MAX_FIELDS)
        return error_new(IXV_ERROR_LIMIT, "a table has at most 2^20 fields, not %" PRId64 " columns",
                         columns);
    Table *table = memory_allocate(sizeof *table + (size_t)(columns ? columns : 1) * sizeof(Table *));
    if (!table)
        return error_no_memory();
    *table = (Table){.field = field, .device = device, .rows = rows, .fields = 1, .levels = 1};
    table->end = (TextEnd){(u64)rows, INT64_MAX};
    table->null_count = type_is_null(&field->type) ? rows : 0;
    handle_init(&table->handle, HANDLE_TABLE, destroy);
    handle_retain(field);
    *out = table;
    return NULL;
}

Error *table_new_typed(const char *format, Device device, int64_t rows, int64_t columns, Table **out) {
    Field *field;
    TRY(field_new(format, NULL, NULL, 0, "`format`", &field));
    field->flags = field->type.is_struct ? 0 : SCHEMA_NULLABLE;
    Error *error = table_new(field, device, rows, columns, out);
    handle_release(field);
    return error;
}

Error *table_add_child(Table *table, Table *child) {
    table->children[table->child_count++] = child;
    if (table_type(table)->is_struct)
        table->column_count++;
    else
        table->dictionary = child;
    table->fields += child->fields;
    table->levels = child->levels < table->levels ? table->levels : child->levels + 1;
    if (table->fields > MAX_FIELDS || table->levels > MAX_LEVELS)
        return error_new(IXV_ERROR_LIMIT, "a table has at most 2^20 fields in %d levels, not %d in %d",
                         MAX_LEVELS, table->fields, table->levels);
    return NULL;
}

void table_share(Table *table, int buffer, Stored stored) {
    buffer_own(stored.owner);
    table->buffers[buffer] = stored;
}

Error *table_allocate(Queue *queue, Table *table, int buffer, size_t size) {
    Buffer *owner;
    size = (size + 7) / 8 * 8;
    TRY(table->device.type == IXV_CPU ? buffer_allocate(size, &owner) : queue_allocate(queue, size, &owner));
    table->buffers[buffer] = (Stored){owner->data, owner};
    return NULL;
}

Error *table_use(Queue *queue, const Table *table) {
    for (int k = 0; k < BUFFERS; k++)
        TRY(queue_use_data(queue, table->buffers[k].data, table->buffers[k].owner));
    for (int k = 0; k < table->child_count; k++)
        TRY(table_use(queue, table->children[k]));
    return NULL;
}

Error *table_check_device(const Queue *queue, const Table *table) {
    if (table->device.type == IXV_CPU || device_same(table->device, queue->stream->device))
        return NULL;
    return error_new(IXV_ERROR_DEVICE, "the table is on %s, but the queue is on %s",
                     DEVICE_TEXT(table->device), DEVICE_TEXT(queue->stream->device));
}

Error *table_finish(Error *error, Table *table, Table **out) {
    if (error)
        handle_release(table);
    else
        *out = table;
    return error;
}

Table *table_retained(Table *table) {
    handle_retain(table);
    return table;
}

Phrase phrase_of_column(const char *name) {
    Phrase phrase = {"the table"};
    if (name && *name)
        (void)snprintf(phrase.text, sizeof phrase.text, "column \"%.160s\"", name);
    return phrase;
}

Part table_values_part(const Table *table) {
    const Type *type = table_type(table);
    const char *values = table->buffers[VALUES].data;
    return (Part){.kind = type->kind,
                  .width = (u64)type->width,
                  .in = values ? values + table->offset * type->width : NULL,
                  .bytes = table->buffers[BYTES].data,
                  .bits = table_bits(table, type->kind == PART_BITS ? VALUES : VALIDITY),
                  .end = table->end};
}

Lookup table_lookup(const Table *table) {
    Part values = table_values_part(table);
    return (Lookup){.validity = table_bits(table, VALIDITY),
                    .values = values.in,
                    .bytes = values.bytes,
                    .end = table->end,
                    .rows = (u64)table->rows,
                    .width = (u32)values.width,
                    .kind = (u16)values.kind};
}

const void *table_expose(const Table *table, int buffer) {
    Stored stored = table->buffers[buffer];
    if (stored.owner)
        stored.owner->exposed = true;
    return stored.data;
}

int64_t table_index_limit(const Table *table) {
    const Type *type = table_type(table);
    return type->width == 8 ? INT64_MAX
                            : (int64_t)1 << (8 * type->width - (dtype_family(type->dtype) == FAMILY_SIGNED));
}

Error *table_check_bytes(const Table *table, u64 bytes) {
    if (bytes > (u64)MAX_ELEMENTS)
        return error_new(IXV_ERROR_LIMIT, "%s would have %" PRIu64 " bytes, and the limit is 2^56",
                         COLUMN_TEXT(table), bytes);
    if (table_type(table)->width == 8 || bytes <= INT32_MAX)
        return NULL;
    return error_new(IXV_ERROR_OVERFLOW,
                     "%s would have %" PRIu64
                     " bytes, which its 32-bit offsets do not reach. Give it a large "
                     "string or large binary type.",
                     COLUMN_TEXT(table), bytes);
}

Error *table_require_bytes(const Table *table, u64 bytes) {
    if (!bytes || table->buffers[BYTES].data)
        return NULL;
    return error_new(IXV_ERROR_ARGUMENT,
                     "%s is not a valid Arrow array: its offsets span %" PRIu64 " bytes, but it has none",
                     COLUMN_TEXT(table), bytes);
}

static Error *read_offset(Stream *stream, const Table *table, int64_t number, int64_t *offset) {
    int64_t width = table_type(table)->width;
    Part text = {.width = (u64)width, .in = table->buffers[VALUES].data + (table->offset + number) * width};
    union {
        i32 narrow;
        i64 wide;
    } copy;
    if (table->device.type != IXV_CPU) {
        TRY(stream->backend->memory.download(stream, &copy, text.in, text.width));
        text.in = (const char *)&copy;
    }
    *offset = offset_at(&text, 0);
    return NULL;
}

Error *table_check_offsets(Stream *stream, const Table *table, int64_t first, int64_t rows) {
    int64_t begin, end, last;
    if (!rows)
        return NULL;
    TRY(read_offset(stream, table, first, &begin));
    TRY(read_offset(stream, table, first + rows, &end));
    TRY(read_offset(stream, table, (int64_t)table->end.last, &last));
    int64_t limit = lesser(last, table->end.size);
    if (offsets_are_sound(begin, end, limit))
        return NULL;
    return error_new(IXV_ERROR_RANGE,
                     "%s is not a valid Arrow array: its offset is %" PRId64 " at row %" PRId64
                     " and %" PRId64 " at row %" PRId64
                     ", but they must never fall, and lie from 0 to the end of its bytes, %" PRId64,
                     COLUMN_TEXT(table), begin, first, end, first + rows, limit);
}

Error *table_stray_index(const Table *table, int64_t row, int64_t size) {
    return error_new(IXV_ERROR_RANGE,
                     "row %" PRId64 " of %s has an index outside its dictionary of %" PRId64 " values", row,
                     COLUMN_TEXT(table), size);
}
