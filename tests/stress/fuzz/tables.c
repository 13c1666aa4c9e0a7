/* Moves that make tables, select their rows, and pass them through Arrow's structures. */
#include "stress/fuzz/tables.h"

#include <string.h>

#include "table/arrow_types.h"

enum { FORMAT_SIZE = 6, MOST_PARTS = 4 };

/* A drawn one is too short to state a width that would make an input slow. */
static const char *draw_format(char drawn[FORMAT_SIZE]) {
    static const char *const formats[] = {
        "l",  "u",    "b",    "c",   "S",       "i",     "g",         "e",         "U",  "z",
        "n",  "w:0",  "w:3",  "tin", "tsu:UTC", "d:9,2", "d:9,2,256", "+s",        "+l", "vu",
        "vz", "tss:", "tsn:", "tdD", "tDm",     "ttu",   "d:9,-3,32", "d:18,40,64"};
    if (!draw_one_in(16))
        return formats[draw_below(COUNT_OF(formats))];
    memset(drawn, 0, FORMAT_SIZE);
    draw_bytes(drawn, FORMAT_SIZE - 2);
    return drawn;
}

bool is_valid(const ixv_table *table, int64_t row) {
    const uint8_t *bits = ixv_table_buffer(table, 0);
    int64_t at = ixv_table_offset(table) + row;
    return bits ? bits[at / 8] >> at % 8 & 1 : strcmp(ixv_table_format(table), "n") != 0;
}

static int64_t count_nulls(ixv_table *table) {
    int64_t nulls = 0;
    for (int64_t k = 0; k < ixv_table_chunk_count(table); k++) {
        ixv_table *chunk;
        REQUIRE(succeeds(ixv_table_chunk(table, k, &chunk)));
        for (int64_t row = 0; row < ixv_table_row_count(chunk); row++)
            nulls += !is_valid(chunk, row);
        ixv_release(chunk);
    }
    return nulls;
}

void add_table(ixv_error *error, ixv_table *table) {
    if (!error && ixv_table_null_count(table) >= 0 && ixv_table_row_count(table) <= LIGHT)
        REQUIRE(ixv_table_null_count(table) == count_nulls(table));
    pool_add(TABLES, error, table);
}

/* A table's buffers may not change, so they are copies that stay out of the pool. */
static ixv_array *draw_buffer(void) {
    ixv_array *copy;
    succeeds(ixv_copy(queue, draw_light(ARRAYS), &copy));
    return copy;
}

static void wrap_arrays(void) {
    char format[FORMAT_SIZE];
    ixv_array *validity = draw_one_in(2) ? draw_buffer() : NULL,
              *values = draw_one_in(8) ? NULL : draw_buffer(), *bytes = draw_one_in(4) ? draw_buffer() : NULL;
    int64_t rows = draw_one_in(2) ? element_count(values) : draw_number(9);
    MAKE_TABLE(ixv_table_wrap, draw_format(format), draw_one_in(2) ? draw_number(9) : 0, rows, validity,
               values, bytes);
    ixv_release(validity);
    ixv_release(values);
    ixv_release(bytes);
}

ixv_array *lend_vector(int32_t dtype, int64_t count) {
    ixv_array *array;
    void *block = lend((size_t)(count * ixv_dtype_size(dtype)));
    REQUIRE(succeeds(ixv_wrap_owned(IXV_CPU, 0, block, dtype, 1, &count, NULL, 0, give_back, block, &array)));
    return array;
}

/* Strings, whose offsets would seldom rise by chance. */
static void wrap_texts(void) {
    int64_t rows = draw_below(9), skipped = draw_below(2);
    ixv_array *offsets = lend_vector(IXV_I32, skipped + rows + 1), *validity = lend_vector(IXV_U8, 2);
    int32_t *ends = ixv_array_data(offsets);
    for (int64_t k = 1; k <= skipped + rows; k++)
        ends[k] = ends[k - 1] + draw_below(20);
    ixv_array *bytes = lend_vector(IXV_U8, ends[skipped + rows]);
    draw_bytes(ixv_array_data(validity), 2);
    draw_bytes(ixv_array_data(bytes), element_count(bytes) > 0);
    MAKE_TABLE(ixv_table_wrap, "u", skipped, rows, draw_one_in(2) ? validity : NULL, offsets, bytes);
    ixv_release(offsets);
    ixv_release(validity);
    ixv_release(bytes);
}

