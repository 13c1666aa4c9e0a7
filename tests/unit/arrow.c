/* Tables through Arrow's C interfaces: what is shared, who releases it, and what is refused. */
#include <string.h>

#include "support_tables.h"
#include "table/arrow_types.h"

static int releases;

static void release_schema(ForeignSchema *schema) {
    schema->release = NULL;
}

static void release_array(ForeignArray *array) {
    array->release = NULL;
    releases++;
}

/* A struct, sliced from row 1, of "n": misaligned i32 with nulls; and "word": i8 indices into strings. */
typedef struct Sample {
    ForeignSchema root, fields[3], *field_list[2];
    PlacedArray placed;
    ForeignArray arrays[3], *array_list[2];
    const void *buffers[4][3];
} Sample;

static const char METADATA[] = "\1\0\0\0\1\0\0\0k\2\0\0\0vw";

static Sample *sample(const char *words) {
    Sample *s = host_memory(sizeof *s);
    releases = 0;
    char odd[1 + 5 * sizeof(int32_t)] = {0};
    memcpy(odd + 1, (int32_t[]){0, 0, 10, 11, 12}, 5 * sizeof(int32_t));
    s->buffers[0][0] = ixv_array_data(U8(0x17));
    s->buffers[0][1] = (char *)ixv_array_data(upload(IXV_U8, SHAPE(sizeof odd), odd)) + 1;
    s->buffers[1][1] = ixv_array_data(VECTOR(IXV_I8, 9, 1, 0, 1));
    s->buffers[2][1] = ixv_array_data(I32(1, 2, 4));
    s->buffers[2][2] = ixv_array_data(upload(IXV_U8, SHAPE(4), words));
    s->fields[0] = (ForeignSchema){"i", "n", METADATA, SCHEMA_NULLABLE, .release = release_schema};
    s->fields[1] = (ForeignSchema){"c", "word", .dictionary = &s->fields[2], .release = release_schema};
    s->fields[2] = (ForeignSchema){"u", .release = release_schema};
    s->arrays[0] = (ForeignArray){4, -1, 1, 2, 0, s->buffers[0], .release = release_array};
    s->arrays[1] =
        (ForeignArray){4, 0, 0, 2, 0, s->buffers[1], .dictionary = &s->arrays[2], .release = release_array};
    s->arrays[2] = (ForeignArray){2, 0, 0, 3, 0, s->buffers[2], .release = release_array};
    for (int k = 0; k < 2; k++) {
        s->field_list[k] = &s->fields[k];
        s->array_list[k] = &s->arrays[k];
    }
    s->root = (ForeignSchema){"+s", .n_children = 2, .children = s->field_list, .release = release_schema};
    s->placed = (PlacedArray){{3, 0, 1, 1, 2, s->buffers[3], s->array_list, .release = release_array},
                              .device_id = device == IXV_CPU ? -1 : 0,
                              .device_type = device};
    return s;
}

static ixv_error *try_import(Sample *s, ixv_table **out) {
    return ixv_table_from_arrow(queue, &s->root, &s->placed, IXV_ARROW_DEVICE, out);
}

static void check_sample(ixv_table *table) {
    const char *expected[] = {"{0a000000,6263}", "{null,61}", "{0c000000,6263}"};
    for (int row = 0; row < 3; row++) {
        CHECK_TEXT(row_text(brought_back(table), row), expected[row]);
        CHECK_TEXT(row_text(row_of(table, row), 0), expected[row]);
    }
}

GPU_TEST(arrow)

