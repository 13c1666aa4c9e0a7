/* Functors whose calls share elements, against a plain loop and one with OpenMP's atomic. */
#include "harness/repeats.h"

#include <string.h>

#include "cpu.h"

enum { ROUNDS = 11 };

static double *data;
static int64_t *indices;
static ixv_array *selected;
static ixv_functor *adding, *changing;

static void run_bulk(void) {
    bench_check(ixv_bulk(queue, 1, &(int64_t){INDEX_COUNT}, NULL, adding, 0, 0));
    bench_check(ixv_sync(queue));
}

static void run_for_each(void) {
    bench_check(ixv_for_each(queue, selected, changing, 0, 0));
    bench_check(ixv_sync(queue));
}

static void run_atomic_loop(void) {
#pragma omp parallel for num_threads(ixv_threads())
    for (int64_t k = 0; k < INDEX_COUNT; k++) {
#pragma omp atomic
        data[indices[k] - 1] += 1;
    }
}

static void run_plain_loop(void) {
    for (int64_t k = 0; k < INDEX_COUNT; k++)
        data[indices[k] - 1] += 1;
}

static void measure(const Repeats *from) {
    double *sums = repeats_draw(from, indices);
    Contender all[] = {{.name = "ixview", .run = run_bulk},
                       {.name = "OpenMP `atomic`", .run = run_atomic_loop},
                       {.name = "ixview", .run = run_for_each},
                       {.name = "serial loop", .run = run_plain_loop}};
    for (int k = 0; k < 4; k++) {
        memset(data, 0, DATA_LENGTH * sizeof *data);
        all[k].run();
        int64_t right = 0;
        for (int64_t at = 0; at < DATA_LENGTH; at++)
            right += data[at] == sums[at];
        bench_require(right == DATA_LENGTH, "a sum is wrong");
    }
    bench_time(all, 4, ROUNDS);
    bench_report(bench_name("`ixv_add` in `bulk`, %s", from->name), 0, &all[0], &all[1], 0);
    bench_report(bench_name("`for_each`, %s", from->name), 0, &all[2], &all[3], 0);
    free(sums);
}

void measure_repeats(void) {
    data = bench_allocate(DATA_LENGTH * sizeof *data);
    indices = bench_allocate(INDEX_COUNT * sizeof *indices);
    ixv_array *arrays[2];
    bench_check(ixv_wrap(IXV_CPU, 0, indices, IXV_I64, 1, &(int64_t){INDEX_COUNT}, NULL, 0, &arrays[0]));
    bench_check(ixv_wrap(IXV_CPU, 0, data, IXV_F64, 1, &(int64_t){DATA_LENGTH}, NULL, 0, &arrays[1]));
    ixv_functor *unbound = bench_functor(ADDING_SOURCE, NULL, 0, 0);
    bench_check(ixv_functor_bind(unbound, 2, arrays, &adding));
    changing = bench_functor(CHANGING_SOURCE, NULL, 0, 0);
    bench_check(ixv_view(arrays[1], 0, arrays[0], IXV_ONE_BASED, &selected));
    for (int k = 0; k < REPEATS; k++)
        measure(&repeats[k]);
    void *handles[] = {selected, changing, adding, unbound, arrays[0], arrays[1]};
    for (size_t k = 0; k < sizeof handles / sizeof *handles; k++)
        ixv_release(handles[k]);
    free(indices);
    free(data);
}
