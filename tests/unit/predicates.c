/* Masks from columns of text, decimals and dictionaries. */
#include <string.h>

#include "support_tables.h"

GPU_TEST(predicates)

static ixv_array *compared(int32_t op, ixv_table *a, ixv_table *b) {
    ixv_array *out;
    OK(ixv_table_compare(queue, op, a, b, &out));
    return keep(out);
}

static ixv_array *among(ixv_table *column, ixv_table *set) {
    ixv_array *out;
    OK(ixv_table_isin(queue, column, set, &out));
    return keep(out);
}

#define LONG "a string that is too long to be inline"

CASE(predicates, text_is_compared_byte_by_byte_in_any_layout) {
    const char *formats[] = {"u", "U", "vu"};
    for (int k = 0; k < 9; k++) {
        ixv_table *a = on_device(WORDS(formats[k / 3], "", "a", LONG, NULL, "\xc3\xa9", "b")),
                  *b = WORDS(formats[k % 3], "a", "a", (LONG "!"), "x", "z", NULL);
        CHECK_NULLABLE(compared(IXV_LESS, a, b), 1, 0, 1, NONE, 0, NONE);
        CHECK_NULLABLE(compared(IXV_NOT_EQUAL, a, b), 1, 0, 1, NONE, 1, NONE);
        CHECK_NULLABLE(compared(IXV_GREATER_EQUAL, WORDS(formats[k % 3], LONG), a), 1, 1, 1, NONE, 0, 0);
        CHECK_NULLABLE(among(a, WORDS(formats[k % 3], "z", NULL, LONG, "", "c")), 1, 0, 1, NONE, 0, 0);
    }
}

/* Each is given as its value and then the limbs above it, which repeat its sign. */
static ixv_table *decimals(const char *format, int64_t limbs, int32_t count, const int64_t *values) {
    int64_t *words = host_memory((size_t)(count * limbs) * sizeof *words);
    for (int64_t k = 0; k < count * limbs; k++)
        words[k] = k % limbs ? -(values[k / limbs] < 0) : values[k / limbs];
    ixv_table *column;
    OK(ixv_table_wrap(format, 0, count, NULL, upload(IXV_I64, SHAPE(count * limbs), words), NULL, &column));
    return keep(column);
}

CASE(predicates, decimals_meet_in_one_scale) {
    ixv_table *cents = decimals("d:20,2", 2, SHAPE(150, -150, 0, INT64_MAX, INT64_MIN));
    CHECK_VALUES(compared(IXV_EQUAL, cents, decimals("d:9,1,64", 1, SHAPE(15))), 1, 0, 0, 0, 0);
    CHECK_VALUES(compared(IXV_GREATER, cents, decimals("d:70,30,256", 4, SHAPE(INT64_MAX))), 1, 0, 0, 1, 0);
    CHECK_VALUES(compared(IXV_LESS, cents, decimals("d:5,-90", 2, SHAPE(1, -1, 0, 1, -1))), 1, 0, 0, 1, 0);
    CHECK_VALUES(compared(IXV_LESS, cents, column_from(VECTOR(IXV_U64, 1, 0, 1, UINT64_MAX, 0))), 0, 1, 1, 1,
                 1);
    CHECK_VALUES(compared(IXV_LESS_EQUAL, cents, column_from(F64(-1.5))), 0, 1, 0, 0, 1);
    CHECK_VALUES(among(cents, decimals("d:9,3", 2, SHAPE(1501, 0, -1500))), 0, 1, 1, 0, 0);
    CHECK_VALUES(among(column_from(I32(0, 1)), cents), 1, 0);
}

static ixv_table *encoded(ixv_array *indices, ixv_table *values, bool ordered) {
    ForeignSchema *schema = host_memory(2 * sizeof *schema);
    ForeignArray *array = host_memory(2 * sizeof *array);
    OK(ixv_table_to_arrow(queue, brought_back(column_from(indices)), 0, schema, array));
    ForeignSchema own = *schema;
    own.flags |= ordered ? SCHEMA_ORDERED : 0;
    ixv_table *column = from_parts(own.format, own.flags, *array, 0, &values);
    schema->release(schema);
    return column;
}

CASE(predicates, a_dictionary_stands_for_its_values) {
    ixv_table *sizes = WORDS("u", "small", "medium", "large", NULL);
    ixv_array *indices = COLUMN(IXV_I8, 2, 0, NONE, 3, 1), *out;
    ixv_table *plain = on_device(encoded(indices, sizes, false));
    CHECK_NULLABLE(compared(IXV_GREATER, plain, WORDS("u", "medium")), 0, 1, NONE, NONE, 0);
    CHECK_NULLABLE(compared(IXV_EQUAL, WORDS("u", "large", "", "", "", "medium"), plain), 1, 0, NONE, NONE,
                   1);
    CHECK_NULLABLE(among(plain, WORDS("vu", "small")), 0, 1, NONE, NONE, 0);
    OK(ixv_table_is_null(queue, plain, &out));
    CHECK_VALUES(keep(out), 0, 0, 1, 1, 0);

    ixv_table *ordered = on_device(encoded(COLUMN(IXV_I8, 2, 0, NONE, 1), sizes, true));
    CHECK_NULLABLE(compared(IXV_GREATER, ordered, WORDS("u", "medium")), 1, 0, NONE, 0);
    CHECK_NULLABLE(compared(IXV_LESS, encoded(I32(1, 1, 1, 1), sizes, true), ordered), 1, 0, NONE, 0);
    FAILS(ixv_table_compare(queue, IXV_LESS, ordered, WORDS("u", "huge"), &out), IXV_ERROR_TYPE,
          "one of its values");
}

CASE(predicates, chunks_give_what_one_piece_would) {
    ixv_table *a = CHUNKS(WORDS("u", "a", NULL), WORDS("u", "c", "d", "e")),
              *b = CHUNKS(WORDS("u", "a", "b", "x"), WORDS("u", "d", "a"));
    CHECK_NULLABLE(compared(IXV_EQUAL, a, b), 1, NONE, 0, 1, 0);
    CHECK_NULLABLE(among(a, b), 1, NONE, 0, 1, 0);
}

CASE(predicates, what_cannot_be_compared_is_refused) {
    ixv_table *words = WORDS("u", "a", "b"), *bad;
    ixv_array *out;
    FAILS(ixv_table_compare(queue, IXV_EQUAL, words, column_from(I32(1)), &out), IXV_ERROR_TYPE,
          "no meaning");
    FAILS(ixv_table_compare(queue, IXV_EQUAL, words, WORDS("u", "a", "b", "c"), &out), IXV_ERROR_SHAPE,
          "2 rows");
    FAILS(ixv_table_compare(queue, IXV_ADD, words, words, &out), IXV_ERROR_ARGUMENT, "not a comparison");
    FAILS(ixv_table_isin(queue, table_of(2, 1, &words), words, &out), IXV_ERROR_TYPE, "\"+s\"");
    bad = from_parts(
        "u", 0,
        (ForeignArray){3, .n_buffers = 3, .buffers = (const void *[]){NULL, (int32_t[]){0, 9, 1, 2}, "ab"}},
        0, NULL);
    FAILS(ixv_table_compare(queue, IXV_EQUAL, bad, WORDS("u", "a"), &out), IXV_ERROR_RANGE, "9 at row 1");
}
