/* Moves that decode rows as a binding does, and require that an operation kept their values. */
#include <string.h>

#include "stress/fuzz/tables.h"

enum { MOST_ROWS = 12, MOST_STEPS = 512, WIDEST = 64 };

/* A hash of one row's value, in whatever way that is stored. */
typedef struct Digest {
    uint64_t hash;
    int steps;
    bool is_malformed;
    bool has_value; /* the row is not null, also by way of a dictionary, a union or a run */
} Digest;

static void mix(Digest *digest, uint64_t number) {
    digest->hash = (digest->hash ^ number) * UINT64_C(0x100000001b3) + 1;
}

static void mix_bytes(Digest *digest, const void *buffer, int64_t first, int64_t count) {
    mix(digest, (uint64_t)count);
    for (int64_t k = 0; k < count; k++)
        if (k < WIDEST || k == count - 1)
            mix(digest, ((const uint8_t *)buffer)[first + k]);
}

static void mix_row(Digest *digest, ixv_table *table, int64_t row);

static void mix_child(Digest *digest, ixv_table *table, int64_t number, int64_t first, int64_t count) {
    ixv_table *child;
    REQUIRE(succeeds(ixv_table_child(table, (int32_t)number, &child)));
    REQUIRE(first >= 0 && count >= 0 && count <= ixv_table_row_count(child) - first);
    for (int64_t k = 0; k < count && digest->steps < MOST_STEPS; k++)
        mix_row(digest, child, first + k);
    ixv_release(child);
}

static void mix_span(Digest *digest, ixv_table *table, int64_t row) {
    int64_t span[3];
    if (!succeeds(ixv_table_span(table, row, span))) {
        digest->is_malformed = true;
    } else if (*ixv_table_format(table) == '+') {
        mix(digest, (uint64_t)(span[0] + 256 * span[2]));
        mix_child(digest, table, span[0], span[1], span[2]);
    } else {
        mix_bytes(digest, ixv_table_buffer(table, (int32_t)span[0]), span[1], span[2]);
    }
}

/* Of a table in one chunk. The moves' dictionaries have positions of one byte. */
static void mix_row(Digest *digest, ixv_table *table, int64_t row) {
    const char *format = ixv_table_format(table);
    const uint8_t *values = ixv_table_buffer(table, 1);
    int64_t at = ixv_table_offset(table) + row, width = ixv_table_width(table);
    bool only_selects = ixv_table_has_dictionary(table) || !strncmp(format, "+u", 2) || !strcmp(format, "+r");
    digest->has_value |= is_valid(table, row) && !only_selects;
    if (!is_valid(table, row)) {
        mix(digest, UINT64_MAX);
    } else if (ixv_table_has_dictionary(table)) {
        ixv_table *words;
        REQUIRE(succeeds(ixv_table_dictionary(table, &words)));
        REQUIRE(width == 1 && values[at] < ixv_table_row_count(words));
        mix_row(digest, words, values[at]);
        ixv_release(words);
        return;
    } else if (!strcmp(format, "+s")) {
        for (int k = 0; k < ixv_table_column_count(table); k++)
            mix_child(digest, table, k, row, 1);
    } else if (strchr("+vuUzZ", *format)) {
        mix_span(digest, table, row);
    } else if (*format == 'b') {
        mix(digest, values[at / 8] >> at % 8 & 1);
    } else {
        mix_bytes(digest, values, at * width, width);
    }
    digest->steps++;
}

static Digest digest_of(ixv_table *table, int64_t row) {
    Digest digest = {0};
    for (int64_t k = 0; row >= 0; k++) {
        ixv_table *chunk;
        REQUIRE(succeeds(ixv_table_chunk(table, k, &chunk)));
        if (row < ixv_table_row_count(chunk))
            mix_row(&digest, chunk, row);
        row -= ixv_table_row_count(chunk);
        ixv_release(chunk);
    }
    return digest;
}

static bool is_null(ixv_table *table, int64_t row) {
    return !digest_of(table, row).has_value;
}

/* Nothing is promised of a malformed row but that it is safe to decode. */
static void require_same(ixv_table *source, int64_t from, ixv_table *result, int64_t to) {
    Digest before = digest_of(source, from), after = digest_of(result, to);
    REQUIRE(before.is_malformed || (!after.is_malformed && before.hash == after.hash));
}

static int64_t draw_row(const ixv_table *table) {
    int64_t rows = ixv_table_row_count(table), row = rows ? draw_below(256) % rows : 0;
    return rows && draw_one_in(4) ? rows - 1 - row : row;
}

