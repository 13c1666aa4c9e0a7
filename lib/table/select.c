/* Makes a table of some rows of another.
 *
 * The device first tallies the rows, valid rows and bytes that each column will have. After one wait for all
 * of those, the result is allocated at its exact size and filled. A list's child is then
 * selected likewise, by keys. Dictionaries keep all their values. */
#include <inttypes.h>

#include "array/expression.h"
#include "array/view.h"
#include "base/memory.h"
#include "ops/radix.h"
#include "ops/selection.h"
#include "table/checks.h"
#include "table/chunks.h"
#include "table/operations.h"
#include "table/select_nested.h"

typedef struct Totals {
    u64 valid, bytes, unsound;
} Totals;

typedef struct Selecting {
    Queue *queue;
    Pass pass;
    Array *mask, *index;
    const Table *repeated; /* with neither, this column of one row on the host */
    uint32_t flags;
    Selection selection;
    const Placement *placement; /* or NULL */

    /* First those of the selection itself, then one for each field, in the order of the tree. */
    Totals *totals, *totals_on_device;
    u64 **tallies; /* of the fields of text */
    int next;

    Part *parts;
    int64_t part_count;
} Selecting;

/* Whether its views are moved as they are, still pointing into its heaps, if they select that many bytes
 * there. */
static bool shares_heaps(const Selecting *self, const Table *table, u64 bytes) {
    int64_t counted = bytes < (u64)MAX_ELEMENTS ? (int64_t)bytes : MAX_ELEMENTS;
    return table->heaps &&
           (self->repeated || heaps_are_worth_sharing(table->heaps, (int64_t)self->selection.room, counted));
}

/* Views that are shared whatever they select need no tally but to test them. The host does that as it moves
 * them, and so reads them only once. */
static bool is_tested_late(const Selecting *self, const Table *table) {
    return table->device.type == IXV_CPU && shares_heaps(self, table, 0);
}

/* The columns that have its rows, and so its selection. */
static int count_aligned(const Table *table) {
    return type_is_struct(table_type(table)) ? table->column_count : 0;
}

static Error *tally_tree(Selecting *self, const Table *table) {
    int own = self->next++;
    Totals *totals = &self->totals_on_device[own];
    Part validity = {.kind = PART_BITS, .bits = table_bits(table, VALIDITY)},
         values = table_values_part(table);
    values.unsound = &totals->unsound;
    if (validity.bits.data)
        TRY(selection_tally(self->queue, &self->selection, &validity, &totals->valid));
    if (values.kind == PART_TEXT || (values.kind == PART_VIEWS && !is_tested_late(self, table)))
        TRY(selection_tally(self->queue, &self->selection, &values, &totals->bytes));
    self->tallies[own] = values.tallies;
    for (int k = 0; k < count_aligned(table); k++)
        TRY(tally_tree(self, table->children[k]));
    return NULL;
}

/* `zeroed` of its bytes are cleared first. */
static Error *allocate(const Selecting *self, Table *result, int buffer, size_t size, size_t zeroed) {
    Stream *stream = self->queue->stream;
    TRY(table_allocate(self->queue, result, buffer, size));
    return zeroed ? stream->backend->memory.zero(stream, result->buffers[buffer].data, zeroed) : NULL;
}

static Error *add_bits(Selecting *self, Table *result, int buffer, Bits bits) {
    size_t size = (size_t)divide_up(result->rows, 64) * 8;
    TRY(allocate(self, result, buffer, size, size));
    self->parts[self->part_count++] =
        (Part){.kind = PART_BITS, .bits = bits, .out = result->buffers[buffer].data};
    return NULL;
}

static Error *check_tally(const Selecting *self, const Table *table, u64 unsound) {
    return unsound ? table_check_offsets(self->queue->stream, table, (int64_t)~unsound, 1) : NULL;
}

/* Gives the part room for its bytes, or a list's for its keys. */
static Error *make_room_for_text(Selecting *self, Table *result, const Table *table, int own, Part *part) {
    const Totals *totals = &self->totals[own];
    part->tallies = self->tallies[own];
    part->byte_count = totals->bytes;
    TRY(table_check_bytes(table, totals->bytes));
    TRY(table_require_bytes(table, totals->bytes));
    if (!table_type(table)->nesting)
        return table_allocate_text(self->queue, result, totals->bytes, &part->bytes_out);
    part->key_size = (u32)dtype_size(place_dtype(table->children[0]->rows));
    return queue_scratch(self->queue, totals->bytes * part->key_size, &part->bytes_out);
}

