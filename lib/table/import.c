/* Tables from Arrow's C interfaces. */
#include <inttypes.h>
#include <stdio.h>

#include "table/checks.h"
#include "table/custody.h"
#include "table/dictionaries.h"
#include "table/operations.h"

typedef struct Import {
    Queue *queue;
    Device device;
    Custody custody;
    Buffer *owner; /* of the part that is being read */
    int fields;
    bool copying; /* the stream reads the array */
} Import;

/* One array of the tree, and the part of it that its parent shows. */
typedef struct Node {
    const ForeignSchema *schema;
    const ForeignArray *array; /* NULL stands for one with no rows */
    const Table *earlier;      /* the same node in the stream's chunk before, or NULL */
    int64_t shift, rows;       /* -1 rows stands for all */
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
        return malformed(node, "it is shorter than its parent, with a length of", array->length);
    return NULL;
}

static Error *check_schema(const Node *node, const Type *type) {
    const ForeignSchema *schema = node->schema;
    int64_t count = schema->n_children;
    int64_t wanted = type_is_struct(type)            ? greater(count, 0)
                     : type_is_union(type)           ? type->length
                     : type->nesting == NESTING_RUNS ? 2
                                                     : type->nesting != NESTING_NONE;
    if (count != wanted || (count && !schema->children))
        return malformed(node, "its schema cannot have children to the number of", count);
    if (schema->dictionary && !type->is_plain_integer)
        return error_new(IXV_ERROR_TYPE, "%s has a dictionary, but indices of the format \"%.100s\"",
                         NODE_TEXT(node), schema->format);
    return NULL;
}

/* Some producers give the null type a buffer, which means nothing. */
static Error *check_parts(const Node *node, const Type *type) {
    const ForeignSchema *schema = node->schema;
    const ForeignArray *array = node->array;
    int64_t more = greater(array->n_buffers, -1) - type_buffers(type);
    bool suits = !more || (type->kind == PART_VIEWS && more > 0 && more <= INT32_MAX - BUFFERS);
    if (!type_is_null(type) && (!suits || (array->n_buffers && !array->buffers)))
        return malformed(node, "its type needs buffers to the number of", type_buffers(type));
    if (array->n_children != schema->n_children || (array->n_children && !array->children))
        return malformed(node, "its schema has children to the number of", schema->n_children);
    if (!schema->dictionary != !array->dictionary)
        return error_new(IXV_ERROR_ARGUMENT, "%s has a dictionary in only one of its schema and its array",
                         NODE_TEXT(node));
    return NULL;
}

static Error *realign(Import *self, Table *table, int buffer, const char *from, size_t size) {
    bool on_host = table->device.type == IXV_CPU;
    TRY(on_host ? NULL : queue_require_waiting(self->queue, "copying a misaligned buffer"));
    TRY(table_allocate(self->queue, table, buffer, size));
    if (on_host) {
        memcpy(table->buffers[buffer].data, from, size);
        return NULL;
    }
    Stream *stream = self->queue->stream;
    TRY(queue_use_data(self->queue, from, self->owner));
    self->copying = true;
    return stream->backend->transfers->copy(stream, table->buffers[buffer].data, from, size);
}

/* Text with no rows still has an offset, which a producer may have left out. */
static Error *give_one_offset(Queue *queue, Table *table) {
    TRY(queue_require_waiting(queue, "importing text with no rows"));
    TRY(table_allocate(queue, table, VALUES, sizeof(int64_t)));
    return queue->stream->backend->memory.zero(queue->stream, table->buffers[VALUES].data, sizeof(int64_t));
}

/* The last buffer has the sizes of the heaps before it, and is on the host. */
static Error *import_heaps(Import *self, const Node *node, Table *table) {
    const ForeignArray *array = node->array;
    int count = table->rows ? (int)array->n_buffers - BUFFERS : 0;
    const void *const *heaps = count ? array->buffers + BYTES : NULL;
    if (count && !heaps[count])
        return malformed(node, "it lacks the sizes of data buffers to the number of", count);
    Queue *gpu = table->device.type == IXV_CPU ? NULL : self->queue;
    TRY(gpu && count ? queue_require_waiting(gpu, "importing views") : NULL);
    return heaps_import(gpu, heaps, count ? heaps[count] : NULL, count, self->owner, &table->heaps);
}

