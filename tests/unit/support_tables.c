#include "support_tables.h"

#include <stdlib.h>
#include <string.h>

#define RETURN_TABLE(function, ...)   \
    ixv_table *made;                  \
    OK(function(__VA_ARGS__, &made)); \
    return keep(made)

ixv_table *column_of(ixv_table *table, int32_t column) {
    RETURN_TABLE(ixv_table_column, table, column);
}

ixv_table *on_device(ixv_table *table) {
    RETURN_TABLE(ixv_table_to_device, queue, table);
}

ixv_table *brought_back(ixv_table *table) {
    RETURN_TABLE(ixv_table_to_host, queue, table);
}

ixv_table *row_of(ixv_table *table, int64_t row) {
    RETURN_TABLE(ixv_table_read_row, queue, table, row);
}

ixv_table *filtered(ixv_table *table, ixv_array *mask) {
    RETURN_TABLE(ixv_table_filter, queue, table, mask, 0);
}

ixv_table *taken(ixv_table *table, ixv_array *index, uint32_t flags) {
    RETURN_TABLE(ixv_table_take, queue, table, index, flags);
}

ixv_array *values_of(ixv_table *column) {
    ixv_array *values;
    OK(ixv_table_values(column, &values));
    return keep(values);
}

ixv_table *column_from(ixv_array *array) {
    RETURN_TABLE(ixv_table_from_array, queue, array);
}

ixv_table *chunked(int32_t count, ixv_table *const *tables) {
    RETURN_TABLE(ixv_table_from_chunks, count, tables);
}

enum { MOST_CHILDREN = 2 };

typedef struct Parent {
    ForeignArray own, children[MOST_CHILDREN], *list[MOST_CHILDREN];
} Parent;

static void release_parent(ForeignArray *array) {
    Parent *parent = array->private_data;
    ForeignArray *parts[] = {&parent->own, &parent->children[0], &parent->children[1]};
    for (int k = 0; k < COUNT_OF(parts); k++)
        if (parts[k]->release)
            parts[k]->release(parts[k]);
    free(parent);
    array->release = NULL;
}

static void release_nothing(ForeignSchema *schema) {
    schema->release = NULL;
}

ixv_table *from_parts(const char *format, int64_t flags, ForeignArray array, int count,
                      ixv_table *const *children) {
    Parent *parent = calloc(1, sizeof *parent);
    ForeignSchema fields[MOST_CHILDREN], *list[] = {&fields[0], &fields[1]};
    int exported = children ? count + !count : 0;
    CHECK(parent);
    parent->own = array;
    for (int k = 0; k < exported; k++)
        OK(ixv_table_to_arrow(queue, children[k], 0, &fields[k], parent->list[k] = &parent->children[k]));
    bool encoded = exported > count;
    ForeignSchema schema = {
        format, "", NULL, flags, count, list, encoded ? fields : NULL, .release = release_nothing};
    array = (ForeignArray){array.length,   array.null_count,
                           array.offset,   array.n_buffers,
                           count,          array.buffers,
                           parent->list,   encoded ? parent->children : NULL,
                           release_parent, parent};
    ixv_table *table;
    OK(ixv_table_from_arrow(queue, &schema, &array, 0, &table));
    for (int k = 0; k < exported; k++)
        fields[k].release(&fields[k]);
    return keep(table);
}

ixv_table *words_column(const char *format, int32_t count, const char *const *words) {
    enum { LONGEST = 64, INLINE = 12 };
    int32_t dtype = *format == 'U' ? IXV_I64 : IXV_I32,
            (*views)[4] = host_memory((size_t)(count + 1) * sizeof *views);
    uint8_t *valid = host_memory((size_t)count / 8 + 1);
    char *bytes = host_memory((size_t)(count + 1) * LONGEST);
    int64_t size = 0;
    for (int32_t k = 0; k < count; k++) {
        const char *word = words[k] ? words[k] : "";
        int32_t length = (int32_t)strlen(word);
        valid[k / 8] |= (words[k] != NULL) << k % 8;
        if (*format == 'v') {
            views[k][0] = length;
            views[k][3] = length > INLINE ? (int32_t)size : 0;
            memcpy(&views[k][1], word, length > INLINE ? sizeof(int32_t) : (size_t)length);
        } else {
            store_number(dtype, views, k + 1, size + length);
        }
        size = stpcpy(bytes + size, word) - bytes;
    }
    return from_parts(format, SCHEMA_NULLABLE,
                      (ForeignArray){count, -1, 0, 3 + (*format == 'v'),
                                     .buffers = (const void *[]){valid, views, bytes, &size}},
                      0, NULL);
}

