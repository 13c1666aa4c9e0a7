/* Sorts against CUB. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gpu.h"
#include "harness/comparator.h"

enum { KEYS = 100000000, ROWS = 10000000, ROUNDS = 11 };

/* In each column. With many, the first column decides most comparisons; with few, neighbouring rows need
 * three. */
enum { MANY_VALUES = 1 << 24, FEW_VALUES = 1000 };

static void *input, *output, *device_table;
static Table table; /* on the host, with its columns on the device */
static ixv_array *keys, *sorted;
static ixv_functor *less;

static void run_sort(void) {
    ixv_release(sorted);
    bench_check(ixv_sort(job.queue, keys, less, 0, &sorted));
    bench_check(ixv_sync(job.queue));
}

static void run_cub_radix(void) {
    cub_radix_sort(input, output, KEYS);
    peer_wait();
}

static void run_cub_by_value(void) {
    cub_sort_rows_by_value(input, output, ROWS, &table);
    peer_wait();
}

static void run_cub_by_reference(void) {
    cub_sort_rows_by_reference(input, output, ROWS, device_table);
    peer_wait();
}

/* Runs each, requires that all agree, and leaves the result in `host`. */
static void compare_results(const Contender *contenders, int count, void *host, size_t size) {
    char *theirs = bench_allocate(size);
    run_sort();
    bench_check(ixv_read(job.queue, sorted, host, (int64_t)size));
    for (int k = 1; k < count; k++) {
        peer_clear(output, size);
        contenders[k].run();
        peer_copy(theirs, output, size);
        peer_wait();
        bench_require(!memcmp(host, theirs, size), "the sorts disagree");
    }
    free(theirs);
}

static void measure_radix(void) {
    uint32_t *host = bench_allocate(KEYS * sizeof *host);
    for (int k = 0; k < KEYS; k++)
        host[k] = bench_random();
    peer_copy(input, host, KEYS * sizeof *host);
    keys = job_wrap(input, IXV_U32, KEYS);
    Contender pair[] = {{.name = "ixview", .run = run_sort},
                        {.name = "CUB `DeviceRadixSort`", .run = run_cub_radix}};
    compare_results(pair, 2, host, KEYS * sizeof *host);
    bench_time(pair, 2, ROUNDS);
    bench_report("Sort 1e8 `u32`", 0, &pair[0], &pair[1], 0.8);
    ixv_release(keys);
    free(host);
}

/* NVCC names the compiler, and the working folder is the checkout. */
static void measure_first_sort(void) {
    char source[sizeof ROWS_SOURCE + 64], *nvcc = getenv("NVCC");
    if (!nvcc || !*nvcc)
        return;
    (void)snprintf(source, sizeof source, "%s /* new to every cache: %.0f */", ROWS_SOURCE, bench_now());
    double start = bench_now();
    less = bench_functor(source, &table, sizeof table, 0);
    run_sort();
    Contender ours = {.time = {.microseconds = bench_now() - start}},
              peer = {.name = "nvcc, compiling CUB's sort"};
    ixv_release(less);
    char *arguments[] = {
        nvcc,        "-O3", "-arch=native", "-Iinclude", "-Iperf", "-c", "perf/gpu/peers/cub_sort.cu", "-o",
        "/dev/null", NULL};
    pid_t child = 0;
    int status = -1;
    start = bench_now();
    bench_require(!posix_spawnp(&child, nvcc, NULL, NULL, arguments, environ) &&
                      waitpid(child, &status, 0) == child && status == 0,
                  "nvcc failed");
    peer.time.microseconds = bench_now() - start;
    bench_report("First sort with a new comparator", 0, &ours, &peer, 5);
}

static void measure_rows(const char *name, uint32_t values) {
    Table on_host = table = rows_make_table(ROWS, values);
    for (int k = 0; k < 8; k++)
        table.columns[k].data = job_upload(on_host.columns[k].data, (size_t)ROWS * 4);
    device_table = job_upload(&table, sizeof table);
    int32_t *host = bench_allocate(ROWS * sizeof *host);
    for (int k = 0; k < ROWS; k++)
        host[k] = k;
    peer_copy(input, host, ROWS * sizeof *host);
    keys = job_wrap(input, IXV_I32, ROWS);
    less = bench_functor(ROWS_SOURCE, &table, sizeof table, 0);
    Contender all[] = {{.name = "ixview", .run = run_sort},
                       {.name = "CUB merge sort, state by value", .run = run_cub_by_value},
                       {.name = "CUB merge sort, state by reference", .run = run_cub_by_reference}};
    compare_results(all, 3, host, ROWS * sizeof *host);
    rows_verify(&on_host, host, ROWS);
    bench_time(all, 3, ROUNDS);
    bench_report(name, 0, &all[0], &all[1], 2.5);
    bench_report(name, 0, &all[0], &all[2], 0.9);
    ixv_release(less);
    if (values == MANY_VALUES)
        measure_first_sort();
    for (int k = 0; k < 8; k++) {
        peer_free((void *)table.columns[k].data);
        free((void *)on_host.columns[k].data);
    }
    ixv_release(keys);
    peer_free(device_table);
    free(host);
}

void measure_sorts(void) {
    input = peer_allocate(KEYS * sizeof(uint32_t));
    output = peer_allocate(KEYS * sizeof(uint32_t));
    measure_radix();
    measure_rows("Sort 1e7 rows, few ties", MANY_VALUES);
    measure_rows("Sort 1e7 rows, many ties", FEW_VALUES);
    ixv_release(sorted);
    peer_free(input);
    peer_free(output);
}
