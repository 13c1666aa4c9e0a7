/* Copies runs of rows on the host into one table, whose offsets all start at 0. */
#include <inttypes.h>

#include "base/memory.h"
#include "table/dictionaries.h"
#include "table/operations.h"

/* There is at least one run. The result has the first one's fields. */
static Error *table_join(const Run *runs, int64_t count, Table **out);

/* The bits of `out` from `at` on are zero. Returns how many ones it wrote. */
static int64_t append_bits(u8 *out, int64_t at, Bits bits, int64_t first, int64_t count) {
    int64_t ones = 0;
    for (int64_t done = 0; done < count;) {
        u32 shift = (u32)((at + done) % 8), taken = (u32)lesser(8 - shift, count - done);
        u32 word = bits_at(bits, (u64)(first + done), taken);
        out[(at + done) / 8] |= (u8)(word << shift);
        ones += COUNT_ONES(word);
        done += taken;
    }
    return ones;
}

static Error *join_bits(Table *table, int buffer, const Run *runs, int64_t count, int64_t *ones) {
    size_t size = (size_t)divide_up(table->rows, 64) * 8;
    TRY(table_allocate(NULL, table, buffer, size));
    u8 *out = memset(table->buffers[buffer].data, 0, size);
    *ones = 0;
    for (int64_t k = 0, at = 0; k < count; at += runs[k++].rows)
        *ones += append_bits(out, at, table_bits(runs[k].table, buffer), runs[k].first, runs[k].rows);
    return NULL;
}

static Error *join_validity(Table *table, const Run *runs, int64_t count) {
    bool any = false;
    for (int64_t k = 0; k < count; k++)
        any |= runs[k].table->buffers[VALIDITY].data != NULL;
    if (!any)
        return NULL;
    int64_t valid;
    TRY(join_bits(table, VALIDITY, runs, count, &valid));
    table->null_count = table->rows - valid;
    if (!table->null_count) {
        buffer_disown(table->buffers[VALIDITY].owner);
        table->buffers[VALIDITY] = (Stored){0};
    }
    return NULL;
}

/* Where a run's bytes start, and in `*length` how many there are. */
static int64_t bytes_of_run(const Run *run, int64_t *length) {
    Part text = table_values_part(run->table);
    int64_t begin = run->rows ? offset_at(&text, (u64)run->first) : 0;
    *length = run->rows ? offset_at(&text, (u64)(run->first + run->rows)) - begin : 0;
    return begin;
}

/* Once it is joined, a row could reach into the bytes of its neighbours unnoticed. */
static Error *check_run(const Run *run) {
    Part text = table_values_part(run->table);
    for (int64_t row = run->first; row < run->first + run->rows; row++)
        if (offset_at(&text, (u64)row) > offset_at(&text, (u64)row + 1))
            return table_check_offsets(NULL, run->table, row, 1);
    return table_check_offsets(NULL, run->table, run->first, run->rows);
}

static Error *join_text(Table *table, const Run *runs, int64_t count) {
    u64 total = 0;
    int64_t length;
    for (int64_t k = 0; k < count; k++) {
        TRY(check_run(&runs[k]));
        bytes_of_run(&runs[k], &length);
        TRY(table_check_bytes(table, (u64)length));
        TRY(table_check_bytes(table, total += (u64)length));
    }
    TRY(table_allocate(NULL, table, BYTES, total));
    Part out = {.width = (u64)table_type(table)->width, .out = table->buffers[VALUES].data};
    put_offset(&out, 0, 0);
    for (int64_t k = 0, row = 0, at = 0; k < count; row += runs[k++].rows, at += length) {
        Part in = table_values_part(runs[k].table);
        int64_t begin = bytes_of_run(&runs[k], &length);
        for (int64_t j = 1; j <= runs[k].rows; j++)
            put_offset(&out, (u64)(row + j), (u64)(offset_at(&in, (u64)(runs[k].first + j)) - begin + at));
        if (length)
            memcpy(table->buffers[BYTES].data + at, in.bytes + begin, (size_t)length);
    }
    return NULL;
}

static Error *join_values(Table *table, const Run *runs, int64_t count) {
    const Type *type = table_type(table);
    int64_t ones;
    size_t size;
    if (type->kind == PART_NONE)
        return NULL;
    if (type->kind == PART_BITS)
        return join_bits(table, VALUES, runs, count, &ones);
    TRY(type_values_size(type, table->rows, &size));
    TRY(table_allocate(NULL, table, VALUES, size));
    if (type->kind == PART_TEXT)
        return join_text(table, runs, count);
    for (int64_t k = 0, row = 0; k < count; row += runs[k++].rows)
        if (runs[k].rows && type->width)
            memcpy(table->buffers[VALUES].data + row * type->width,
                   table_values_part(runs[k].table).in + runs[k].first * type->width,
                   (size_t)(runs[k].rows * type->width));
    return NULL;
}