static void fill(void) {
    char format[FORMAT_SIZE];
    int size = draw_one_in(2) ? draw_below(33) : 8;
    int64_t rows = draw_number(9);
    void *value = lend((size_t)size);
    draw_bytes(value, size > 0);
    MAKE_TABLE(ixv_table_fill, queue, draw_format(format), draw_one_in(4) ? NULL : value, size,
               rows > LIGHT && rows <= INT64_C(1) << 40 ? LIGHT : rows);
    give_back(value);
}

/* Gives the count, which is never more than the list has. */
static int32_t draw_tables(ixv_table *tables[MOST_PARTS]) {
    int32_t count = draw_below(MOST_PARTS + 2) - 1;
    for (int k = 0; k < MOST_PARTS; k++)
        tables[k] = k < count ? draw_light(TABLES) : NULL;
    return count;
}

static void join_columns(void) {
    ixv_table *columns[MOST_PARTS];
    int32_t count = draw_tables(columns);
    int64_t rows = count > 0 && !draw_one_in(16) ? ixv_table_row_count(columns[0]) : draw_number(9);
    MAKE_TABLE(ixv_table_from_columns, rows, count, (const char *[MOST_PARTS]){"a", "b", "", "a"}, columns);
}

static void from_array(void) {
    ixv_array *array = draw_buffer();
    MAKE_TABLE(ixv_table_from_array, queue, array);
    ixv_release(array);
}

static void concatenate(void) {
    ixv_table *tables[MOST_PARTS];
    int32_t count = draw_tables(tables);
    MAKE_TABLE((draw_one_in(2) ? ixv_table_from_chunks : ixv_table_concatenate), count, tables);
}

static void take_apart(void) {
    ixv_table *table = draw_light(TABLES);
    if (draw_one_in(4))
        MAKE_TABLE(ixv_table_chunk, table, draw_number(MOST_PARTS));
    else if (ixv_table_has_dictionary(table))
        MAKE_TABLE(ixv_table_dictionary, table);
    else
        MAKE_TABLE((draw_one_in(3) ? ixv_table_child : ixv_table_column), table, draw_int32(MOST_PARTS));
}

/* Chunks are copied where one table would only be described. */
static ixv_table *draw_light_if_chunked(void) {
    ixv_table *table = draw_handle(TABLES);
    return ixv_table_chunk_count(table) > 1 ? draw_light(TABLES) : table;
}

static void get_values(void) {
    MAKE(ARRAYS, ixv_table_values, draw_light_if_chunked());
}

/* Half the time against one of its own rows, whose type is sure to suit. The mask is read, as it may be lazy.
 */
static void test_rows(void) {
    ixv_table *table = draw_light(TABLES), *row = NULL;
    ixv_array *mask, *copy;
    if (draw_one_in(2))
        succeeds(ixv_table_read_row(queue, table, draw_below(3), &row));
    ixv_table *other = row ? row : draw_light(TABLES);
    int32_t choice = draw_below(4),
            op = draw_one_in(16) ? draw_int32(IXV_COMPLEX) : IXV_EQUAL + draw_below(6);
    ixv_error *error = choice == 0   ? ixv_table_compare(queue, op, table, other, &mask)
                       : choice == 1 ? ixv_table_compare(queue, op, other, table, &mask)
                       : choice == 2 ? ixv_table_isin(queue, table, other, &mask)
                                     : ixv_table_is_null(queue, table, &mask);
    ixv_release(row);
    REQUIRE(error || (ixv_array_dtype(mask) == IXV_BOOL && ixv_array_ndim(mask) == 1));
    REQUIRE(error || choice < 2 || length_of(mask) == ixv_table_row_count(table));
    if (!error && succeeds(ixv_copy(queue, mask, &copy)))
        ixv_release(copy);
    pool_add(ARRAYS, error, mask);
}

static void transfer(void) {
    MAKE_TABLE((draw_one_in(2) ? ixv_table_to_host : ixv_table_to_device), queue, draw_light(TABLES));
}

static void read_row(void) {
    MAKE_TABLE(ixv_table_read_row, queue, draw_light(TABLES), draw_number(9));
}

static void filter(void) {
    ixv_table *table = draw_light(TABLES);
    MAKE_TABLE(ixv_table_filter, queue, table, draw_fitting(IXV_BOOL, ixv_table_row_count(table)),
               draw_flags(0));
}

static void take(void) {
    MAKE_TABLE(ixv_table_take, queue, draw_light(TABLES), draw_index(), DRAW_VIEW_FLAGS(0));
}

