#include "table/join.h"

#include "base/memory.h"
#include "base/pool.h"
#include "table/checks.h"
#include "table/chunks.h"
#include "table/dictionaries.h"

enum { THREAD_BYTES = 1 << 20 };

Error *runs_add(Runs *runs, Table *table, int64_t first, int64_t rows) {
    Run *last = runs->count ? &runs->items[runs->count - 1] : NULL;
    runs->rows = lesser(runs->rows + rows, MAX_ELEMENTS);
    if (last && (!rows || (last->table == table &&
                           first == (last->first == NULL_ROWS ? NULL_ROWS : last->first + last->rows)))) {
        last->rows = lesser(last->rows + rows, MAX_ELEMENTS);
        return NULL;
    }
    if (!runs->items || !(runs->count & (runs->count - 1))) {
        Run *items = memory_resize(runs->items, (2 * (size_t)runs->count + 1) * sizeof *items);
        if (!items)
            return error_no_memory();
        runs->items = items;
    }
    runs->items[runs->count++] = (Run){table, first, rows};
    return NULL;
}

Error *runs_finish(Error *error, Runs *runs, Table **out) {
    error = error ? error : table_join(runs->items, runs->count, out);
    memory_free(runs->items);
    return error;
}

/* The bits of `out` from `at` on are zero, up to the end of a word. Returns how many ones it wrote. */
static int64_t append_bits(u64 *out, int64_t at, Bits bits, int64_t first, int64_t count) {
    int64_t ones = 0;
    for (int64_t done = 0, taken; done < count; done += taken) {
        u64 shift = (u64)(at + done) % 64, from = bits.offset + (u64)(first + done), word = ~0ULL;
        taken = lesser(lesser(64 - (int64_t)shift, 64 - (int64_t)(from % 8)), count - done);
        if (bits.data)
            memcpy(&word, bits.data + from / 8, (size_t)divide_up((int64_t)(from % 8) + taken, 8));
        word = word >> from % 8 & ~0ULL >> (64 - taken);
        out[(at + done) / 64] |= word << shift;
        ones += count_ones(word);
    }
    return ones;
}

static Error *join_bits(Table *table, int buffer, const Run *runs, int64_t count, int64_t *ones) {
    size_t size = (size_t)divide_up(table->rows, 64) * 8;
    TRY(table_allocate(NULL, table, buffer, size));
    u64 *out = memset(table->buffers[buffer].data, 0, size);
    *ones = 0;
    for (int64_t k = 0, at = 0; k < count; at += runs[k++].rows)
        if (runs[k].first != NULL_ROWS)
            *ones += append_bits(out, at, table_bits(runs[k].table, buffer), runs[k].first, runs[k].rows);
    return NULL;
}

static Error *join_validity(Table *table, const Run *runs, int64_t count) {
    bool any = false;
    for (int64_t k = 0; k < count; k++)
        any |= runs[k].table->buffers[VALIDITY].data || runs[k].first == NULL_ROWS;
    if (!any || !type_has_validity(table_type(table)))
        return NULL;
    int64_t valid;
    TRY(join_bits(table, VALIDITY, runs, count, &valid));
    table_set_null_count(table, table->rows - valid);
    return NULL;
}

/* The bytes that a run of text moves. Once it is joined, a row could reach into those of its neighbours
 * unnoticed, so each is tested. */
static Error *measure_text(const Run *run, u64 *bytes) {
    Part text = table_values_part(run->table);
    *bytes = 0;
    if (run->first == NULL_ROWS || !run->rows)
        return NULL;
    TRY(table_check_each_row(run->table, run->first, run->rows));
    if (text.kind == PART_TEXT)
        *bytes = (u64)(offset_at(&text, (u64)(run->first + run->rows)) - offset_at(&text, (u64)run->first));
    for (u64 row = 0, length; text.kind == PART_VIEWS && row < (u64)run->rows; row++) {
        moved_text_at(&text, (u64)run->first + row, &length);
        *bytes = (u64)lesser((int64_t)(*bytes + length), MAX_ELEMENTS + 1);
    }
    return table_require_bytes(run->table, *bytes);
}

/* Writes a run from row `at` of the part's output on, and its bytes from `start` on. Returns where those end.
 */
