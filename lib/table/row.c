/* Tables of one row on the host. */
#include <inttypes.h>

#include "array/expression.h"
#include "base/memory.h"
#include "table/checks.h"
#include "table/chunks.h"
#include "table/operations.h"

/* A row's buffers lie in one block: a word of validity, then a bit or two offsets, then the value. */
enum { VALIDITY_ROOM = 16, HEAD_ROOM = 32, VALUE_ALIGNMENT = 16 };

static size_t room_for(u64 size) {
    return HEAD_ROOM + (size + VALUE_ALIGNMENT - 1) / VALUE_ALIGNMENT * VALUE_ALIGNMENT;
}

/* A view holds the first bytes of its text, so it is written once that is in place. */
static Error *lay_out_view(Table *table, Stored room, u64 size) {
    View view = {.length = (i32)size};
    const void *value = room.data + HEAD_ROOM;
    memcpy((char *)&view + offsetof(View, prefix), value, size <= INLINE_BYTES ? size : sizeof view.prefix);
    table_share(table, VALUES, (Stored){memcpy(room.data + VALIDITY_ROOM, &view, sizeof view), room.owner});
    return heaps_import(NULL, &value, &(int64_t){(int64_t)size}, size > INLINE_BYTES, room.owner,
                        &table->heaps);
}

/* Gives a table of one row or none its buffers. The `size` bytes of its value lie after the room's head. */
static Error *lay_out(Table *table, Stored room, bool valid, u64 size) {
    const Type *type = table_type(table);
    char *head = memset(room.data, 0, HEAD_ROOM);
    if (type_is_null(type))
        return NULL;
    if (table->rows && !valid) {
        table->null_count = 1;
        table_share(table, VALIDITY, room);
    }
    if (type->kind == PART_VIEWS)
        return lay_out_view(table, room, size);
    if (type->kind == PART_TEXT) {
        put_offset(&(Part){.width = (u64)type->width, .out = head + VALIDITY_ROOM}, 1, size);
        table_share(table, VALUES, (Stored){head + VALIDITY_ROOM, room.owner});
    }
    if (type->kind != PART_NONE)
        table_share(table, type->kind == PART_TEXT ? BYTES : VALUES, (Stored){head + HEAD_ROOM, room.owner});
    return NULL;
}

static Error *put_value(Table *table, const void *value, int64_t size) {
    const Type *type = table_type(table);
    int64_t width = type->kind == PART_BITS ? 1 : type->kind == PART_FIXED ? type->width : size;
    if (type->nesting)
        return error_new(IXV_ERROR_TYPE,
                         "`format` is \"%.100s\", a nested type's. Make a struct from its columns, and any "
                         "other through Arrow.",
                         table->field->format);
    if (value && type_is_null(type))
        return error_new(IXV_ERROR_TYPE, "`value` cannot fill a column of the format \"%.100s\"",
                         table->field->format);
    if (value && size != width)
        return error_new(IXV_ERROR_ARGUMENT,
                         "`size` is %" PRId64 ", but a value of the format \"%.100s\" has %" PRId64 " bytes",
                         size, table->field->format, width);
    if (type->kind == PART_VIEWS && size > INT32_MAX)
        return error_new(IXV_ERROR_OVERFLOW, "`size` is %" PRId64 ", but a view has under 2^31 bytes", size);
    TRY(type->kind == PART_TEXT ? table_check_bytes(table, (u64)width) : NULL);
    Buffer *owner;
    TRY(buffer_allocate(room_for((u64)width), &owner));
    char *place = owner->data + HEAD_ROOM;
    if (value)
        memcpy(place, value, (size_t)width);
    else
        memset(place, 0, (size_t)width);
    if (type->kind == PART_BITS)
        *place = (char)(*place != 0);
    Error *error = lay_out(table, (Stored){owner->data, owner}, value, (u64)width);
    buffer_disown(owner);
    return error;
}

Error *table_from_value(const char *format, const void *value, int64_t size, Table **out) {
    Table *table;
    TRY(table_new_typed(format, HOST, 1, 0, &table));
    return table_finish(put_value(table, value, value ? size : 0), table, out);
}

/* The lookups are the table's fields, each before its columns or dictionary. */
typedef struct Reading {
    Queue *queue;
    const Table *table;
    int64_t row;
    Lookup *lookups;
    Found *found;
    int next;
    Stored room; /* what is left of the result's block */
    Table *result;
} Reading;

static void list_lookups(Reading *self, const Table *table, int owner, int64_t reach) {
    int own = self->next++;
    Lookup *lookup = &self->lookups[own];
    *lookup = table_lookup(table);
    lookup->rows = (u64)lesser(table->rows, reach);
    lookup->owner = (u32)owner;
    lookup->owners = owner < 0 ? 0 : self->lookups[owner].owners + 1;
    for (int k = 0; k < table->column_count; k++)
        list_lookups(self, table->children[k], owner, reach);
    if (table->dictionary)
        list_lookups(self, table->dictionary, own, table_index_limit(table));
}

