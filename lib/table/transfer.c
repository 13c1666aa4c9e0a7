/* Moves tables between the host and a device. Only the rows that a table shows cross the bus. The host moves
 * a slice's to the start of its buffers. */
#include "array/layout.h"
#include "table/operations.h"

static Error *upload_buffer(Queue *queue, Table *copy, int buffer, const Table *table, size_t size) {
    Array bytes;
    bool fits;
    if (!table->buffers[buffer].data)
        return NULL;
    TRY(table_allocate(queue, copy, buffer, size));
    TRY(layout_describe(&bytes, HOST, table->buffers[buffer].data, IXV_U8, &(Shape){1, {(int64_t)size}},
                        NULL));
    return size ? queue->stream->backend->transfers->upload(queue->stream, &bytes, false,
                                                            copy->buffers[buffer].data, &fits)
                : NULL;
}

static Error *upload_buffers(Queue *queue, Table *copy, const Table *table) {
    size_t size;
    Part values = table_values_part(table);
    TRY(type_values_size(table_type(table), table->rows, &size));
    TRY(upload_buffer(queue, copy, VALIDITY, table, (size_t)divide_up(table->rows, 8)));
    TRY(upload_buffer(queue, copy, VALUES, table, size));
    if (values.kind != PART_TEXT)
        return NULL;
    TRY(table_check_offsets(NULL, table, 0, table->rows));
    u64 bytes = (u64)offset_at(&values, (u64)table->rows);
    TRY(table_check_bytes(table, bytes));
    return upload_buffer(queue, copy, BYTES, table, bytes);
}

static Error *download_buffer(Queue *queue, Table *copy, int buffer, const Table *table, int64_t first,
                              size_t size) {
    if (!table->buffers[buffer].data)
        return NULL;
    TRY(table_allocate(NULL, copy, buffer, size));
    TRY(queue_use_data(queue, size ? table->buffers[buffer].data : NULL, table->buffers[buffer].owner));
    return queue_download(queue, copy->buffers[buffer].data, table->buffers[buffer].data + first, size);
}

static Error *download_bytes(Queue *queue, Table *copy, const Table *table) {
    TRY(table_check_offsets(queue->stream, table, 0, table->rows));
    Part text = table_values_part(copy);
    text.out = (char *)text.in;
    int64_t begin = offset_at(&text, 0);
    for (u64 k = 0; begin && k <= (u64)copy->rows; k++)
        put_offset(&text, k, (u64)offset_at(&text, k) - (u64)begin);
    u64 bytes = (u64)offset_at(&text, (u64)copy->rows);
    TRY(table_check_bytes(table, bytes));
    TRY(table_require_bytes(table, bytes));
    return download_buffer(queue, copy, BYTES, table, begin, bytes);
}

/* It starts at a whole byte of the bits, so its offset may be less than its struct's. A join mends that. */
static Error *download_buffers(Queue *queue, Table *copy, const Table *table) {
    const Type *type = table_type(table);
    size_t size;
    copy->offset = table->offset % 8;
    int64_t first = table->offset - copy->offset, rows = copy->offset + table->rows;
    TRY(type_values_size(type, rows, &size));
    TRY(download_buffer(queue, copy, VALIDITY, table, first / 8, (size_t)divide_up(rows, 8)));
    TRY(download_buffer(queue, copy, VALUES, table, type->kind == PART_BITS ? first / 8 : first * type->width,
                        size));
    return type->kind == PART_TEXT && table->rows ? download_bytes(queue, copy, table) : NULL;
}

static Error *copy_tree(Queue *queue, const Table *table, Device device, Table **out) {
    Table *copy, *child;
    TRY(table_new(table->field, device, table->rows, table->column_count, &copy));
    copy->null_count = table->null_count;
    Error *error = (device.type == IXV_CPU ? download_buffers : upload_buffers)(queue, copy, table);
    for (int k = 0; !error && k < table->child_count; k++) {
        error = copy_tree(queue, table->children[k], device, &child);
        error = error ? error : table_add_child(copy, child);
    }
    return table_finish(error, copy, out);
}

Error *table_to_device(Queue *queue, Table *table, Table **out) {
    TRY(table_check_device(queue, table));
    if (device_same(table->device, queue->stream->device)) {
        *out = table_retained(table);
        return NULL;
    }
    Table *whole;
    TRY(table_from_zero(table, &whole));
    Error *error = queue_begin(queue);
    error = error ? error : queue_end(queue, copy_tree(queue, whole, queue->stream->device, out));
    handle_release(whole);
    return error;
}

static Error *download(Queue *queue, const Table *table, Table **copy) {
    TRY(queue_require_waiting(queue, "ixv_table_to_host"));
    TRY(queue_download(queue, NULL, NULL, 0));
    return table->device.type == IXV_CPU ? NULL : copy_tree(queue, table, HOST, copy);
}

Error *table_to_host(Queue *queue, Table *table, Table **out) {
    Table *copy = NULL;
    TRY(table_check_device(queue, table));
    TRY(queue_begin(queue));
    TRY(queue_end(queue, download(queue, table, &copy)));
    if (!copy) {
        *out = table_retained(table);
        return NULL;
    }
    Error *error = table_from_zero(copy, out);
    handle_release(copy);
    return error;
}
