#include "table/table.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "table/chunks.h"

static void destroy(Handle *handle) {
    Table *table = (Table *)handle;
    handle->kind = 0;
    for (int k = 0; k < table->child_count; k++)
        handle_release(table->children[k]);
    handle_release(table->copy);
    handle_release(table->heaps);
    chunks_free(table->chunks);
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
    field->flags = type_is_struct(&field->type) ? 0 : SCHEMA_NULLABLE;
    Error *error = table_new(field, device, rows, columns, out);
    handle_release(field);
    return error;
}

Error *table_add_child(Table *table, Table *child) {
    table->children[table->child_count++] = child;
    if (table_type(table)->nesting == NESTING_LIST)
        table->end.size = child->rows;
    if (table_type(table)->nesting)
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

static Error *share_parts(Table *slice, const Table *table, int64_t first) {
    bool is_whole = slice->rows == table->rows;
    int64_t each = table->dictionary ? -1 : type_child_rows(table_type(table));
    slice->offset = table->offset + first;
    slice->null_count = is_whole ? table->null_count : table->buffers[VALIDITY].data ? -1 : slice->null_count;
    slice->end = (TextEnd){table->end.last - (u64)first, table->end.size};
    slice->imported = table->imported;
    handle_retain(slice->heaps = table->heaps);
    for (int k = 0; k < BUFFERS; k++)
        table_share(slice, k, table->buffers[k]);
    for (int k = 0; k < table->child_count; k++) {
        Table *child = table->children[k];
        if (is_whole || each < 0)
            handle_retain(child);
        else
            TRY(table_slice(child, child->field, first * each, slice->rows * each, &child));
        TRY(table_add_child(slice, child));
    }
    return NULL;
}

Error *table_slice(const Table *table, Field *field, int64_t first, int64_t rows, Table **out) {
    Table *slice;
    TRY(table_new(field, table->device, rows, table->column_count, &slice));
    return table_finish(share_parts(slice, table, first), slice, out);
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

Error *table_allocate_text(Queue *queue, Table *table, u64 bytes, char **data) {
    bool has_views = table_type(table)->kind == PART_VIEWS;
    TRY(has_views
            ? heaps_allocate(table->device.type == IXV_CPU ? NULL : queue, (int64_t)bytes, &table->heaps)
            : table_allocate(queue, table, BYTES, bytes));
    *data = has_views ? table->heaps->owner->data : table->buffers[BYTES].data;
    return NULL;
}

void table_set_null_count(Table *table, int64_t nulls) {
    if ((table->null_count = nulls))
        return;
    buffer_disown(table->buffers[VALIDITY].owner);
    table->buffers[VALIDITY] = (Stored){0};
}

Error *table_use(Queue *queue, const Table *table) {
    for (int k = 0; k < BUFFERS; k++)
        TRY(queue_use_data(queue, table->buffers[k].data, table->buffers[k].owner));
    for (int k = 0; k < table->child_count; k++)
        TRY(table_use(queue, table->children[k]));
    return table->heaps ? heaps_use(queue, table->heaps) : NULL;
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
    const Heaps *heaps = table->heaps;
    const char *values = table->buffers[VALUES].data;
    return (Part){.kind = type->kind,
                  .width = (u64)type->width,
                  .in = values ? values + table->offset * type->width : NULL,
                  .bytes = table->buffers[BYTES].data,
                  .bits = table_bits(table, type->kind == PART_BITS ? VALUES : VALIDITY),
                  .end = table->end,
                  .heaps = !heaps             ? NULL
                           : heaps->on_device ? (const Heap *)heaps->on_device->data
                                              : heaps->list,
                  .heap_count = heaps ? (u32)heaps->count : 0};
}

Lookup table_lookup(const Table *table) {
    Lookup lookup = {.values = table_values_part(table), .rows = (u64)table->rows};
    lookup.values.bits = table_bits(table, VALIDITY);
    return lookup;
}

const void *table_expose(const Table *table, int buffer) {
    const Heaps *heaps = table->heaps;
    Stored stored = buffer < BUFFERS ? table->buffers[buffer] : (Stored){0};
    if (heaps && buffer >= BYTES && buffer - BYTES < heaps->count)
        stored = (Stored){(char *)heaps->list[buffer - BYTES].data, heaps->owner};
    if (stored.owner)
        stored.owner->exposed = true;
    return stored.data;
}

int64_t table_index_limit(const Table *table) {
    const Type *type = table_type(table);
    return type->width == 8 ? INT64_MAX
                            : (int64_t)1 << (8 * type->width - (dtype_family(type->dtype) == FAMILY_SIGNED));
}
