/* A small run of every kernel, with ragged ends and faults, for compute-sanitizer's slower tools. */
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/text.h"
#include "cuda/driver.h"
#include "unit/support_blocks.h"
#include "unit/support_tables.h"

enum { COUNT = 9001, MAX_FUNCTIONS = 1024 };

static Driver real;
static struct {
    CUfunction function;
    const char *name;
    bool launched;
} functions[MAX_FUNCTIONS];
static int function_count;

static CUresult note_function(CUfunction *function, CUmodule module, const char *name) {
    CUresult result = real.cuModuleGetFunction(function, module, name);
    if (result == CUDA_SUCCESS && function_count < MAX_FUNCTIONS) {
        functions[function_count].function = *function;
        functions[function_count++].name = name;
    }
    return result;
}

static void note_use(CUfunction function) {
    for (int k = 0; k < function_count; k++)
        functions[k].launched |= functions[k].function == function;
}

static CUresult note_launch(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                            unsigned x, unsigned y, unsigned z, unsigned shared, CUstream stream,
                            void **parameters, void **extra) {
    note_use(function);
    return real.cuLaunchKernel(function, grid_x, grid_y, grid_z, x, y, z, shared, stream, parameters, extra);
}

static CUresult note_early_launch(const CUlaunchConfig *config, CUfunction function, void **parameters,
                                  void **extra) {
    note_use(function);
    return real.cuLaunchKernelEx(config, function, parameters, extra);
}

static void check_launched(const char *name, size_t length) {
    for (int k = 0; k < function_count; k++)
        if (functions[k].launched && strlen(functions[k].name) == length &&
            !memcmp(functions[k].name, name, length))
            return;
    FAIL("%.*s was never launched", (int)length, name);
}

static ixv_array *remainders(int64_t count, int64_t modulus) {
    return copy(binary(IXV_FLOOR_REMAINDER, binary(IXV_MULTIPLY, range(0, count), scalar(IXV_I64, 7919)),
                       scalar(IXV_I64, modulus)));
}

static ixv_array *sum(ixv_array *src, int32_t count, const int32_t *axes) {
    ixv_array *out;
    OK(ixv_reduce(queue, src, IXV_ADD, count, axes, 0, &out));
    return keep(out);
}

/* The index has each of 0 to 99, of which the last is bad. */
static void run_updates(const char *strategy, uint32_t flags, int64_t row) {
    note("the strategy %s", strategy);
    CHECK(!setenv("IXVIEW_PATH", strategy, 1));
    restart_case();
    unsetenv("IXVIEW_PATH");
    /* Rows that lie so far apart are partitioned twice. */
    int64_t apart = strcmp(strategy, "partitioned") ? 1 : 400;
    ixv_array *data = slice(zeros(IXV_F64, SHAPE(99 * apart, row)), 0, 0, 99, apart);
    ixv_array *target = view(data, 0, remainders(9000, 100), 0);
    ixv_array *ones[] = {scalar(IXV_F64, 1), copy(broadcast(scalar(IXV_F64, 1), SHAPE(9000, row)))};
    for (int k = 0; k < 2; k++) {
        OK(ixv_update(queue, target, IXV_ADD, ones[k], flags));
        CHECK_INT(ixv_error_count(FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "index 99")), 90 * row);
    }
    CHECK_VALUES(sum(sum(data, LIST(int32_t, 0)), -1, NULL), 2 * 99 * 90 * row);
}

/* The index is that of run_updates. The block has transposed rows, a team and a total. */
static void run_block(const char *strategy) {
    note("a block with the strategy %s", strategy);
    CHECK(!setenv("IXVIEW_PATH", strategy, 1));
    restart_case();
    unsetenv("IXVIEW_PATH");
    ixv_array *data = zeros(IXV_F64, SHAPE(99, 3)), *target = view(data, 0, remainders(9000, 100), 0);
    ixv_array *ones = copy(broadcast(scalar(IXV_F64, 1), SHAPE(9000, 3))), *total = zeros(IXV_F64, 0, NULL);
    ixv_fused *block = new_block();
    THEN_UPDATE(ones, IXV_ADD, ones);
    THEN_UPDATE(target, IXV_ADD, ones);
    THEN_SUM(total, ones);
    OK(ixv_fused_run(queue, block));
    CHECK_INT(ixv_error_count(FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "index 99")), 90);
    CHECK_VALUES(sum(data, -1, NULL), 2 * 99 * 90 * 3);
    CHECK_VALUES(total, 2 * 99 * 90 * 3);
}

