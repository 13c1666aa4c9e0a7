/* Compaction and tables against CUB's DeviceSelect::Flagged. */
#include <stdio.h>
#include <stdlib.h>

#include "gpu.h"

enum { ROWS = 100000000, COLUMNS = 8, ROUNDS = 15, NULL_EVERY = 10 };

static uint8_t *host_mask, *device_mask;
static double *read_back, *inputs[COLUMNS], *outputs[COLUMNS];
static int64_t *device_count;
static ixv_array *src, *dst, *mask, *count;
static ixv_table *plain, *nullable, *result;

/* Returns how many are kept. */
static int64_t choose_rows(int percent) {
    int64_t kept = 0;
    for (int64_t k = 0; k < ROWS; k++)
        kept += host_mask[k] = bench_random() % 100 < (uint32_t)percent;
    peer_copy(device_mask, host_mask, ROWS);
    peer_wait();
    return kept;
}

/* Each value is its row's number. */
static void verify_values(const void *values, int64_t kept) {
    peer_copy(read_back, values, (size_t)kept * sizeof(double));
    peer_wait();
    int64_t wrong = 0;
    for (int64_t k = 0, at = 0; k < ROWS; at += host_mask[k++])
        wrong += host_mask[k] & (read_back[at] != (double)k);
    bench_require(!wrong, "a filter kept the wrong rows");
}

static void run_compact(void) {
    ixv_release(count);
    bench_check(ixv_compact(job.queue, dst, src, mask, 0, &count));
    bench_check(ixv_sync(job.queue));
}

static void run_cub(void) {
    cub_select(inputs[0], device_mask, outputs[0], device_count, ROWS);
    peer_wait();
}

static void measure_compaction(int percent, double goal) {
    int64_t kept = choose_rows(percent), counted;
    Contender c[] = {{.name = "ixview", .run = run_compact},
                     {.name = "CUB `DeviceSelect::Flagged`", .run = run_cub}};
    for (int k = 0; k < 2; k++) {
        peer_clear(outputs[0], ROWS * sizeof(double));
        c[k].run();
        verify_values(outputs[0], kept);
    }
    bench_check(ixv_read(job.queue, count, &counted, sizeof counted));
    bench_require(counted == kept, "the count is wrong");
    bench_time(c, 2, 3 * ROUNDS);
    char name[64];
    (void)snprintf(name, sizeof name, "Compact 1e8 `f64`, keeping %d%%", percent);
    bench_report(name, 0, &c[0], &c[1], goal);
}

static void filter(ixv_table *table) {
    ixv_release(result);
    bench_check(ixv_table_filter(job.queue, table, mask, 0, &result));
    bench_check(ixv_sync(job.queue));
}

static void run_plain(void) {
    filter(plain);
}

static void run_nullable(void) {
    filter(nullable);
}

static void run_cub_for_each_column(void) {
    for (int k = 0; k < COLUMNS; k++)
        cub_select(inputs[k], device_mask, outputs[k], device_count, ROWS);
    peer_wait();
}

/* `validities` is NULL, or has the bits of each column. */
static ixv_table *make_table(int64_t rows, int columns, uint8_t *const *validities) {
    static const char *const names[COLUMNS] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    ixv_table *parts[COLUMNS], *table;
    for (int k = 0; k < columns; k++) {
        ixv_array *values = job_wrap(inputs[k], IXV_F64, rows);
        ixv_array *validity = validities ? job_wrap(validities[k], IXV_U8, (rows + 7) / 8) : NULL;
        bench_check(ixv_table_wrap("g", 0, rows, validity, values, NULL, &parts[k]));
        ixv_release(values);
        ixv_release(validity);
    }
    bench_check(ixv_table_from_columns(rows, columns, names, parts, &table));
    for (int k = 0; k < columns; k++)
        ixv_release(parts[k]);
    return table;
}

/* `valid` is NULL, or the host's copy of the last column's bits. */
static void verify_table(int64_t kept, const uint8_t *valid) {
    ixv_table *last;
    bench_check(ixv_table_column(result, COLUMNS - 1, &last));
    bench_require(ixv_table_row_count(last) == kept, "the table has the wrong number of rows");
    verify_values(ixv_table_buffer(last, 1), kept);
    const uint8_t *bits = (const uint8_t *)read_back;
    if (valid)
        peer_copy(read_back, ixv_table_buffer(last, 0), (size_t)(kept + 7) / 8);
    peer_wait();
    int64_t wrong = 0;
    for (int64_t k = 0, at = 0; valid && k < ROWS; at += host_mask[k++])
        wrong += host_mask[k] & (bits[at / 8] >> at % 8 ^ valid[k / 8] >> k % 8);
    bench_require(!wrong, "a null is wrong");
    ixv_release(last);
}

