/* A copy, for_each, a sum and a comparator's sort, against peers on as many threads. */
#include <stdlib.h>
#include <string.h>

#include "cpu.h"
#include "harness/comparator.h"

enum { COUNT = 10000000, ROWS = 1000000, ROUNDS = 21 };

static ixv_array *array, *result, *target;
static ixv_functor *functor;
static double *data, *copy, total;
static int32_t *rows, *sorted;
static Table table;

static void run_assign(void) {
    bench_check(ixv_assign(queue, target, array, 0));
    bench_check(ixv_sync(queue));
}

static void run_memcpy(void) {
    int threads = ixv_threads();
#pragma omp parallel for num_threads(threads)
    for (int64_t slice = 0; slice < threads; slice++) {
        int64_t start = COUNT * slice / threads, end = COUNT * (slice + 1) / threads;
        memcpy(copy + start, data + start, (size_t)(end - start) * sizeof *data);
    }
}

static void run_for_each(void) {
    bench_check(ixv_for_each(queue, array, functor, 0, 0));
}

static void run_adding_loop(void) {
    double *restrict values = data;
#pragma omp parallel for simd num_threads(ixv_threads())
    for (int64_t k = 0; k < COUNT; k++)
        values[k] += 1;
}

static void run_sum(void) {
    bench_check(ixv_reduce(queue, array, IXV_ADD, -1, NULL, 0, &result));
    bench_check(ixv_read(queue, result, &total, sizeof total));
    ixv_release(result);
}

static void run_summing_loop(void) {
    double sum = 0;
#pragma omp parallel for simd reduction(+ : sum) num_threads(ixv_threads())
    for (int64_t k = 0; k < COUNT; k++)
        sum += data[k];
    total = sum;
}

static void run_sort(void) {
    bench_check(ixv_sort(queue, array, functor, 0, &result));
    bench_check(ixv_read(queue, result, sorted, ROWS * sizeof *sorted));
    ixv_release(result);
}

static void run_stable_sort(void) {
    peer_sort_rows(memcpy(sorted, rows, ROWS * sizeof *rows), ROWS, &table, ixv_threads());
}

static void report(const char *name, const char *threads, double bytes, Contender *pair) {
    bench_time(pair, 2, ROUNDS);
    bench_report(bench_name("%s, %s", name, threads), bytes, &pair[0], &pair[1], 0.95);
}

static void measure_elements(const char *threads) {
    data = bench_allocate(COUNT * sizeof *data);
    bench_check(ixv_wrap(IXV_CPU, 0, data, IXV_F64, 1, &(int64_t){COUNT}, NULL, 0, &array));
    copy = bench_allocate(COUNT * sizeof *copy);
    bench_check(ixv_wrap(IXV_CPU, 0, copy, IXV_F64, 1, &(int64_t){COUNT}, NULL, 0, &target));
    functor = bench_functor("void f(double *x) { *x += 1; }", NULL, 0, 0);
    Contender copying[] = {{.name = "ixview", .run = run_assign},
                           {.name = "`memcpy` on each thread", .run = run_memcpy}};
    Contender adding[] = {{.name = "ixview", .run = run_for_each},
                          {.name = "OpenMP SIMD loop", .run = run_adding_loop}};
    Contender summing[] = {{.name = "ixview", .run = run_sum},
                           {.name = "OpenMP SIMD loop", .run = run_summing_loop}};
    for (int k = 0; k < 2; k++) {
        adding[k].run();
        bench_verify(adding[k].name, data, COUNT, COUNT, k + 1);
        copying[k].run();
        bench_verify(copying[k].name, copy, COUNT, COUNT, k + 1);
        summing[k].run();
        bench_require(total == (double)COUNT * (k + 1), "a sum is wrong");
    }
    report("Copy 1e7", threads, 16.0 * COUNT, copying);
    report("`for_each`, 1e7 `+= 1`", threads, 16.0 * COUNT, adding);
    report("Sum of 1e7", threads, 8.0 * COUNT, summing);
    ixv_release(target);
    free(data);
    free(copy);
    ixv_release(array);
    ixv_release(functor);
}

static void measure_sort(const char *threads) {
    bench_check(ixv_wrap(IXV_CPU, 0, rows, IXV_I32, 1, &(int64_t){ROWS}, NULL, 0, &array));
    functor = bench_functor(ROWS_SOURCE, &table, sizeof table, 0);
    Contender pair[] = {{.name = "ixview", .run = run_sort},
                        {.name = ixv_threads() > 1 ? "`__gnu_parallel::stable_sort`" : "`std::stable_sort`",
                         .run = run_stable_sort}};
    for (int k = 0; k < 2; k++) {
        memset(sorted, 0, ROWS * sizeof *sorted);
        pair[k].run();
        rows_verify(&table, sorted, ROWS);
    }
    report("Sort 1e6 rows, many ties", threads, 0, pair);
    ixv_release(array);
    ixv_release(functor);
}

void measure_functors(void) {
    on_one_and_all_threads(measure_elements);
    table = rows_make_table(ROWS, 1000);
    rows = bench_allocate(ROWS * sizeof *rows);
    sorted = bench_allocate(ROWS * sizeof *sorted);
    for (int k = 0; k < ROWS; k++)
        rows[k] = k;
    on_one_and_all_threads(measure_sort);
}
