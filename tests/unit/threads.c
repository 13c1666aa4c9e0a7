/* The library's pool of threads, and callers' own threads. */
#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/pool.h"
#include "support.h"

enum { LARGE = 700001 }; /* enough elements for every thread that these tests ask for */

static int threads_with_setting(const char *setting) {
    setenv("IXVIEW_THREADS", setting, 1);
    OK(ixv_set_threads(0));
    return ixv_threads();
}

CPU_CASE(threads, the_count_comes_from_a_call_or_else_the_environment) {
    CHECK_INT(threads_with_setting("5"), 5);
    OK(ixv_set_threads(3));
    CHECK_INT(ixv_threads(), 3);
    FAILS(ixv_set_threads(-1), IXV_ERROR_ARGUMENT, "`count` is -1");
    FAILS(ixv_set_threads(INT32_MAX), IXV_ERROR_ARGUMENT, "`count` is 2147483647");
    CHECK_INT(ixv_threads(), 3);
    OK(ixv_set_threads(0));
    CHECK_INT(ixv_threads(), 5);
}

CPU_CASE(threads, the_default_is_the_cores_that_the_process_may_use) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(!sched_setaffinity(0, sizeof one, &one));
    const char *unusable[] = {"", "0", "-2", "4x", "many", "99999999999999999999"};
    for (int k = 0; k < COUNT_OF(unusable); k++) {
        note("IXVIEW_THREADS=%s", unusable[k]);
        CHECK_INT(threads_with_setting(unusable[k]), 1);
    }
}

CPU_CASE(threads, only_large_work_starts_the_pool) {
    OK(ixv_set_threads(3));
    ixv_array *x = counting(IXV_F64, 0, SHAPE(10000)), *index = counting(IXV_I64, 0, SHAPE(10000));
    UPDATE(view(x, 0, index, IXV_STRICT), IXV_ADD, x);
    download(unary(IXV_SQRT, x));
    CHECK_INT(pool_started(), 0);
    OK(ixv_set_threads(1));
    ixv_array *large = zeros(IXV_F64, SHAPE(LARGE));
    UPDATE(large, IXV_ADD, large);
    CHECK_INT(pool_started(), 0);
    OK(ixv_set_threads(3));
    UPDATE(large, IXV_ADD, large);
    CHECK_INT(pool_started(), 2);
}

CPU_CASE(threads, a_forked_child_starts_a_pool_of_its_own) {
    OK(ixv_set_threads(3));
    ixv_array *x = zeros(IXV_I32, SHAPE(LARGE)), *one = scalar(IXV_I32, 1);
    UPDATE(x, IXV_ADD, one);
    pid_t child = fork();
    if (child == 0) {
        bool right = pool_started() == 0 && !ixv_update(queue, x, IXV_ADD, one, 0) && pool_started() == 2;
        for (int k = 0; k < LARGE; k++)
            right &= ((int32_t *)ixv_array_data(x))[k] == 2;
        _exit(!right);
    }
    int status;
    CHECK_INT(waitpid(child, &status, 0), child);
    CHECK_INT(status, 0);
}

/* On a GPU the threads pack the host's index. */
static atomic_bool stop_churning;

static void *churn_queues(void *unused) {
    for (ixv_queue *made; !stop_churning && !ixv_queue_create(IXV_CPU, 0, NULL, &made);)
        ixv_release(made);
    return unused;
}

CPU_CASE(threads, a_child_forked_while_another_thread_makes_queues_can_make_one) {
    pthread_t churner;
    CHECK(!pthread_create(&churner, NULL, churn_queues, NULL));
    int status = 0;
    for (int round = 0; round < 100 && !status; round++) {
        pid_t child = fork();
        if (!child) {
            ixv_queue *made;
            alarm(20);
            _exit(ixv_queue_create(IXV_CPU, 0, NULL, &made) != NULL);
        }
        waitpid(child, &status, 0);
    }
    stop_churning = true;
    pthread_join(churner, NULL);
    CHECK_INT(status, 0);
}

CASE(threads, the_callers_rounding_mode_is_ignored_and_kept) {
    OK(ixv_set_threads(4));
    ixv_array *out = zeros(IXV_F64, SHAPE(LARGE)), *sum = binary(IXV_ADD, F64(1), F64(0x1p-60));
    fesetround(FE_UPWARD);
    ixv_error *error = ixv_assign(queue, out, sum, 0);
    volatile double tiny = 0x1p-60, callers_sum = 1 + tiny;
    fesetround(FE_TONEAREST);
    OK(error);
    CHECK(callers_sum > 1);
    const double *values = download(out);
    for (int k = 0; k < LARGE; k++)
        CHECK(values[k] == 1);
}