static Error *import_values(Import *self, const Node *node, Table *table, int buffer, size_t size,
                            int64_t alignment) {
    char *values = (char *)node->array->buffers[buffer - !type_has_validity(table_type(table))];
    if (size && !values)
        return malformed(node, "it has no values, but a length of", node->array->length);
    if ((uintptr_t)values % (uintptr_t)alignment)
        return realign(self, table, buffer, values, size);
    table_share(table, buffer, (Stored){values, self->owner});
    return NULL;
}

static Error *import_validity(Import *self, const Node *node, Table *table) {
    const ForeignArray *array = node->array;
    if (array->null_count > 0 && !array->buffers[VALIDITY])
        return malformed(node, "it has no validity, but a null count of", array->null_count);
    if (array->null_count && array->buffers[VALIDITY]) {
        table->null_count = table->rows == array->length ? array->null_count : -1;
        table_share(table, VALIDITY, (Stored){(char *)array->buffers[VALIDITY], self->owner});
    }
    return NULL;
}

static Error *import_buffers(Import *self, const Node *node, Table *table) {
    const ForeignArray *array = node->array;
    const Type *type = table_type(table);
    TRY(type->kind == PART_VIEWS ? import_heaps(self, node, table) : NULL);
    if (!table->rows && type->kind == PART_TEXT && table->device.type != IXV_CPU)
        return give_one_offset(self->queue, table);
    if (!table->rows || type_is_null(type))
        return NULL;
    table->offset = array->offset + node->shift;
    table->end.last = (u64)(array->length - node->shift);
    TRY(type_has_validity(type) ? import_validity(self, node, table) : NULL);
    if (type->kind == PART_NONE)
        return NULL;
    if (type->kind == PART_TEXT && !type->nesting)
        table_share(table, BYTES, (Stored){(char *)array->buffers[BYTES], self->owner});
    size_t size;
    int64_t rows = table->offset + (type->kind == PART_TEXT ? (int64_t)table->end.last : table->rows),
            extra = type_extra_width(type);
    TRY(type_values_size(type, rows, &size));
    TRY(import_values(self, node, table, VALUES, size, field_alignment(table->field)));
    return extra ? import_values(self, node, table, EXTRA, (size_t)(rows * extra), extra) : NULL;
}

static Error *import_node(Import *self, const Node *node, Table **out);

/* `column` is -1 for the dictionary. One that the chunk before has too is shared, so that it is copied once.
 */
static Error *import_part(Import *self, const Node *parent, int64_t column, Table *table) {
    const ForeignArray *array = parent->array;
    Node node = {.schema = column < 0 ? parent->schema->dictionary : parent->schema->children[column],
                 .array = !array       ? NULL
                          : column < 0 ? array->dictionary
                                       : array->children[column],
                 .earlier = parent->earlier ? parent->earlier->children[table->child_count] : NULL,
                 .rows = -1,
                 .level = parent->level + 1};
    int64_t each = column < 0 ? -1 : type_child_rows(table_type(table));
    if (each > 0 && table->offset + table->rows > MAX_ELEMENTS / each)
        return malformed(parent, "it has too many elements, in rows to the number of",
                         table->offset + table->rows);
    if (each >= 0) {
        node.shift = table->offset * each;
        node.rows = table->rows * each;
    }
    if (!node.schema || (array && !node.array) || !node.schema->format)
        return malformed(parent, "it lacks the child numbered", column);
    const char *name = column >= 0 && node.schema->name ? node.schema->name : "";
    const char *parents = parent->level > 1 || column < 0 ? parent->path : "";
    (void)snprintf(node.path, sizeof node.path, "%.70s%s%.80s", parents, *parents && *name ? "." : "", name);
    Table *part = NULL;
    if (self->custody.by_columns && parent->level == 1)
        self->owner = self->custody.owners[column];
    TRY(import_node(self, &node, &part));
    if (column < 0 && part && node.earlier && table_same_memory(part, node.earlier)) {
        handle_release(part);
        part = table_retained((Table *)node.earlier);
    }
    return table_add_child(table, part);
}

static Error *check_run_ends(const Node *node, const Table *ends) {
    const Type *type = table_type(ends);
    if (type->is_plain_integer && dtype_family(type->dtype) == FAMILY_SIGNED && type->width > 1 &&
        !ends->dictionary)
        return NULL;
    return error_new(IXV_ERROR_TYPE, "%s has run ends of the format \"%.100s\"", NODE_TEXT(node),
                     ends->field->format);
}