/* Keeps a part of the rows, or spoils a count in a way that an importer can see. */
static void alter(ForeignArray *array) {
    int64_t dropped = draw_below(9), number = draw_number(9);
    int choice = draw_below(8);
    if (choice >= 4 && dropped <= array->length) {
        array->offset += choice % 2 ? dropped : 0;
        array->length -= dropped;
        array->null_count = -1;
    } else if (choice == 3) {
        int64_t *counts[] = {&array->length, &array->offset, &array->n_buffers, &array->null_count};
        *counts[draw_below(COUNT_OF(counts))] = number < -1 ? number : -2;
    }
}

static void round_trip(void) {
    ForeignSchema schema;
    PlacedArray placed;
    uint32_t flags = draw_flags(IXV_ARROW_DEVICE);
    if (!succeeds(ixv_table_to_arrow(queue, draw_light_if_chunked(), flags, &schema, &placed))) {
        REQUIRE(!schema.release && !placed.array.release);
        return;
    }
    alter(&placed.array);
    ixv_table *table;
    ixv_error *error = ixv_table_from_arrow(queue, &schema, &placed, flags, &table);
    REQUIRE(!error == !placed.array.release);
    if (error)
        placed.array.release(&placed.array);
    schema.release(&schema);
    add_table(error, table);
}

static void pass_through_stream(void) {
    ForeignStream stream;
    ixv_table *table = draw_handle(TABLES), *back;
    if (!succeeds(ixv_table_to_arrow_stream(table, &stream)))
        return;
    ForeignArray first = {0};
    REQUIRE(!draw_one_in(4) || !stream.get_next(&stream, &first));
    ixv_error *error = ixv_table_from_arrow_stream(&stream, &back);
    stream.release(&stream);
    REQUIRE(error || ixv_table_row_count(back) == ixv_table_row_count(table) - first.length);
    if (first.release)
        first.release(&first);
    add_table(error, back);
}

/* A column of positions, with its dictionary. */
typedef struct Encoded {
    ForeignArray words;
    const void *buffers[2];
    uint8_t validity[1], positions[8];
} Encoded;

static void release_encoded(ForeignArray *array) {
    Encoded *encoded = array->private_data;
    encoded->words.release(&encoded->words);
    give_back(encoded);
    array->release = NULL;
}

static void release_nothing(ForeignSchema *schema) {
    schema->release = NULL;
}

/* Only Arrow's structures can describe a dictionary. Its producer promises that the positions lie in it. */
static ixv_table *encode_by(ixv_table *table) {
    ixv_table *made;
    int64_t size = ixv_table_row_count(table), rows = size ? draw_below(9) : 0;
    Encoded *encoded = lend(sizeof *encoded);
    ForeignSchema words;
    if (!succeeds(ixv_table_to_arrow(queue, table, 0, &words, &encoded->words))) {
        give_back(encoded);
        return NULL;
    }
    encoded->buffers[0] = encoded->validity;
    encoded->buffers[1] = encoded->positions;
    encoded->validity[0] = (uint8_t)~draw_below(256);
    for (int64_t k = 0; k < rows; k++)
        encoded->positions[k] = (uint8_t)(draw_below(256) % size);
    ForeignSchema schema = {
        .format = "C", .flags = draw_below(4), .dictionary = &words, .release = release_nothing};
    ForeignArray array = {.length = rows,
                          .null_count = -1,
                          .n_buffers = 2,
                          .buffers = encoded->buffers,
                          .dictionary = &encoded->words,
                          .release = release_encoded,
                          .private_data = encoded};
    ixv_error *error = ixv_table_from_arrow(queue, &schema, &array, 0, &made);
    if (error)
        array.release(&array);
    words.release(&words);
    add_table(error, made);
    return made;
}

static void encode(void) {
    encode_by(draw_light(TABLES));
}

/* Two dictionaries of one type: a table, and some of its rows. */
static void merge_dictionaries(void) {
    ixv_table *table = draw_light(TABLES), *some;
    if (!succeeds(ixv_table_take(queue, table, draw_index(), IXV_WRAP, &some)))
        return;
    MAKE_TABLE((draw_one_in(2) ? ixv_table_from_chunks : ixv_table_concatenate), 2,
               (ixv_table *[]){encode_by(table), encode_by(some)});
    ixv_release(some);
}

const Move table_moves[] = {
    fill,       wrap_arrays,         wrap_texts, from_array,         join_columns, concatenate, take_apart,
    get_values, test_rows,           test_rows,  transfer,           read_row,     filter,      take,
    round_trip, pass_through_stream, encode,     merge_dictionaries, NULL};
