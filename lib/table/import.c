/* Tables from Arrow's C interfaces. */
#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "table/operations.h"

typedef struct Import {
    Queue *queue;
    Device device;
    Buffer *owner; /* of the whole array. It releases nothing until the import has succeeded. */
    int fields;
    bool copying; /* the stream reads the array */
} Import;

/* One array of the tree, and the part of it that its parent shows. */
typedef struct Node {
    const ForeignSchema *schema;
    const ForeignArray *array;
    int64_t shift, rows; /* -1 rows stands for all */
    int level;
    char path[160]; /* its parents' names and its own */
} Node;

#define NODE_TEXT(node) (phrase_of_column((node)->path).text)

static Error *malformed(const Node *node, const char *what, int64_t value) {
    return error_new(IXV_ERROR_ARGUMENT, "%s is not a valid Arrow array: %s %" PRId64, NODE_TEXT(node), what,
                     value);
}

static Error *check_counts(const Node *node) {
    const ForeignArray *array = node->array;
    if (array->length < 0 || array->length > MAX_ELEMENTS)
        return malformed(node, "its length is", array->length);
    if (array->offset < 0 || array->offset > MAX_ELEMENTS - node->shift)
        return malformed(node, "its offset is", array->offset);
    if (array->null_count < -1 || array->null_count > array->length)
        return malformed(node, "its null count is", array->null_count);
    if (array->length < node->shift + node->rows)
        return malformed(node, "it is shorter than its struct, with a length of", array->length);
    return NULL;
}

/* Some producers give the null type a buffer, which means nothing. */
static Error *check_parts(const Node *node, const Type *type) {
    const ForeignSchema *schema = node->schema;
    const ForeignArray *array = node->array;
    if (!type_is_null(type) && (array->n_buffers != type_buffers(type) || !array->buffers))
        return malformed(node, "its type needs buffers to the number of", type_buffers(type));
    if (schema->n_children < 0 || (schema->n_children && (!type->is_struct || !schema->children)))
        return malformed(node, "its schema cannot have children to the number of", schema->n_children);
    if (array->n_children != schema->n_children || (array->n_children && !array->children))
        return malformed(node, "its schema has children to the number of", schema->n_children);
    if (!schema->dictionary != !array->dictionary)
        return error_new(IXV_ERROR_ARGUMENT, "%s has a dictionary in only one of its schema and its array",
                         NODE_TEXT(node));
    if (schema->dictionary && !type->is_plain_integer)
        return error_new(IXV_ERROR_TYPE, "%s has a dictionary, but indices of the format \"%.100s\"",
                         NODE_TEXT(node), schema->format);
    return NULL;
}

static Error *realign(Import *self, Table *table, const char *from, size_t size) {
    bool on_host = table->device.type == IXV_CPU;
    TRY(on_host ? NULL : queue_require_waiting(self->queue, "copying a misaligned buffer"));
    TRY(table_allocate(self->queue, table, VALUES, size));
    if (on_host) {
        memcpy(table->buffers[VALUES].data, from, size);
        return NULL;
    }
    Stream *stream = self->queue->stream;
    TRY(queue_use_data(self->queue, from, self->owner));
    self->copying = true;
    return stream->backend->transfers->copy(stream, table->buffers[VALUES].data, from, size);
}

/* Text with no rows still has an offset, which a producer may have left out. */
static Error *give_one_offset(Queue *queue, Table *table) {
    TRY(queue_require_waiting(queue, "importing text with no rows"));
    TRY(table_allocate(queue, table, VALUES, sizeof(int64_t)));
    return queue->stream->backend->memory.zero(queue->stream, table->buffers[VALUES].data, sizeof(int64_t));
}

static Error *import_buffers(Import *self, const Node *node, Table *table) {
    const ForeignArray *array = node->array;
    const Type *type = table_type(table);
    if (!table->rows && type->kind == PART_TEXT && table->device.type != IXV_CPU)
        return give_one_offset(self->queue, table);
    if (!table->rows || type_is_null(type))
        return NULL;
    table->offset = array->offset + node->shift;
    table->end.last = (u64)(array->length - node->shift);
    if (array->null_count > 0 && !array->buffers[VALIDITY])
        return malformed(node, "it has no validity, but a null count of", array->null_count);
    if (array->null_count && array->buffers[VALIDITY]) {
        table->null_count = table->rows == array->length ? array->null_count : -1;
        table_share(table, VALIDITY, (Stored){(char *)array->buffers[VALIDITY], self->owner});
    }
    if (type->is_struct)
        return NULL;
    if (type->kind == PART_TEXT)
        table_share(table, BYTES, (Stored){(char *)array->buffers[BYTES], self->owner});
    size_t size;
    char *values = (char *)array->buffers[VALUES];
    int64_t rows = type->kind == PART_TEXT ? (int64_t)table->end.last : table->rows;
    TRY(type_values_size(type, table->offset + rows, &size));
    if (size && !values)
        return malformed(node, "it has no values, but a length of", array->length);
    if ((uintptr_t)values % (uintptr_t)type_alignment(type))
        return realign(self, table, values, size);
    table_share(table, VALUES, (Stored){values, self->owner});
    return NULL;
}

static Error *import_node(Import *self, const Node *node, Table **out);

