#include "base/pool.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

#include "base/float_mode.h"
#include "base/interrupt.h"
#include "base/os.h"

/* An idle thread watches this long for the next job before it sleeps: about what waking it would cost. */
static const double SPIN_SECONDS = 100e-6;

typedef struct Pool {
    Lock owner; /* held by the caller whose job is running */
    Lock lock;  /* guards all that follows */
    pthread_cond_t wake, finished;
    int started;
    void (*task)(void *, int);
    void *argument;
    Watch *watch;
    int seats, seated; /* how many threads may join the job, and how many have */
    atomic_int working;
    atomic_uint jobs;
} Pool;

#define POOL_INITIALIZER                                                                       \
    {                                                                                          \
        .owner = LOCK_INITIALIZER, .lock = LOCK_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER, \
        .finished = PTHREAD_COND_INITIALIZER                                                   \
    }

static Pool pool = POOL_INITIALIZER;
static atomic_int size;

static void *serve(void *unused) {
    (void)unused;
    (void)float_mode_reset();
    lock_take(&pool.lock);
    for (;;) {
        while (pool.seated >= pool.seats)
            pthread_cond_wait(&pool.wake, &pool.lock);
        int worker = ++pool.seated;
        unsigned job = pool.jobs;
        pool.working++;
        lock_drop(&pool.lock);

        interrupt_share(pool.watch);
        pool.task(pool.argument, worker);

        lock_take(&pool.lock);
        pool.seats = 0; /* a task returns only when no work is left to claim */
        if (--pool.working == 0)
            pthread_cond_signal(&pool.finished);
        lock_drop(&pool.lock);
        for (double until = os_now() + SPIN_SECONDS; pool.jobs == job && os_now() < until;)
            sched_yield();
        lock_take(&pool.lock);
    }
    return NULL;
}

/* Threads do not survive a fork, and may have held the locks. */
static void forget_threads(void) {
    pool = (Pool)POOL_INITIALIZER;
}

__attribute__((constructor)) static void watch_forks(void) {
    os_in_child(forget_threads);
}

/* If the system refuses a thread, the job runs on fewer. */
static void start_threads(int count) {
    sigset_t blocked, saved;
    sigfillset(&blocked); /* the host program's signals are for its own threads */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &saved);
    for (pthread_t thread; pool.started < count && !pthread_create(&thread, NULL, serve, NULL);
         pool.started++)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
}

static void open_job(int seats, void (*task)(void *, int), void *argument) {
    lock_take(&pool.lock);
    if (pool.started < seats)
        start_threads(seats);
    pool.task = task;
    pool.argument = argument;
    pool.watch = interrupt_watch();
    pool.seats = seats;
    pool.seated = 0;
    pthread_cond_broadcast(&pool.wake);
    lock_drop(&pool.lock);
    pool.jobs++;
}

/* Only this thread can run the interrupt check, and the others' last tasks may be long. The condition's clock
 * can be set back, which would only delay a check. */
static void wait_or_poll(void) {
    enum { SECOND = 1000000000 };
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    long nanoseconds = until.tv_nsec + INTERRUPT_MILLISECONDS * 1000000L;
    until = (struct timespec){until.tv_sec + nanoseconds / SECOND, nanoseconds % SECOND};
    if (!pthread_cond_timedwait(&pool.finished, &pool.lock, &until))
        return;
    lock_drop(&pool.lock);
    interrupt_poll();
    lock_take(&pool.lock);
}

static void close_job(void) {
    for (double until = os_now() + SPIN_SECONDS; pool.working && os_now() < until;)
        sched_yield();
    lock_take(&pool.lock);
    pool.seats = 0;
    while (pool.working)
        wait_or_poll();
    lock_drop(&pool.lock);
}

void pool_run(int threads, void (*task)(void *, int), void *argument) {
    if (threads <= 1 || !lock_try(&pool.owner)) {
        task(argument, 0);
        return;
    }
    open_job(threads - 1, task, argument);
    task(argument, 0);
    close_job();
    lock_drop(&pool.owner);
}

static int default_size(void) {
    long threads = os_number("IXVIEW_THREADS", POOL_MAX_THREADS);
    if (threads)
        return (int)threads;
    int cores = os_cores();
    return cores < POOL_MAX_THREADS ? cores : POOL_MAX_THREADS;
}

int pool_size(void) {
    int threads = size;
    if (threads)
        return threads;
    int fallback = default_size();
    return atomic_compare_exchange_strong(&size, &threads, fallback) ? fallback : threads;
}

void pool_set_size(int threads) {
    size = threads;
}

int pool_started(void) {
    lock_take(&pool.lock);
    int started = pool.started;
    lock_drop(&pool.lock);
    return started;
}
