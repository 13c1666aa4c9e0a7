/* Copies, for_each, bulk and sums against CUDA and CUB, and the two ways of passing state against each other.
 */
#include <stdio.h>
#include <stdlib.h>

#include "gpu.h"

enum { BYTES = 1000000000, COUNT = 100000000, ROUNDS = 31, SAMPLE = 1 << 20 };

static void *data;
static double *gathered, *cub_total;
static int64_t *indices, gathered_count;
static ixv_array *array, *total;
static ixv_functor *functor, *other_functor;

static void finish(ixv_error *error) {
    bench_check(error);
    bench_check(ixv_sync(job.queue));
}

static void run_for_each(void) {
    finish(ixv_for_each(job.queue, array, functor, 0, 0));
}

static void run_bulk(void) {
    finish(ixv_bulk(job.queue, 1, &(int64_t){COUNT}, NULL, functor, 0, 0));
}

static void run_cub_u8(void) {
    cub_add_one_u8(data, BYTES);
    peer_wait();
}

static void run_cub_f64(void) {
    cub_add_one_f64(data, COUNT);
    peer_wait();
}

static void run_cub_bulk(void) {
    cub_bulk_add_one(data, COUNT);
    peer_wait();
}

/* Each contender adds 1 to every element. */
static void time_adding(const char *name, int32_t dtype, int64_t count, Contender *pair, double goal) {
    size_t size = (size_t)count * (size_t)ixv_dtype_size(dtype);
    char *host = bench_allocate(size);
    peer_clear(data, size);
    for (int k = 0; k < 2; k++) {
        pair[k].run();
        peer_copy(host, data, size);
        peer_wait();
        int64_t right = 0;
        for (int64_t at = 0; at < count; at++)
            right += dtype == IXV_U8 ? host[at] == k + 1 : ((double *)host)[at] == k + 1;
        bench_require(right == count, name);
    }
    free(host);
    bench_time(pair, 2, ROUNDS);
    bench_report(name, 2.0 * (double)size, &pair[0], &pair[1], goal);
    ixv_release(functor);
}

static void measure_adding(void) {
    array = job_wrap(data, IXV_U8, BYTES);
    functor = bench_functor("void f(uint8_t *x) { *x += 1; }", NULL, 0, 0);
    time_adding(
        "`for_each`, 1e9 `u8 += 1`", IXV_U8, BYTES,
        (Contender[]){{.name = "ixview", .run = run_for_each}, {.name = "CUB `ForEachN`", .run = run_cub_u8}},
        1.9);
    ixv_release(array);
    array = job_wrap(data, IXV_F64, COUNT);
    functor = bench_functor("void f(double *x) { *x += 1; }", NULL, 0, 0);
    time_adding("`for_each`, 1e8 `+= 1`", IXV_F64, COUNT,
                (Contender[]){{.name = "ixview", .run = run_for_each},
                              {.name = "CUB `ForEachN`", .run = run_cub_f64}},
                1);
    ixv_functor *unbound =
        bench_functor("void f(int64_t k, ixv_f64_1d x) { ixv_set(x, k, ixv_get(x, k) + 1); }", NULL, 0, 0);
    bench_check(ixv_functor_bind(unbound, 1, &array, &functor));
    ixv_release(unbound);
    time_adding("`bulk`, 1e8 `+= 1` by the checked accessor", IXV_F64, COUNT,
                (Contender[]){{.name = "ixview", .run = run_bulk},
                              {.name = "CUB `Bulk`, unchecked", .run = run_cub_bulk}},
                1);
    ixv_release(array);
}

/* As `total = sum(x)` does in a host language, it lets the last result go once it has the next. */
static void run_sum(void) {
    ixv_array *old = total;
    bench_check(ixv_reduce(job.queue, array, IXV_ADD, -1, NULL, 0, &total));
    ixv_release(old);
    finish(NULL);
}

static void run_cub_sum(void) {
    cub_sum(data, COUNT, cub_total);
    peer_wait();
}

static void run_cub_gathered_sum(void) {
    cub_gather_then_sum(data, indices, gathered_count, gathered, cub_total);
    peer_wait();
}

static void run_cub_fused_sum(void) {
    cub_sum_through_iterator(data, indices, gathered_count, cub_total);
    peer_wait();
}

static void time_sum(const char *name, double bytes, double expected, Contender peer, double goal) {
    Contender pair[] = {{.name = "ixview", .run = run_sum}, peer};
    double ours, theirs;
    run_sum();
    bench_check(ixv_read(job.queue, total, &ours, sizeof ours));
    peer_clear(cub_total, sizeof *cub_total);
    peer.run();
    peer_copy(&theirs, cub_total, sizeof theirs);
    peer_wait();
    bench_require(ours == expected && theirs == expected, name);
    bench_time(pair, 2, ROUNDS);
    bench_report(name, bytes, &pair[0], &pair[1], goal);
}

