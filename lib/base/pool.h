/* The process's one pool of threads, started when work first needs it. */
#ifndef BASE_POOL_H
#define BASE_POOL_H

enum { POOL_MAX_THREADS = 1024 };

/* Runs task(argument, 0) on this thread, and at the same time task(argument, k) with distinct k below
 * `threads` on those of the pool that come in time. So a task claims its work from a shared counter, and
 * whoever shows up does all of it. Returns when every call has. All of them share this thread's watch, which
 * it polls while it waits (interrupt.h). */
void pool_run(int threads, void (*task)(void *argument, int worker), void *argument);

/* How many threads work may use, the caller's included. */
int pool_size(void);

/* 0 restores the default. */
void pool_set_size(int threads);

/* How many threads the pool has started. */
int pool_started(void);

#endif
