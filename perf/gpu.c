/* The GPU benchmarks that run from C. An argument names the one group to run. */
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COPY_BYTES = 1 << 30, COPY_ROUNDS = 21 };

Job job;
static char *copy_from, *copy_to;

void job_add(const int64_t *index, int64_t count, uint32_t flags) {
    bench_check(ixv_add_scalar_at(job.queue, IXV_F64, job.data, MAIN_LENGTH, IXV_I64, index, count,
                                  &(double){1.0}, flags | IXV_ONE_BASED));
}

void job_verify(const Contender *contender, int64_t count, double expected) {
    peer_clear(job.data, MAIN_LENGTH * sizeof(double));
    contender->run();
    peer_copy(job.read_back, job.data, MAIN_LENGTH * sizeof(double));
    peer_wait();
    bench_verify(contender->name, job.read_back, MAIN_LENGTH, count, expected);
}

ixv_array *job_wrap(void *data, int32_t dtype, int64_t count) {
    ixv_array *array;
    bench_check(ixv_wrap(IXV_CUDA, 0, data, dtype, 1, &count, NULL, 0, &array));
    return array;
}

void *job_upload(const void *host, size_t size) {
    void *data = peer_allocate(size);
    peer_copy(data, host, size);
    peer_wait();
    return data;
}

static void set_up(void) {
    job.stream = peer_start();
    job.data = peer_allocate(MAIN_LENGTH * sizeof(double));
    job.index = peer_allocate(MAIN_COUNT * sizeof(int64_t));
    job.host_index = calloc(MAIN_COUNT, sizeof(int64_t));
    job.read_back = calloc(MAIN_LENGTH, sizeof(double));
    bench_require(job.host_index && job.read_back, "out of memory");
    for (int64_t k = 0; k < MAIN_COUNT; k++)
        job.host_index[k] = k + 1;
    peer_copy(job.index, job.host_index, MAIN_COUNT * sizeof(int64_t));
    peer_wait();
}

static void run_copy(void) {
    peer_copy(copy_to, copy_from, COPY_BYTES);
    peer_wait();
}

static void measure_copy(void) {
    copy_from = peer_allocate(COPY_BYTES);
    copy_to = peer_allocate(COPY_BYTES);
    for (size_t at = 0; at + MAIN_COUNT * sizeof(int64_t) <= COPY_BYTES; at += MAIN_COUNT * sizeof(int64_t))
        peer_copy(copy_from + at, job.index, MAIN_COUNT * sizeof(int64_t));
    Contender copying = {"cudaMemcpy", run_copy, 0};
    bench_time(&copying, 1, COPY_ROUNDS);
    bench_report(job.device, "copy bandwidth (cudaMemcpy, 1 GiB)", 2.0 * COPY_BYTES, &copying, NULL, "none",
                 0);
}

int main(int argc, char **argv) {
    if (argc > 1 && !strcmp(argv[1], FIRST_CALL_ARGUMENT)) {
        set_up();
        report_own_first_call();
        return 0;
    }
    ixv_error *no_gpu = ixv_device_name(IXV_CUDA, 0, &job.device);
    if (no_gpu) {
        (void)fprintf(stderr, "Skipping the GPU rows: %s\n", ixv_error_message(no_gpu));
        ixv_release(no_gpu);
        return 0;
    }
    set_up();
    bench_check(ixv_queue_create(IXV_CUDA, 0, job.stream, &job.queue));
    const Contender groups[] = {{"copy", measure_copy, 0},         {"main", measure_main_job, 0},
                                {"small", measure_small_calls, 0}, {"first", measure_first_call, 0},
                                {"functors", measure_functors, 0}, {"sorts", measure_sorts, 0},
                                {"filters", measure_filters, 0}};
    for (size_t k = 0; k < sizeof groups / sizeof *groups; k++)
        if (argc == 1 || !strcmp(argv[1], groups[k].name))
            groups[k].run();
    ixv_release(job.queue);
    return 0;
}
