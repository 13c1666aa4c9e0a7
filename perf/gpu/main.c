/* The GPU benchmarks that run from C. */
#include "gpu.h"

#include <stdlib.h>
#include <string.h>

Job job;

void job_add(const int64_t *index, int64_t count, uint32_t flags) {
    bench_check(ixv_add_scalar_at(job.queue, IXV_F64, job.data, DATA_LENGTH, IXV_I64, index, count,
                                  &(double){1.0}, flags | IXV_ONE_BASED));
}

void job_verify(const Contender *contender, int64_t count, double expected) {
    peer_clear(job.data, DATA_LENGTH * sizeof(double));
    contender->run();
    peer_copy(job.read_back, job.data, DATA_LENGTH * sizeof(double));
    peer_wait();
    bench_verify(contender->name, job.read_back, DATA_LENGTH, count, expected);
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
    job.data = peer_allocate(DATA_LENGTH * sizeof(double));
    job.index = peer_allocate(INDEX_COUNT * sizeof(int64_t));
    job.host_index = calloc(INDEX_COUNT, sizeof(int64_t));
    job.read_back = calloc(DATA_LENGTH, sizeof(double));
    bench_require(job.host_index && job.read_back, "out of memory");
    for (int64_t k = 0; k < INDEX_COUNT; k++)
        job.host_index[k] = k + 1;
    peer_copy(job.index, job.host_index, INDEX_COUNT * sizeof(int64_t));
    peer_wait();
}

int main(int argc, char **argv) {
    set_up();
    if (argc > 1 && !strcmp(argv[1], FIRST_CALL_ARGUMENT)) {
        report_own_first_call();
        return 0;
    }
    bench_check(ixv_queue_create(IXV_CUDA, 0, job.stream, &job.queue));
    const Group groups[] = {{"gpu-increment", measure_increments},    {"gpu-modes", measure_modes},
                            {"gpu-small-calls", measure_small_calls}, {"gpu-functors", measure_functors},
                            {"gpu-state", measure_state_passing},     {"gpu-sorts", measure_sorts},
                            {"gpu-filters", measure_filters},         {"gpu-strings", measure_strings},
                            {"gpu-repeats", measure_repeats}};
    bench_run(groups, sizeof groups / sizeof *groups, argc, argv);
    ixv_release(job.queue);
    return 0;
}
