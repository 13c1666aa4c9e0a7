/* Fails each host allocation of a program in turn. The call that meets the failure must say so and change
 * nothing, so that repeating it gives the program's usual result, with nothing leaked. */
#include <string.h>

#include "base/inject.h"
#include "base/memory.h"
#include "support_tables.h"
#include "table/arrow_types.h"

static int allocations, first_failure;
static bool stays_short; /* whether later allocations fail too, until a call reports it */
static int reported;

static bool fail_allocation(const char *call) {
    (void)call;
    allocations++;
    return allocations == first_failure || (stays_short && allocations > first_failure && !reported);
}

static bool ran_out(ixv_error *error) {
    if (ixv_error_code(error) != IXV_ERROR_MEMORY)
        return false;
    FAILS(error, IXV_ERROR_MEMORY, "memory");
    reported++;
    return true;
}

/* Sets `error` to what the call gives, the second time if the first ran out of memory. */
#define PERSIST(call) (error = (call), ran_out(error) ? (error = (call)) : error)

#define MAKE(out, function, ...)                   \
    do {                                           \
        error = function(__VA_ARGS__, &(out));     \
        if (ran_out(error)) {                      \
            CHECK(!(out));                         \
            error = function(__VA_ARGS__, &(out)); \
        }                                          \
        OK(error);                                 \
        keep(out);                                 \
    } while (0)

static int releases;

static void count_release(void *context) {
    (void)context;
    releases++;
}

static void make_every_kind_of_array(ixv_queue *on) {
    static double values[] = {1, 2, 3, 4, 5, 6};
    static int64_t positions[] = {1, 0};
    ixv_error *error;
    ixv_array *x, *index, *two, *half, *result;
    MAKE(x, ixv_wrap_owned, IXV_CPU, 0, values, IXV_F64, SHAPE(6), NULL, 0, count_release, NULL);
    MAKE(index, ixv_wrap, IXV_CPU, 0, positions, IXV_I64, SHAPE(2), NULL, 0);
    MAKE(two, ixv_scalar, IXV_F64, &(double){2});
    MAKE(half, ixv_literal, IXV_F64, &(double){0.5});
    ixv_array *matrix, *turned, *top, *rows, *stacked, *plane, *points, *product, *negated, *chosen, *whole;
    MAKE(matrix, ixv_reshape, x, SHAPE(2, 3));
    MAKE(turned, ixv_permute, matrix, LIST(int32_t, 1, 0));
    MAKE(top, ixv_slice, turned, 0, 0, 2, 1);
    MAKE(rows, ixv_view, top, 0, index, 0); /* 2 5, 1 4 */
    MAKE(stacked, ixv_broadcast, rows, SHAPE(3, 2, 2));
    MAKE(plane, ixv_select, stacked, 0, 2);
    MAKE(points, ixv_view_paired, plane, LIST(int32_t, 0, 1), ((ixv_array *[]){index, index}), 0); /* 4 2 */
    MAKE(product, ixv_binary, IXV_MULTIPLY, points, two);
    MAKE(negated, ixv_unary, IXV_NEGATE, product);
    MAKE(chosen, ixv_where, index, negated, half);
    MAKE(whole, ixv_cast, chosen, IXV_I32);
    MAKE(result, ixv_copy, on, whole);
    int32_t host[2];
    OK(PERSIST(ixv_read(on, result, host, sizeof host)));
    CHECK(host[0] == -8 && host[1] == 0);
}

/* Long enough to need a workspace, with an overlap that needs a temporary and a strict view. */
static void run_every_operation(ixv_queue *on) {
    enum { COUNT = 5000 };
    int64_t *positions = host_memory(COUNT * sizeof *positions);
    for (int k = 0; k < COUNT; k++)
        positions[k] = COUNT - 1 - k;
    ixv_error *error;
    ixv_array *x, *index, *reversed, *square, *none;
    MAKE(x, ixv_empty, on, IXV_I64, SHAPE(COUNT));
    MAKE(index, ixv_wrap, IXV_CPU, 0, positions, IXV_I64, SHAPE(COUNT), NULL, 0);
    MAKE(reversed, ixv_view, x, 0, index, IXV_STRICT);
    MAKE(square, ixv_binary, IXV_MULTIPLY, x, x);
    ixv_array *twice, *prepared;
    int64_t repeated[] = {1, 0, 1};
    MAKE(twice, ixv_wrap, IXV_CPU, 0, repeated, IXV_I64, SHAPE(3), NULL, 0);
    MAKE(prepared, ixv_prepare, on, twice, COUNT, 0);
    CHECK_INT(ixv_prepared_most_repeats(prepared), 2);
    MAKE(none, ixv_slice, reversed, 0, 0, 0, 1);
    OK(PERSIST(ixv_assign(on, x, index, 0)));
    OK(PERSIST(ixv_update(on, reversed, IXV_ADD, square, 0)));
    OK(PERSIST(ixv_update(on, none, IXV_ADD, none, 0)));
    OK(PERSIST(ixv_add_scalar_at(on, IXV_I64, ixv_array_data(x), COUNT, IXV_I64, positions, COUNT,
                                 &(int64_t){1}, 0)));
    int64_t *host = host_memory(COUNT * sizeof *host);
    OK(PERSIST(ixv_read(on, reversed, host, COUNT * sizeof *host)));
    for (int k = 0; k < COUNT; k++)
        CHECK_INT(host[k], k + positions[k] * positions[k] + 1);
}