/* A struct of the first `shown` of five strings, which have these offsets into "abcde". */
static ixv_table *text_with_offsets(const char *format, const int64_t *offsets, int64_t shown) {
    Sample *s = sample("-abc");
    ixv_array *wide = upload(IXV_I64, SHAPE(6), offsets);
    int32_t narrow[6];
    for (int k = 0; k < 6; k++)
        narrow[k] = (int32_t)offsets[k];
    s->buffers[2][1] = ixv_array_data(*format == 'U' ? wide : upload(IXV_I32, SHAPE(6), narrow));
    s->buffers[2][2] = ixv_array_data(upload(IXV_U8, SHAPE(5), "abcde"));
    s->fields[2] = (ForeignSchema){format, "text", .release = release_schema};
    s->arrays[2].length = 5;
    s->field_list[0] = &s->fields[2];
    s->array_list[0] = &s->arrays[2];
    s->root.n_children = s->placed.array.n_children = 1;
    s->placed.array.offset = 0;
    s->placed.array.length = shown;
    ixv_table *table;
    OK(try_import(s, &table));
    return keep(table);
}

CASE(arrow, offsets_that_fall_or_leave_their_bytes_are_refused) {
    const struct {
        int64_t offsets[6], shown, row;
        const char *message;
    } cases[] = {
        {{0, 1, 3, 2, 4, 5}, 5, 2, "is 3 at row 2 and 2 at row 3"},
        {{0, 1, 2, 2000000000, 4, 5}, 5, 2, "is 2 at row 2 and 2000000000 at row 3"},
        {{0, 1, 2, 2000000000, 4, 5}, 3, 2, "2000000000 at row 3"},
        {{0, 1, -2000000000, 3, 4, 5}, 5, 1, "is 1 at row 1 and -2000000000 at row 2"},
    };
    for (int k = 0; k < 2 * COUNT_OF(cases); k++) {
        const char *message = cases[k / 2].message;
        int64_t shown = cases[k / 2].shown, row = cases[k / 2].row;
        ixv_table *table = text_with_offsets(k % 2 ? "U" : "u", cases[k / 2].offsets, shown), *out;
        FAILS(ixv_table_filter(queue, table, broadcast(BOOLS(1), SHAPE(shown)), 0, &out), IXV_ERROR_RANGE,
              message);
        FAILS(ixv_table_take(queue, table, I64(0, row), 0, &out), IXV_ERROR_RANGE, message);
        FAILS(ixv_table_read_row(queue, table, row, &out), IXV_ERROR_RANGE, message);
        if (device == IXV_CPU)
            FAILS(ixv_table_concatenate(2, (ixv_table *[]){table, table}, &out), IXV_ERROR_RANGE,
                  "column \"text\"");
        else if (shown < 5)
            FAILS(ixv_table_to_host(queue, table, &out), IXV_ERROR_RANGE, message);
        CHECK_TEXT(row_text(brought_back(taken(table, I64(0), 0)), 0), "{61}");
    }
}

CASE(arrow, a_row_that_starts_before_its_bytes_is_refused) {
    ixv_table *table = text_with_offsets("u", (int64_t[]){-1, 1, 2, 3, 4, 5}, 5), *out;
    FAILS(ixv_table_take(queue, table, I64(0), 0, &out), IXV_ERROR_RANGE, "is -1 at row 0");
    CHECK_TEXT(row_text(row_of(table, 4), 0), "{65}");
}

CASE(arrow, an_array_is_moved_and_shared_and_released_once_when_the_last_use_ends) {
    Sample *s = sample("-abc");
    ixv_table *table, *kept, *word;
    OK(try_import(s, &table));
    CHECK(!s->placed.array.release && s->root.release);
    OK(ixv_table_column(table, 1, &word));
    CHECK(ixv_table_buffer(word, 1) == s->buffers[1][1]);
    OK(ixv_table_filter(queue, table, BOOLS(0, 1, 1), 0, &kept));
    ixv_release(table);
    OK(ixv_sync(queue));
    CHECK_INT(releases, 0);
    ixv_release(word);
    OK(ixv_sync(queue));
    CHECK_INT(releases, 1); /* the result has a dictionary of its own */
    OK(ixv_table_read_row(queue, kept, 0, &table));
    CHECK_TEXT(row_text(keep(table), 0), "{null,61}");
    ixv_release(kept);
    OK(ixv_sync(queue));
    CHECK_INT(releases, 1);
}

