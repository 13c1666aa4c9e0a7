/* Columns over buffers, structs of columns, and the columns of structs. */
#include <inttypes.h>

#include "array/expression.h"
#include "array/layout.h"
#include "table/checks.h"
#include "table/chunks.h"
#include "table/operations.h"

static const char *const buffer_names[BUFFERS] = {"validity", "values", "bytes"};

static int64_t bytes_of(const Array *array) {
    return shape_count(&array->shape) * dtype_size(array->dtype);
}

static Error *pack_buffer(Table *table, int buffer, const Array *truths) {
    int64_t count = table->offset + table->rows;
    if (truths->device.type != IXV_CPU)
        return error_new(IXV_ERROR_TYPE,
                         "`%s` has a byte for each bool, but Arrow has a bit, and only the host packs them",
                         buffer_names[buffer]);
    if (bytes_of(truths) < count)
        return error_new(IXV_ERROR_SHAPE, "`%s` has %" PRId64 " bools, but the rows need %" PRId64,
                         buffer_names[buffer], bytes_of(truths), count);
    if (!table->rows)
        return NULL;
    TRY(table_allocate(NULL, table, buffer, (size_t)divide_up(count, 8)));
    pack_all((u16 *)table->buffers[buffer].data, (const b8 *)truths->memory.data, (u64)count);
    return NULL;
}

static Error *wrap_buffer(Table *table, int buffer, const Array *array, size_t size) {
    const char *name = buffer_names[buffer];
    bool has_it = buffer < type_buffers(table_type(table));
    if (array ? !has_it : has_it && buffer != VALIDITY)
        return error_new(IXV_ERROR_ARGUMENT, "`%s` is %s, but the format \"%.100s\" %s", name,
                         array ? "given" : "NULL", table->field->format, has_it ? "needs it" : "has none");
    if (!array)
        return NULL;
    if (array->kind != NODE_MEMORY || !layout_is_dense(array))
        return error_new(IXV_ERROR_ARGUMENT,
                         "`%s` must be memory in row-major order with no gaps. Copy it first.", name);
    if (!device_same(array->device, table->device))
        return error_new(IXV_ERROR_DEVICE, "`%s` is on %s, but `values` is on %s", name,
                         DEVICE_TEXT(array->device), DEVICE_TEXT(table->device));
    if (array->dtype == IXV_BOOL && (buffer == VALIDITY || table_type(table)->kind == PART_BITS))
        return pack_buffer(table, buffer, array);
    if ((size_t)bytes_of(array) < size)
        return error_new(IXV_ERROR_SHAPE,
                         "`%s` has %" PRId64 " bytes, but %" PRId64 " rows from row %" PRId64 " on need %zu",
                         name, bytes_of(array), table->rows, table->offset, size);
    int64_t alignment = buffer == VALUES ? field_alignment(table->field) : 1;
    if ((uintptr_t)array->memory.data % (uintptr_t)alignment)
        return error_new(IXV_ERROR_ARGUMENT,
                         "`%s` at %p is misaligned: the format \"%.100s\" needs a multiple of %" PRId64, name,
                         (void *)array->memory.data, table->field->format, alignment);
    bool needs_offset =
        table_type(table)->kind == PART_TEXT && buffer != VALIDITY && table->device.type != IXV_CPU;
    if ((table->rows || needs_offset) && bytes_of(array))
        table_share(table, buffer, (Stored){array->memory.data, array->memory.buffer});
    return NULL;
}

static Error *wrap_buffers(Table *table, int64_t offset, Array *const arrays[BUFFERS]) {
    const Type *type = table_type(table);
    if (type->nesting || type->kind == PART_VIEWS)
        return error_new(IXV_ERROR_TYPE,
                         "`format` is \"%.100s\", which has more parts than these. Make a struct from its "
                         "columns, and any other through Arrow.",
                         table->field->format);
    table->offset = offset;
    size_t sizes[BUFFERS] = {(size_t)divide_up(offset + table->rows, 8)};
    TRY(type_values_size(type, offset + table->rows, &sizes[VALUES]));
    for (int k = 0; k < BUFFERS; k++)
        TRY(wrap_buffer(table, k, arrays[k], sizes[k]));
    table->offset = table->rows ? offset : 0;
    table->null_count = table->buffers[VALIDITY].data ? -1 : table->null_count;
    table->end.size = arrays[BYTES] ? bytes_of(arrays[BYTES]) : 0;
    return arrays[BYTES] && table->device.type == IXV_CPU ? table_check_each_row(table, 0, table->rows)
                                                          : NULL;
}

