#include "table/dictionaries.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/memory.h"
#include "table/checks.h"
#include "table/span.h"

bool table_same_memory(const Table *a, const Table *b) {
    if (a == b)
        return true;
    if (a->rows != b->rows || a->offset != b->offset || a->child_count != b->child_count ||
        strcmp(a->field->format, b->field->format) != 0)
        return false;
    for (int k = 0; k < BUFFERS; k++)
        if (a->buffers[k].data != b->buffers[k].data)
            return false;
    if (a->heaps && (a->heaps->count != b->heaps->count ||
                     memcmp(a->heaps->list, b->heaps->list, (size_t)a->heaps->count * sizeof(Heap)) != 0))
        return false;
    for (int k = 0; k < a->child_count; k++)
        if (!table_same_memory(a->children[k], b->children[k]))
            return false;
    return true;
}

static bool starts_anew(const Run *runs, int64_t k) {
    return !k || !table_same_memory(runs[k].table->dictionary, runs[k - 1].table->dictionary);
}

/* A row's own bytes, and the rows of its children that are a part of it. */
typedef struct Entry {
    Found value; /* a null has no data, and a bit becomes a byte */
    RowSpan span;
    int parts; /* children, from that of the span on */
} Entry;

/* The table has been joined, and so is sound. */
static Entry entry_at(const Table *table, int64_t row) {
    const Type *type = table_type(table);
    Lookup lookup = table_lookup(table);
    if (!bit_at(lookup.values.bits, (u64)row))
        return (Entry){.value.finding = FOUND_NULL};
    Entry entry = {.value.finding = FOUND_VALUE,
                   .span = {0, row, 1},
                   .parts = type_is_struct(type) ? table->column_count : type->nesting != NESTING_NONE};
    if (!type->nesting)
        entry.value = lookup_at(&lookup, (u64)row);
    else if (!type_is_struct(type))
        handle_release(table_span(table, row, &entry.span));
    if (type->kind == PART_BITS)
        entry.value.data = bit_at(table_bits(table, VALUES), (u64)row) ? "1" : "0";
    return entry;
}

static uint64_t hash_row(const Table *table, int64_t row) {
    Entry entry = entry_at(table, row);
    uint64_t hash = hash_bytes(entry.value.finding, entry.value.data, entry.value.size);
    for (int k = 0; k < entry.parts; k++)
        for (int64_t at = 0; at < entry.span.count; at++)
            hash = hash_word(hash, hash_row(table->children[entry.span.part + k], entry.span.first + at));
    return hash;
}

static bool same_rows(const Table *table, int64_t a, int64_t b) {
    Entry left = entry_at(table, a), right = entry_at(table, b);
    if (left.value.finding != right.value.finding || left.value.size != right.value.size ||
        left.span.part != right.span.part || left.span.count != right.span.count ||
        (left.value.data && right.value.data &&
         memcmp(left.value.data, right.value.data, left.value.size) != 0))
        return false;
    for (int k = 0; k < left.parts; k++)
        for (int64_t at = 0; at < left.span.count; at++)
            if (!same_rows(table->children[left.span.part + k], left.span.first + at, right.span.first + at))
                return false;
    return true;
}

/* Fills in `places` and `kept`, and returns how many runs that has. */
static int64_t find_distinct(const Merge *self, uint64_t mask) {
    int64_t distinct = 0, count = 0;
    for (int64_t row = 0; row < self->all->rows; row++) {
        uint64_t slot = hash_row(self->all, row) & mask;
        while (self->slots[slot] && !same_rows(self->all, self->slots[slot] - 1, row))
            slot = (slot + 1) & mask;
        if (self->slots[slot]) {
            self->places[row] = self->places[self->slots[slot] - 1];
            continue;
        }
        self->slots[slot] = row + 1;
        self->places[row] = distinct++;
        if (!count || self->kept[count - 1].first + self->kept[count - 1].rows != row)
            self->kept[count++] = (Run){self->all, row, 0};
        self->kept[count - 1].rows++;
    }
    return count;
}

/* `places` are those of the run's own dictionary. */
static Error *renumber(const Merge *self, const Run *run, int64_t start, const int64_t *places) {
    const Table *table = self->table;
    Keys indices = {table->buffers[VALUES].data, (u64)table->rows, (int)table_type(table)->width};
    int64_t size = run->table->dictionary->rows;
    for (int64_t k = 0; table->field->flags & SCHEMA_ORDERED && k < size; k++)
        if (k >= self->runs->table->dictionary->rows || places[k] != self->places[k])
            return error_new(IXV_ERROR_TYPE,
                             "%s has ordered dictionaries that differ, so they cannot be merged",
                             COLUMN_TEXT(table));
    for (int64_t row = start; row < start + run->rows; row++) {
        bool valid = bit_at(table_bits(table, VALIDITY), (u64)row);
        u64 index = key_at(indices, (u64)row);
        if (valid && index >= (u64)lesser(size, table_index_limit(table)))
            return table_stray_index(table, row, size);
        int64_t place = valid ? places[index] : 0;
        memcpy(indices.data + row * indices.size, &place, (size_t)indices.size); /* its low bytes */
    }
    return NULL;
}

Error *dictionaries_find_distinct(Merge *self, int64_t *count) {
    size_t rows = (size_t)self->all->rows, slots = 2;
    while (slots < 2 * rows)
        slots *= 2;
    self->places = memory_zeroed((rows + slots) * sizeof(int64_t));
    self->kept = memory_allocate((rows + 1) * sizeof(Run));
    if (!self->places || !self->kept)
        return error_no_memory();
    self->slots = self->places + rows;
    self->kept[0] = (Run){self->all, 0, 0};
    int64_t runs = find_distinct(self, slots - 1);
    *count = runs ? runs : 1;
    return NULL;
}

Error *dictionaries_renumber(const Merge *self) {
    const Table *table = self->table, *merged = table->dictionary;
    if (merged->rows > table_index_limit(table))
        return error_new(IXV_ERROR_OVERFLOW,
                         "the dictionaries of %s have %" PRId64
                         " values between them, which %s cannot number. Give it wider indices.",
                         COLUMN_TEXT(table), merged->rows, dtype_name(table_type(table)->dtype));
    for (int64_t k = 0, start = 0, first = 0; k < self->count; start += self->runs[k++].rows) {
        first += k && starts_anew(self->runs, k) ? self->runs[k - 1].table->dictionary->rows : 0;
        TRY(renumber(self, &self->runs[k], start, self->places + first));
    }
    return NULL;
}

Error *dictionaries_list(Merge *self, int64_t *count) {
    if (!(self->sources = memory_allocate((size_t)self->count * sizeof(Run))))
        return error_no_memory();
    *count = 0;
    for (int64_t k = 0; k < self->count; k++) {
        Table *dictionary = self->runs[k].table->dictionary;
        if (starts_anew(self->runs, k))
            self->sources[(*count)++] = (Run){dictionary, 0, dictionary->rows};
    }
    return NULL;
}

void dictionaries_end(Merge *self) {
    memory_free(self->sources);
    memory_free(self->places);
    memory_free(self->kept);
    handle_release(self->all);
}
