/* A stable merge sort by a functor. Rounds double the length of the sorted runs, and go back and forth
 * between two places. A task makes the first rounds of one chunk while the cache holds it; after that, a task
 * is one pair of runs, or a piece of one once there are too few pairs for the threads. */
#include "base/interrupt.h"
#include "base/pool.h"
#include "cpu/caller.h"
#include "cpu/primitives.h"

enum { CHUNK_ROUNDS = 14, TASKS_FOR_A_THREAD = 4, MAX_PIECES = 256 };

/* The most keys that are merged between two polls for an interrupt. Cutting them off adds 15 comparisons. */
enum { STRETCH = 1 << 15 };

/* For a host function, `state` is its Caller. */
static int ask_host(ixv_merging *job, const char *a, const char *b) {
    Caller *caller = (Caller *)job->state;
    char less = 0;
    int64_t resume;
    caller_run(caller, (const char *[]){a, b}, &less, 0, 1, &resume);
    job->failure = caller->failure;
    return less != 0;
}

#define IXV_KEY_SIZE ((int64_t)job->key_size)
#define IXV_BEFORE(a, b) ask_host(job, a, b)
#include "cpu/merge_template.h"

typedef struct Rounds {
    const MergeSort *sort;
    int first, end, total; /* those that each task makes, and all that there are */
    int64_t pairs, cuts;   /* of runs in the last of those; and how many pieces each is in, or 1 */
    ixv_piece pieces[MAX_PIECES];
    atomic_int_least64_t claimed;
    Lock lock; /* guards `faults` */
    Faults faults;
} Rounds;

/* Which of the two places a round writes to. */
static int side_of(const Rounds *rounds, int round) {
    return (rounds->total - 1 - round) % 2;
}

/* Takes the first `count` keys of a merge from `rest`. Whatever the comparator says, each key is in one
 * piece. */
static ixv_piece cut_piece(const Rounds *rounds, Caller *caller, ixv_piece *rest, int64_t count,
                           ixv_failure *failure) {
    const MergeSort *sort = rounds->sort;
    const char *keys = sort->keys_out[!side_of(rounds, rounds->first)];
    int64_t low = count - lesser(count, rest->right_end - rest->right),
            high = lesser(count, rest->left_end - rest->left);
    while (low < high) {
        int64_t probe = low + (high - low) / 2, resume;
        const char *a = keys + (rest->left + probe) * sort->keys.size,
                   *b = keys + (rest->right + count - 1 - probe) * sort->keys.size;
        char overtakes = 0;
        if (!caller_run(caller, (const char *[]){sort->descending ? a : b, sort->descending ? b : a},
                        &overtakes, 0, 1, &resume) &&
            !failure->kind)
            *failure = caller->failure;
        if (overtakes)
            high = probe;
        else
            low = probe + 1;
    }
    ixv_piece piece = {rest->left, rest->left + low, rest->right, rest->right + count - low, rest->to};
    *rest = (ixv_piece){piece.left_end, rest->left_end, piece.right_end, rest->right_end, rest->to + count};
    return piece;
}

static ixv_piece whole_pair(const Rounds *rounds, int64_t pair) {
    int64_t count = (int64_t)rounds->sort->keys.count, width = (int64_t)1 << rounds->first;
    int64_t begin = 2 * pair * width, middle = lesser(begin + width, count);
    return (ixv_piece){begin, middle, middle, lesser(middle + width, count), begin};
}

static int64_t length_of(ixv_piece piece) {
    return piece.left_end - piece.left + piece.right_end - piece.right;
}

static void cut_pairs(Rounds *rounds) {
    Caller caller;
    caller_start(&caller, rounds->sort->less);
    ixv_failure failure = {0};
    for (int64_t pair = 0; pair < rounds->pairs; pair++) {
        ixv_piece rest = whole_pair(rounds, pair);
        for (int64_t k = 0; k < rounds->cuts; k++)
            rounds->pieces[pair * rounds->cuts + k] =
                cut_piece(rounds, &caller, &rest, length_of(rest) / (rounds->cuts - k), &failure);
    }
    if (failure.kind)
        faults_add_failure(&rounds->faults, failure, 0);
}

/* False if it is interrupted, here and below. */
static bool run_rounds(const Rounds *rounds, Caller *caller, ixv_merging *job) {
    const MergeSort *sort = rounds->sort;
    for (int round = rounds->first; round < rounds->end; round++) {
        if (interrupt_poll())
            return false;
        int to = side_of(rounds, round);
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
    return true;
}

static bool run_task(const Rounds *rounds, Caller *caller, int64_t task, ixv_merging *job) {
    if (!rounds->first)
        return run_rounds(rounds, caller, job);
    ixv_piece rest = rounds->cuts > 1 ? rounds->pieces[task] : whole_pair(rounds, task), piece;
    bool goes_on = true;
    job->piece = &piece;
    while (goes_on && length_of(rest)) {
        piece = cut_piece(rounds, caller, &rest, lesser(length_of(rest), STRETCH), &job->failure);
        goes_on = run_rounds(rounds, caller, job);
    }
    job->piece = NULL;
    return goes_on;
}

static void work(void *argument, int worker) {
    (void)worker;
    Rounds *rounds = argument;
    const MergeSort *sort = rounds->sort;
    Caller caller;
    caller_start(&caller, sort->less);
    int64_t count = (int64_t)sort->keys.count, length = (int64_t)1 << rounds->end;
    bool goes_on = true;
    for (int64_t task; goes_on && (task = rounds->claimed++) < rounds->pairs * rounds->cuts;) {
        int64_t begin = task / rounds->cuts * length;
        ixv_merging job = {.begin = begin,
                           .end = lesser(begin + length, count),
                           .key_size = sort->keys.size,
                           .value_size = sort->value_size,
                           .descending = sort->descending,
                           .words = caller.words};
        goes_on = run_task(rounds, &caller, task, &job);
        if (!job.failure.kind)
            continue;
        lock_take(&rounds->lock);
        faults_add_failure(&rounds->faults, job.failure, (u64)task + 1);
        lock_drop(&rounds->lock);
    }
}

Error *merge_sort(const MergeSort *sort, Faults *faults) {
    Rounds rounds = {
        .sort = sort, .total = 64 - __builtin_clzll((sort->keys.count - 1) | 1), .lock = LOCK_INITIALIZER};
    int threads = call_is_host(sort->less) ? 1 : pool_size();
    while (rounds.end < rounds.total && !rounds.faults.count && !interrupt_error()) {
        rounds.first = rounds.end;
        rounds.end = rounds.first ? rounds.first + 1 : (int)lesser(rounds.total, CHUNK_ROUNDS);
        rounds.pairs = (int64_t)spans_of(sort->keys.count, (u64)1 << rounds.end);
        int64_t cuts = lesser(TASKS_FOR_A_THREAD * threads, MAX_PIECES) / rounds.pairs;
        rounds.cuts = rounds.first && threads > 1 && cuts > 1 ? cuts : 1;
        if (rounds.cuts > 1)
            cut_pairs(&rounds);
        rounds.claimed = 0;
        pool_run((int)lesser(rounds.pairs * rounds.cuts, threads), work, &rounds);
    }
    *faults = rounds.faults;
    return interrupt_error();
}
