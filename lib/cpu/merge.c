/* Rounds double the length of the sorted runs, and go back and forth between two places. A task makes the
 * first rounds of one chunk while the cache holds it; after that, a task is one pair of runs. */
#include "cpu/merge.h"

#include "base/pool.h"
#include "cpu/caller.h"

enum { CHUNK_ROUNDS = 14 };

/* For a host function, `state` is its Caller. */
static int ask_host(ixv_merging *job, const char *a, const char *b) {
    Caller *caller = (Caller *)job->state;
    char less = 0;
    int64_t resume;
    caller_run(caller, (const char *[]){a, b}, &less, 0, 1, &resume);
    job->trouble = caller->trouble;
    return less != 0;
}

#define IXV_KEY_SIZE ((int64_t)job->key_size)
#define IXV_BEFORE(a, b) ask_host(job, a, b)
#include "cpu/merge_template.h"

typedef struct Rounds {
    const MergeSort *sort;
    int first, end, total; /* those that each task makes, and all that there are */
    atomic_int_least64_t claimed;
    Lock lock; /* guards `faults` */
    Faults faults;
} Rounds;

static void run_task(const Rounds *rounds, Caller *caller, ixv_merging *job) {
    const MergeSort *sort = rounds->sort;
    for (int round = rounds->first; round < rounds->end; round++) {
        int to = (rounds->total - 1 - round) % 2;
        job->keys = round ? sort->keys_out[!to] : sort->keys.data;
        job->values = round ? sort->values_out[!to] : NULL;
        job->keys_out = sort->keys_out[to];
        job->values_out = sort->values_out[to];
        job->width = (int64_t)1 << round;
        job->state = call_is_host(sort->less) ? caller : sort->less->state;
        if (call_is_host(sort->less))
            ixv_merge_runs(job);
        else
            ((const Compiled *)sort->less->loaded)->merge(job);
    }
}

static void work(void *argument, int worker) {
    (void)worker;
    Rounds *rounds = argument;
    const MergeSort *sort = rounds->sort;
    Caller caller;
    caller_start(&caller, sort->less);
    int64_t count = (int64_t)sort->keys.count, length = (int64_t)1 << rounds->end;
    for (int64_t begin; (begin = atomic_fetch_add(&rounds->claimed, length)) < count;) {
        ixv_merging job = {.begin = begin,
                           .end = count - begin < length ? count : begin + length,
                           .key_size = sort->keys.size,
                           .value_size = sort->value_size,
                           .descending = sort->descending,
                           .words = caller.words};
        run_task(rounds, &caller, &job);
        if (!job.trouble.kind)
            continue;
        lock_take(&rounds->lock);
        faults_add_trouble(&rounds->faults, job.trouble, (u64)begin);
        lock_drop(&rounds->lock);
    }
}

void merge_sort(const MergeSort *sort, Faults *faults) {
    Rounds rounds = {
        .sort = sort, .total = 64 - __builtin_clzll((sort->keys.count - 1) | 1), .lock = LOCK_INITIALIZER};
    while (rounds.end < rounds.total && !rounds.faults.count) {
        rounds.first = rounds.end;
        rounds.end = rounds.first                  ? rounds.first + 1
                     : rounds.total < CHUNK_ROUNDS ? rounds.total
                                                   : CHUNK_ROUNDS;
        rounds.claimed = 0;
        u64 tasks = call_is_host(sort->less) ? 1 : spans_of(sort->keys.count, (u64)1 << rounds.end);
        pool_run(tasks < (u64)pool_size() ? (int)tasks : pool_size(), work, &rounds);
    }
    *faults = rounds.faults;
}