ixv_array *nullable(ixv_array *values, ixv_array *validity) {
    ixv_array *out;
    OK(ixv_nullable(values, validity, &out));
    return keep(out);
}

ixv_array *null_filled(ixv_array *a, ixv_array *value) {
    ixv_array *out;
    OK(ixv_fill_null(a, value, &out));
    return keep(out);
}

ixv_array *column_values(int32_t dtype, int64_t count, const Number *numbers) {
    Number *values = host_memory(2 * (size_t)count * sizeof *values), *valid = values + count;
    for (int64_t k = 0; k < count; k++) {
        valid[k] = !isnan(numbers[k]);
        values[k] = isnan(numbers[k]) ? (Number)random_below(2) * 99 : numbers[k];
    }
    return values_of(column_from(nullable(vector(dtype, count, values), vector(IXV_BOOL, count, valid))));
}

void check_nullable(const char *file, int line, ixv_array *array, int64_t count, const Number *expected) {
    Number *nulls = host_memory((size_t)count * sizeof *nulls);
    ixv_array *is_null;
    for (int64_t k = 0; k < count; k++)
        nulls[k] = isnan(expected[k]) != 0;
    OK(ixv_is_null(array, &is_null));
    check_values(file, line, "is_null", keep(is_null), count, nulls);
    check_values(file, line, "the values", null_filled(cast(array, IXV_F64), literal(IXV_F64, NAN)), count,
                 expected);
}

ixv_table *table_of(int64_t rows, int32_t count, ixv_table *const *columns) {
    const char **names = host_memory((size_t)count * sizeof *names);
    for (int k = 0; k < count; k++)
        names[k] = memset(host_memory(2), 'a' + k % 26, 1);
    RETURN_TABLE(ixv_table_from_columns, rows, count, names, columns);
}

static ixv_array *random_bytes(int64_t size) {
    uint8_t *bytes = host_memory((size_t)size);
    for (int64_t k = 0; k < size; k++)
        bytes[k] = (uint8_t)random_below(256);
    return upload(IXV_U8, 1, &size, bytes);
}

static bool is_text(const char *format) {
    return strchr("uUzZ", *format);
}

ixv_table *random_column(const char *format, int64_t width, int64_t rows, int null_every) {
    int64_t offset = random_below(20), all = offset + rows, end = random_below(5);
    uint8_t *valid = host_memory((size_t)all / 8 + 1);
    for (int64_t k = 0; null_every && k < all; k++)
        valid[k / 8] |= (random_below(null_every) != 0) << k % 8;
    ixv_array *validity = null_every ? upload(IXV_U8, SHAPE((all + 7) / 8), valid) : NULL, *values,
              *bytes = NULL;
    if (is_text(format)) {
        int32_t dtype = width == 4 ? IXV_I32 : IXV_I64;
        void *offsets = host_memory((size_t)((all + 1) * width));
        for (int64_t k = 0; k <= all; k++)
            store_number(dtype, offsets, k, end += random_below(random_below(30) ? 12 : 300));
        values = upload(dtype, SHAPE(all + 1), offsets);
        bytes = random_bytes(end);
    } else {
        values = *format == 'n' ? NULL : random_bytes(*format == 'b' ? (all + 7) / 8 : all * width);
    }
    RETURN_TABLE(ixv_table_wrap, format, offset, rows, validity, values, bytes);
}

static int64_t width_of(const char *format) {
    static const char *const by_width[] = {"cC", "sSe", "iIfuz", "lLgUZt", "d"};
    for (int k = 0; k < COUNT_OF(by_width); k++)
        if (strchr(by_width[k], *format))
            return 1 << k;
    return strtol(format + strlen("w:"), NULL, 10);
}

static bool bit(const void *bits, int64_t at) {
    return ((const uint8_t *)bits)[at / 8] >> at % 8 & 1;
}

static bool is_null(ixv_table *table, int64_t row) {
    const void *validity = ixv_table_buffer(table, 0);
    return row < 0 || *ixv_table_format(table) == 'n' ||
           (validity && !bit(validity, ixv_table_offset(table) + row));
}

