/* Tables from arrays and from other tables, and arrays from tables, with no copy. */
#include <inttypes.h>

#include "array/expression.h"
#include "array/layout.h"
#include "array/view.h"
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
    int64_t alignment = buffer == VALUES ? type_alignment(table_type(table)) : 1;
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

static Error *check_offsets(const Table *table, int64_t bytes) {
    Part text = table_values_part(table);
    int64_t before = 0;
    for (int64_t k = 0; table->rows && k <= table->rows; k++) {
        int64_t offset = offset_at(&text, (u64)k);
        if (offset < before || offset > bytes)
            return error_new(IXV_ERROR_RANGE,
                             "offset %" PRId64 " is %" PRId64 ", but must lie from the one before, %" PRId64
                             ", to the size of `bytes`, %" PRId64,
                             table->offset + k, offset, before, bytes);
        before = offset;
    }
    return NULL;
}

static Error *wrap_buffers(Table *table, int64_t offset, Array *const arrays[BUFFERS]) {
    const Type *type = table_type(table);
    if (type->is_struct)
        return error_new(IXV_ERROR_TYPE, "`format` is a struct's. Make one from its columns.");
    table->offset = offset;
    size_t sizes[BUFFERS] = {(size_t)divide_up(offset + table->rows, 8)};
    TRY(type_values_size(type, offset + table->rows, &sizes[VALUES]));
    for (int k = 0; k < BUFFERS; k++)
        TRY(wrap_buffer(table, k, arrays[k], sizes[k]));
    table->offset = table->rows ? offset : 0;
    table->null_count = table->buffers[VALIDITY].data ? -1 : table->null_count;
    table->end.size = arrays[BYTES] ? bytes_of(arrays[BYTES]) : 0;
    return arrays[BYTES] && table->device.type == IXV_CPU ? check_offsets(table, bytes_of(arrays[BYTES]))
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

static Error *share_parts(Table *table, const Table *like) {
    table->offset = like->offset;
    table->null_count = like->null_count;
    table->end = like->end;
    for (int k = 0; k < BUFFERS; k++)
        table_share(table, k, like->buffers[k]);
    for (int k = 0; k < like->child_count; k++)
        TRY(table_add_child(table, table_retained(like->children[k])));
    return NULL;
}

static Error *add_renamed(Table *table, const Table *column, const char *name) {
    if (column->rows != table->rows)
        return error_new(IXV_ERROR_SHAPE, "%s has %" PRId64 " rows, but the table has %" PRId64,
                         phrase_of_column(name).text, column->rows, table->rows);
    if (holds_data(column) && !device_same(column->device, table->device))
        return error_new(IXV_ERROR_DEVICE, "%s is on %s, but the first is on %s", phrase_of_column(name).text,
                         DEVICE_TEXT(column->device), DEVICE_TEXT(table->device));
    Field *field, *old = column->field;
    Table *renamed = NULL;
    TRY(field_new(old->format, name, old->metadata, old->flags, name, &field));
    Error *error = table_new(field, table->device, table->rows, column->column_count, &renamed);
    handle_release(field);
    TRY(table_finish(error ? error : share_parts(renamed, column), renamed, &renamed));
    return table_add_child(table, renamed);
}

Error *table_from_columns(int64_t rows, int count, const char *const *names, Table *const *columns,
                          Table **out) {
    int first = 0;
    while (first < count - 1 && !holds_data(columns[first]))
        first++;
    Table *table;
    TRY(table_new_typed("+s", count ? columns[first]->device : HOST, rows, count, &table));
    Error *error = NULL;
    for (int k = 0; !error && k < count; k++)
        error = add_renamed(table, columns[k], names[k]);
    return table_finish(error, table, out);
}

static Error *describe_buffer(Array *node, const Table *table, int buffer, int64_t skipped, int dtype,
                              int64_t count) {
    Stored stored = table->buffers[buffer];
    char *data = stored.data ? stored.data + skipped * dtype_size(dtype) : NULL;
    TRY(layout_describe(node, table->device, data, dtype, &(Shape){1, {count}}, NULL));
    node->memory.buffer = stored.owner;
    node->memory.read_only = true;
    return NULL;
}

static Error *describe_bits(Array *node, Array *bytes, const Table *table, int buffer) {
    int64_t first = table->offset % 8;
    TRY(describe_buffer(bytes, table, buffer, table->offset / 8, IXV_U8, divide_up(first + table->rows, 8)));
    return bits_describe(node, bytes, first, table->rows);
}

Error *table_values(const Table *table, Array **out) {
    int dtype = table_type(table)->dtype;
    if (!dtype || table->dictionary)
        return error_new(IXV_ERROR_TYPE, "%s has %s \"%.100s\", so it is not an array of bools or numbers",
                         COLUMN_TEXT(table),
                         table->dictionary ? "a dictionary, with indices of the format" : "the format",
                         table->field->format);
    Array values, value_bytes, validity, validity_bytes, masked;
    TRY(dtype == IXV_BOOL ? describe_bits(&values, &value_bytes, table, VALUES)
                          : describe_buffer(&values, table, VALUES, table->offset, dtype, table->rows));
    if (!table->buffers[VALIDITY].data)
        return array_publish_tree(&values, out);
    TRY(describe_bits(&validity, &validity_bytes, table, VALIDITY));
    TRY(masked_describe(&masked, &values, &validity));
    return array_publish_tree(&masked, out);
}