CASE(threads, any_count_gives_the_same_result_and_fault) {
    enum { EXTENT = 1000, FIRST_BAD = 300007 };
    int64_t *index = host_memory(LARGE * sizeof *index), bad = 0;
    float *gathered = host_memory(LARGE * sizeof *gathered), sums[EXTENT] = {0};
    for (int k = 0; k < LARGE; k++) {
        bool is_bad = k == FIRST_BAD || (k > FIRST_BAD && !random_below(5000));
        index[k] = is_bad ? -k : random_below(EXTENT);
        bad += is_bad;
        if (!is_bad)
            sums[index[k]] += gathered[k] = (float)index[k];
    }
    ixv_array *table = counting(IXV_F32, 0, SHAPE(EXTENT)), *indices = on_host(IXV_I64, SHAPE(LARGE), index);
    const int32_t counts[] = {1, 2, 3, 8};
    for (int k = 0; k < COUNT_OF(counts); k++) {
        note("%d threads", counts[k]);
        OK(ixv_set_threads(counts[k]));
        ixv_array *result = copy(view(table, 0, indices, 0)), *totals = zeros(IXV_F32, SHAPE(EXTENT));
        BAD_INDEX(ixv_sync(queue), .index = -FIRST_BAD, .position = FIRST_BAD, .extent = EXTENT,
                  .count = bad);
        CHECK_BYTES(result, gathered);
        UPDATE(view(totals, 0, indices, IXV_STRICT), IXV_ADD, result);
        BAD_INDEX(ixv_sync(queue), .index = -FIRST_BAD, .position = FIRST_BAD, .extent = EXTENT,
                  .count = bad);
        UPDATE(view(totals, 0, indices, IXV_SKIP), IXV_ADD, result);
        CHECK_BYTES(totals, sums);
    }
    OK(ixv_set_threads(0));
}

enum { CALLERS = 4, ROUNDS = 25 };

typedef struct Caller {
    ixv_queue *queue;
    ixv_array *dst, *src; /* with no `dst`, it only waits */
    int faults, errors;
} Caller;

static void *call_repeatedly(void *argument) {
    Caller *caller = argument;
    for (int round = 0; round < ROUNDS; round++) {
        ixv_error *error =
            caller->dst ? ixv_update(caller->queue, caller->dst, IXV_ADD, caller->src, 0) : NULL;
        error = error ? error : ixv_sync(caller->queue);
        caller->faults += ixv_error_code(error) == IXV_FAULT_BOUNDS;
        caller->errors += error && ixv_error_code(error) != IXV_FAULT_BOUNDS;
        ixv_release(error);
    }
    return NULL;
}

/* Returns how many faults they received in all. */
static int run_callers(Caller *callers) {
    pthread_t threads[CALLERS];
    int started = 0, faults = 0, errors = 0;
    while (started < CALLERS && !pthread_create(&threads[started], NULL, call_repeatedly, &callers[started]))
        started++;
    for (int k = 0; k < started; k++) {
        pthread_join(threads[k], NULL);
        faults += callers[k].faults;
        errors += callers[k].errors;
    }
    CHECK_INT(started, CALLERS);
    CHECK_INT(errors, 0);
    return faults;
}

CASE(threads, callers_may_share_a_queue) {
    ixv_array *x = I64(0, 0);
    Caller callers[CALLERS];
    for (int k = 0; k < CALLERS; k++)
        callers[k] = (Caller){.queue = queue, .dst = x, .src = I64(1, k)};
    CHECK_INT(run_callers(callers), 0);
    CHECK_VALUES(x, CALLERS * ROUNDS, ROUNDS * (0 + 1 + 2 + 3));
}

CASE(threads, only_one_caller_receives_a_fault) {
    Caller callers[CALLERS] = {{.queue = queue}, {.queue = queue}, {.queue = queue}, {.queue = queue}};
    copy(view(F64(0), 0, I64(1), 0));
    CHECK_INT(run_callers(callers), 1);
}

CASE(threads, callers_with_their_own_queues_share_the_pool_but_no_faults) {
    enum { COUNT = 150000 };
    OK(ixv_set_threads(3));
    Caller callers[CALLERS];
    for (int k = 0; k < CALLERS; k++)
        callers[k] = (Caller){.queue = new_queue(device, NULL),
                              .dst = zeros(IXV_I32, SHAPE(COUNT)),
                              .src = view(I32(1), 0, I64(k % 2), 0)};
    run_callers(callers);
    OK(ixv_set_threads(0));
    for (int k = 0; k < CALLERS; k++) {
        CHECK_INT(callers[k].faults, k % 2 ? ROUNDS : 0);
        const int32_t *sums = download(callers[k].dst);
        for (int at = 0; at < COUNT; at++)
            CHECK_INT(sums[at], k % 2 ? 0 : ROUNDS);
    }
}

GPU_TEST(threads)
