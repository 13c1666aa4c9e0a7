/* One round of a stable merge sort, for the library and for a compiled functor, which both include this text.
 * The includer defines IXV_KEY_SIZE and IXV_BEFORE(a, b), of two addresses; both may use `job`. Without them,
 * this only declares the job. */
#ifndef IXV_CPU_MERGE_TEMPLATE_H
#define IXV_CPU_MERGE_TEMPLATE_H

#include <stdint.h>

/* Two sorted runs, and the place that their merge starts at. */
typedef struct ixv_piece {
    int64_t left, left_end, right, right_end, to;
} ixv_piece;

/* Merges each pair of sorted runs of `width` keys from `begin` up to `end`, or else `piece`. */
typedef struct ixv_merging {
    const char *keys, *values; /* NULL values stand for 0, 1, 2, ... */
    char *keys_out, *values_out;
    int64_t begin, end, width;
    const ixv_piece *piece;
    int key_size, value_size, descending;
    const void *state;
    const int64_t *words;
    ixv_failure failure; /* the first; after one, keys are only moved */
} ixv_merging;

#endif

#ifdef IXV_BEFORE
static inline void ixv_move(const ixv_merging *job, int64_t to, int64_t from) {
    __builtin_memcpy(job->keys_out + to * IXV_KEY_SIZE, job->keys + from * IXV_KEY_SIZE,
                     (size_t)IXV_KEY_SIZE);
    if (job->value_size == 4)
        ((uint32_t *)job->values_out)[to] =
            job->values ? ((const uint32_t *)job->values)[from] : (uint32_t)from;
    else if (job->value_size)
        ((int64_t *)job->values_out)[to] = job->values ? ((const int64_t *)job->values)[from] : from;
}

static inline void ixv_merge_piece(ixv_merging *job, ixv_piece piece) {
    int64_t left = piece.left, right = piece.right, to = piece.to;
    while (left < piece.left_end && right < piece.right_end && !job->failure.kind) {
        const char *a = job->keys + left * IXV_KEY_SIZE, *b = job->keys + right * IXV_KEY_SIZE;
        int overtakes = IXV_BEFORE(job->descending ? a : b, job->descending ? b : a);
        ixv_move(job, to++, overtakes ? right : left);
        right += overtakes;
        left += !overtakes;
    }
    while (left < piece.left_end)
        ixv_move(job, to++, left++);
    while (right < piece.right_end)
        ixv_move(job, to++, right++);
}

/* The job is copied, so that the compiler need not fear that a store changes it. */
static inline void ixv_merge_runs(ixv_merging *given) {
    ixv_merging job = *given;
    for (int64_t at = job.begin; at < job.end; at += 2 * job.width) {
        int64_t middle = job.end - at < job.width ? job.end : at + job.width;
        ixv_piece pair = {at, middle, middle, job.end - middle < job.width ? job.end : middle + job.width,
                          at};
        ixv_merge_piece(&job, job.piece ? *job.piece : pair);
    }
    given->failure = job.failure;
}
#endif