static Error *add_values(Selecting *self, Table *result, const Table *table, int own) {
    Part part = table_values_part(table);
    size_t size;
    if (part.kind == PART_NONE)
        return NULL;
    if (part.kind == PART_BITS)
        return add_bits(self, result, VALUES, part.bits);
    TRY(type_values_size(table_type(table), result->rows, &size));
    TRY(check_tally(self, table, self->totals[own].unsound));
    part.unsound =
        part.kind == PART_TEXT || is_tested_late(self, table) ? &self->totals_on_device[own].unsound : NULL;
    if (shares_heaps(self, table, self->totals[own].bytes)) {
        handle_retain(result->heaps = table->heaps);
        part.kind = PART_FIXED;
    }
    TRY(part.kind == PART_FIXED ? NULL : make_room_for_text(self, result, table, own, &part));
    Buffer *block = self->placement ? self->placement->blocks[own - 1] : NULL;
    if (block)
        table_share(result, VALUES,
                    (Stored){block->data + self->placement->row * (int64_t)part.width, block});
    else
        TRY(allocate(self, result, VALUES, size,
                     !table->rows             ? size
                     : part.kind == PART_TEXT ? part.width
                                              : 0));
    part.out = result->buffers[VALUES].data;
    if (self->repeated && part.kind == PART_TEXT)
        TRY(selection_tally(self->queue, &self->selection, &part, &self->totals_on_device->bytes));
    if (part.key_size)
        return select_list(self->queue, &self->selection, &part, self->totals[own].bytes, table, result);
    if (table->rows && size)
        self->parts[self->part_count++] = part;
    return NULL;
}

static Error *build(Selecting *self, const Table *table, Table **out);

/* A record batch is a struct at the root that may not have nulls, so only its columns get them. */
static Error *fill(Selecting *self, const Table *table, Table *result) {
    int own = self->next++;
    const Type *type = table_type(table);
    Bits validity = table_bits(table, VALIDITY);
    bool is_batch =
        own == 1 && type_is_struct(type) && !(table->field->flags & SCHEMA_NULLABLE) && !validity.data;
    if (!is_batch && !type_is_null(type)) {
        result->null_count = result->rows - (int64_t)self->totals[validity.data ? own : 0].valid;
        TRY(result->null_count ? add_bits(self, result, VALIDITY, validity) : NULL);
    }
    TRY(add_values(self, result, table, own));
    if (type->nesting == NESTING_FIXED_LIST)
        return select_fixed_list(self->queue, &self->selection, table, result);
    for (int k = 0; k < count_aligned(table); k++) {
        Table *column;
        TRY(build(self, table->children[k], &column));
        TRY(table_add_child(result, column));
    }
    Table *dictionary = table->dictionary;
    return dictionary
               ? table_add_child(result, table_retained(dictionary->imported ? dictionary->copy : dictionary))
               : NULL;
}

static Error *build(Selecting *self, const Table *table, Table **out) {
    Table *result;
    if (type_needs_host(table_type(table))) {
        self->next++;
        return select_by_runs(&self->selection, table, out);
    }
    TRY(table_new(table->field, table->device, (int64_t)self->selection.room, table->column_count, &result));
    return table_finish(fill(self, table, result), result, out);
}

/* These need no pass over the rows, so a column that is too large is refused at once. */
static Error *count_repeats(Selecting *self) {
    u64 rows = self->selection.count, bytes;
    Lookup value = table_lookup(self->repeated);
    if (__builtin_mul_overflow(rows, value.values.kind == PART_TEXT ? lookup_at(&value, 0).size : 0, &bytes))
        bytes = UINT64_MAX;
    self->totals[0] = (Totals){.valid = rows};
    self->totals[1] = (Totals){.bytes = bytes};
    self->tallies[1] = NULL;
    return queue_download(self->queue, NULL, NULL, 0);
}

static Error *find_totals(Selecting *self, const Table *table) {
    Queue *queue = self->queue;
    size_t size = (size_t)(1 + table->fields) * sizeof(Totals);
    char *totals;
    TRY(queue_scratch(queue, size, &totals));
    TRY(queue->stream->backend->memory.zero(queue->stream, totals, size));
    self->totals_on_device = (Totals *)totals;
    if (self->repeated)
        return count_repeats(self);
    TRY(selection_tally(queue, &self->selection, &(Part){.kind = PART_BITS}, &self->totals_on_device->valid));
    if (self->selection.chunks && table->device.type == IXV_CPU)
        self->selection.room = *selection_kept(&self->selection);
    TRY(table_use(queue, table));
    self->next = 1;
    TRY(tally_tree(self, table));
    return queue_download(queue, self->totals, totals, size);
}

static Error *check_late(Selecting *self, const Table *table) {
    TRY(check_tally(self, table, self->totals_on_device[self->next++].unsound));
    for (int k = 0; k < count_aligned(table); k++)
        TRY(check_late(self, table->children[k]));
    return NULL;
}

static Error *select_counted(Selecting *self, const Table *table, Table **result) {
    TRY(find_totals(self, table));
    if (self->selection.chunks)
        self->selection.room = self->totals->valid;
    self->next = 1;
    TRY(build(self, table, result));
    TRY(table_use(self->queue, table));
    TRY(selection_move(self->queue, &self->selection, self->parts, self->part_count,
                       &(Pass){.verb = self->pass.verb}));
    self->next = 1;
    return table->device.type == IXV_CPU ? check_late(self, table) : NULL;
}