CASE(arrow, results_share_one_copy_of_an_imported_dictionary) {
    ixv_table *table, *results[3], *words;
    const void *offsets[3];
    OK(try_import(sample("-abc"), &table));
    OK(ixv_table_filter(queue, keep(table), BOOLS(1, 1, 1), 0, &results[0]));
    OK(ixv_table_take(queue, table, range(0, 3), 0, &results[1]));
    OK(ixv_table_take(queue, results[0], range(0, 3), 0, &results[2]));
    for (int k = 0; k < 3; k++) {
        check_sample(keep(results[k]));
        OK(ixv_table_dictionary(column_of(results[k], 1), &words));
        offsets[k] = ixv_table_buffer(keep(words), 1);
    }
    CHECK(offsets[0] && offsets[0] == offsets[1] && offsets[0] == offsets[2]);
}

CASE(arrow, a_table_goes_out_and_comes_back_with_its_names_and_metadata) {
    Sample *s = sample("-abc");
    ixv_table *table, *again;
    OK(try_import(s, &table));
    check_sample(keep(table));
    ForeignSchema schema;
    PlacedArray placed;
    OK(ixv_table_to_arrow(queue, table, IXV_ARROW_DEVICE, &schema, &placed));
    CHECK(placed.device_type == device && !placed.sync_event == (device == IXV_CPU));
    CHECK(placed.array.offset == 0 && placed.array.children[1]->buffers[1] == s->buffers[1][1]);
    CHECK_TEXT(schema.children[1]->name, "word");
    CHECK(!memcmp(schema.children[0]->metadata, METADATA, sizeof METADATA - 1));
    OK(ixv_table_from_arrow(queue, &schema, &placed, IXV_ARROW_DEVICE, &again));
    schema.release(&schema);
    CHECK(!schema.release);
    check_sample(keep(again));
    if (device == IXV_CUDA)
        FAILS(ixv_table_to_arrow(queue, table, 0, &schema, &placed), IXV_ERROR_DEVICE, "ArrowDeviceArray");
}

CPU_CASE(arrow, an_exported_child_outlives_its_parent) {
    Sample *s = sample("-abc");
    ixv_table *table;
    OK(try_import(s, &table));
    ForeignArray parent;
    OK(ixv_table_to_arrow(queue, table, 0, NULL, &parent));
    ixv_release(table);
    ForeignArray child = *parent.children[1];
    parent.children[1]->release = NULL;
    parent.release(&parent);
    CHECK_INT(releases, 0);
    child.release(&child);
    CHECK_INT(releases, 1);
}

CPU_CASE(arrow, a_stream_has_the_table_as_its_one_chunk) {
    ixv_table *table;
    OK(try_import(sample("-abc"), &table));
    ForeignStream stream;
    ForeignSchema schema;
    ForeignArray chunk, end;
    OK(ixv_table_to_arrow_stream(keep(table), &stream));
    CHECK(!stream.get_schema(&stream, &schema) && !stream.get_next(&stream, &chunk));
    CHECK(!stream.get_next(&stream, &end) && !end.release);
    stream.release(&stream);
    OK(ixv_table_from_arrow(queue, &schema, &chunk, 0, &table));
    schema.release(&schema);
    check_sample(keep(table));
}

CASE(arrow, an_index_outside_its_dictionary_is_an_error_when_a_row_is_read) {
    Sample *s = sample("-abc");
    s->placed.array.offset = 0;
    ixv_table *table, *row;
    OK(try_import(s, &table));
    FAILS(ixv_table_read_row(queue, keep(table), 0, &row), IXV_ERROR_RANGE, "row 0 of column \"word\"");
}

