/* Many threads at once, on one queue and on many. Usage: races cpu|gpu */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "stress/threads/jobs.h"

enum {
    THREADS = 4,
    LARGE = 140001, /* enough for the pool to share */
    SMALL = 301,    /* so that most of the time is spent in what threads have in common */
    ROUNDS = 20,
};

static int32_t device;
static pthread_barrier_t start;

/* ---- Handles pass through here, so that most are released by a thread that did not make them. ---- */

static void release_elsewhere(void *handle) {
    static _Atomic(void *) waiting[16];
    static atomic_uint turn;
    unsigned slot = atomic_fetch_add_explicit(&turn, 1, memory_order_relaxed) % 16;
    ixv_release(atomic_exchange(&waiting[slot], handle));
}

/* ---- Every job ---- */

typedef struct Racer {
    Worker worker; /* with no queue, it makes one for each round */
    int rounds;
} Racer;

/* In the first round all take the jobs in one order, so that their first compiles coincide. */
static void *run_rounds(void *argument) {
    Racer *racer = argument;
    Worker *worker = &racer->worker;
    bool own_queue = !worker->queue;
    int jobs = own_queue ? JOBS : CLEAN_JOBS;
    pthread_barrier_wait(&start);
    for (int round = 0; round < racer->rounds; round++) {
        if (own_queue)
            worker->queue = new_queue(device);
        for (int k = 0; k < jobs; k++) {
            OK(ixv_set_threads(2 + (int32_t)(worker->number + k) % 3));
            if (!own_queue)
                OK(ixv_queue_set_label(worker->queue, k % 2 ? "odd" : "even"));
            run_job(worker, (k + round * (int)worker->number) % jobs);
        }
        if (own_queue)
            release_elsewhere(worker->queue);
    }
    return NULL;
}

static void race(ixv_queue *shared, int64_t length, int rounds) {
    Inputs inputs = make_inputs(device, length);
    Racer racers[THREADS];
    pthread_t threads[THREADS];
    for (int k = 0; k < THREADS; k++) {
        racers[k] =
            (Racer){{.inputs = &inputs, .queue = shared, .number = k, .dispose = release_elsewhere}, rounds};
        threads[k] = start_thread(run_rounds, &racers[k]);
    }
    for (int k = 0; k < THREADS; k++)
        pthread_join(threads[k], NULL);
    release_inputs(&inputs);
}

static void threads_with_their_own_queues_get_their_own_results_and_faults(void) {
    race(NULL, SMALL, ROUNDS);
    race(NULL, LARGE, 1);
    CHECK(device != IXV_CPU || pool_started() > 0);
}

static void threads_that_share_a_queue_get_their_own_results(void) {
    ixv_queue *queue = new_queue(device);
    race(queue, SMALL, ROUNDS);
    race(queue, LARGE, 1);
    OK(ixv_sync(queue));
    ixv_release(queue);
}

/* ---- Faults in a shared queue ---- */

enum { ATTEMPTS = 500 };

typedef struct Tally {
    ixv_queue *queue;
    ixv_array *target, *one; /* the target has one good index and one bad */
    atomic_int_least64_t faults, dropped;
} Tally;

static void count_fault(Tally *tally, ixv_error *fault) {
    if (!fault)
        return;
    CHECK(ixv_error_index(fault) == 7 && ixv_error_position(fault) == 1 && ixv_error_count(fault) == 1);
    CHECK(!strncmp(ixv_error_label(fault), "attempt ", 8));
    tally->faults++;
    tally->dropped += ixv_error_dropped(fault);
    release_elsewhere(fault);
}

static void *fault_repeatedly(void *argument) {
    Tally *tally = argument;
    pthread_barrier_wait(&start);
    for (int k = 0; k < ATTEMPTS; k++) {
        char label[32];
        (void)snprintf(label, sizeof label, "attempt %d", k);
        OK(ixv_queue_set_label(tally->queue, label));
        OK(ixv_update(tally->queue, tally->target, IXV_ADD, tally->one, 0));
        if (k % 3)
            count_fault(tally, k % 3 == 1 ? ixv_poll(tally->queue) : ixv_sync(tally->queue));
    }
    return NULL;
}

