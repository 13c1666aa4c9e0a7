/* Moves that import the types which only Arrow's structures can describe. Each buffer has the size that its
 * producer states, but its offsets, views, type ids and run ends may be anything. */
#include <stdio.h>
#include <string.h>

#include "stress/fuzz/tables.h"
#include "table/arrow_types.h"

enum { MOST_CHILDREN = 3, MOST_HEAPS = 2, MOST_BUFFERS = 3 + MOST_HEAPS, FORMAT_SIZE = 16 };

/* One array with all that it points to. Its children are exported tables. */
typedef struct Foreign {
    char format[FORMAT_SIZE];
    int64_t rows, skipped; /* the buffers have both */
    bool spoiled;          /* some of its numbers are arbitrary */
    int buffer_count, child_count;
    void *buffers[MOST_BUFFERS];
    ForeignSchema schemas[MOST_CHILDREN];
    ForeignArray children[MOST_CHILDREN], *child_list[MOST_CHILDREN];
} Foreign;

static Foreign *start(const char *format) {
    Foreign *self = lend(sizeof *self);
    (void)snprintf(self->format, sizeof self->format, "%s", format);
    self->rows = draw_one_in(16) ? 70 : (4 + draw_below(9)) % 9;
    self->skipped = draw_below(2) ? draw_below(10) : 0;
    self->spoiled = draw_one_in(3);
    return self;
}

static int64_t stored_rows(const Foreign *self) {
    return self->skipped + self->rows;
}

/* Mostly keeps to the rows that a child can serve. */
static void limit_rows(Foreign *self, int64_t most) {
    if (stored_rows(self) <= most || draw_one_in(16))
        return;
    self->skipped = self->skipped < most ? self->skipped : 0;
    self->rows = most - self->skipped;
}

static void *add_buffer(Foreign *self, int64_t count, int width) {
    return self->buffers[self->buffer_count++] = lend((size_t)(count * width));
}

static void add_validity(Foreign *self) {
    if (!draw_below(2)) {
        self->buffer_count++;
        return;
    }
    int64_t size = (stored_rows(self) + 7) / 8;
    memset(add_buffer(self, size, 1), ~draw_below(256), (size_t)size);
}

/* Gives its number of rows. One that cannot be exported gives way to a column of nulls. */
static int64_t add_child(Foreign *self, ixv_table *table) {
    int k = self->child_count++;
    self->child_list[k] = &self->children[k];
    if (!succeeds(ixv_table_to_arrow(queue, table, 0, &self->schemas[k], &self->children[k]))) {
        REQUIRE(succeeds(ixv_table_wrap("n", 0, 4, NULL, NULL, NULL, &table)));
        REQUIRE(succeeds(ixv_table_to_arrow(queue, table, 0, &self->schemas[k], &self->children[k])));
        ixv_release(table);
    }
    return self->children[k].length;
}

/* The right number, or in a spoiled array sometimes one beside it or any other. */
static int64_t or_wrong(const Foreign *self, int64_t right) {
    if (!self->spoiled || !draw_one_in(4))
        return right;
    return draw_one_in(2) ? draw_number(40) : right + draw_below(5) - 2;
}

static void put(void *buffer, int width, int64_t position, int64_t number) {
    memcpy((char *)buffer + position * width, &number, (size_t)width);
}

static int64_t draw_up_to(int64_t most) {
    return draw_below(256) % (most + 1);
}

static void release_array(ForeignArray *array) {
    Foreign *self = array->private_data;
    for (int k = 0; k < self->child_count; k++)
        if (self->children[k].release) /* or else the consumer has moved it out */
            self->children[k].release(&self->children[k]);
    for (int k = 0; k < self->buffer_count; k++)
        if (self->buffers[k])
            give_back(self->buffers[k]);
    give_back(self);
    array->release = NULL;
}

static void release_schema(ForeignSchema *schema) {
    for (int k = 0; k < schema->n_children; k++)
        schema->children[k]->release(schema->children[k]);
    schema->release = NULL;
}

