#include "mock_driver/programs.h"

#include <stdlib.h>
#include <string.h>

#include "table/arrow_types.h"

enum { ROWS = 3, LONG = 20000 /* several tiles of every kernel */ };

CUstream stream;
ixv_queue *queue;
bool (*after_call)(const char *call, ixv_error *error);

static ixv_error *result; /* of the last call */
static bool is_capturing;
static CUgraph graph;
static int loans; /* callbacks that the library has still to make */
static ForeignSchema schema;
static PlacedArray exported;

static bool is_repeated(const char *call, ixv_error *error) {
    result = error;
    return after_call && after_call(call, error);
}

#define ATTEMPT(call)                \
    while (is_repeated(#call, call)) \
    continue

#define DO(call)       \
    do {               \
        ATTEMPT(call); \
        OK(result);    \
    } while (0)

#define MAKE(out, function, ...)                                      \
    do {                                                              \
        while (is_repeated(#function, function(__VA_ARGS__, &(out)))) \
            CHECK(!(out));                                            \
        OK(result);                                                   \
        keep(out);                                                    \
    } while (0)

static ixv_array *empty(int32_t dtype, int64_t length) {
    ixv_array *out;
    MAKE(out, ixv_empty, queue, dtype, SHAPE(length));
    return out;
}

static ixv_array *on_host(int32_t dtype, int64_t length, void *data) {
    ixv_array *out;
    MAKE(out, ixv_wrap, IXV_CPU, 0, data, dtype, SHAPE(length), NULL, 0);
    return out;
}

static ixv_array *one(void) {
    ixv_array *out;
    MAKE(out, ixv_scalar, IXV_F64, &(double){1});
    return out;
}

static ixv_array *view(ixv_array *parent, ixv_array *index, uint32_t flags) {
    ixv_array *out;
    MAKE(out, ixv_view, parent, 0, index, flags);
    return out;
}

static ixv_functor *functor(const char *source, int64_t state_size) {
    static const char state[4096];
    ixv_functor *out;
    MAKE(out, ixv_functor_create, source, "f", state, state_size, 0);
    return out;
}

static void end_loan(void *context) {
    (void)context;
    CHECK(loans-- > 0);
}

/* The same memory, as a caller lends it. */
static ixv_array *lent(ixv_array *memory) {
    ixv_array *out;
    MAKE(out, ixv_wrap_owned, IXV_CUDA, 0, ixv_array_data(memory), ixv_array_dtype(memory), 1,
         ixv_array_shape(memory), NULL, 0, end_loan, NULL);
    loans++;
    return out;
}

static int64_t host_index[LONG];
static double host_values[LONG];

static void ask_about_the_device(void) {
    int32_t count, id;
    const char *name;
    DO(ixv_device_count(IXV_CUDA, &count));
    DO(ixv_device_name(IXV_CUDA, 0, &name));
    void *data = ixv_array_data(empty(IXV_U8, 1));
    DO(ixv_cuda_device_of(data, &id));
    CHECK(count == mock.devices && id == 0 && !strcmp(name, "Mock GPU"));
}

void fill_an_array(void) {
    ixv_array *x = empty(IXV_F64, ROWS), *value = one();
    DO(ixv_assign(queue, x, value, 0));
}

static void use_host_operands(void) {
    ixv_array *x = empty(IXV_F64, LONG), *values = on_host(IXV_F64, LONG, host_values), *copy;
    ixv_array *selected = view(x, on_host(IXV_I64, LONG, host_index), 0);
    DO(ixv_update(queue, selected, IXV_ADD, values, 0));
    DO(ixv_add_scalar_at(queue, IXV_F64, ixv_array_data(x), LONG, IXV_I64, host_index, ROWS, host_values,
                         IXV_HOST_INDEX));
    MAKE(copy, ixv_copy, queue, values);
}

static void scatter_strictly_over_the_source(void) {
    ixv_array *x = empty(IXV_F64, ROWS), *selected = view(x, empty(IXV_I32, ROWS), IXV_STRICT);
    DO(ixv_assign(queue, selected, x, 0));
}

static void update_in_order(void) {
    ixv_array *selected = view(empty(IXV_F64, LONG), empty(IXV_I32, LONG), 0), *values = empty(IXV_F64, LONG);
    DO(ixv_update(queue, selected, IXV_ADD, values, IXV_ORDERED));
}

/* The first update is on the path that the second falls back to. */
static void update_by_partitions(void) {
    ixv_array *selected = view(empty(IXV_F64, LONG), empty(IXV_I32, LONG), 0), *value = one();
    DO(ixv_update(queue, selected, IXV_ADD, value, 0));
    CHECK(!setenv("IXVIEW_PATH", "partitioned", 1));
    MAKE(queue, ixv_queue_create, IXV_CUDA, 0, stream);
    unsetenv("IXVIEW_PATH");
    DO(ixv_update(queue, selected, IXV_ADD, value, 0));
}

static void prepare_an_index(void) {
    ixv_array *index = empty(IXV_I64, ROWS), *prepared, *value = one();
    MAKE(prepared, ixv_prepare, queue, index, LONG, 0);
    CHECK(ixv_prepared_most_repeats(prepared) == FAKE_ROWS);
    ixv_array *selected = view(empty(IXV_F64, LONG), prepared, 0);
    DO(ixv_update(queue, selected, IXV_ADD, value, IXV_ORDERED));
}

/* The short sum reads its source out of order, as the long one does if it has no memory for a copy. */
static void sum_through_two_prepared_indices(void) {
    for (int64_t count = ROWS; count <= LONG; count += LONG - ROWS) {
        ixv_array *index = empty(IXV_I32, count), *dst, *src;
        MAKE(dst, ixv_prepare, queue, index, ROWS, 0);
        MAKE(src, ixv_prepare, queue, index, ROWS, 0);
        ixv_array *out = view(empty(IXV_F64, ROWS), dst, 0), *gathered = view(empty(IXV_F64, ROWS), src, 0);
        DO(ixv_update(queue, out, IXV_ADD, gathered, IXV_OVERWRITE));
    }
}

static void call_functors(void) {
    ixv_array *x = empty(IXV_F64, ROWS), *other = empty(IXV_F64, ROWS), *applied;
    ixv_functor *large = functor("void f(double *x, const double *s) { *x += s[500]; }", 4096),
                *small = functor("double f(double x, const double *s) { return x * *s; }", 8),
                *unbound = functor("void f(int64_t i, ixv_f64_1d a) { ixv_set(a, i, 1); }", 0), *bound;
    CHECK(ixv_functor_state_passing(large) == IXV_STATE_BY_REFERENCE);
    DO(ixv_for_each(queue, x, large, 0, 0));
    DO(ixv_functor_set_state(large, host_values, 4096));
    DO(ixv_for_each_n(queue, x, 2, large, 64, 0));
    MAKE(applied, ixv_apply, small, IXV_F64, 1, &x);
    DO(ixv_assign(queue, other, applied, 0));
    MAKE(bound, ixv_functor_bind, unbound, 1, &other);
    DO(ixv_bulk(queue, SHAPE(ROWS), NULL, bound, 0, 0));
}

static void reduce(void) {
    ixv_array *x = empty(IXV_F64, 10 * LONG), *initial = one(), *out;
    ixv_functor *add = functor("double f(double a, double b) { return a + b; }", 0);
    MAKE(out, ixv_reduce, queue, x, IXV_ADD, -1, NULL, 0);
    MAKE(out, ixv_reduce_with, queue, x, add, initial, -1, NULL, 0);
}

/* A kernel with a total, host operands and a spilled team, and then a second. */
static void run_a_block(void) {
    ixv_array *x = empty(IXV_F64, LONG), *values = on_host(IXV_F64, LONG, host_values), *total,
              *value = one();
    ixv_array *selected = view(empty(IXV_F64, ROWS), empty(IXV_I32, LONG), 0);
    MAKE(total, ixv_empty, queue, IXV_F64, 0, NULL);
    ixv_fused *block;
    OK(ixv_set_threads(1)); /* or the kernels would be compiled side by side, which the mock cannot take */
    DO(ixv_fused_create(&block));
    keep(block);
    DO(ixv_fused_update(block, x, IXV_ADD, values, 0));
    DO(ixv_fused_update(block, selected, IXV_ADD, x, IXV_ORDERED));
    DO(ixv_fused_reduce(block, total, x, IXV_ADD, -1, NULL, 0));
    DO(ixv_fused_update(block, total, IXV_ADD, value, 0));
    DO(ixv_fused_run(queue, block));
}

static void sort_by_radix(void) {
    ixv_array *keys = empty(IXV_I16, LONG), *values = empty(IXV_F64, LONG), *sorted = NULL, *out;
    MAKE(out, ixv_sort_by_key, queue, keys, values, NULL, 0, &sorted);
    keep(sorted);
}

static void sort_by_merging(void) {
    ixv_array *keys = view(empty(IXV_F64, ROWS), empty(IXV_I32, LONG / 4), 0), *out;
    ixv_functor *less = functor("bool f(double a, double b, const int *s) { return a < b; }", 4096);
    MAKE(out, ixv_argsort, queue, keys, less, 0);
}

static void scan_and_search(void) {
    ixv_array *x = empty(IXV_F64, LONG), *sums, *out;
    MAKE(sums, ixv_scan, queue, x, IXV_ADD, 0, 0);
    MAKE(out, ixv_searchsorted, queue, sums, x, 0);
}

static void locate_extremes(void) {
    ixv_array *x = empty(IXV_F64, ROWS), *groups = empty(IXV_I32, ROWS), *tops = NULL, *out;
    MAKE(out, ixv_argreduce_groups, queue, x, groups, ROWS, IXV_MAXIMUM, 0, &tops);
    keep(tops);
}

static void find_distinct_keys(void) {
    ixv_array *keys = empty(IXV_U8, ROWS), *values = NULL, *counts;
    MAKE(counts, ixv_unique, queue, keys, 0, &values, NULL, NULL);
    keep(values);
    CHECK(ixv_array_shape(counts)[0] == FAKE_ROWS);
}

/* The mock's kernels write nothing, so the one offset reads as 0. */
static void prepare_offsets(void) {
    ixv_array *offsets = empty(IXV_I32, 1), *out;
    MAKE(out, ixv_prepare_offsets, queue, offsets, 0, 0);
}

static void compact_and_filter(void) {
    ixv_array *x = empty(IXV_F64, LONG), *mask = empty(IXV_BOOL, LONG), *kept = empty(IXV_F64, LONG), *out;
    ixv_array *computed, *negated;
    MAKE(out, ixv_compact, queue, kept, x, mask, 0);
    MAKE(computed, ixv_unary, IXV_IS_NAN, x);
    MAKE(negated, ixv_unary, IXV_NEGATE, x);
    MAKE(out, ixv_filter, queue, negated, computed, 0);
    CHECK(ixv_array_shape(out)[0] == FAKE_ROWS);
}

/* On the host: text with a null, and numbers. */
static ixv_table *host_table(void) {
    static uint8_t validity[] = {5};
    static int32_t offsets[] = {0, 1, 1, 3};
    static int64_t numbers[] = {7, 8, 9};
    static char letters[] = "abc";
    ixv_array *buffers[] = {on_host(IXV_U8, 1, validity), on_host(IXV_I32, ROWS + 1, offsets),
                            on_host(IXV_U8, 3, letters), on_host(IXV_I64, ROWS, numbers)};
    ixv_table *columns[2], *table;
    MAKE(columns[0], ixv_table_wrap, "u", 0, ROWS, buffers[0], buffers[1], buffers[2]);
    MAKE(columns[1], ixv_table_wrap, "l", 0, ROWS, NULL, buffers[3], NULL);
    MAKE(table, ixv_table_from_columns, ROWS, 2, ((const char *[]){"text", "number"}), columns);
    return table;
}

static void move_a_table(void) {
    ixv_table *host = host_table(), *table, *back, *row;
    MAKE(table, ixv_table_to_device, queue, host);
    MAKE(back, ixv_table_to_host, queue, table);
    MAKE(back, ixv_table_column, back, 0);
    CHECK(!memcmp(ixv_table_buffer(back, 2), "abc", 3));
    MAKE(row, ixv_table_read_row, queue, table, 1);
    MAKE(row, ixv_table_column, row, 1);
    CHECK(*(const int64_t *)ixv_table_buffer(row, 1) == 8);
}

static void filter_a_table(void) {
    ixv_table *table = host_table(), *out;
    ixv_array *mask = empty(IXV_BOOL, ROWS);
    MAKE(out, ixv_table_filter, queue, table, mask, 0);
    CHECK(ixv_table_row_count(out) == FAKE_ROWS);
}

static void take_from_a_table(void) {
    ixv_table *table = host_table(), *out;
    ixv_array *index = empty(IXV_I32, ROWS);
    MAKE(out, ixv_table_take, queue, table, index, IXV_SKIP);
}

static void fill_and_exchange_a_column(void) {
    ixv_table *column, *imported;
    ixv_array *values, *copy;
    MAKE(column, ixv_table_fill, queue, "g", host_values, sizeof(double), ROWS);
    DO(ixv_table_to_arrow(queue, column, IXV_ARROW_DEVICE, &schema, &exported));
    CHECK(exported.sync_event);
    MAKE(queue, ixv_queue_create, IXV_CUDA, 0, NULL);
    MAKE(imported, ixv_table_from_arrow, queue, &schema, &exported, IXV_ARROW_DEVICE);
    MAKE(values, ixv_table_values, imported);
    MAKE(copy, ixv_copy, queue, values);
}

static void read_back(void) {
    enum { PAST_STAGING = 1 << 20 };
    static double large[PAST_STAGING];
    ixv_array *x = empty(IXV_F64, PAST_STAGING), *gathered = view(x, empty(IXV_I32, ROWS), 0);
    DO(ixv_read(queue, gathered, large, ROWS * sizeof(double)));
    DO(ixv_read_at(queue, x, SHAPE(1), large, sizeof(double)));
    DO(ixv_read(queue, x, large, sizeof large));
}

static void share_between_streams(void) {
    ixv_array *own = empty(IXV_F64, ROWS), *borrowed = lent(empty(IXV_F64, ROWS));
    MAKE(queue, ixv_queue_create, IXV_CUDA, 0, NULL);
    DO(ixv_queue_follow(queue, stream));
    DO(ixv_assign(queue, borrowed, own, 0));
    DO(ixv_queue_precede(queue, stream));
    DO(ixv_sync(queue));
}

static void lend_to_another_stream(void) {
    ixv_array *own = empty(IXV_F64, LONG), *out;
    DO(ixv_assign(queue, own, empty(IXV_F64, LONG), 0));
    MAKE(out, ixv_lend, own, NULL);
    MAKE(out, ixv_lend, own, stream);
}

static void report_a_fault(void) {
    ixv_array *selected = view(empty(IXV_F64, 1), empty(IXV_I32, ROWS), 0), *value = one();
    DO(ixv_queue_set_label(queue, "solver.c:41"));
    ixv_error *(*const readers[])(ixv_queue *) = {ixv_sync, ixv_poll};
    for (int k = 0; k < 2; k++) {
        mock.faults = true;
        DO(ixv_update(queue, selected, IXV_ADD, value, 0));
        ATTEMPT(readers[k](queue));
        int64_t index = ixv_error_index(result);
        FAILS(result, IXV_FAULT_BOUNDS, "update(add), queued at solver.c:41");
        CHECK(index == FAKE_BAD_INDEX);
        DO(ixv_sync(queue));
    }
}

static void end_capture(void) {
    if (is_capturing)
        graph = mock_end_capture(stream);
    is_capturing = false;
}

static void capture_a_graph(void) {
    ixv_array *x = lent(empty(IXV_F64, ROWS)), *selected = view(x, on_host(IXV_I64, ROWS, host_index), 0),
              *sum;
    ixv_functor *large = functor("void f(double *x, const double *s) { *x += s[500]; }", 4096);
    DO(ixv_queue_set_label(queue, "graph.c:1"));
    mock_begin_capture(stream);
    is_capturing = true;
    DO(ixv_update(queue, selected, IXV_ADD, x, 0));
    DO(ixv_for_each(queue, x, large, 0, 0));
    MAKE(sum, ixv_reduce, queue, x, IXV_ADD, -1, NULL, 0);
    ATTEMPT(ixv_sync(queue));
    FAILS(result, IXV_ERROR_CAPTURE, "being captured");
    end_capture();
    CHECK(mock.live[USER_OBJECT] > 0);
    DO(ixv_sync(queue));
}

#define PROGRAM(body) \
    { #body, body }

const Program programs[] = {
    PROGRAM(ask_about_the_device),
    PROGRAM(use_host_operands),
    PROGRAM(scatter_strictly_over_the_source),
    PROGRAM(update_in_order),
    PROGRAM(update_by_partitions),
    PROGRAM(prepare_an_index),
    PROGRAM(sum_through_two_prepared_indices),
    PROGRAM(call_functors),
    PROGRAM(reduce),
    PROGRAM(run_a_block),
    PROGRAM(sort_by_radix),
    PROGRAM(sort_by_merging),
    PROGRAM(scan_and_search),
    PROGRAM(locate_extremes),
    PROGRAM(find_distinct_keys),
    PROGRAM(prepare_offsets),
    PROGRAM(compact_and_filter),
    PROGRAM(move_a_table),
    PROGRAM(filter_a_table),
    PROGRAM(take_from_a_table),
    PROGRAM(fill_and_exchange_a_column),
    PROGRAM(read_back),
    PROGRAM(share_between_streams),
    PROGRAM(lend_to_another_stream),
    PROGRAM(report_a_fault),
    PROGRAM(capture_a_graph),
    {NULL, NULL},
};

void start_program(void (*body)(void)) {
    stream = stream ? stream : mock_new_stream();
    MAKE(queue, ixv_queue_create, IXV_CUDA, 0, stream);
    body();
}

void end_program(void) {
    end_capture();
    if (schema.release)
        schema.release(&schema);
    if (exported.array.release)
        exported.array.release(&exported.array);
    release_kept();
    if (graph)
        mock_destroy_graph(graph);
    graph = NULL;
    queue = NULL;
}

void check_that_loans_have_ended(void) {
    CHECK(loans == 0);
}