static void measure_scratch(void) {
    ixv_array *probe;
    bench_check(ixv_empty(job.queue, IXV_U8, 0, NULL, &probe));
    ixv_release(result);
    result = NULL;
    bench_check(ixv_sync(job.queue));
    peer_pool_excess(ixv_array_data(probe));
    run_nullable();
    bench_report_memory("Scratch memory of a filter with nulls",
                        (double)peer_pool_excess(ixv_array_data(probe)) / ROWS, "bytes a row", 0.2);
    ixv_release(probe);
}

static void measure_tables(void) {
    int64_t kept = choose_rows(50);
    uint8_t *valid = bench_allocate(ROWS / 8), *validities[COLUMNS];
    for (int64_t k = 0; k < ROWS; k++)
        valid[k / 8] |= (uint8_t)((bench_random() % NULL_EVERY != 0) << k % 8);
    for (int k = 0; k < COLUMNS; k++)
        validities[k] = job_upload(valid, ROWS / 8);
    plain = make_table(ROWS, COLUMNS, NULL);
    nullable = make_table(ROWS, COLUMNS, validities);
    Contender c[] = {{.name = "ours, with no nulls", .run = run_plain},
                     {.name = "ixview", .run = run_nullable},
                     {.name = "eight calls of CUB", .run = run_cub_for_each_column}};
    run_plain();
    verify_table(kept, NULL);
    run_nullable();
    verify_table(kept, valid);
    run_cub_for_each_column();
    verify_values(outputs[COLUMNS - 1], kept);
    bench_time(c, 3, ROUNDS);
    bench_report("Filter 8 columns of 1e8 `f64`, keeping 50%", 0, &c[0], &c[2], 1.3);
    bench_report("Filter 8 such columns, a tenth of each null", 0, &c[1], &c[0], 1 / 1.15);
    measure_scratch();
    ixv_release(plain);
    ixv_release(nullable);
    for (int k = 0; k < COLUMNS; k++)
        peer_free(validities[k]);
    free(valid);
}

static void run_read_row(void) {
    ixv_release(result);
    bench_check(ixv_table_read_row(job.queue, plain, SMALL_COUNT - 1, &result));
}

static void run_empty_launch(void) {
    peer_launch_nothing();
    peer_wait();
}

static void measure_row(void) {
    ixv_table *last;
    plain = make_table(SMALL_COUNT, 3, NULL);
    run_read_row();
    bench_check(ixv_table_column(result, 2, &last));
    bench_require(*(const double *)ixv_table_buffer(last, 1) == SMALL_COUNT - 1, "the row is wrong");
    Contender c[] = {{.name = "ixview", .run = run_read_row},
                     {.name = "empty launch and wait", .run = run_empty_launch}};
    bench_time(c, 2, 2001);
    bench_report("Read one row of a 20 × 3 table", 0, &c[0], &c[1], 1.0 / 2);
    ixv_release(last);
    ixv_release(plain);
    ixv_release(result);
}

void measure_filters(void) {
    host_mask = bench_allocate(ROWS);
    read_back = bench_allocate(ROWS * sizeof(double));
    for (int64_t k = 0; k < ROWS; k++)
        read_back[k] = (double)k;
    for (int k = 0; k < COLUMNS; k++) {
        inputs[k] = job_upload(read_back, ROWS * sizeof(double));
        outputs[k] = peer_allocate(ROWS * sizeof(double));
    }
    device_mask = peer_allocate(ROWS);
    device_count = peer_allocate(sizeof *device_count);
    src = job_wrap(inputs[0], IXV_F64, ROWS);
    dst = job_wrap(outputs[0], IXV_F64, ROWS);
    mask = job_wrap(device_mask, IXV_BOOL, ROWS);
    measure_compaction(1, 2.5);
    measure_compaction(50, 1.15);
    measure_compaction(99, 1.1);
    measure_tables();
    measure_row();
    ixv_array *arrays[] = {src, dst, mask, count};
    for (size_t k = 0; k < sizeof arrays / sizeof(ixv_array *); k++)
        ixv_release(arrays[k]);
    for (int k = 0; k < COLUMNS; k++) {
        peer_free(inputs[k]);
        peer_free(outputs[k]);
    }
    peer_free(device_mask);
    peer_free(device_count);
    free(host_mask);
    free(read_back);
}