/* On failure `*result` may still have to be released. */
static Error *select_begun(Selecting *self, const Table *table, Table **result) {
    Queue *queue = self->queue;
    if (self->mask)
        TRY(selection_by_mask(queue, self->mask, &self->pass, &self->selection));
    if (self->index)
        TRY(selection_by_index(queue, self->index, table->rows, self->flags, &self->pass, &self->selection));
    size_t count = (size_t)table->fields + 1;
    if (!(self->parts = memory_allocate(count * (2 * sizeof(Part) + sizeof(Totals) + sizeof(u64 *)))))
        return error_no_memory();
    self->totals = (Totals *)(self->parts + 2 * count);
    self->tallies = (u64 **)(self->totals + count);
    Error *error = select_counted(self, table, result);
    memory_free(self->parts);
    return error;
}

Error *select_by_keys(Queue *queue, const Table *table, Keys keys, Table **out) {
    Selecting self = {.queue = queue,
                      .pass.verb = VERB_TAKE,
                      .selection = {.keys = keys, .count = keys.count, .room = keys.count}};
    Table *result = NULL;
    Error *error = select_begun(&self, table, &result);
    return table_finish(error, result, out);
}

/* A result that shared an imported dictionary would keep its whole source alive, and in a loop every earlier
 * one. The wait lets any queue use the copy. If two threads make one, the first's stays. */
static Error *copy_dictionaries(Queue *queue, const Table *table) {
    for (int k = 0; k < table->column_count && !type_needs_host(table_type(table)); k++)
        TRY(copy_dictionaries(queue, table->children[k]));
    Table *dictionary = table->dictionary, *copy = NULL, *none = NULL;
    if (!dictionary || !dictionary->imported || dictionary->copy)
        return NULL;
    Array all;
    TRY(counter_describe(&all, &(Shape){1, {dictionary->rows}}, 0, 0));
    TRY(table_take(queue, dictionary, &all, IXV_CHECKED, &copy));
    Error *error = queue_begin(queue);
    error = error ? error : queue_end(queue, queue_download(queue, NULL, NULL, 0));
    if (error || !atomic_compare_exchange_strong(&dictionary->copy, &none, copy))
        handle_release(copy);
    return error;
}

static Error *select_rows(Selecting *self, const char *call, Table *table, Table **out) {
    Queue *queue = self->queue;
    TRY(queue_begin(queue));
    TRY(queue_end(queue, queue_require_waiting(queue, call)));
    Table *source, *result = NULL;
    TRY(device_same(table->device, queue->stream->device) ? copy_dictionaries(queue, table) : NULL);
    TRY(table_to_device(queue, table, &source));
    Error *error = queue_begin(queue);
    error = error ? error : queue_end(queue, select_begun(self, source, &result));
    handle_release(source);
    return table_finish(error, result, out);
}

Error *table_filter(Queue *queue, Table *table, Array *mask, Table **out) {
    TRY(view_check_mask(mask));
    if (!shape_same(&mask->shape, &(Shape){1, {table->rows}}))
        return error_new(IXV_ERROR_SHAPE, "a mask of shape %s does not match a table of %" PRId64 " rows",
                         SHAPE_TEXT(&mask->shape), table->rows);
    if (table->chunks && queue->stream->device.type == IXV_CPU)
        return chunks_filter(queue, table, mask, out);
    return select_rows(&(Selecting){.queue = queue, .pass.verb = VERB_FILTER, .mask = mask},
                       "ixv_table_filter", table, out);
}

Error *table_filter_into(Queue *queue, Table *table, Array *mask, const Placement *placement, Table **out) {
    Selecting self = {.queue = queue, .pass.verb = VERB_FILTER, .mask = mask, .placement = placement};
    return select_rows(&self, "ixv_table_filter", table, out);
}

Error *table_take(Queue *queue, Table *table, Array *index, uint32_t flags, Table **out) {
    if (index->shape.ndim != 1)
        return error_new(IXV_ERROR_SHAPE, "a table's index has one axis, but this has shape %s",
                         SHAPE_TEXT(&index->shape));
    if (table->chunks && queue->stream->device.type == IXV_CPU)
        return chunks_take(queue, table, index, flags, out);
    Selecting self = {.queue = queue, .pass.verb = VERB_TAKE, .index = index, .flags = flags};
    return select_rows(&self, "ixv_table_take", table, out);
}

Error *table_repeat(Queue *queue, Table *table, int64_t rows, Table **out) {
    Selection selection = {.keys.size = sizeof(u32), .count = (u64)rows, .room = (u64)rows};
    return select_rows(
        &(Selecting){.queue = queue, .pass.verb = VERB_TAKE, .repeated = table, .selection = selection},
        "ixv_table_fill", table, out);
}
