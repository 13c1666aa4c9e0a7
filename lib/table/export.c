/* Tables to Arrow's C interfaces. A consumer may move a child out and release it on its own, so each node
 * holds its own reference. */
#include "base/memory.h"
#include "queue/collect.h"
#include "table/chunks.h"
#include "table/operations.h"

/* The parts are the table's children, and pointers to them follow. */
typedef struct SchemaExport {
    Field *field;
    int count;
    ForeignSchema parts[];
} SchemaExport;

typedef struct ArrayExport {
    Table *table;
    Buffer *event;
    int count;
    ForeignArray parts[]; /* and the list of buffers follows the pointers */
} ArrayExport;

static void release_schema(ForeignSchema *schema) {
    SchemaExport *export = schema->private_data;
    for (ForeignSchema *part = export->parts; part < export->parts + export->count; part++)
        if (part->release)
            part->release(part);
    handle_release(export->field);
    memory_free(export);
    schema->release = NULL;
}

static void release_array(ForeignArray *array) {
    ArrayExport *export = array->private_data;
    for (ForeignArray *part = export->parts; part < export->parts + export->count; part++)
        if (part->release)
            part->release(part);
    buffer_disown(export->event);
    handle_release(export->table);
    collect_if_due();
    memory_free(export);
    array->release = NULL;
}

/* These two may fail with `out` filled in and still to be released. */
static Error *export_schema(const Table *table, ForeignSchema *out) {
    int count = table->child_count;
    SchemaExport *export =
        memory_zeroed(sizeof *export + (size_t)count * (sizeof(ForeignSchema) + sizeof(void *)));
    if (!export)
        return error_no_memory();
    Field *field = export->field = table->field;
    handle_retain(field);
    export->count = count;
    *out = (ForeignSchema){.format = field->format,
                           .name = field->name,
                           .metadata = field->metadata,
                           .flags = field->flags,
                           .n_children = table->column_count,
                           .children = (ForeignSchema **)(export->parts + count),
                           .dictionary = table->dictionary ? export->parts : NULL,
                           .release = release_schema,
                           .private_data = export};
    for (int k = 0; k < count; k++)
        TRY(export_schema(table->children[k], out->children[k] = &export->parts[k]));
    return NULL;
}

/* A skipped index makes nulls, whatever the field said. */
static void allow_nulls(const Table *table, ForeignSchema *schema) {
    schema->flags |= table->null_count > 0 ? SCHEMA_NULLABLE : 0;
    for (int k = 0; k < table->child_count; k++)
        allow_nulls(table->children[k], schema->children[k]);
}

static void list_buffers(const Table *table, const void **buffers) {
    static const int64_t zeros[2];
    const Type *type = table_type(table);
    for (int k = 0, first = !type_has_validity(type); k < type_buffers(type); k++)
        buffers[k] = table_expose(table, first + k);
    if (type->kind == PART_TEXT && !buffers[VALUES] && table->device.type == IXV_CPU)
        buffers[VALUES] = zeros;
    for (int k = 0; table->heaps && k <= table->heaps->count; k++)
        buffers[BYTES + k] = k < table->heaps->count ? table_expose(table, BYTES + k)
                             : k                     ? table->heaps->sizes
                                                     : zeros;
}

/* Arrow adds a parent's offset, `shift`, to its children's own. One with no buffers adds none, as a record
 * batch must not. */
static Error *export_array(Table *table, int64_t shift, ForeignArray *out) {
    const Type *type = table_type(table);
    int count = table->child_count,
        buffer_count = type_buffers(type) + (table->heaps ? table->heaps->count : 0);
    ArrayExport *export =
        memory_zeroed(sizeof *export + (size_t)count * (sizeof(ForeignArray) + sizeof(void *)) +
                      (size_t)(buffer_count + 1) * sizeof(void *));
    if (!export)
        return error_no_memory();
    export->table = table_retained(table);
    export->count = count;
    bool has_nulls = table->buffers[VALIDITY].data;
    int64_t offset =
        type->kind == PART_NONE && type->nesting != NESTING_RUNS && !has_nulls ? shift : table->offset;
    *out = (ForeignArray){.length = shift + table->rows,
                          .null_count = type_is_null(type)   ? shift + table->rows
                                        : shift && has_nulls ? -1
                                                             : table->null_count,
                          .offset = offset - shift,
                          .n_buffers = buffer_count,
                          .n_children = table->column_count,
                          .children = (ForeignArray **)(export->parts + count),
                          .dictionary = table->dictionary ? export->parts : NULL,
                          .release = release_array,
                          .private_data = export};
    list_buffers(table, out->buffers = (const void **)(out->children + count));
    for (int k = 0; k < count; k++)
        TRY(export_array(table->children[k],
                         table->dictionary ? 0 : offset * greater(type_child_rows(type), 0),
                         out->children[k] = &export->parts[k]));
    return NULL;
}

static Error *record_event(Queue *queue, const Table *table, Buffer **event) {
    TRY(queue_require_waiting(queue, "an array with an event"));
    TRY(table_use(queue, table));
    return queue->stream->backend->ordering->record_event(queue->stream, event);
}

static Error *export_placed(Queue *queue, Table *table, PlacedArray *out) {
    Table *whole;
    TRY(table_whole(table, &whole));
    Error *error = export_array(whole, 0, &out->array);
    handle_release(whole);
    TRY(error);
    out->device_type = table->device.type;
    out->device_id = table->device.type == IXV_CPU ? -1 : table->device.id;
    if (table->device.type == IXV_CPU)
        return NULL;
    ArrayExport *export = out->array.private_data;
    TRY(queue_begin(queue));
    TRY(queue_end(queue, record_event(queue, table, &export->event)));
    out->sync_event = &export->event->data;
    return NULL;
}

Error *table_export(Queue *queue, Table *table, bool placed, ForeignSchema *schema, ForeignArray *array) {
    if (array && !placed && table->device.type != IXV_CPU)
        return error_new(
            IXV_ERROR_DEVICE,
            "the table is on %s, which an ArrowArray cannot say. Bring it to the host, or ask for an "
            "ArrowDeviceArray.",
            DEVICE_TEXT(table->device));
    TRY(array ? table_check_device(queue, table) : NULL);
    ForeignSchema described = {0};
    PlacedArray filled = {0};
    Error *error = schema ? export_schema(table_chunk(table, 0), &described) : NULL;
    for (int64_t k = 0; schema && !error && k < table_chunk_count(table); k++)
        allow_nulls(table_chunk(table, k), &described);
    error = error || !array ? error : export_placed(queue, table, &filled);
    if (error && described.release)
        described.release(&described);
    if (error && filled.array.release)
        filled.array.release(&filled.array);
    if (schema)
        *schema = described;
    if (array)
        memcpy(array, &filled, placed ? sizeof filled : sizeof filled.array);
    return error;
}