/* It has a team of halves, which is spilled, and enough steps to allocate. */
static void run_a_block(ixv_queue *on) {
    int32_t positions[] = {1, 0, 1, 1}, rows[4][8] = {{1}, {2}, {3}, {4}};
    uint16_t halves[2] = {0};
    int64_t total = 0;
    ixv_error *error;
    ixv_array *index, *matrix, *target, *sum, *selected, *square, *lengths, *pair, *both;
    MAKE(index, ixv_wrap, IXV_CPU, 0, positions, IXV_I32, SHAPE(4), NULL, 0);
    MAKE(matrix, ixv_wrap, IXV_CPU, 0, rows, IXV_I32, SHAPE(4, 8), NULL, 0);
    MAKE(target, ixv_wrap, IXV_CPU, 0, halves, IXV_F16, SHAPE(2), NULL, 0);
    MAKE(sum, ixv_wrap, IXV_CPU, 0, &total, IXV_I64, 0, NULL, NULL, 0);
    MAKE(selected, ixv_view, target, 0, index, 0);
    MAKE(square, ixv_binary, IXV_MULTIPLY, matrix, matrix);
    MAKE(lengths, ixv_reduce_lazy, square, IXV_ADD, LIST(int32_t, 1));
    MAKE(pair, ixv_stack, ARRAYS(lengths, index, index, index, index, index, index, index, index), 1);
    MAKE(both, ixv_reduce_lazy, pair, IXV_MAXIMUM, LIST(int32_t, 1));
    ixv_fused *block;
    if (ran_out(error = ixv_fused_create(&block)))
        error = ixv_fused_create(&block);
    OK(error);
    keep(block);
    OK(PERSIST(ixv_fused_set_label(block, "short.c:2")));
    OK(PERSIST(ixv_fused_assign(block, matrix, matrix, 0)));
    OK(PERSIST(ixv_fused_update(block, selected, IXV_ADD, both, 0)));
    OK(PERSIST(ixv_fused_reduce(block, sum, square, IXV_ADD, -1, NULL, 0)));
    const char *text;
    OK(PERSIST(ixv_fused_describe(on, block, &text)));
    CHECK_CONTAINS(text, "3 statements in 1 kernel");
    OK(PERSIST(ixv_fused_run(on, block)));
    CHECK(total == 30 && halves[0] == 0x4400 /* 4 */ && halves[1] == 0x4e80 /* 26 */);
}

static void run_functors(ixv_queue *on) {
    static int32_t values[] = {3, 1, 2}, table[100] = {0, 30, 20, 10};
    ixv_error *error;
    ixv_functor *plain, *bound, *less;
    ixv_array *x, *looked_up, *sum, *places;
    MAKE(x, ixv_wrap, IXV_CPU, 0, values, IXV_I32, SHAPE(3), NULL, 0);
    MAKE(plain, ixv_functor_create,
         "int f(int k, const int *table, ixv_i32_1d x) { return table[k] + ixv_get(x, 1); }", "f", table,
         sizeof table, 0);
    MAKE(less, ixv_functor_create, "bool f(int a, int b) { return a < b; }", "f", NULL, 0, 0);
    MAKE(bound, ixv_functor_bind, plain, 1, &x);
    OK(PERSIST(ixv_functor_set_state(plain, table, sizeof table)));
    MAKE(looked_up, ixv_apply, bound, IXV_I32, 1, &x);
    MAKE(sum, ixv_reduce, on, looked_up, IXV_ADD, -1, NULL, 0);
    MAKE(places, ixv_argsort, on, looked_up, less, 0);
    const int64_t *order = ixv_array_data(places);
    CHECK(*(int64_t *)ixv_array_data(sum) == 63 && order[0] == 0 && order[1] == 2 && order[2] == 1);
}