Error *table_wrap(const char *format, int64_t rows, int64_t offset, Array *const arrays[BUFFERS],
                  Table **out) {
    Table *table;
    const Array *placed = arrays[VALUES] ? arrays[VALUES] : arrays[VALIDITY];
    TRY(table_new_typed(format, placed ? placed->device : HOST, rows, 0, &table));
    return table_finish(wrap_buffers(table, offset, arrays), table, out);
}

/* A column with no buffers is on any device. */
static bool holds_data(const Table *table) {
    return !type_is_null(table_type(table));
}

static Error *add_renamed(Table *table, const Table *column, const char *name) {
    if (holds_data(column) && !device_same(column->device, table->device))
        return error_new(IXV_ERROR_DEVICE, "%s is on %s, but the first is on %s", phrase_of_column(name).text,
                         DEVICE_TEXT(column->device), DEVICE_TEXT(table->device));
    Field *field, *old = column->field;
    Table *renamed;
    TRY(field_new(old->format, name, old->metadata, old->flags, name, &field));
    Error *error = table_slice(column, field, 0, column->rows, &renamed);
    handle_release(field);
    TRY(error);
    renamed->device = table->device;
    return table_add_child(table, renamed);
}

typedef struct Naming {
    int64_t rows;
    int count;
    const char *const *names;
} Naming;

static Error *make_struct(void *context, Table *const *columns, Table **out) {
    const Naming *self = context;
    int first = 0;
    while (first < self->count - 1 && !holds_data(columns[first]))
        first++;
    Table *table;
    TRY(table_new_typed("+s", self->count ? columns[first]->device : HOST,
                        self->count ? columns[0]->rows : self->rows, self->count, &table));
    Error *error = NULL;
    for (int k = 0; !error && k < self->count; k++)
        error = add_renamed(table, columns[k], self->names[k]);
    return table_finish(error, table, out);
}

Error *table_from_columns(int64_t rows, int count, const char *const *names, Table *const *columns,
                          Table **out) {
    for (int k = 0; k < count; k++)
        if (columns[k]->rows != rows)
            return error_new(IXV_ERROR_SHAPE, "%s has %" PRId64 " rows, but the table has %" PRId64,
                             phrase_of_column(names[k]).text, columns[k]->rows, rows);
    return chunks_map(columns, count, make_struct, &(Naming){rows, count, names}, out);
}

/* The caller names no queue, so a GPU is waited for before and after. */
static Error *take_valid_rows(Queue *queue, const Table *table, Table *column, Table **out) {
    const OrderingOps *ordering = queue->stream->backend->ordering;
    Array rows, index, *valid;
    Table *taken;
    TRY(ordering ? ordering->wait(queue->stream, true) : NULL);
    TRY(counter_describe(&rows, &(Shape){1, {table->rows}}, 0, 0));
    TRY(table_bits_array(table, VALIDITY, &valid));
    Error *error = nullable_describe(&index, &rows, valid);
    error = error ? error : table_take(queue, column, &index, IXV_CHECKED, &taken);
    handle_release(valid);
    TRY(error);
    return table_finish(queue_sync(queue), taken, out);
}

/* What lies under a null of the struct is arbitrary, so then the column is copied without it. */
static Error *find_column(void *context, Table *const *tables, Table **out) {
    const Table *table = tables[0];
    Table *column = table->children[*(const int *)context];
    if (!table->buffers[VALIDITY].data || !holds_data(column)) {
        *out = table_retained(column);
        return NULL;
    }
    Field *field, *old = column->field;
    Queue *queue = NULL;
    TRY(field_new(old->format, old->name, old->metadata, old->flags | SCHEMA_NULLABLE, old->name, &field));
    Error *error = table_slice(column, field, 0, column->rows, &column);
    handle_release(field);
    TRY(error);
    error = queue_create(table->device, NULL, &queue);
    error = error ? error : take_valid_rows(queue, table, column, out);
    handle_release(queue);
    handle_release(column);
    return error;
}

Error *table_column(Table *table, int column, Table **out) {
    return chunks_map(&table, 1, find_column, &column, out);
}
