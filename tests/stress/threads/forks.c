/* Forks while other threads are at work. Usage: forks cpu|gpu */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/memory.h"
#include "base/os.h"
#include "stress/threads/jobs.h"

enum {
    THREADS = 3,
    LARGE = 140001, /* enough for the pool to share */
    SMALL = 301,
    PATIENCE_SECONDS = 60, /* only so that a hang ends */
};

static int32_t device;
static Inputs large, small;
static Worker workers[THREADS];
static ixv_queue *idle_queue;
static atomic_bool stop;

static void run_every_job(const Inputs *inputs, int32_t where) {
    Worker worker = {.inputs = inputs, .queue = new_queue(where)};
    for (int job = 0; job < JOBS; job++)
        run_job(&worker, job);
    ixv_release(worker.queue);
}

static void run_every_job_afresh(int32_t where) {
    Inputs inputs = make_inputs(where, SMALL);
    run_every_job(&inputs, where);
    release_inputs(&inputs);
}

static pid_t start_child(void (*body)(void)) {
    pid_t child = fork();
    CHECK(child >= 0);
    if (child)
        return child;
    alarm(PATIENCE_SECONDS);
    body();
    exit(0);
}

static void wait_for_child(pid_t child) {
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    CHECK(!WIFSIGNALED(status) || WTERMSIG(status) != SIGALRM); /* it hung */
    CHECK(status == 0);
}

/* ---- Children ---- */

static void use_the_gpu(void) {
    skip_without(IXV_CUDA);
    run_every_job_afresh(IXV_CUDA);
}

/* The workers' queues were in mid-operation, and their threads are gone. */
static void release_what_was_inherited(void) {
    for (int k = 0; k < THREADS; k++)
        ixv_release(workers[k].queue);
    ixv_release(idle_queue);
    release_inputs(&large);
    release_inputs(&small);
}

static void use_the_cpu_and_what_was_inherited(void) {
    run_every_job(&small, IXV_CPU);
    run_job(&(Worker){.inputs = &large, .queue = idle_queue}, 1);
    release_what_was_inherited();
    run_every_job_afresh(IXV_CPU);
}

static void be_refused_the_gpu_and_use_the_cpu(void) {
    ixv_queue *queue;
    ixv_array *copy;
    FAILS(ixv_queue_create(IXV_CUDA, 0, NULL, &queue), IXV_ERROR_DEVICE, "forked");
    FAILS(ixv_copy(idle_queue, small.values, &copy), IXV_ERROR_DEVICE, "forked");
    FAILS(ixv_sync(idle_queue), IXV_ERROR_DEVICE, "forked");
    release_what_was_inherited();
    run_every_job_afresh(IXV_CPU);
    _exit(0); /* the driver's own exit handlers are not meant for a child */
}

/* ---- Forking while another thread is in the dynamic loader ---- */

/* As it is loaded and as it is unloaded, it writes to a pipe and then pauses under the lock that glibc takes
 * to change its list of libraries. It does so only in the parent. */
#define SLOW_LIBRARY                                                                          \
    "#define _GNU_SOURCE\n#include <link.h>\n#include <unistd.h>\n"                           \
    "static int nap(struct dl_phdr_info *i, size_t s, void *p) { write(%d, \"\", 1); return " \
    "!usleep(50000); }"                                                                       \
    "__attribute__((constructor, destructor)) static void f(void) { if (getpid() == %d) "     \
    "dl_iterate_phdr(nap, 0); }"

static void *image;
static size_t image_size;

static void *load(void *unused) {
    void *library = unused;
    OK(compiler_load(image, image_size, &library));
    return library;
}

static void *unload(void *library) {
    os_close_library(library);
    return NULL;
}

static void load_and_unload(void) {
    unload(load(NULL));
}

static void a_child_can_load_code_though_its_parent_was_loading_or_unloading(void) {
    int ends[2];
    char source[400], byte;
    CHECK(!pipe(ends));
    (void)snprintf(source, sizeof source, SLOW_LIBRARY, ends[1], getpid());
    OK(compiler_build(source, (const char *[]){NULL}, &image, &image_size));
    void *library = NULL;
    for (int k = 0; k < 2; k++) {
        pthread_t thread = start_thread(k ? unload : load, library);
        CHECK(read(ends[0], &byte, 1) == 1);
        wait_for_child(start_child(load_and_unload));
        pthread_join(thread, &library);
    }
    memory_free(image);
}

/* ---- Parents ---- */

static void a_child_can_use_the_gpu_if_its_parent_has_not(void) {
    run_every_job_afresh(IXV_CPU);
    wait_for_child(start_child(use_the_gpu));
}

static void *work(void *argument) {
    Worker *worker = argument;
    for (int job = 0; !stop; job++)
        run_job(worker, job % JOBS);
    return NULL;
}

/* The first children are forked close together, while the workers are still compiling. */
static void children_of_a_busy_parent_work_and_so_does_the_parent(void) {
    enum { EARLY = 3 };
    void (*body)(void) =
        device == IXV_CPU ? use_the_cpu_and_what_was_inherited : be_refused_the_gpu_and_use_the_cpu;
    OK(ixv_set_threads(3));
    large = make_inputs(device, LARGE);
    small = make_inputs(device, SMALL);
    idle_queue = new_queue(device);
    pthread_t threads[THREADS];
    for (int k = 0; k < THREADS; k++) {
        workers[k] = (Worker){.inputs = k ? &small : &large, .queue = new_queue(device), .number = k};
        threads[k] = start_thread(work, &workers[k]);
    }
    pid_t early[EARLY];
    for (int k = 0; k < EARLY; k++) {
        usleep(5000);
        early[k] = start_child(body);
    }
    for (int k = 0; k < EARLY; k++)
        wait_for_child(early[k]);
    for (int k = 0; k < (device == IXV_CPU ? 60 : 5); k++)
        wait_for_child(start_child(body));
    stop = true;
    for (int k = 0; k < THREADS; k++)
        pthread_join(threads[k], NULL);
    run_every_job(&small, device);
}

int main(int argc, char **argv) {
    device = device_named(argc, argv);
    if (device == IXV_CUDA)
        a_child_can_use_the_gpu_if_its_parent_has_not();
    else
        a_child_can_load_code_though_its_parent_was_loading_or_unloading();
    skip_without(device);
    children_of_a_busy_parent_work_and_so_does_the_parent();
    printf("Children forked beside work on the %s behaved.\n", argv[1]);
    return 0;
}