static void select_rows(ixv_queue *on) {
    static uint8_t truths[] = {1, 0, 1}, validity[] = {5};
    static int32_t offsets[] = {0, 1, 1, 3};
    static char letters[] = "abc";
    ixv_error *error;
    ixv_array *mask, *numbers, *out, *count, *kept, *buffers[3], *values;
    MAKE(mask, ixv_wrap, IXV_CPU, 0, truths, IXV_BOOL, SHAPE(3), NULL, 0);
    MAKE(numbers, ixv_range, 0, 3);
    MAKE(out, ixv_empty, on, IXV_F64, SHAPE(3));
    MAKE(count, ixv_compact, on, out, numbers, mask, 0);
    MAKE(kept, ixv_filter, on, numbers, mask, 0);
    ixv_array *column, *rows, *coordinates[2];
    MAKE(column, ixv_reshape, mask, SHAPE(3, 1));
    MAKE(rows, ixv_view_masked_axes, column, 0, mask);
    MAKE(coordinates[0], ixv_nonzero, on, column, 2, IXV_ONE_BASED);
    keep(coordinates[1]);
    MAKE(buffers[0], ixv_wrap, IXV_CPU, 0, validity, IXV_U8, SHAPE(1), NULL, 0);
    MAKE(buffers[1], ixv_wrap, IXV_CPU, 0, offsets, IXV_I32, SHAPE(4), NULL, 0);
    MAKE(buffers[2], ixv_wrap_owned, IXV_CPU, 0, letters, IXV_U8, SHAPE(3), NULL, 0, count_release, NULL);
    ixv_table *columns[2], *table, *imported, *twice, *filtered, *taken, *row, *flags;
    MAKE(columns[0], ixv_table_wrap, "u", 0, 3, buffers[0], buffers[1], buffers[2]);
    MAKE(columns[1], ixv_table_fill, on, "b", NULL, 0, 3);
    MAKE(table, ixv_table_from_columns, 3, 2, ((const char *[]){"text", "flag"}), columns);
    ForeignSchema schema;
    ForeignArray array;
    OK(PERSIST(ixv_table_to_arrow(on, table, 0, &schema, &array)));
    MAKE(imported, ixv_table_from_arrow, on, &schema, &array, 0);
    schema.release(&schema);
    MAKE(filtered, ixv_table_filter, on, imported, mask, 0);
    MAKE(twice, ixv_table_concatenate, 2, ((ixv_table *[]){filtered, imported}));
    MAKE(taken, ixv_table_take, on, twice, kept, IXV_ONE_BASED | IXV_SKIP);
    MAKE(row, ixv_table_read_row, on, taken, 1);
    MAKE(flags, ixv_table_column, row, 1);
    MAKE(values, ixv_table_values, flags);
    MAKE(table, ixv_table_column, row, 0);
    CHECK(!memcmp(ixv_table_buffer(table, 2), "bc", 2));
}

/* The inputs are made while memory lasts. */
static void use_nested_tables(ixv_queue *on) {
    InjectHook hook = inject_hook;
    inject_hook = NULL;
    ixv_table *words = WORDS("vu", "a string that is not inline", NULL, "b", "c"), *one = WORDS("u", "b");
    const void *offsets[] = {NULL, (int32_t[]){0, 1, 3}}, *ids[] = {(int8_t[]){0, 0}, (int32_t[]){3, 0}};
    ixv_table *runs[] = {column_from(I32(1, 2)), words},
              *columns[] = {
                  from_parts("+l", 0, (ForeignArray){2, .n_buffers = 2, .buffers = offsets}, 1, &words),
                  from_parts("+w:2", 0, (ForeignArray){2, .n_buffers = 1, .buffers = offsets}, 1, &words),
                  from_parts("+ud:0", 0, (ForeignArray){2, .n_buffers = 2, .buffers = ids}, 1, &words),
                  from_parts("+r", 0, (ForeignArray){.length = 2}, 2, runs)};
    ixv_table *table = table_of(2, COUNT_OF(columns), columns), *chunks, *result,
              *text = CHUNKS(words, words);
    ixv_array *index = COLUMN(IXV_I32, 3, NONE, 0), *mask = BOOLS(1, 0, 1, 1), *made;
    inject_hook = hook;
    ixv_error *error;
    MAKE(chunks, ixv_table_from_chunks, 2, ((ixv_table *[]){table, table}));
    MAKE(result, ixv_table_filter, on, chunks, mask, 0);
    MAKE(result, ixv_table_take, on, chunks, index, 0);
    MAKE(result, ixv_table_read_row, on, chunks, 2);
    MAKE(result, ixv_table_column, chunks, 0);
    MAKE(made, ixv_table_is_null, on, columns[2]);
    MAKE(made, ixv_table_compare, on, IXV_LESS, text, one);
    MAKE(made, ixv_table_isin, on, words, words);
    MAKE(made, ixv_isin, on, index, index, 0);
    MAKE(made, ixv_reduce, on, index, IXV_ADD, -1, NULL, 0);
    MAKE(made, ixv_sort, on, index, NULL, 0);
    MAKE(result, ixv_table_from_array, on, made);
    CHECK_INT(ixv_table_null_count(result), 1);
}