/* `column` is -1 for the dictionary. */
static Error *import_part(Import *self, const Node *parent, int64_t column, Table *table) {
    Node node = {parent->schema->dictionary, parent->array->dictionary, 0, -1, parent->level + 1, ""};
    if (column >= 0) {
        node.schema = parent->schema->children[column];
        node.array = parent->array->children[column];
        node.shift = table->offset;
        node.rows = table->rows;
    }
    if (!node.schema || !node.array || !node.schema->format)
        return malformed(parent, "it lacks the child numbered", column);
    const char *name = column >= 0 && node.schema->name ? node.schema->name : "";
    const char *parents = parent->level > 1 || column < 0 ? parent->path : "";
    (void)snprintf(node.path, sizeof node.path, "%.70s%s%.80s", parents, *parents && *name ? "." : "", name);
    Table *part;
    TRY(import_node(self, &node, &part));
    return table_add_child(table, part);
}

static Error *fill(Import *self, const Node *node, Table *table) {
    table->imported = true;
    TRY(import_buffers(self, node, table));
    Part values = table_values_part(table);
    if (values.kind == PART_TEXT && table->rows && table->device.type == IXV_CPU)
        TRY(table_require_bytes(table,
                                (u64)offset_at(&values, (u64)table->rows) - (u64)offset_at(&values, 0)));
    for (int64_t k = 0; k < node->schema->n_children; k++)
        TRY(import_part(self, node, k, table));
    return node->schema->dictionary ? import_part(self, node, -1, table) : NULL;
}

static Error *import_node(Import *self, const Node *node, Table **out) {
    if (node->level > MAX_LEVELS || ++self->fields > MAX_FIELDS)
        return error_new(IXV_ERROR_LIMIT, "a table has at most 2^20 fields in %d levels", MAX_LEVELS);
    const ForeignSchema *schema = node->schema;
    Field *field;
    Table *table = NULL;
    TRY(field_new(schema->format, schema->name, schema->metadata, schema->flags, NODE_TEXT(node), &field));
    Error *error = check_counts(node);
    error = error ? error : check_parts(node, &field->type);
    int64_t rows = node->rows < 0 ? node->array->length : node->rows;
    error = error ? error : table_new(field, self->device, rows, schema->n_children, &table);
    handle_release(field);
    return table_finish(error ? error : fill(self, node, table), table, out);
}

static Error *find_device(const Queue *queue, const PlacedArray *array, Device *device) {
    int32_t type = array->device_type;
    bool on_host = type == IXV_CPU || type == PLACED_PINNED_HOST;
    if (!on_host && type != IXV_CUDA && type != PLACED_MANAGED)
        return error_new(IXV_ERROR_DEVICE, "the Arrow device type %d is neither the CPU nor CUDA", type);
    *device = on_host ? HOST : queue->stream->device;
    if (type == IXV_CPU || (on_host && !array->sync_event))
        return NULL;
    if (queue->stream->device.type == IXV_CUDA && (on_host || array->device_id == device->id))
        return NULL;
    return error_new(IXV_ERROR_DEVICE, "the array is of CUDA device %" PRId64 ", but the queue is on %s",
                     array->device_id, DEVICE_TEXT(queue->stream->device));
}

/* Pinned memory is then read by the host, which must wait too. */
static Error *await(Queue *queue, const PlacedArray *array) {
    if (array->device_type == IXV_CPU || !array->sync_event)
        return NULL;
    Stream *stream = queue->stream;
    TRY(queue_require_waiting(queue, "an array with an event"));
    TRY(stream->backend->ordering->await_event(stream, *(void **)array->sync_event));
    return array->device_type == PLACED_PINNED_HOST ? stream->backend->ordering->wait(stream, false) : NULL;
}

static Error *import_begun(Import *self, const Node *root, bool placed, Table **out) {
    TRY(placed ? await(self->queue, (const PlacedArray *)root->array) : NULL);
    Error *error = import_node(self, root, out);
    if (error && self->copying) /* the array is the caller's again */
        handle_release(self->queue->stream->backend->ordering->wait(self->queue->stream, false));
    return error;
}

static void release_moved(void *context) {
    ForeignArray *array = context;
    if (array->release)
        array->release(array);
    memory_free(array);
}

Error *table_import(Queue *queue, const ForeignSchema *schema, ForeignArray *array, bool placed,
                    Table **out) {
    if (!schema->release || !array->release)
        return error_new(IXV_ERROR_ARGUMENT, "`%s` has been released or moved",
                         array->release ? "schema" : "array");
    if (!schema->format)
        return error_new(IXV_ERROR_ARGUMENT, "the format of `schema` is NULL");
    Import self = {queue, HOST, NULL, 0, false};
    TRY(placed ? find_device(queue, (const PlacedArray *)array, &self.device) : NULL);
    Node root = {schema, array, 0, -1, 1, ""};
    (void)snprintf(root.path, sizeof root.path, "%s", schema->name ? schema->name : "");
    ForeignArray *moved = memory_zeroed(sizeof *moved);
    Error *error = moved ? buffer_new(NULL, release_moved, moved, &self.owner) : error_no_memory();
    if (error) {
        memory_free(moved);
        return error;
    }
    error = queue_begin(queue);
    error = error ? error : queue_end(queue, import_begun(&self, &root, placed, out));
    if (!error) {
        *moved = *array;
        array->release = NULL;
    }
    buffer_disown(self.owner);
    return error;
}
