/* A job for each family of operations. Each checks its results against a plain loop. */
#ifndef TESTS_STRESS_THREADS_JOBS_H
#define TESTS_STRESS_THREADS_JOBS_H

#include "stress/threads/plain.h"

/* What all workers share. Every array is i64, of one length. */
typedef struct Inputs {
    int64_t length;
    int64_t *positions, *numbers; /* on the host: random, and below the length */
    ixv_array *index, *values;    /* the same, on the device */
    ixv_array *prepared;          /* from `index` */
    ixv_table *column;            /* over `values` */
    ixv_functor *shifts[2];       /* with state by value and by reference, which the workers keep replacing */
} Inputs;

/* They are complete on return, and nothing has been compiled for the functors. */
Inputs make_inputs(int32_t device, int64_t length);
void release_inputs(Inputs *inputs);

enum { MOST_HELD = 32 };

/* One thread's own. */
typedef struct Worker {
    const Inputs *inputs;
    ixv_queue *queue;
    int64_t number;
    int64_t operations;      /* calls that were given the queue, so far */
    void (*dispose)(void *); /* takes each handle that a job is done with; NULL for ixv_release */
    void *held[MOST_HELD];
    int held_count;
} Worker;

/* The first CLEAN_JOBS leave no fault in the queue at any time, so workers that share one can run them. */
enum { CLEAN_JOBS = 11, JOBS = 12 };

void run_job(Worker *worker, int job);

#endif