CASE(arrow, text_with_no_buffer_for_its_bytes_is_an_error) {
    Sample *s = sample("-abc");
    s->buffers[2][2] = NULL;
    ixv_table *table, *words, *out;
    if (device == IXV_CPU) {
        FAILS(try_import(s, &table), IXV_ERROR_ARGUMENT, "its offsets span 3 bytes, but it has none");
        return;
    }
    OK(try_import(s, &table));
    OK(ixv_table_dictionary(column_of(keep(table), 1), &words));
    FAILS(ixv_table_take(queue, keep(words), range(0, 2), 0, &out), IXV_ERROR_ARGUMENT, "but it has none");
    FAILS(ixv_table_read_row(queue, words, 0, &out), IXV_ERROR_ARGUMENT, "but it has none");
    FAILS(ixv_table_to_host(queue, words, &out), IXV_ERROR_ARGUMENT, "but it has none");
}

CPU_CASE(arrow, dictionaries_that_differ_are_merged_unless_they_are_ordered) {
    for (int flags = 0; flags <= SCHEMA_ORDERED; flags++) {
        ixv_table *chunks[3], *whole, *dictionary;
        const char *words[] = {"-abc", "-abc", "-xbc"};
        for (int k = 0; k < 3; k++) {
            Sample *s = sample(words[k]);
            s->fields[1].flags = flags;
            OK(try_import(s, &chunks[k]));
            keep(chunks[k]);
        }
        if (flags)
            FAILS(ixv_table_concatenate(3, chunks, &whole), IXV_ERROR_TYPE,
                  "ordered dictionaries that differ");
        OK(ixv_table_concatenate(3 - flags, chunks, &whole));
        check_sample(keep(whole));
        CHECK_TEXT(row_text(whole, flags ? 4 : 7), flags ? "{null,61}" : "{null,78}");
        OK(ixv_table_dictionary(column_of(whole, 1), &dictionary));
        CHECK_INT(ixv_table_row_count(keep(dictionary)), 3 - flags);
    }
}

#define REFUSED(change, code, fragment)                      \
    do {                                                     \
        Sample *s = sample("-abc");                          \
        ixv_table *out;                                      \
        change;                                              \
        FAILS(try_import(s, &out), code, fragment);          \
        OK(ixv_sync(queue));                                 \
        CHECK(!out && s->placed.array.release && !releases); \
    } while (0)

CASE(arrow, what_is_refused_is_named_and_stays_the_callers) {
    REFUSED(s->fields[1].format = "+l", IXV_ERROR_ARGUMENT, "cannot have children to the number of 0");
    REFUSED(s->fields[2].format = "vx", IXV_ERROR_TYPE, "column \"word\" has the format \"vx\"");
    REFUSED(s->fields[1].format = "g", IXV_ERROR_TYPE, "has a dictionary, but indices");
    REFUSED(s->fields[0].metadata = "\xff\xff\xff\xff", IXV_ERROR_ARGUMENT, "negative length");
    REFUSED(s->arrays[1].length = 3, IXV_ERROR_ARGUMENT, "shorter than its parent");
    REFUSED(s->arrays[0].offset = -1, IXV_ERROR_ARGUMENT,
            "column \"n\" is not a valid Arrow array: its offset is -1");
    REFUSED(s->arrays[1].null_count = 2, IXV_ERROR_ARGUMENT, "no validity");
    REFUSED(s->arrays[2].n_buffers = 2, IXV_ERROR_ARGUMENT, "buffers");
    REFUSED(s->arrays[1].dictionary = NULL, IXV_ERROR_ARGUMENT, "only one of");
    REFUSED(s->buffers[1][1] = NULL, IXV_ERROR_ARGUMENT, "no values");
    REFUSED(s->array_list[1] = NULL, IXV_ERROR_ARGUMENT, "lacks the child");
    REFUSED(s->root.release = NULL, IXV_ERROR_ARGUMENT, "`schema` has been released");
    REFUSED(s->placed.device_type = 4, IXV_ERROR_DEVICE, "device type 4");
    REFUSED((s->placed.device_type = IXV_CUDA, s->placed.device_id = 9), IXV_ERROR_DEVICE, "CUDA device 9");
    REFUSED((s->field_list[0] = &s->root, s->array_list[0] = &s->placed.array, s->placed.array.offset = 0),
            IXV_ERROR_LIMIT, "64 levels");
}
