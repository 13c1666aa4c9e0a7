/* A million mixed operations, with faults and refusals among them, leave memory flat. Usage: memory cpu|gpu
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "cuda/gpu.h"
#include "stress/threads/jobs.h"

enum {
    OPERATIONS = 1000000,
    WARM_UP = OPERATIONS / 20,
    LENGTH = 100,
    BURST = 50,
    MIB = 1 << 20,
    USED_MEMORY_NOW = 7, /* CU_MEMPOOL_ATTR_USED_MEM_CURRENT */
};

typedef struct Usage {
    int64_t blocks, resident; /* on the host: the library's own allocations, and the bytes of the process */
    int64_t pooled, taken;    /* on a GPU: bytes of the library's pool, and of the whole device */
} Usage;

static int64_t resident_bytes(void) {
    char line[200], *second;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fgets(line, sizeof line, file) && !fclose(file));
    (void)strtoll(line, &second, 10);
    return strtoll(second, NULL, 10) * sysconf(_SC_PAGESIZE);
}

/* Calls a function of the driver that the library has no use for. */
#define CALL(name, types, ...) \
    CHECK(!((CUresult(*) types)os_find_function(library, #name))(__VA_ARGS__)) /* NOLINT */

static void measure_gpu(Usage *usage) {
    const char *why;
    void *library = os_open_library("libcuda.so.1", &why);
    Gpu *gpu = NULL;
    Scope scope;
    size_t available = 0, total = 0;
    OK(gpu_find(0, &gpu));
    OK(gpu_enter(gpu, false, &scope));
    CALL(cuCtxSynchronize, (void), );
    if (gpu->pool)
        CALL(cuMemPoolGetAttribute, (CUmemoryPool, int, void *), gpu->pool, USED_MEMORY_NOW, &usage->pooled);
    CALL(cuMemGetInfo_v2, (size_t *, size_t *), &available, &total);
    OK(gpu_leave(&scope, NULL));
    usage->taken = (int64_t)(total - available);
}

static Usage measure(int32_t device, ixv_queue *queue) {
    OK(ixv_sync(queue));
    Usage usage = {.blocks = memory_live_blocks(), .resident = resident_bytes()};
    if (device == IXV_CUDA)
        measure_gpu(&usage);
    return usage;
}

/* Statements that nothing waits for, under changing labels, with their handles released at once. */
static void run_burst(Worker *worker) {
    const Inputs *in = worker->inputs;
    ixv_array *sums;
    OK(ixv_copy(worker->queue, in->values, &sums));
    for (int k = 0; k < BURST; k++) {
        ixv_array *target, *step;
        OK(ixv_queue_set_label(worker->queue, k % 2 ? "odd" : "even"));
        OK(ixv_view(sums, 0, k % 2 ? in->index : in->prepared, 0, &target));
        OK(ixv_scalar(IXV_I64, &(int64_t){1}, &step));
        OK(ixv_update(worker->queue, target, IXV_ADD, in->values, 0));
        OK(ixv_update(worker->queue, sums, IXV_ADD, step, 0));
        OK(ixv_update(worker->queue, target, IXV_SUBTRACT, in->values, 0));
        ixv_release(target);
        ixv_release(step);
    }
    int64_t actual[LENGTH];
    OK(ixv_read(worker->queue, sums, actual, sizeof actual));
    for (int k = 0; k < LENGTH; k++)
        CHECK(actual[k] == in->numbers[k] + BURST);
    ixv_release(sums);
    worker->operations += 3 * BURST + 2;
}

/* One job in each round has a queue that lives no longer than the job. */
static void run_until(int32_t device, Worker *worker, int64_t operations) {
    for (int round = 0; worker->operations < operations; round++) {
        for (int job = 0; job < JOBS; job++)
            run_job(worker, job);
        run_burst(worker);
        Worker brief = {.inputs = worker->inputs};
        OK(ixv_queue_create(device, 0, NULL, &brief.queue));
        run_job(&brief, round % JOBS);
        ixv_release(brief.queue);
        worker->operations += brief.operations;
    }
}

int main(int argc, char **argv) {
    int32_t device = device_named(argc, argv);
    skip_without(device);
    Inputs inputs = make_inputs(device, LENGTH);
    Worker worker = {.inputs = &inputs, .queue = new_queue(device)};
    run_until(device, &worker, WARM_UP);
    Usage before = measure(device, worker.queue);
    run_until(device, &worker, WARM_UP + OPERATIONS);
    Usage after = measure(device, worker.queue);
    printf("A million operations on the %s: %+" PRId64 " blocks, %+" PRId64 " bytes resident, %+" PRId64
           " in the GPU's pool, %+" PRId64 " on the GPU.\n",
           argv[1], after.blocks - before.blocks, after.resident - before.resident,
           after.pooled - before.pooled, after.taken - before.taken);
    (void)fflush(stdout);

    /* Each job runs over 4,000 times, so one that leaked anything of ours would pass these by far. The
     * device's own count moves in steps of 32 MiB. */
    CHECK(after.blocks - before.blocks <= 32);
    CHECK(after.pooled - before.pooled <= 16 << 10);
    CHECK(after.resident - before.resident <= (device == IXV_CPU ? 1 : 8) * MIB);
    CHECK(after.taken - before.taken <= 32 * MIB);
    return 0;
}
