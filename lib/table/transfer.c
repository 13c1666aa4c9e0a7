/* Only the rows that a table shows cross the bus. The host moves a slice's to the start of its buffers. */
#include "table/transfer.h"

#include "array/layout.h"
#include "table/checks.h"
#include "table/chunks.h"
#include "table/join.h"

Error *transfer_upload(Queue *queue, char *to, const void *from, size_t size) {
    Array bytes;
    bool fits;
    TRY(layout_describe(&bytes, HOST, (void *)from, IXV_U8, &(Shape){1, {(int64_t)size}}, NULL));
    return size ? queue->stream->backend->transfers->upload(queue->stream, &bytes, false, to, &fits) : NULL;
}

static Error *upload_buffer(Queue *queue, Table *copy, int buffer, const Table *table, size_t size) {
    if (!table->buffers[buffer].data)
        return NULL;
    TRY(table_allocate(queue, copy, buffer, size));
    return transfer_upload(queue, copy->buffers[buffer].data, table->buffers[buffer].data, size);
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

/* Makes the offsets that have come to the host start at 0. Gives what they pointed to. */
static Error *rebase_offsets(Queue *queue, Table *copy, const Table *table, Run *pointed) {
    Part text = table_values_part(copy);
    text.out = (char *)text.in;
    int64_t begin = offset_at(&text, 0), end = offset_at(&text, (u64)copy->rows);
    if (table->end.last != (u64)table->rows || !offsets_are_sound(begin, end, table->end.size))
        TRY(table_check_offsets(queue->stream, table, 0, table->rows));
    for (u64 k = 0; begin && k <= (u64)copy->rows; k++)
        put_offset(&text, k, (u64)offset_at(&text, k) - (u64)begin);
    *pointed = (Run){NULL, begin, end - begin};
    TRY(table_check_bytes(table, (u64)pointed->rows));
    return table_require_bytes(table, (u64)pointed->rows);
}

/* It starts at a whole byte of the bits, so its offset may be less than its struct's. A join mends that. */
static Error *download_buffers(Queue *queue, Table *copy, const Table *table, Run *pointed) {
    const Type *type = table_type(table);
    size_t size;
    copy->offset = table->offset % 8;
    int64_t first = table->offset - copy->offset, rows = copy->offset + table->rows;
    TRY(type_values_size(type, rows, &size));
    TRY(download_buffer(queue, copy, VALIDITY, table, first / 8, (size_t)divide_up(rows, 8)));
    TRY(download_buffer(queue, copy, VALUES, table, type->kind == PART_BITS ? first / 8 : first * type->width,
                        size));
    if (type->kind != PART_TEXT || !table->rows)
        return NULL;
    TRY(rebase_offsets(queue, copy, table, pointed));
    return download_buffer(queue, copy, BYTES, table, pointed->first, (size_t)pointed->rows);
}

static Error *copy_tree(Queue *queue, const Table *table, Device device, Table **out);

static Error *fill(Queue *queue, const Table *table, Table *copy) {
    bool download = copy->device.type == IXV_CPU;
    Run pointed = {0};
    copy->null_count = table->null_count;
    TRY(download ? download_buffers(queue, copy, table, &pointed) : upload_buffers(queue, copy, table));
    TRY(table->heaps ? heaps_transfer(queue, table->heaps, download, &copy->heaps) : NULL);
    for (int k = 0; k < table->child_count; k++) {
        Table *shown, *child = table->children[k];
        if (!download || table_type(table)->nesting != NESTING_LIST)
            pointed = (Run){NULL, 0, child->rows};
        TRY(table_slice(child, child->field, pointed.first, pointed.rows, &shown));
        Error *error = copy_tree(queue, shown, copy->device, &child);
        handle_release(shown);
        TRY(error);
        TRY(table_add_child(copy, child));
    }
    return NULL;
}

static Error *copy_tree(Queue *queue, const Table *table, Device device, Table **out) {
    Table *copy;
    TRY(table_new(table->field, device, table->rows, table->column_count, &copy));
    return table_finish(fill(queue, table, copy), copy, out);
}

Error *table_to_device(Queue *queue, Table *table, Table **out) {
    TRY(table_check_device(queue, table));
    if (device_same(table->device, queue->stream->device)) {
        *out = table_retained(table);
        return NULL;
    }
    Table *whole;
    TRY(table_check_for_gpu(table_chunk(table, 0)));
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
