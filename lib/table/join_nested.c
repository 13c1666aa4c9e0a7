/* Joins the runs of a nested type, by finding the runs of its children. */
#include <inttypes.h>

#include "table/checks.h"
#include "table/join.h"
#include "table/span.h"

static void put_integer(const Table *table, int buffer, int64_t width, int64_t row, int64_t value) {
    memcpy(table->buffers[buffer].data + row * width, &value, (size_t)width); /* its low bytes */
}

/* Each row has a fixed number of the child's. */
static Error *list_aligned(Table *table, const Run *run, int child, int64_t at, Runs *parts) {
    (void)at;
    int64_t each = type_child_rows(table_type(table)), rows;
    if (__builtin_mul_overflow(run->rows, each, &rows) || rows > MAX_ELEMENTS)
        rows = MAX_ELEMENTS;
    return runs_add(parts, run->table->children[child],
                    run->first == NULL_ROWS ? NULL_ROWS : run->first * each, rows);
}

static Error *list_elements(Table *table, const Run *run, int child, int64_t at, Runs *parts) {
    const Type *type = table_type(table);
    for (int64_t k = 0; k < run->rows; k++) {
        RowSpan span = {0};
        TRY(run->first == NULL_ROWS ? NULL : table_span(run->table, run->first + k, &span));
        put_integer(table, VALUES, type->width, at + k, parts->rows);
        TRY(runs_add(parts, run->table->children[child], span.first, span.count));
        if (type->nesting == NESTING_LIST)
            put_integer(table, VALUES, type->width, at + k + 1, parts->rows);
        else
            put_integer(table, EXTRA, type->width, at + k, span.count);
    }
    return table_check_bytes(table, (u64)parts->rows);
}

/* A union has no nulls of its own, so it takes those of its first child. */
static Error *list_members(Table *table, const Run *run, int child, int64_t at, Runs *parts) {
    bool is_dense = table_type(table)->nesting == NESTING_DENSE_UNION;
    for (int64_t k = 0; (is_dense || !child) && k < run->rows; k++) {
        RowSpan span = {0, NULL_ROWS, 1};
        if (run->first == NULL_ROWS)
            put_integer(table, VALUES, 1, at + k, field_first_id(table->field));
        else
            TRY(table_span(run->table, run->first + k, &span));
        if (!is_dense || span.part != child)
            continue;
        if (parts->rows == INT32_MAX)
            return error_new(IXV_ERROR_OVERFLOW,
                             "%s would have 2^31 rows of one type, which its offsets do not reach",
                             COLUMN_TEXT(table));
        put_integer(table, EXTRA, 4, at + k, parts->rows);
        TRY(runs_add(parts, run->table->children[child], span.first, 1));
    }
    return is_dense ? NULL : list_aligned(table, run, child, at, parts);
}

static Error *join_child(Table *table, const Run *runs, int64_t count, int child) {
    const Type *type = table_type(table);
    Error *(*list)(Table *, const Run *, int, int64_t, Runs *) = type_is_union(type)         ? list_members
                                                                 : type_child_rows(type) < 0 ? list_elements
                                                                                             : list_aligned;
    Runs parts = {0};
    Table *joined = NULL;
    Error *error = runs_add(&parts, runs->table->children[child], 0, 0);
    for (int64_t k = 0, at = 0; !error && k < count; at += runs[k++].rows)
        error = list(table, &runs[k], child, at, &parts);
    TRY(runs_finish(error, &parts, &joined));
    return table_add_child(table, joined);
}

/* Lists the values of the encoded runs, and writes their ends if `ends` has room for them. */
static Error *list_encoded(const Run *runs, int64_t count, const Table *ends, Runs *values, int64_t *found) {
    Run last = {0};
    *found = 0;
    for (int64_t k = 0, at = 0; k < count; at += runs[k++].rows)
        for (int64_t done = 0; done < runs[k].rows;) {
            const Run *run = &runs[k];
            RowSpan span = {1, NULL_ROWS, 1};
            TRY(run->first == NULL_ROWS ? NULL : table_span(run->table, run->first + done, &span));
            done = run->first == NULL_ROWS
                       ? run->rows
                       : lesser(run->rows, table_run_end(run->table, span.first) - run->first);
            bool is_new = !*found || run->table != last.table || span.first != last.first;
            last = (Run){run->table, span.first, 1};
            *found += is_new;
            if (ends)
                put_integer(ends, VALUES, table_type(ends)->width, *found - 1, at + done);
            else if (is_new)
                TRY(runs_add(values, run->table->children[1], span.first, 1));
        }
    return NULL;
}

static Error *join_encoded(Table *table, const Run *runs, int64_t count) {
    const Table *like = runs->table->children[0];
    if (table->rows >= table_index_limit(like))
        return error_new(IXV_ERROR_OVERFLOW,
                         "%s would have %" PRId64
                         " rows, which its run ends of %s cannot count. Give it wider ones.",
                         COLUMN_TEXT(table), table->rows, dtype_name(table_type(like)->dtype));
    Runs parts = {0};
    Table *ends, *values = NULL;
    int64_t found = 0;
    Error *error = runs_add(&parts, runs->table->children[1], 0, 0);
    TRY(runs_finish(error ? error : list_encoded(runs, count, NULL, &parts, &found), &parts, &values));
    error = table_new(like->field, HOST, found, 0, &ends);
    TRY(table_finish(error ? error : table_add_child(table, ends), values, &values));
    TRY(table_add_child(table, values));
    TRY(table_allocate(NULL, ends, VALUES, (size_t)(found * table_type(ends)->width)));
    return list_encoded(runs, count, ends, NULL, &found);
}

Error *join_nested(Table *table, const Run *runs, int64_t count) {
    const Type *type = table_type(table);
    if (type->nesting == NESTING_RUNS)
        return join_encoded(table, runs, count);
    if (type_is_union(type) && !type->length && table->rows)
        return error_new(IXV_ERROR_TYPE, "%s is a union of no types, so it can have no rows",
                         COLUMN_TEXT(table));
    if (type->nesting == NESTING_LIST)
        put_integer(table, VALUES, type->width, 0, 0);
    TRY(type_extra_width(type)
            ? table_allocate(NULL, table, EXTRA, (size_t)(table->rows * type_extra_width(type)))
            : NULL);
    for (int child = 0; child < runs->table->column_count; child++)
        TRY(join_child(table, runs, count, child));
    return NULL;
}
