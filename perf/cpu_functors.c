/* for_each, a sum and a comparator's sort on the CPU. This file is compiled with -O3. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "rows.h"

enum { COUNT = 10000000, ROWS = 1000000, ROUNDS = 21, SORT_ROUNDS = 5 };

static ixv_queue *queue;
static ixv_array *array, *result;
static ixv_functor *functor;
static double *data, total;
static int32_t *rows, *sorted;
static Table table;

static void run_for_each(void) {
    bench_check(ixv_for_each(queue, array, functor, 0, 0));
}

static void run_adding_loop(void) {
    double *restrict values = data;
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
    for (int64_t k = 0; k < COUNT; k++)
        sum += data[k];
    total = sum;
}

static void run_sort(void) {
    bench_check(ixv_sort(queue, array, functor, 0, &result));
    bench_check(ixv_read(queue, result, sorted, ROWS * sizeof *sorted));
    ixv_release(result);
}

/* No two rows are equal, so one comparison serves. */
static int compare_rows(const void *a, const void *b) {
    return f(*(const int32_t *)b, *(const int32_t *)a, &table) ? 1 : -1;
}

static void run_qsort(void) {
    qsort(memcpy(sorted, rows, ROWS * sizeof *rows), ROWS, sizeof *rows, compare_rows);
}

static void report(const char *name, double bytes, Contender *pair, int rounds, double goal) {
    char job[96];
    bench_time(pair, 2, rounds);
    (void)snprintf(job, sizeof job, "%s, %d threads", name, ixv_threads());
    bench_report("CPU", job, bytes, &pair[0], &pair[1], "speed", goal);
}

static void measure_elements(void) {
    data = bench_allocate(COUNT * sizeof *data);
    bench_check(ixv_wrap(IXV_CPU, 0, data, IXV_F64, 1, &(int64_t){COUNT}, NULL, 0, &array));
    functor = bench_functor("void f(double *x) { *x += 1; }", NULL, 0, 0);
    Contender adding[] = {{"ixview", run_for_each, 0}, {"plain -O3 loop", run_adding_loop, 0}};
    Contender summing[] = {{"ixview", run_sum, 0}, {"plain -O3 loop", run_summing_loop, 0}};
    for (int k = 0; k < 2; k++) {
        adding[k].run();
        bench_verify(adding[k].name, data, COUNT, COUNT, k + 1);
        summing[k].run();
        bench_require(total == (double)COUNT * (k + 1), "a sum is wrong");
    }
    report("for_each, 1e7 f64 += 1", 16.0 * COUNT, adding, ROUNDS, 1);
    report("sum of 1e7 f64", 8.0 * COUNT, summing, ROUNDS, 1);
    ixv_release(array);
    ixv_release(functor);
}

static void measure_sort(void) {
    table = rows_make_table(ROWS, 1000);
    rows = bench_allocate(ROWS * sizeof *rows);
    sorted = bench_allocate(ROWS * sizeof *sorted);
    for (int k = 0; k < ROWS; k++)
        rows[k] = k;
    bench_check(ixv_wrap(IXV_CPU, 0, rows, IXV_I32, 1, &(int64_t){ROWS}, NULL, 0, &array));
    functor = bench_functor(ROWS_SOURCE, &table, sizeof table, 0);
    Contender pair[] = {{"ixview", run_sort, 0}, {"qsort", run_qsort, 0}};
    for (int k = 0; k < 2; k++) {
        pair[k].run();
        rows_verify(&table, sorted, ROWS);
    }
    report("sort 1e6 rows, 776-byte comparator", 0, pair, SORT_ROUNDS, 1.5);
    ixv_release(array);
    ixv_release(functor);
}

int main(void) {
    bench_check(ixv_queue_create(IXV_CPU, 0, NULL, &queue));
    measure_elements();
    measure_sort();
    ixv_release(queue);
    return 0;
}