static void measure_gathered_sum(const double *values, Pattern pattern) {
    int64_t *host = bench_allocate(INDEX_COUNT * sizeof *host);
    double expected = 0;
    for (int64_t k = 0; k < INDEX_COUNT; k++)
        expected += values[host[k] = bench_index(pattern, k, DATA_LENGTH)];
    indices = job_upload(host, (size_t)(gathered_count = INDEX_COUNT) * sizeof *host);
    ixv_array *parent = job_wrap(data, IXV_F64, DATA_LENGTH),
              *index = job_wrap(indices, IXV_I64, INDEX_COUNT);
    bench_check(ixv_view(parent, 0, index, 0, &array));
    const char *name = bench_name("Sum of 5e6 gathered, %s", bench_pattern_names[pattern]);
    time_sum(name, 16.0 * INDEX_COUNT, expected,
             (Contender){.name = "gather, then CUB", .run = run_cub_gathered_sum}, 1.3);
    time_sum(name, 16.0 * INDEX_COUNT, expected,
             (Contender){.name = "CUB through a permutation iterator", .run = run_cub_fused_sum}, 0.9);
    ixv_release(array);
    ixv_release(parent);
    ixv_release(index);
    peer_free(indices);
    free(host);
}

static ixv_array *copy;

static void run_assign(void) {
    finish(ixv_assign(job.queue, copy, array, 0));
}

static void run_memcpy(void) {
    peer_copy(ixv_array_data(copy), data, COUNT * sizeof(double));
    peer_wait();
}

/* Also the yardstick for every job that is bound by memory. */
static void measure_copy(void) {
    double *target = peer_allocate(COUNT * sizeof *target);
    array = job_wrap(data, IXV_F64, COUNT);
    copy = job_wrap(target, IXV_F64, COUNT);
    Contender pair[] = {{.name = "ixview", .run = run_assign},
                        {.name = "`cudaMemcpyAsync`", .run = run_memcpy}};
    for (int k = 0; k < 2; k++) {
        peer_clear(target, COUNT * sizeof *target);
        pair[k].run();
        bench_require(peer_equal(target, data, COUNT), "a copy is wrong");
    }
    bench_time(pair, 2, ROUNDS);
    bench_report("Copy 1e8", 16.0 * COUNT, &pair[0], &pair[1], 0);
    ixv_release(array);
    ixv_release(copy);
    peer_free(target);
}

static void measure_sums(void) {
    double *values = bench_allocate(COUNT * sizeof *values), expected = 0;
    for (int64_t k = 0; k < COUNT; k++)
        expected += values[k] = bench_random() % 16;
    peer_copy(data, values, COUNT * sizeof *values);
    cub_total = peer_allocate(sizeof *cub_total);
    gathered = peer_allocate(INDEX_COUNT * sizeof *gathered);
    array = job_wrap(data, IXV_F64, COUNT);
    time_sum("Sum of 1e8", 8.0 * COUNT, expected,
             (Contender){.name = "CUB `DeviceReduce`", .run = run_cub_sum}, 0.97);
    ixv_release(array);
    for (Pattern pattern = 0; pattern < PATTERNS; pattern++)
        measure_gathered_sum(values, pattern);
    measure_copy();
    ixv_release(total);
    peer_free(gathered);
    peer_free(cub_total);
    free(values);
}

static uint32_t table[256];
static size_t table_size;

static void run_with_new_state(ixv_functor *with) {
    bench_check(ixv_functor_set_state(with, table, (int64_t)table_size));
    finish(ixv_for_each(job.queue, array, with, 0, 0));
}

static void run_by_value(void) {
    run_with_new_state(functor);
}

static void run_by_reference(void) {
    run_with_new_state(other_functor);
}

/* The state is a table that each element looks up, which is the worst for state by value; and it is replaced
 * before each call, which is the worst for state by reference. */
static void measure_state(uint32_t entries) {
    char source[128], name[96];
    (void)snprintf(source, sizeof source,
                   "void f(uint32_t *x, const uint32_t *table) { *x = table[*x %% %u]; }", entries);
    uint32_t *host = bench_allocate(INDEX_COUNT * sizeof *host),
             *after = bench_allocate(SAMPLE * sizeof *after);
    for (uint32_t k = 0; k < entries; k++)
        table[k] = (k + 1) % entries;
    for (int k = 0; k < INDEX_COUNT; k++)
        host[k] = bench_random() % entries;
    table_size = entries * sizeof *table;
    functor = bench_functor(source, table, table_size, IXV_STATE_BY_VALUE);
    other_functor = bench_functor(source, table, table_size, IXV_STATE_BY_REFERENCE);
    peer_copy(data, host, INDEX_COUNT * sizeof *host);
    array = job_wrap(data, IXV_U32, INDEX_COUNT);
    run_by_value();
    run_by_reference();
    peer_copy(after, data, SAMPLE * sizeof *after);
    peer_wait();
    for (int k = 0; k < SAMPLE; k++)
        bench_require(after[k] == (host[k] + 2) % entries, "a look-up is wrong");
    Contender pair[] = {{.name = "ixview", .run = run_by_value},
                        {.name = "ours, by reference", .run = run_by_reference}};
    bench_time(pair, 2, 101);
    (void)snprintf(name, sizeof name, "5e6 look-ups in %zu bytes of new state, by value", table_size);
    bench_report(name, 0, &pair[0], &pair[1], 0);
    ixv_release(array);
    ixv_release(functor);
    ixv_release(other_functor);
    free(host);
    free(after);
}

void measure_functors(void) {
    data = peer_allocate(BYTES);
    measure_adding();
    measure_sums();
    peer_free(data);
}

void measure_state_passing(void) {
    data = peer_allocate(INDEX_COUNT * sizeof(uint32_t));
    for (uint32_t entries = 4; entries <= 256; entries *= 2)
        measure_state(entries);
    peer_free(data);
}
