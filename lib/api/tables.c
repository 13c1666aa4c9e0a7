/* Making tables, asking about them, and selecting their rows. */
#include "api/require.h"
#include "table/operations.h"

static Error *require_operation(const Queue *queue, const Table *table) {
    TRY(require_queue(queue));
    return require_table(table, "table");
}

static Error *require_rows(int64_t rows) {
    if (rows > MAX_LOOP)
        return error_new(IXV_ERROR_LIMIT, "`rows` is %lld, but a table has at most 2^40 rows",
                         (long long)rows);
    return require_count(rows, "rows");
}

ixv_error *ixv_table_from_arrow(ixv_queue *queue, const void *schema, void *array, uint32_t flags,
                                ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_queue(queue));
    TRY(require_pointer(schema, "schema"));
    TRY(require_pointer(array, "array"));
    TRY(require_flags(flags, IXV_ARROW_DEVICE));
    return table_import(queue, schema, array, flags & IXV_ARROW_DEVICE, out);
}

ixv_error *ixv_table_to_arrow(ixv_queue *queue, ixv_table *table, uint32_t flags, void *schema, void *array) {
    if (schema)
        ((ForeignSchema *)schema)->release = NULL;
    if (array)
        ((ForeignArray *)array)->release = NULL;
    TRY(require_operation(queue, table));
    TRY(require_flags(flags, IXV_ARROW_DEVICE));
    return table_export(queue, table, flags & IXV_ARROW_DEVICE, schema, array);
}

ixv_error *ixv_table_to_arrow_stream(ixv_table *table, void *stream) {
    TRY(require_pointer(stream, "stream"));
    ((ForeignStream *)stream)->release = NULL;
    TRY(require_table(table, "table"));
    return table_export_stream(table, stream);
}

ixv_error *ixv_table_wrap(const char *format, int64_t offset, int64_t rows, ixv_array *validity,
                          ixv_array *values, ixv_array *bytes, ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_pointer(format, "format"));
    TRY(require_rows(rows));
    TRY(require_count(offset, "offset"));
    TRY(validity ? require_array(validity, "validity") : NULL);
    TRY(values ? require_array(values, "values") : NULL);
    TRY(bytes ? require_array(bytes, "bytes") : NULL);
    return table_wrap(format, rows, offset, (Array *[]){validity, values, bytes}, out);
}

static Error *require_tables(int32_t count, Table *const *tables, const char *name) {
    TRY(require_elements(count, "count", tables, name));
    if (count >= MAX_FIELDS)
        return error_new(IXV_ERROR_LIMIT, "`count` is %d, but must be under 2^20", count);
    for (int k = 0; k < count; k++)
        TRY(require_table(tables[k], name));
    return NULL;
}

ixv_error *ixv_table_from_columns(int64_t rows, int32_t count, const char *const *names,
                                  ixv_table *const *columns, ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_rows(rows));
    TRY(require_tables(count, columns, "columns"));
    TRY(require_elements(count, "count", names, "names"));
    for (int k = 0; k < count; k++)
        TRY(require_pointer(names[k], "names"));
    return table_from_columns(rows, count, names, columns, out);
}

ixv_error *ixv_table_concatenate(int32_t count, ixv_table *const *tables, ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_tables(count, tables, "tables"));
    if (!count)
        return error_new(IXV_ERROR_ARGUMENT, "`count` is 0, but the result needs a table's types");
    return table_concatenate(tables, count, out);
}

static const Table *or_blank(const Table *table) {
    static Field no_field;
    static const Table blank = {.field = &no_field};
    return handle_is(table, HANDLE_TABLE) ? table : &blank;
}

int64_t ixv_table_row_count(const ixv_table *table) {
    return or_blank(table)->rows;
}

int32_t ixv_table_column_count(const ixv_table *table) {
    return or_blank(table)->column_count;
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
    return buffer >= 0 && buffer < BUFFERS ? table_expose(or_blank(table), buffer) : NULL;
}

int64_t ixv_table_offset(const ixv_table *table) {
    return or_blank(table)->offset;
}

int32_t ixv_table_has_dictionary(const ixv_table *table) {
    return or_blank(table)->dictionary != NULL;
}

ixv_error *ixv_table_column(ixv_table *table, int32_t column, ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_table(table, "table"));
    if (column < 0 || column >= table->column_count)
        return error_new(IXV_ERROR_RANGE, "`column` is %d, but the table has %d columns", column,
                         table->column_count);
    *out = table_retained(table->children[column]);
    return NULL;
}

ixv_error *ixv_table_dictionary(ixv_table *table, ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_table(table, "table"));
    if (!table->dictionary)
        return error_new(IXV_ERROR_TYPE, "%s has no dictionary", COLUMN_TEXT(table));
    *out = table_retained(table->dictionary);
    return NULL;
}

ixv_error *ixv_table_values(ixv_table *table, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_table(table, "table"));
    return table_values(table, out);
}

ixv_error *ixv_table_to_device(ixv_queue *queue, ixv_table *table, ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_operation(queue, table));
    return table_to_device(queue, table, out);
}

ixv_error *ixv_table_to_host(ixv_queue *queue, ixv_table *table, ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_operation(queue, table));
    return table_to_host(queue, table, out);
}

ixv_error *ixv_table_read_row(ixv_queue *queue, ixv_table *table, int64_t row, ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_operation(queue, table));
    return table_read_row(queue, table, row, out);
}

ixv_error *ixv_table_filter(ixv_queue *queue, ixv_table *table, ixv_array *mask, uint32_t flags,
                            ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_operation(queue, table));
    TRY(require_array(mask, "mask"));
    TRY(require_flags(flags, 0));
    return table_filter(queue, table, mask, out);
}

ixv_error *ixv_table_take(ixv_queue *queue, ixv_table *table, ixv_array *index, uint32_t flags,
                          ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_operation(queue, table));
    TRY(require_index(index, "index"));
    TRY(require_flags(flags, VIEW_FLAGS));
    return table_take(queue, table, index, flags, out);
}

ixv_error *ixv_table_fill(ixv_queue *queue, const char *format, const void *value, int64_t size, int64_t rows,
                          ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_queue(queue));
    TRY(require_pointer(format, "format"));
    TRY(require_count(size, "size"));
    TRY(require_rows(rows));
    Table *one;
    TRY(table_from_value(format, value, size, &one));
    Error *error = table_repeat(queue, one, rows, out);
    handle_release(one);
    return error;
}
