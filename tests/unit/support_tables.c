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
    CHECK(begin <= end && end - begin <= 1000);
    for (; begin < end; begin++) {
        *text++ = "0123456789abcdef"[values[begin] / 16];
        *text++ = "0123456789abcdef"[values[begin] % 16];
    }
    return stpcpy(text, "");
}

/* A record batch's row is null in each column. */
static char *write_row(char *text, ixv_table *table, int64_t row) {
    bool is_struct = *ixv_table_format(table) == '+';
    if (is_null(table, row) && !(is_struct && row < 0))
        return stpcpy(text, "null");
    if (!is_struct)
        return write_value(text, table, ixv_table_offset(table) + row);
    text = stpcpy(text, "{");
    for (int32_t k = 0; k < ixv_table_column_count(table); k++) {
        ixv_table *column;
        text = write_part(stpcpy(text, k ? "," : ""), ixv_table_column(table, k, &column), &column, row);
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
    source = brought_back(source);
    CHECK_INT(ixv_table_row_count(actual), count);
    for (int64_t k = 0; k < count; k++) {
        write_row(expected, source, rows[k]);
        CHECK_TEXT(row_text(actual, k), expected);
    }
    check_null_counts(actual);
}