static Error *fill(Import *self, const Node *node, Table *table) {
    table->imported = true;
    TRY(table->device.type == IXV_CPU ? NULL : table_check_for_gpu(table));
    TRY(import_buffers(self, node, table));
    Part values = table_values_part(table);
    if (values.kind == PART_TEXT && table->rows && table->device.type == IXV_CPU)
        TRY(table_require_bytes(table,
                                (u64)offset_at(&values, (u64)table->rows) - (u64)offset_at(&values, 0)));
    for (int64_t k = 0; k < node->schema->n_children; k++)
        TRY(import_part(self, node, k, table));
    if (table_type(table)->nesting == NESTING_RUNS)
        return check_run_ends(node, table->children[0]);
    return node->schema->dictionary ? import_part(self, node, -1, table) : NULL;
}

static Error *check_and_start(const Import *self, const Node *node, Field *field, Table **table) {
    TRY(node->array ? check_counts(node) : NULL);
    TRY(check_schema(node, &field->type));
    TRY(node->array ? check_parts(node, &field->type) : NULL);
    int64_t rows = !node->array ? 0 : node->rows < 0 ? node->array->length : node->rows;
    return table_new(field, self->device, rows, node->schema->n_children, table);
}

static Error *import_node(Import *self, const Node *node, Table **out) {
    if (node->level > MAX_LEVELS || ++self->fields > MAX_FIELDS)
        return error_new(IXV_ERROR_LIMIT, "a table has at most 2^20 fields in %d levels", MAX_LEVELS);
    const ForeignSchema *schema = node->schema;
    Field *field = node->earlier ? node->earlier->field : NULL;
    Table *table = NULL;
    if (field)
        handle_retain(field);
    else
        TRY(field_new(schema->format, schema->name, schema->metadata, schema->flags, NODE_TEXT(node),
                      &field));
    Error *error = check_and_start(self, node, field, &table);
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

static bool has_views(const Table *table) {
    bool has = table->heaps;
    for (int k = 0; !has && k < table->child_count; k++)
        has = has_views(table->children[k]);
    return has;
}

/* Results share the heaps of views, and should not keep the other columns alive through them. */
static bool is_better_split(const Table *table, const ForeignArray *array) {
    bool can = array && table->device.type == IXV_CPU && type_is_struct(table_type(table)) &&
               !table->buffers[VALIDITY].data && has_views(table);
    for (int k = 0; can && k < table->column_count; k++)
        can = array->children[k]->release;
    return can && table->column_count > 1;
}

static Error *read_tree(Import *self, const Node *root, bool placed, int64_t columns, Table **out) {
    Queue *queue = self->queue;
    TRY(custody_begin(&self->custody, columns));
    self->owner = self->custody.owners[0];
    self->fields = 0;
    if (!queue)
        return import_node(self, root, out);
    TRY(queue_begin(queue));
    return queue_end(queue, import_begun(self, root, placed, out));
}

/* `array` may be NULL, and `self->queue` for the host. */
static Error *import_root(Import *self, const ForeignSchema *schema, ForeignArray *array, bool placed,
                          const Table *earlier, Table **out) {
    if (!schema->release || (array && !array->release))
        return error_new(IXV_ERROR_ARGUMENT, "`%s` has been released or moved",
                         array && !array->release ? "array" : "schema");
    if (!schema->format)
        return error_new(IXV_ERROR_ARGUMENT, "the format of `schema` is NULL");
    TRY(placed && array ? find_device(self->queue, (const PlacedArray *)array, &self->device) : NULL);
    Node root = {schema, array, earlier, 0, -1, 1, ""};
    (void)snprintf(root.path, sizeof root.path, "%s", schema->name ? schema->name : "");
    Table *table = NULL;
    Error *error = read_tree(self, &root, placed, 0, &table);
    if (table && is_better_split(table, array)) {
        handle_release(table);
        table = NULL;
        custody_end(&self->custody, NULL);
        error = read_tree(self, &root, placed, schema->n_children, &table);
    }
    custody_end(&self->custody, error ? NULL : array);
    return table_finish(error, table, out);
}

Error *table_import(Queue *queue, const ForeignSchema *schema, ForeignArray *array, bool placed,
                    Table **out) {
    return import_root(&(Import){.queue = queue, .device = HOST}, schema, array, placed, NULL, out);
}

Error *table_import_chunk(const ForeignSchema *schema, ForeignArray *array, const Table *earlier,
                          Table **out) {
    return import_root(&(Import){.device = HOST}, schema, array, false, earlier, out);
}