static Error *build(Reading *self, const Table *table, Table **out);

/* An index that is not null becomes 0, and its dictionary has just that value. */
static Error *fill(Reading *self, const Table *table, const Found *found, Table *row) {
    Stream *stream = self->queue->stream;
    TRY(found->finding == FOUND_BAD_OFFSETS ? table_check_offsets(stream, table, (int64_t)found->row, 1)
                                            : NULL);
    TRY(table_type(table)->kind == PART_TEXT ? table_require_bytes(table, found->size) : NULL);
    Stored room = self->room;
    char *value = room.data + HEAD_ROOM;
    self->room.data += room_for(found->size);
    if (table->dictionary)
        memset(value, 0, found->size);
    else if (found->size && found->on_host)
        memcpy(value, found->data, found->size);
    else if (found->size)
        TRY(stream->backend->memory.download(stream, value, found->data, found->size));
    if (found->size && table_type(table)->kind == PART_BITS)
        *value = (char)(*value >> ((u64)table->offset + found->row) % 8 & 1);
    TRY(lay_out(row, room, found->finding == FOUND_VALUE, found->size));
    if (table->dictionary && found->finding == FOUND_VALUE && self->found[self->next].finding == FOUND_NO_ROW)
        return table_stray_index(table, (int64_t)found->row, table->dictionary->rows);
    for (int k = 0; k < table->child_count; k++) {
        Table *child;
        TRY(build(self, table->children[k], &child));
        TRY(table_add_child(row, child));
    }
    return NULL;
}

static Error *build(Reading *self, const Table *table, Table **out) {
    const Found *found = &self->found[self->next++];
    Table *row;
    TRY(table_new(table->field, HOST, found->finding != FOUND_NO_ROW, table->column_count, &row));
    return table_finish(fill(self, table, found, row), row, out);
}

/* The stream has been waited for. */
static Error *use_lookups(void *context) {
    Reading *self = context;
    TRY(queue_conclude(self->queue));
    size_t size = 0;
    for (int k = 0; k < self->table->fields; k++)
        size += room_for(self->found[k].size);
    Buffer *owner;
    TRY(buffer_allocate(size, &owner));
    self->room = (Stored){owner->data, owner};
    self->next = 0;
    Error *error = build(self, self->table, &self->result);
    buffer_disown(owner);
    return error;
}

static Error *read_begun(Reading *self) {
    Stream *stream = self->queue->stream;
    const Table *table = self->table;
    TRY(queue_require_waiting(self->queue, "ixv_table_read_row"));
    list_lookups(self, table, -1, INT64_MAX);
    if (table->device.type != IXV_CPU) {
        TRY(table_use(self->queue, table));
        return stream->backend->transfers->look_up(stream, self->lookups, table->fields, (u64)self->row,
                                                   self->found, use_lookups, self);
    }
    TRY(queue_download(self->queue, NULL, NULL, 0));
    for (int k = 0; k < table->fields; k++) {
        self->found[k] = lookup_find(self->lookups, (u32)k, (u64)self->row);
        self->found[k].on_host = true;
    }
    return use_lookups(self);
}

/* Whether each field has one value for a row. */
static bool is_flat(const Table *table) {
    bool flat = !table_type(table)->nesting || type_is_struct(table_type(table));
    for (int k = 0; flat && k < table->child_count; k++)
        flat = is_flat(table->children[k]);
    return flat;
}

static Error *take_to_host(Queue *queue, Table *table, int64_t row, Table **out) {
    Array index;
    Table *taken;
    Queue *own = NULL;
    TRY(counter_describe(&index, &(Shape){1, {1}}, 0, row));
    TRY(device_same(table->device, queue->stream->device) ? NULL : queue_create(HOST, NULL, &own));
    Error *error = table_take(own ? own : queue, table, &index, IXV_CHECKED, &taken);
    handle_release(own);
    TRY(error);
    error = table_to_host(queue, taken, out);
    handle_release(taken);
    return error;
}

Error *table_read_row(Queue *queue, const Table *table, int64_t row, Table **out) {
    TRY(table_check_device(queue, table));
    if (row < 0 || row >= table->rows)
        return error_new(IXV_ERROR_RANGE, "row %" PRId64 " is out of bounds for a table of %" PRId64 " rows",
                         row, table->rows);
    int64_t chunk = table_find_chunk(table, row);
    row -= table_chunk_start(table, chunk);
    table = table_chunk(table, chunk);
    if (!is_flat(table))
        return take_to_host(queue, (Table *)table, row, out);
    Reading self = {.queue = queue, .table = table, .row = row};
    self.lookups = memory_allocate((size_t)table->fields * (sizeof(Lookup) + sizeof(Found)));
    if (!self.lookups)
        return error_no_memory();
    self.found = (Found *)(self.lookups + table->fields);
    Error *error = queue_begin(queue);
    error = error ? error : queue_end(queue, read_begun(&self));
    memory_free(self.lookups);
    return table_finish(error, self.result, out);
}
