/* The main job on the CPU, against a plain unchecked loop. This file is compiled with -O3. */
#include <stdlib.h>
#include <string.h>

#include "bench.h"

enum { ROUNDS = 61 };

static double *data, *copy;
static int64_t *indices;
static ixv_queue *queue;

static void run_plain_loop(void) {
    double *restrict values = data;
    const int64_t *restrict index = indices;
    for (int64_t k = 0; k < MAIN_COUNT; k++)
        values[index[k] - 1] += 1.0;
}

static void run_checked(void) {
    bench_check(ixv_add_scalar_at(queue, IXV_F64, data, MAIN_LENGTH, IXV_I64, indices, MAIN_COUNT,
                                  &(double){1.0}, IXV_ONE_BASED));
    bench_check(ixv_sync(queue));
}

static void run_copy(void) {
    memcpy(copy, data, MAIN_LENGTH * sizeof *data);
}

int main(void) {
    data = calloc(MAIN_LENGTH, sizeof *data);
    copy = calloc(MAIN_LENGTH, sizeof *copy);
    indices = calloc(MAIN_COUNT, sizeof *indices);
    bench_require(data && copy && indices, "out of memory");
    for (int64_t k = 0; k < MAIN_COUNT; k++)
        indices[k] = k + 1;
    bench_check(ixv_queue_create(IXV_CPU, 0, NULL, &queue));

    Contender contenders[] = {{"ixview", run_checked, 0}, {"plain -O3 loop", run_plain_loop, 0}};
    for (int k = 0; k < 2; k++) {
        memset(data, 0, MAIN_LENGTH * sizeof *data);
        contenders[k].run();
        bench_verify(contenders[k].name, data, MAIN_LENGTH, MAIN_COUNT, 1);
    }
    Contender copying = {"memcpy", run_copy, 0};
    bench_time(&copying, 1, ROUNDS / 4);
    bench_verify(copying.name, copy, MAIN_LENGTH, MAIN_COUNT, 1);
    bench_report("CPU", "copy bandwidth (memcpy, one thread)", 16.0 * MAIN_LENGTH, &copying, NULL, "none", 0);

    bench_time(contenders, 2, ROUNDS);
    bench_report("CPU", "main job, checked", 24.0 * MAIN_COUNT, &contenders[0], &contenders[1], "speed",
                 0.95);
    ixv_release(queue);
    return 0;
}
