/* Returns from main with live handles, queued work, and other threads in mid-operation.
 * Usage: leave cpu|gpu [functors|nvrtc], or leave first MILLISECONDS, for an exit that long into the
 * process's first compile. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "cuda/nvrtc.h"
#include "stress/threads/jobs.h"

enum { THREADS = 3, LENGTH = 140001, QUEUED_LENGTH = 1 << 18 };

static atomic_int under_way; /* threads that have done each thing once */

static void *work(void *worker) {
    for (int job = 0;; job++) {
        run_job(worker, job % CLEAN_JOBS);
        under_way += job == CLEAN_JOBS - 1;
    }
    return NULL;
}

static void *compile_functors(void *argument) {
    Worker *worker = argument;
    for (int round = 0;; round++) {
        char source[100];
        (void)snprintf(source, sizeof source, "void f(int64_t *x) { *x += %d; }",
                       round * THREADS + (int)worker->number);
        ixv_functor *functor;
        ixv_array *data;
        OK(ixv_functor_create(source, "f", NULL, 0, 0, &functor));
        OK(ixv_copy(worker->queue, worker->inputs->values, &data));
        OK(ixv_for_each(worker->queue, data, functor, 0, 0));
        under_way += round == 0;
    }
    return NULL;
}

/* NVRTC has exit handlers of its own, and needs no GPU. */
static void *call_nvrtc(void *unused) {
    static const char source[] = "extern \"C\" __global__ void f(double *x) { x[threadIdx.x] = sin(*x); }";
    for (int round = 0;; round++) {
        void *cubin = NULL;
        size_t size;
        OK(nvrtc_compile(source, false, 90, &cubin, &size));
        memory_free(cubin);
        under_way += round == 0;
    }
    return unused;
}

/* On a GPU this takes far longer to run than to queue. */
static void queue_work(int32_t device) {
    ixv_queue *queue = new_queue(device);
    ixv_array *zero, *index, *data, *target;
    OK(ixv_range(0, 1, &zero));
    OK(ixv_copy(queue, zero, &data));
    OK(ixv_range(0, device == IXV_CPU ? 1 : QUEUED_LENGTH, &index));
    OK(ixv_view(data, 0, index, IXV_CLIP, &target));
    OK(ixv_update(queue, target, IXV_ADD, index, IXV_ORDERED));
}

/* The last exit handler. The other threads meanwhile meet whatever the earlier ones took down. */
static void linger(void) {
    usleep(100000);
}

static int leave(void) {
    puts("leaving");
    exiting = true;
    return 0;
}

static int leave_during_the_first_compile(long milliseconds) {
    start_thread(call_nvrtc, NULL);
    usleep((useconds_t)(1000 * milliseconds));
    return leave();
}

int main(int argc, char **argv) {
    static Inputs inputs;
    static Worker workers[THREADS];
    CHECK(!atexit(linger));
    if (argc == 3 && !strcmp(argv[1], "first"))
        return leave_during_the_first_compile(strtol(argv[2], NULL, 10));
    int32_t device = device_named(argc, argv);
    void *(*body)(void *) = argc < 3 ? work : strcmp(argv[2], "nvrtc") != 0 ? compile_functors : call_nvrtc;
    inputs = make_inputs(device, LENGTH);
    OK(ixv_set_threads(3));
    for (int k = 0; k < THREADS; k++) {
        workers[k] = (Worker){.inputs = &inputs, .queue = new_queue(device), .number = k};
        start_thread(body, &workers[k]);
    }
    while (under_way < THREADS)
        usleep(1000);
    queue_work(device);
    return leave();
}