static u64 append_text(const Run *run, const Part *text, u64 at, u64 start) {
    u64 length = 0, first = (u64)run->first, rows = (u64)run->rows;
    if (text->kind == PART_TEXT && run->first != NULL_ROWS && rows) {
        i64 begin = offset_at(text, first);
        for (u64 k = 1; k <= rows; k++)
            put_offset(text, at + k, start + (length = (u64)(offset_at(text, first + k) - begin)));
        if (length)
            memcpy(text->bytes_out + start, text->bytes + begin, length);
        return start + length;
    }
    for (u64 k = 0; k < rows; k++, start += length) {
        u64 row = run->first == NULL_ROWS ? NO_ROW : first + k, address = moved_text_at(text, row, &length);
        put_text(text, at + k, row, start, length);
        if (length)
            memcpy(text->bytes_out + start, text_bytes(address), length);
    }
    return start;
}

static Error *join_text(Table *table, const Run *runs, int64_t count) {
    u64 total = 0, bytes;
    for (int64_t k = 0; k < count; k++) {
        TRY(measure_text(&runs[k], &bytes));
        TRY(table_check_bytes(table, bytes));
        TRY(table_check_bytes(table, total += bytes));
    }
    char *out;
    TRY(table_allocate_text(NULL, table, total, &out));
    if (!table->heaps)
        memset(table->buffers[VALUES].data, 0, (size_t)table_type(table)->width);
    for (int64_t k = 0, at = 0, start = 0; k < count; at += runs[k++].rows) {
        Part text = table_values_part(runs[k].table);
        text.out = table->buffers[VALUES].data;
        text.bytes_out = out;
        start = (int64_t)append_text(&runs[k], &text, (u64)at, (u64)start);
    }
    return NULL;
}

typedef struct Copying {
    const Table *table;
    const Run *runs;
    int64_t count;
    int shares; /* of the rows */
    atomic_int claimed;
} Copying;

static void copy_shares(void *argument, int worker) {
    (void)worker;
    Copying *job = argument;
    int64_t width = table_type(job->table)->width, each = divide_up(job->table->rows, job->shares);
    for (int64_t share; (share = job->claimed++) < job->shares;)
        for (int64_t k = 0, at = 0; k < job->count; at += job->runs[k++].rows) {
            const Run *run = &job->runs[k];
            int64_t first = greater(at, share * each),
                    size = (lesser(at + run->rows, (share + 1) * each) - first) * width;
            if (size > 0 && run->first == NULL_ROWS)
                memset(job->table->buffers[VALUES].data + first * width, 0, (size_t)size);
            else if (size > 0)
                memcpy(job->table->buffers[VALUES].data + first * width,
                       table_values_part(run->table).in + (run->first + first - at) * width, (size_t)size);
        }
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
    if (type->kind != PART_FIXED)
        return type->nesting ? NULL : join_text(table, runs, count);
    Copying job = {table, runs, count, (int)lesser(pool_size(), (int64_t)size / THREAD_BYTES + 1), 0};
    pool_run(job.shares, copy_shares, &job);
    return NULL;
}

static bool starts_at_zero(const Table *table) {
    Part values = table_values_part(table);
    if (table->offset || (values.kind == PART_TEXT && (!values.in || offset_at(&values, 0))))
        return false;
    if (table->heaps && !table->heaps->packed && !heaps_are_worth_sharing(table->heaps, table->rows, 0))
        return false;
    if (table_type(table)->nesting == NESTING_LIST &&
        offset_at(&values, (u64)table->rows) != table->children[0]->rows)
        return false;
    for (int k = 0; k < table->child_count; k++)
        if (!starts_at_zero(table->children[k]))
            return false;
    return true;
}

/* An imported dictionary that all share is copied too, so that it keeps no chunk alive. */
static Error *join_dictionaries(Merge *merge) {
    int64_t count;
    Table *distinct;
    TRY(dictionaries_list(merge, &count));
    Table *shared = merge->sources->table;
    if (count == 1 && !shared->imported && starts_at_zero(shared))
        return table_add_child(merge->table, table_retained(shared));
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
    return table_type(table)->nesting ? join_nested(table, runs, count) : NULL;
}

Error *table_join(const Run *runs, int64_t count, Table **out) {
    int64_t rows = 0;
    for (int64_t k = 0; k < count; k++)
        rows = lesser(rows + runs[k].rows, MAX_ELEMENTS);
    Table *table;
    TRY(table_new(runs->table->field, HOST, rows, runs->table->column_count, &table));
    return table_finish(fill(table, runs, count), table, out);
}

Error *table_from_zero(Table *table, Table **out) {
    if (table->chunks)
        return table_whole(table, out);
    if (!starts_at_zero(table))
        return table_join(&(Run){table, 0, table->rows}, 1, out);
    *out = table_retained(table);
    return NULL;
}