/* The schemas are moved out, since an import that needs no buffer releases the array at once. */
static void finish(Foreign *self) {
    ForeignSchema schemas[MOST_CHILDREN], *schema_list[MOST_CHILDREN] = {schemas, schemas + 1, schemas + 2};
    memcpy(schemas, self->schemas, sizeof schemas);
    ForeignSchema schema = {.format = self->format,
                            .flags = SCHEMA_NULLABLE,
                            .n_children = self->child_count,
                            .children = schema_list,
                            .release = release_schema};
    ForeignArray array = {.length = self->rows,
                          .null_count = -1,
                          .offset = self->skipped,
                          .n_buffers = self->buffer_count,
                          .n_children = self->child_count,
                          .buffers = (const void **)self->buffers,
                          .children = self->child_list,
                          .release = release_array,
                          .private_data = self};
    ixv_table *table;
    ixv_error *error = ixv_table_from_arrow(queue, &schema, &array, 0, &table);
    schema.release(&schema);
    if (error)
        array.release(&array);
    add_table(error, table);
}

/* Offsets that rise to at most `most`, unless they are spoiled. Gives the right value of the last. */
static int64_t add_offsets(Foreign *self, int width, int64_t most, int step) {
    void *offsets = add_buffer(self, stored_rows(self) + 1, width);
    int64_t end = 0;
    for (int64_t k = 0; k <= stored_rows(self); k++) {
        end += draw_below(step);
        end = end < most ? end : most;
        put(offsets, width, k, or_wrong(self, end));
    }
    return end;
}

/* The last offset is all that states the size of the bytes, so it is right. */
static void import_texts(void) {
    int width = draw_one_in(2) ? 8 : 4;
    Foreign *self = start(width == 8 ? "U" : "u");
    add_validity(self);
    int64_t size = add_offsets(self, width, INT32_MAX, 20);
    put(self->buffers[1], width, stored_rows(self), size);
    memset(add_buffer(self, size, 1), 'a' + draw_below(2), (size_t)size);
    finish(self);
}

static void import_views(void) {
    enum { VIEW_SIZE = 16, MOST_INLINE = 12 };
    Foreign *self = start(draw_one_in(4) ? "vz" : "vu");
    int heap_count = draw_below(MOST_HEAPS + 1);
    int64_t sizes[MOST_HEAPS] = {0};
    add_validity(self);
    int32_t *view = add_buffer(self, stored_rows(self), VIEW_SIZE);
    for (int k = 0; k < heap_count; k++) {
        sizes[k] = (40 + draw_below(64)) % 64;
        char *heap = add_buffer(self, sizes[k], 1);
        for (int64_t at = 0; at < sizes[k]; at++)
            heap[at] = (char)('a' + at % 3);
    }
    memcpy(add_buffer(self, heap_count, sizeof *sizes), sizes, (size_t)heap_count * sizeof *sizes);
    for (int64_t row = 0; row < stored_rows(self); row++, view += VIEW_SIZE / sizeof *view) {
        int64_t heap = heap_count ? draw_below(heap_count) : 0, length = draw_below(30);
        if (length <= MOST_INLINE || length > sizes[heap]) {
            length %= MOST_INLINE + 1;
            memset(view + 1, 'a', (size_t)length);
        } else {
            int64_t first = draw_up_to(sizes[heap] - length);
            memcpy(view + 1, (char *)self->buffers[2 + heap] + first, sizeof *view);
            put(view, sizeof *view, 2, or_wrong(self, heap));
            put(view, sizeof *view, 3, or_wrong(self, first));
        }
        put(view, sizeof *view, 0, or_wrong(self, length));
    }
    finish(self);
}

static void import_list(void) {
    static const char *const formats[] = {"+l", "+L", "+m"};
    int choice = draw_below(COUNT_OF(formats));
    Foreign *self = start(formats[choice]);
    add_validity(self);
    add_offsets(self, choice == 1 ? 8 : 4, add_child(self, draw_light(TABLES)), 4);
    finish(self);
}

