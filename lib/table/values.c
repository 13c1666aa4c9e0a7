/* Columns as arrays, and arrays as columns. */
#include "array/expression.h"
#include "array/layout.h"
#include "array/temporal.h"
#include "ops/result.h"
#include "ops/selection.h"
#include "table/chunks.h"
#include "table/operations.h"

static Error *describe_buffer(Array *node, const Table *table, int buffer, int64_t skipped, int dtype,
                              int64_t count) {
    Stored stored = table->buffers[buffer];
    char *data = stored.data ? stored.data + skipped * dtype_size(dtype) : NULL;
    TRY(layout_describe(node, table->device, data, dtype, &(Shape){1, {count}}, NULL));
    node->memory.buffer = stored.owner;
    node->memory.read_only = true;
    return NULL;
}

Error *table_bits_array(const Table *table, int buffer, Array **out) {
    Array bytes, bits;
    int64_t first = table->rows ? table->offset % 8 : 0;
    TRY(describe_buffer(&bytes, table, buffer, table->offset / 8, IXV_U8, divide_up(first + table->rows, 8)));
    TRY(bits_describe(&bits, &bytes, first, table->rows));
    bits.packed.immutable = true;
    return array_publish_tree(&bits, out);
}

Error *table_give_nulls(const Table *table, Array **array) {
    Array *values = *array, *valid = NULL, node;
    if (!table->buffers[VALIDITY].data)
        return NULL;
    *array = NULL;
    Error *error = table_bits_array(table, VALIDITY, &valid);
    error = error ? error : nullable_describe(&node, values, valid);
    error = error ? error : array_publish(&node, array);
    handle_release(valid);
    handle_release(values);
    return error;
}

Error *table_numbers(const Table *table, Array **out) {
    int dtype = table_type(table)->dtype;
    Array values;
    if (dtype == IXV_BOOL) {
        TRY(table_bits_array(table, VALUES, out));
    } else {
        TRY(describe_buffer(&values, table, VALUES, table->offset, dtype, table->rows));
        TRY(unit_find(table->field->format, &values.unit));
        TRY(array_publish(&values, out));
    }
    return table_give_nulls(table, out);
}

Error *table_values(Table *table, Array **out) {
    bool has_dictionary = table_chunk(table, 0)->dictionary;
    if (!table_type(table)->dtype || has_dictionary)
        return error_new(IXV_ERROR_TYPE, "%s has %s \"%.100s\", so it is not an array of bools or numbers",
                         COLUMN_TEXT(table),
                         has_dictionary ? "a dictionary, with indices of the format" : "the format",
                         table->field->format);
    Table *whole;
    TRY(table_whole(table, &whole));
    Error *error = table_numbers(whole, out);
    handle_release(whole);
    return error;
}

/* Gives the table a buffer of bits, and counts its ones. It waits. */
static Error *pack(Queue *queue, const Array *truths, Table *table, int buffer, int64_t *ones) {
    Stream *stream = queue->stream;
    Selection selection;
    size_t size = (size_t)divide_up(table->rows, 64) * 8;
    TRY(selection_by_mask(queue, truths, &(Pass){.verb = VERB_COPY}, &selection));
    TRY(table_allocate(queue, table, buffer, size));
    char *bits = table->buffers[buffer].data;
    if (stream->backend->transfers)
        TRY(size ? stream->backend->transfers->copy(stream, bits, (const char *)selection.chunks, size)
                 : NULL);
    else
        memcpy(bits, selection.chunks, size);
    return queue_download(queue, ones, selection_kept(&selection), sizeof *ones);
}

static const Array *values_of(const Array *array) {
    return array->kind == NODE_NULLABLE ? array->inputs[0] : array;
}

/* Whether a column can be made of the array without evaluating its values. */
static bool is_stored(const Array *array, Device device) {
    const Array *values = values_of(array);
    return layout_is_dense_on(values, device) && shape_same(&values->shape, &array->shape);
}

static Error *fill_column(Queue *queue, Array *array, Table *table) {
    const Array *values = values_of(array);
    Array node;
    int64_t ones = table->rows;
    TRY(queue_require_waiting(queue, "ixv_table_from_array"));
    if (array->dtype == IXV_BOOL)
        TRY(pack(queue, values, table, VALUES, &(int64_t){0}));
    else if (table->rows)
        table_share(table, VALUES, (Stored){values->memory.data, values->memory.buffer});
    TRY(array->has_nulls ? pack(queue, validity_describe(&node, array), table, VALIDITY, &ones)
                         : queue_download(queue, NULL, NULL, 0));
    table_set_null_count(table, table->rows - ones);
    return NULL;
}

Error *table_from_array(Queue *queue, Array *array, Table **out) {
    const char *format = array->unit ? array->unit->format : format_of_dtype(array->dtype);
    if (array->shape.ndim != 1)
        return error_new(IXV_ERROR_SHAPE, "a column has one axis, but this array has shape %s",
                         SHAPE_TEXT(&array->shape));
    if (!format)
        return error_new(IXV_ERROR_TYPE, "Arrow has no type for %s", dtype_name(array->dtype));
    Table *table;
    Array *copy = NULL;
    TRY(table_new_typed(format, queue->stream->device, array->shape.sizes[0], 0, &table));
    Error *error = is_stored(array, table->device) ? NULL : ops_copy(queue, array, &copy);
    error = error ? error : queue_begin(queue);
    error = error ? error : queue_end(queue, fill_column(queue, copy ? copy : array, table));
    handle_release(copy);
    return table_finish(error, table, out);
}
