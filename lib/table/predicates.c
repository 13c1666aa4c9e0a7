#include "table/predicates.h"

#include "array/expression.h"
#include "array/view.h"
#include "ops/result.h"
#include "table/chunks.h"

Error *steps_release(Steps *self, int count, Error *error) {
    while (self->count > count) {
        handle_release(self->made[--self->count]);
        self->made[self->count] = NULL;
    }
    handle_release(count ? NULL : self->answers);
    return error;
}

static const Table *decoded_type(const Table *table) {
    for (table = table_chunk(table, 0); table->dictionary;)
        table = table->dictionary;
    return table;
}

Class predicate_class(const Table *table) {
    table = decoded_type(table);
    const Type *type = table_type(table);
    char letter = *table->field->format;
    if (type->nesting || type_is_null(type))
        return type->nesting ? CLASS_NESTED : CLASS_NULL;
    if (letter == 't')
        return type->dtype ? CLASS_TIME : CLASS_INTERVAL;
    return type->dtype ? CLASS_NUMBER : letter == 'd' ? CLASS_DECIMAL : CLASS_BYTES;
}

static bool extensions_differ(const Field *a, const Field *b, const char *key) {
    MetadataValue left = field_metadata(a, key), right = field_metadata(b, key);
    return left.size && right.size &&
           (left.size != right.size || memcmp(left.data, right.data, (size_t)left.size) != 0);
}

Error *predicate_check_types(const char *call, bool orders, const Table *a, const Table *b) {
    Class left = predicate_class(a), right = predicate_class(b);
    const Field *first = decoded_type(a)->field, *second = decoded_type(b)->field;
    bool alike = left == right || !left || !right || (left <= CLASS_DECIMAL && right <= CLASS_DECIMAL);
    if (left == CLASS_INTERVAL && right == CLASS_INTERVAL)
        alike = !orders && !strcmp(first->format, second->format);
    if (!alike || left == CLASS_NESTED || right == CLASS_NESTED)
        return error_new(
            IXV_ERROR_TYPE,
            "%s has no meaning for %s, of the format \"%.100s\", and values of the format \"%.100s\"", call,
            COLUMN_TEXT(a), first->format, second->format);
    if (extensions_differ(first, second, "ARROW:extension:name") ||
        extensions_differ(first, second, "ARROW:extension:metadata"))
        return error_new(IXV_ERROR_TYPE, "%s has no meaning for %s and values of another extension type",
                         call, COLUMN_TEXT(a));
    return NULL;
}

bool predicate_has_numbers(const Table *a, const Table *b) {
    return table_type(decoded_type(a))->dtype && table_type(decoded_type(b))->dtype;
}

Error *predicate_constant(int64_t rows, bool truth, bool is_null, Array **out) {
    Array value, valid, nullable, all;
    scalar_describe(&value, IXV_BOOL, &(b8){truth}, false);
    scalar_describe(&valid, IXV_BOOL, &(b8){0}, false);
    TRY(nullable_describe(&nullable, &value, &valid));
    TRY(broadcast_describe(&all, is_null ? &nullable : &value, &(Shape){1, {rows}}));
    return array_publish_tree(&all, out);
}

Error *predicate_decode(Steps *self, Table **table) {
    Table **decoded = KEPT(self, Table);
    TRY(table_whole(*table, decoded));
    while ((*table = *decoded)->dictionary) {
        Array *indices;
        TRY(table_numbers(*table, &indices));
        Error *error = table_take(self->queue, (*table)->dictionary, indices, IXV_CHECKED, decoded);
        handle_release(indices);
        TRY(error);
        handle_release(*table);
    }
    return NULL;
}

static Error *test_dictionary(Steps *self, Predicate test, Table *dictionary) {
    Steps inner = {.queue = self->queue, .op = self->op, .other = self->other, .swapped = self->swapped};
    Array **answers = KEPT(&inner, Array);
    handle_release(self->answers);
    self->answers = NULL;
    self->dictionary = dictionary;
    Error *error = predicate_through_dictionary(&inner, test, dictionary, answers);
    return steps_release(&inner, 0, error ? error : ops_copy(self->queue, *answers, &self->answers));
}

Error *predicate_through_dictionary(Steps *self, Predicate test, Table *column, Array **out) {
    if (!column->dictionary)
        return test(self, column, out);
    Array **indices = KEPT(self, Array), view;
    TRY(self->dictionary == column->dictionary ? NULL : test_dictionary(self, test, column->dictionary));
    TRY(table_numbers(column, indices));
    TRY(view_describe(&view, self->answers, 1, (int32_t[]){0}, indices, IXV_CHECKED));
    return array_publish(&view, out);
}

typedef struct Mapping {
    Steps *steps;
    ChunkTest test;
} Mapping;

static Error *test_chunk(void *context, Table *const *chunks, Table **out) {
    const Mapping *mapping = context;
    Steps *self = mapping->steps;
    int count = self->count;
    Array **mask = KEPT(self, Array);
    Error *error = mapping->test(self, chunks, mask);
    Table **bits = KEPT(self, Table);
    error = error ? error : table_from_array(self->queue, *mask, bits);
    return steps_release(self, count, error ? error : table_to_host(self->queue, *bits, out));
}

Error *predicate_test_all(Steps *self, ChunkTest test, Table *const *tables, int count, Array **out) {
    if (!tables[0]->chunks && !tables[count - 1]->chunks)
        return test(self, tables, out);
    Table **masks = KEPT(self, Table);
    TRY(chunks_map(tables, count, test_chunk, &(Mapping){self, test}, masks));
    return table_values(*masks, out);
}