static void import_fixed_list(void) {
    Foreign *self = start("");
    int each = (2 + draw_below(4)) % 4;
    int64_t elements = add_child(self, draw_light(TABLES));
    (void)snprintf(self->format, sizeof self->format, "+w:%d", each);
    limit_rows(self, each ? elements / each : INT64_MAX);
    add_validity(self);
    finish(self);
}

static void import_list_view(void) {
    int width = draw_one_in(2) ? 8 : 4;
    Foreign *self = start(width == 8 ? "+vL" : "+vl");
    int64_t elements = add_child(self, draw_light(TABLES));
    add_validity(self);
    void *firsts = add_buffer(self, stored_rows(self), width),
         *counts = add_buffer(self, stored_rows(self), width);
    for (int64_t row = 0; row < stored_rows(self); row++) {
        int64_t first = draw_up_to(elements);
        put(firsts, width, row, or_wrong(self, first));
        put(counts, width, row, or_wrong(self, draw_up_to(elements - first) % 5));
    }
    finish(self);
}

/* Unlike a struct that is made of columns, it may have nulls of its own. */
static void import_struct(void) {
    Foreign *self = start("+s");
    for (int count = (1 + draw_below(MOST_CHILDREN)) % MOST_CHILDREN; count--;)
        limit_rows(self, add_child(self, draw_light(TABLES)));
    add_validity(self);
    finish(self);
}

static void import_union(void) {
    static const char *const lists[] = {"5,0", "5,0,127", "", "5"};
    static const int ids[MOST_CHILDREN] = {5, 0, 127};
    bool is_dense = draw_one_in(2);
    int choice = draw_below(COUNT_OF(lists)), count = (2 + choice) % COUNT_OF(lists);
    Foreign *self = start("");
    (void)snprintf(self->format, sizeof self->format, "+u%c:%s", is_dense ? 'd' : 's', lists[choice]);
    for (int k = 0; k < count; k++) {
        int64_t rows = add_child(self, draw_light(TABLES));
        limit_rows(self, is_dense ? INT64_MAX : rows);
    }
    void *types = add_buffer(self, stored_rows(self), 1),
         *offsets = is_dense ? add_buffer(self, stored_rows(self), 4) : NULL;
    for (int64_t row = 0; row < stored_rows(self); row++) {
        int child = count ? draw_below(count) : 0;
        int64_t rows = self->children[child].length;
        put(types, 1, row, or_wrong(self, ids[child]));
        if (is_dense)
            put(offsets, 4, row, or_wrong(self, rows ? draw_up_to(rows - 1) : 0));
    }
    finish(self);
}

static void import_runs(void) {
    static const char *const formats[] = {"i", "s", "l"};
    static const int32_t dtypes[] = {IXV_I32, IXV_I16, IXV_I64};
    Foreign *self = start("+r");
    ixv_table *values = draw_light(TABLES), *ends;
    int choice = draw_below(COUNT_OF(formats));
    int64_t count = ixv_table_row_count(values), end = 0;
    count = self->spoiled && draw_one_in(4) ? draw_below(9) : count < 8 ? count : 8;
    ixv_array *numbers = lend_vector(dtypes[choice], count), *validity = lend_vector(IXV_U8, 1);
    for (int64_t k = 0; k < count; k++)
        put(ixv_array_data(numbers), (int)ixv_dtype_size(dtypes[choice]), k,
            or_wrong(self, end += 1 + draw_below(12)));
    REQUIRE(succeeds(ixv_table_wrap(
        formats[choice], 0, count, self->spoiled && draw_one_in(8) ? validity : NULL, numbers, NULL, &ends)));
    add_child(self, ends);
    add_child(self, values);
    ixv_release(ends);
    ixv_release(numbers);
    ixv_release(validity);
    limit_rows(self, end);
    finish(self);
}

const Move foreign_moves[] = {import_views,     import_texts,  import_list,  import_list, import_fixed_list,
                              import_list_view, import_struct, import_union, import_runs, NULL};