/* It has more handles than a scope first has room for. Only its last call writes, so it can be repeated. */
static ixv_error *add_in_a_scope(ixv_queue *on, int64_t *sums, int32_t op) {
    ixv_scope *s = ixv_scope_begin(on);
    ixv_array *total = ixv_scope_real(s, 0), *whole;
    for (int k = 1; k <= 10; k++) {
        ixv_array *next = ixv_scope_integer(s, k);
        total = ixv_scope_binary(s, IXV_ADD, total, next);
    }
    ixv_scope_keep(s, ixv_cast(total, IXV_I64, &whole), &whole);
    ixv_array *index = ixv_scope_vector(s, (int64_t[]){1, 1}, IXV_I64, 2);
    ixv_scope_update(s, ixv_scope_view(s, ixv_scope_vector(s, sums, IXV_I64, 2), 0, index, 0), op, whole, 0);
    return ixv_scope_end(s);
}

static void use_scopes(ixv_queue *on) {
    ixv_error *error;
    int64_t sums[2] = {0};
    OK(PERSIST(add_in_a_scope(on, sums, IXV_ADD)));
    FAILS(PERSIST(add_in_a_scope(on, sums, IXV_LESS)), IXV_ERROR_ARGUMENT, "in ixv_scope_update");
    CHECK(sums[0] == 0 && sums[1] == 110);
}

static void report_errors(ixv_queue *on) {
    ixv_error *error;
    double value = 0;
    OK(PERSIST(ixv_queue_set_label(on, "short.c:1")));
    for (int k = 0; k < 2; k++)
        OK(PERSIST(ixv_add_scalar_at(on, IXV_F64, &value, 1, IXV_I64, &(int64_t){3}, 1, &value, IXV_STRICT)));
    ixv_error *fault = BAD_INDEX(PERSIST(ixv_sync(on)), .index = 3, .extent = 1, .count = 1, .dropped = 1);
    CHECK_TEXT(ixv_error_label(fault), "short.c:1");
    FAILS(PERSIST(ixv_sync(NULL)), IXV_ERROR_ARGUMENT, "`queue`");
}

static void fail_each_allocation(void (*program)(ixv_queue *), int owned_arrays) {
    setenv("IXVIEW_COMPILE", "never", 1); /* or the cache of compiled plans would keep some blocks */
    int64_t live = memory_live_blocks();
    for (int lasting = 0; lasting < 2; lasting++) {
        stays_short = lasting;
        first_failure = 0;
        do {
            first_failure++;
            note("allocation %d%s", first_failure, lasting ? " and those after it" : "");
            allocations = reported = releases = 0;
            inject_hook = fail_allocation;
            ixv_error *error;
            ixv_queue *on;
            MAKE(on, ixv_queue_create, IXV_CPU, 0, NULL);
            program(on);
            inject_hook = NULL;
            restart_case();
            CHECK_INT(reported, allocations >= first_failure);
            CHECK_INT(releases, owned_arrays);
            CHECK_INT(memory_live_blocks(), live);
        } while (reported);
        CHECK(first_failure > 5);
    }
}

CPU_CASE(out_of_memory, while_making_arrays) {
    fail_each_allocation(make_every_kind_of_array, 1);
}

CPU_CASE(out_of_memory, while_running_operations) {
    fail_each_allocation(run_every_operation, 0);
}

CPU_CASE(out_of_memory, while_running_a_block) {
    fail_each_allocation(run_a_block, 0);
}

/* Compiled code is kept for good, so the functors are compiled first. */
CPU_CASE(out_of_memory, while_running_functors) {
    run_functors(queue);
    restart_case();
    fail_each_allocation(run_functors, 0);
}

CPU_CASE(out_of_memory, while_selecting_rows) {
    fail_each_allocation(select_rows, 1);
}

CPU_CASE(out_of_memory, while_using_nested_tables) {
    fail_each_allocation(use_nested_tables, 0);
}

CPU_CASE(out_of_memory, while_using_scopes) {
    fail_each_allocation(use_scopes, 0);
}

CPU_CASE(out_of_memory, while_reporting_errors) {
    fail_each_allocation(report_errors, 0);
}