static char *write_row(char *text, ixv_table *table, int64_t row);

static char *write_part(char *text, ixv_error *error, ixv_table *const *part, int64_t row) {
    OK(error);
    text = write_row(text, *part, row);
    ixv_release(*part);
    return text;
}

static char *write_bytes(char *text, const uint8_t *bytes, int64_t begin, int64_t end) {
    CHECK(begin <= end && end - begin <= 1000);
    for (; begin < end; begin++) {
        *text++ = "0123456789abcdef"[bytes[begin] / 16];
        *text++ = "0123456789abcdef"[bytes[begin] % 16];
    }
    return stpcpy(text, "");
}

/* Of views, and of any nested type but a struct. A union or a run is its one value. */
static char *write_span(char *text, ixv_table *table, int64_t row) {
    const char *format = ixv_table_format(table);
    int64_t span[3];
    OK(ixv_table_span(table, row, span));
    if (*format == 'v')
        return write_bytes(text, ixv_table_buffer(table, (int32_t)span[0]), span[1], span[1] + span[2]);
    bool is_list = !strchr("ur", format[1]);
    text = stpcpy(text, is_list ? "[" : "");
    for (int64_t k = 0; k < span[2]; k++) {
        ixv_table *child;
        text = write_part(stpcpy(text, k ? "," : ""), ixv_table_child(table, (int32_t)span[0], &child),
                          &child, span[1] + k);
    }
    return stpcpy(text, is_list ? "]" : "");
}

static char *write_value(char *text, ixv_table *table, int64_t at) {
    const char *format = ixv_table_format(table);
    const uint8_t *values = ixv_table_buffer(table, 1);
    if (*format == 'b')
        return stpcpy(text, bit(values, at) ? "true" : "false");
    int64_t width = width_of(format), begin = at * width, end = begin + width, index = 0;
    if (ixv_table_has_dictionary(table)) {
        ixv_table *dictionary;
        memcpy(&index, values + begin, (size_t)width);
        return write_part(text, ixv_table_dictionary(table, &dictionary), &dictionary, index);
    }
    if (is_text(format)) {
        begin = (int64_t)load_number(width == 4 ? IXV_I32 : IXV_I64, values, at);
        end = (int64_t)load_number(width == 4 ? IXV_I32 : IXV_I64, values, at + 1);
        values = ixv_table_buffer(table, 2);
    }
    return write_bytes(text, values, begin, end);
}

/* A record batch's row is null in each column. */
static char *write_row(char *text, ixv_table *table, int64_t row) {
    bool is_struct = !strcmp(ixv_table_format(table), "+s");
    if (is_null(table, row) && !(is_struct && row < 0))
        return stpcpy(text, "null");
    if (!is_struct && strchr("+v", *ixv_table_format(table)))
        return write_span(text, table, row);
    if (!is_struct)
        return write_value(text, table, ixv_table_offset(table) + row);
    text = stpcpy(text, "{");
    for (int32_t k = 0; k < ixv_table_column_count(table); k++) {
        ixv_table *column;
        text = write_part(stpcpy(text, k ? "," : ""), ixv_table_child(table, k, &column), &column, row);
    }
    return stpcpy(text, "}");
}

const char *row_text(ixv_table *table, int64_t row) {
    static char text[1 << 20];
    write_row(text, table, row);
    return text;
}

static void check_null_counts(ixv_table *table) {
    int64_t nulls = 0;
    for (int64_t row = 0; row < ixv_table_row_count(table); row++)
        nulls += is_null(table, row);
    CHECK_INT(ixv_table_null_count(table), nulls);
    for (int32_t k = 0; k < ixv_table_column_count(table); k++)
        check_null_counts(column_of(table, k));
}

void check_rows_of(ixv_table *actual, ixv_table *source, int64_t count, const int64_t *rows) {
    static char expected[1 << 20];
    actual = brought_back(actual);
    if (ixv_table_chunk_count(actual) > 1) {
        OK(ixv_table_concatenate(1, (ixv_table *[]){actual}, &actual));
        keep(actual);
    }
    source = brought_back(source);
    CHECK_INT(ixv_table_row_count(actual), count);
    for (int64_t k = 0; k < count; k++) {
        write_row(expected, source, rows[k]);
        CHECK_TEXT(row_text(actual, k), expected);
    }
    check_null_counts(actual);
}