static Error *join_columns(Table *table, const Run *runs, int64_t count, Run *parts) {
    for (int column = 0; column < runs->table->column_count; column++) {
        for (int64_t k = 0; k < count; k++) {
            parts[k] = (Run){runs[k].table->children[column], runs[k].first, runs[k].rows};
            const char *name = parts[k].table->field->name;
            if (strcmp(name, parts->table->field->name) != 0)
                return error_new(IXV_ERROR_TYPE,
                                 "table %" PRId64 " has a column \"%.160s\" in the place of %s", k, name,
                                 COLUMN_TEXT(parts->table));
        }
        Table *joined;
        TRY(table_join(parts, count, &joined));
        TRY(table_add_child(table, joined));
    }
    return NULL;
}

/* A dictionary that all share is copied too, so that it keeps no chunk alive. */
static Error *join_dictionaries(Merge *merge) {
    int64_t count;
    Table *distinct;
    TRY(dictionaries_list(merge, &count));
    TRY(table_join(merge->sources, count, &merge->all));
    if (count == 1)
        return table_add_child(merge->table, table_retained(merge->all));
    TRY(dictionaries_find_distinct(merge, &count));
    TRY(table_join(merge->kept, count, &distinct));
    TRY(table_add_child(merge->table, distinct));
    return dictionaries_renumber(merge);
}

static Error *fill(Table *table, const Run *runs, int64_t count) {
    TRY(join_validity(table, runs, count));
    TRY(join_values(table, runs, count));
    if (runs->table->dictionary) {
        Merge merge = {.table = table, .runs = runs, .count = count};
        Error *error = join_dictionaries(&merge);
        dictionaries_end(&merge);
        return error;
    }
    Run *parts = memory_allocate((size_t)count * sizeof *parts);
    Error *error = parts ? join_columns(table, runs, count, parts) : error_no_memory();
    memory_free(parts);
    return error;
}

/* An extension type may give its storage a unit, as pandas' periods do. */
static Error *check_extensions(const Table *first, const Table *other, int64_t number) {
    static const char *const keys[] = {"ARROW:extension:name", "ARROW:extension:metadata"};
    for (int k = 0; first->field != other->field && k < 2; k++) {
        MetadataValue a = field_metadata(first->field, keys[k]), b = field_metadata(other->field, keys[k]);
        if (a.size != b.size || memcmp(a.data, b.data, (size_t)a.size) != 0)
            return error_new(
                IXV_ERROR_TYPE,
                "%s has different extension types: %s is \"%.*s\" in table 0, but \"%.*s\" in table %" PRId64,
                COLUMN_TEXT(first), keys[k], (int)lesser(a.size, 100), a.data, (int)lesser(b.size, 100),
                b.data, number);
    }
    return NULL;
}

static Error *check_alike(const Table *first, const Table *other, int64_t number) {
    if (other->device.type != IXV_CPU)
        return error_new(IXV_ERROR_DEVICE, "table %" PRId64 " is on %s. Bring it to the host first.", number,
                         DEVICE_TEXT(other->device));
    if (first->dictionary && other->dictionary &&
        (first->field->flags ^ other->field->flags) & SCHEMA_ORDERED)
        return error_new(IXV_ERROR_TYPE,
                         "%s has an ordered dictionary in only one of table 0 and table %" PRId64,
                         COLUMN_TEXT(first), number);
    if (!strcmp(first->field->format, other->field->format) && first->column_count == other->column_count &&
        !first->dictionary == !other->dictionary)
        return check_extensions(first, other, number);
    return error_new(
        IXV_ERROR_TYPE,
        "%s has the format \"%.100s\"%s and %d columns in table 0, but \"%.100s\"%s and %d in table %" PRId64,
        COLUMN_TEXT(first), first->field->format, first->dictionary ? ", a dictionary" : "",
        first->column_count, other->field->format, other->dictionary ? ", a dictionary" : "",
        other->column_count, number);
}

static Error *table_join(const Run *runs, int64_t count, Table **out) {
    int64_t rows = 0;
    for (int64_t k = 0; k < count; k++) {
        TRY(check_alike(runs->table, runs[k].table, k));
        rows = lesser(rows + runs[k].rows, MAX_ELEMENTS);
    }
    Table *table;
    TRY(table_new(runs->table->field, runs->table->device, rows, runs->table->column_count, &table));
    return table_finish(fill(table, runs, count), table, out);
}

Error *table_concatenate(Table *const *tables, int64_t count, Table **out) {
    Run *runs = memory_allocate((size_t)count * sizeof *runs);
    if (!runs)
        return error_no_memory();
    for (int64_t k = 0; k < count; k++)
        runs[k] = (Run){tables[k], 0, tables[k]->rows};
    Error *error = table_join(runs, count, out);
    memory_free(runs);
    return error;
}

static bool starts_at_zero(const Table *table) {
    Part values = table_values_part(table);
    if (table->offset || (values.kind == PART_TEXT && (!values.in || offset_at(&values, 0))))
        return false;
    for (int k = 0; k < table->child_count; k++)
        if (!starts_at_zero(table->children[k]))
            return false;
    return true;
}

Error *table_from_zero(Table *table, Table **out) {
    if (!starts_at_zero(table))
        return table_join(&(Run){table, 0, table->rows}, 1, out);
    *out = table_retained(table);
    return NULL;
}
