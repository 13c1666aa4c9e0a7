/* Making tables, testing their values, and selecting their rows. */
#include "api/require.h"
#include "scalar/op.h"
#include "table/chunks.h"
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

ixv_error *ixv_table_from_arrow_stream(void *stream, ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_pointer(stream, "stream"));
    return table_import_stream(stream, out);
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

static Error *require_parts(int32_t count, Table *const *tables) {
    TRY(require_tables(count, tables, "tables"));
    return count ? NULL : error_new(IXV_ERROR_ARGUMENT, "`count` is 0, but the result needs a table's types");
}

ixv_error *ixv_table_concatenate(int32_t count, ixv_table *const *tables, ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_parts(count, tables));
    return table_concatenate(tables, count, out);
}

ixv_error *ixv_table_from_chunks(int32_t count, ixv_table *const *tables, ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_parts(count, tables));
    return table_from_chunks(tables, count, false, out);
}

ixv_error *ixv_table_values(ixv_table *table, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_table(table, "table"));
    return table_values(table, out);
}

ixv_error *ixv_table_from_array(ixv_queue *queue, ixv_array *array, ixv_table **out) {
    REQUIRE_OUT(out);
    TRY(require_queue(queue));
    TRY(require_array(array, "array"));
    return table_from_array(queue, array, out);
}

ixv_error *ixv_table_compare(ixv_queue *queue, int32_t op, ixv_table *a, ixv_table *b, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_queue(queue));
    TRY(require_op(op, 2));
    TRY(require_table(a, "a"));
    TRY(require_table(b, "b"));
    if (op_info(op)->typing != TYPING_COMPARE)
        return error_new(IXV_ERROR_ARGUMENT, "`op` is %s, which is not a comparison", op_info(op)->name);
    return table_compare(queue, op, a, b, out);
}

ixv_error *ixv_table_isin(ixv_queue *queue, ixv_table *table, ixv_table *set, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_operation(queue, table));
    TRY(require_table(set, "set"));
    return table_isin(queue, table, set, out);
}

ixv_error *ixv_table_is_null(ixv_queue *queue, ixv_table *table, ixv_array **out) {
    REQUIRE_OUT(out);
    TRY(require_operation(queue, table));
    return table_is_null(queue, table, out);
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