static void each_operation_on_a_shared_queue_is_reported_once_as_a_fault_or_as_dropped(void) {
    Tally tally = {.queue = new_queue(device)};
    ixv_array *zero, *counter, *index;
    OK(ixv_range(0, 1, &zero));
    OK(ixv_copy(tally.queue, zero, &counter));
    int64_t positions[] = {0, 7}, done;
    OK(ixv_wrap(IXV_CPU, 0, positions, IXV_I64, 1, &(int64_t){2}, NULL, 0, &index));
    OK(ixv_view(counter, 0, index, 0, &tally.target));
    OK(ixv_scalar(IXV_I64, &(int64_t){1}, &tally.one));
    pthread_t threads[THREADS];
    for (int k = 0; k < THREADS; k++)
        threads[k] = start_thread(fault_repeatedly, &tally);
    for (int k = 0; k < THREADS; k++)
        pthread_join(threads[k], NULL);
    count_fault(&tally, ixv_sync(tally.queue));
    OK(ixv_read(tally.queue, counter, &done, sizeof done));
    CHECK(done == tally.faults && tally.faults + tally.dropped == THREADS * ATTEMPTS);
    void *handles[] = {tally.queue, tally.target, tally.one, zero, counter, index};
    for (size_t k = 0; k < sizeof handles / sizeof *handles; k++)
        ixv_release(handles[k]);
}

/* ---- One block ---- */

typedef struct Shared {
    ixv_queue *queue;
    ixv_fused *block;
    ixv_array *target, *one;
    atomic_int added;
} Shared;

/* Whichever thread is first to run the block seals it, while others are still adding to it. */
static void *add_and_run(void *argument) {
    Shared *shared = argument;
    const char *text;
    pthread_barrier_wait(&start);
    for (int k = 0; k < ROUNDS; k++) {
        OK(ixv_fused_set_label(shared->block, k % 2 ? "odd" : "even"));
        ixv_error *error = ixv_fused_update(shared->block, shared->target, IXV_ADD, shared->one, 0);
        shared->added += !error;
        if (error)
            FAILS(error, IXV_ERROR_ARGUMENT, "takes no more statements");
        OK(ixv_fused_run(shared->queue, shared->block));
        OK(ixv_fused_describe(shared->queue, shared->block, &text));
        CHECK(strstr(text, "in 1 kernel"));
    }
    return NULL;
}

/* On the CPU, it is compiled, and the pool's threads take turns at the target. */
static void threads_build_and_run_one_block(void) {
    CHECK(!setenv("IXVIEW_COMPILE", "always", 1) && !setenv("IXVIEW_PATH", "owned", 1));
    Shared shared = {.queue = new_queue(device)};
    CHECK(!unsetenv("IXVIEW_COMPILE") && !unsetenv("IXVIEW_PATH"));
    enum { UPDATES = 20000 };
    ixv_array *zero, *zeros, *counter, *index;
    OK(ixv_range(0, 1, &zero));
    OK(ixv_broadcast(zero, 1, &(int64_t){UPDATES}, &zeros));
    OK(ixv_copy(shared.queue, zeros, &index));
    OK(ixv_copy(shared.queue, zero, &counter));
    OK(ixv_view(counter, 0, index, 0, &shared.target));
    OK(ixv_scalar(IXV_I64, &(int64_t){1}, &shared.one));
    OK(ixv_fused_create(&shared.block));
    OK(ixv_fused_update(shared.block, shared.target, IXV_ADD, shared.one, 0));
    pthread_t threads[THREADS];
    for (int k = 0; k < THREADS; k++)
        threads[k] = start_thread(add_and_run, &shared);
    for (int k = 0; k < THREADS; k++)
        pthread_join(threads[k], NULL);
    int64_t done;
    OK(ixv_read(shared.queue, counter, &done, sizeof done));
    CHECK(done == (int64_t)(1 + shared.added) * THREADS * ROUNDS * UPDATES);
    void *handles[] = {shared.queue, shared.block, shared.target, shared.one, zero, zeros, counter, index};
    for (size_t k = 0; k < sizeof handles / sizeof *handles; k++)
        ixv_release(handles[k]);
}

int main(int argc, char **argv) {
    device = device_named(argc, argv);
    skip_without(device);
    CHECK(!pthread_barrier_init(&start, NULL, THREADS));
    threads_with_their_own_queues_get_their_own_results_and_faults();
    threads_that_share_a_queue_get_their_own_results();
    each_operation_on_a_shared_queue_is_reported_once_as_a_fault_or_as_dropped();
    threads_build_and_run_one_block();
    printf("%d threads got the right results on the %s.\n", THREADS, argv[1]);
    return 0;
}