static void run_halves_and_products(void) {
    ixv_array *index = remainders(9000, 100), *products = counting(IXV_F32, 1, SHAPE(100));
    for (int64_t extent = 100; extent <= 1000000; extent *= 100) {
        ixv_array *halves = zeros(IXV_F16, SHAPE(extent));
        UPDATE(view(halves, 0, index, 0), IXV_ADD, scalar(IXV_F16, 1));
        CHECK_VALUES(sum(halves, -1, NULL), 9000);
    }
    UPDATE(view(products, 0, index, 0), IXV_MULTIPLY, scalar(IXV_F32, -1));
    CHECK_VALUES(sum(products, -1, NULL), 5050);
}

static void run_maps_and_functors(void) {
    ixv_array *square = counting(IXV_F32, 0, SHAPE(70, 70)), *data = zeros(IXV_I64, SHAPE(COUNT));
    CHECK_VALUES(sum(copy(binary(IXV_SUBTRACT, square, permute(square, LIST(int32_t, 1, 0)))), -1, NULL), 0);
    ixv_functor *grows = functor("void f(int64_t *x) { if (++*x > 1) fail(3); }");
    OK(ixv_for_each(queue, data, grows, 0, 0));
    OK(ixv_for_each(queue, view(data, 0, remainders(COUNT, 5), 0), grows, 0, 0));
    FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "code 3");
    CHECK_VALUES(sum(data, -1, NULL), COUNT);
    CHECK_VALUES(sum(broadcast(scalar(IXV_I64, 1), SHAPE(1000003)), -1, NULL), 1000003);
    CHECK_VALUES(sum(range(0, 100000), -1, NULL), 4999950000);
}

static void run_sorts(void) {
    enum { LONG = 17 * 4096 + 1 }; /* so that a scan has more than one span */
    ixv_array *keys = remainders(LONG, LONG), *out;
    ixv_functor *ways[] = {NULL, functor("bool f(int64_t a, int64_t b) { return a < b; }")};
    for (int k = 0; k < 2; k++) {
        OK(ixv_sort(queue, k ? slice(keys, 0, 0, COUNT, 1) : keys, ways[k], 0, &out));
        CHECK_VALUES(slice(keep(out), 0, 0, 1, 1), 0);
    }
    OK(ixv_scan(queue, range(0, LONG), IXV_MAXIMUM, 0, 0, &out));
    OK(ixv_searchsorted(queue, keep(out), I64(5, LONG), 0, &out));
    CHECK_VALUES(keep(out), 5, LONG);
    CHECK_INT(ixv_prepared_most_repeats(prepare(remainders(9000, 100), 100, 0)), 90);
}

static void run_selections(void) {
    ixv_array *thirds = remainders(COUNT, 3), *mask = binary(IXV_EQUAL, thirds, scalar(IXV_I64, 0));
    compact(zeros(IXV_I64, SHAPE(10)), thirds, copy(mask));
    FAILS(ixv_sync(queue), IXV_FAULT_CAPACITY, "keeps 3001 rows");
    ixv_table *columns[] = {random_column("u", 4, COUNT, 3), random_column("b", 0, COUNT, 0),
                            random_column("w:3", 3, COUNT, 0)};
    ixv_table *table = table_of(COUNT, 3, columns);
    int64_t *rows = host_memory(COUNT * sizeof *rows);
    for (int64_t k = 0; 3 * k < COUNT; k++)
        rows[k] = 3 * k;
    check_rows_of(filtered(table, mask), table, 3001, rows);
    check_rows_of(taken(table, thirds, 0), table, COUNT, download(thirds));
    check_rows_of(row_of(table, 7), table, 1, (int64_t[]){7});
    ixv_array *same;
    OK(ixv_table_compare(queue, IXV_EQUAL, columns[2], columns[2], &same));
    CHECK_INT(ixv_table_row_count(filtered(table, keep(same))), COUNT);
}

GPU_TEST(skeletons)

GPU_CASE(skeletons, every_kernel_is_launched_and_right) {
    real = driver;
    driver.cuModuleGetFunction = note_function;
    driver.cuLaunchKernel = note_launch;
    driver.cuLaunchKernelEx = note_early_launch;
    const char *paths[] = {"plain", "aggregated", "binned", "partitioned"};
    for (int k = 0; k < COUNT_OF(paths); k++)
        run_updates(paths[k], 0, 1);
    run_updates("grouped", 0, 8);
    run_updates("fastest", IXV_ORDERED, 1);
    for (int k = 0; k < 3; k++)
        run_block(paths[k]);
    run_halves_and_products();
    run_maps_and_functors();
    run_sorts();
    run_selections();
    driver = real;
    for (int k = 0; k < embedded_file_count; k++)
        for (const char *name = embedded_files[k].text; (name = strstr(name, " ixview_")); name++)
            check_launched(name + 1, text_identifier_length(name + 1));
}