static void ask_span(void) {
    int64_t span[3];
    ixv_table *table = draw_handle(TABLES);
    succeeds(ixv_table_span(table, draw_number(9), span));
    if (ixv_table_row_count(table))
        digest_of(table, draw_row(table));
}

static void read_same_row(void) {
    ixv_table *table = draw_light(TABLES), *one;
    int64_t row = draw_row(table);
    ixv_error *error = ixv_table_read_row(queue, table, row, &one);
    if (!error)
        require_same(table, row, one, 0);
    add_table(error, one);
}

static void take_same_rows(void) {
    ixv_table *table = draw_light(TABLES), *taken;
    int count = (3 + draw_below(MOST_ROWS)) % MOST_ROWS;
    ixv_array *index = lend_vector(IXV_I64, count);
    int64_t *rows = ixv_array_data(index);
    for (int k = 0; k < count; k++)
        rows[k] = draw_one_in(8) ? -1 : draw_row(table);
    ixv_error *error = ixv_table_take(queue, table, index, IXV_SKIP, &taken);
    REQUIRE(error || ixv_table_row_count(taken) == count);
    for (int k = 0; !error && k < count; k++)
        if (rows[k] >= 0 && rows[k] < ixv_table_row_count(table))
            require_same(table, rows[k], taken, k);
        else
            digest_of(taken, k);
    ixv_release(index);
    add_table(error, taken);
}

static void filter_same_rows(void) {
    ixv_table *table = draw_light(TABLES), *kept;
    int64_t rows = ixv_table_row_count(table), count = 0;
    ixv_array *mask = lend_vector(IXV_BOOL, rows);
    uint8_t *keeps = ixv_array_data(mask), pattern = (uint8_t)~draw_below(256);
    for (int64_t row = 0; row < rows; row++)
        keeps[row] = pattern >> row % 8 & 1;
    ixv_error *error = ixv_table_filter(queue, table, mask, 0, &kept);
    for (int64_t row = 0; !error && row < rows; count += keeps[row++])
        if (keeps[row] && (count < MOST_ROWS || row == rows - 1))
            require_same(table, row, kept, count);
    REQUIRE(error || ixv_table_row_count(kept) == count);
    ixv_release(mask);
    add_table(error, kept);
}

/* Drawn tables are seldom of one type, so the second is mostly some rows of the first. */
static void join_same_rows(void) {
    ixv_table *parts[2] = {draw_light(TABLES)}, *whole;
    if (!succeeds(ixv_table_take(queue, parts[0], draw_index(), IXV_SKIP, &parts[1])))
        ixv_retain(parts[1] = parts[0]);
    ixv_error *error = (draw_one_in(3) ? ixv_table_concatenate : ixv_table_from_chunks)(2, parts, &whole);
    for (int k = 0; !error && k < 2; k++) {
        int64_t row = draw_row(parts[k]);
        if (ixv_table_row_count(parts[k]))
            require_same(parts[k], row, whole, k * ixv_table_row_count(parts[0]) + row);
    }
    ixv_release(parts[1]);
    add_table(error, whole);
}

static void get_same_column(void) {
    ixv_table *table = draw_light(TABLES), *chunk, *child, *column;
    int32_t count = ixv_table_column_count(table), number = count ? draw_below(count) : 0;
    if (!succeeds(ixv_table_column(table, number, &column)))
        return;
    REQUIRE(succeeds(ixv_table_chunk(table, 0, &chunk)) && succeeds(ixv_table_child(chunk, number, &child)));
    for (int64_t row = 0; row < ixv_table_row_count(chunk) && row < MOST_ROWS; row++)
        if (is_valid(chunk, row))
            require_same(child, row, column, row);
        else
            REQUIRE(is_null(column, row) || digest_of(column, row).is_malformed);
    ixv_release(chunk);
    ixv_release(child);
    add_table(NULL, column);
}

static void find_same_nulls(void) {
    ixv_table *table = draw_light(TABLES);
    ixv_array *mask;
    int64_t row = draw_row(table);
    bool found;
    if (!succeeds(ixv_table_is_null(queue, table, &mask)))
        return;
    if (succeeds(ixv_read_at(queue, mask, 1, &row, &found, sizeof found)))
        REQUIRE(found == is_null(table, row) || digest_of(table, row).is_malformed);
    ixv_release(mask);
}

const Move row_moves[] = {get_same_column,  find_same_nulls, ask_span,       read_same_row, take_same_rows,
                          filter_same_rows, join_same_rows,  join_same_rows, NULL};
