/* Gather, scatter and scatter-add against a plain loop, with every pattern of index that has its own path. */
#include "support.h"

enum { EXTENT = 4500, COUNT = 4099 }; /* several blocks, and a ragged end */

typedef enum Pattern {
    RUN,
    RUN_THROUGH_ZERO,
    RUN_PAST_THE_END,
    REVERSED,
    ONE_TARGET,
    RANDOM,
    PATTERNS
} Pattern;
typedef enum Job { GATHER, SCATTER, ADD_SCALAR, ADD_VALUES, JOBS } Job;

static int64_t index_at(Pattern pattern, int64_t k) {
    switch (pattern) {
    case RUN:
        return k + 2;
    case RUN_THROUGH_ZERO:
        return k - 70;
    case RUN_PAST_THE_END:
        return EXTENT - COUNT + 70 + k;
    case REVERSED:
        return COUNT - 3 - k;
    case ONE_TARGET:
        return -1;
    default:
        return random_below(2 * EXTENT + 20) - EXTENT - 10;
    }
}

/* The position that an index means, or -1. */
static int64_t decode(int64_t index, uint32_t flags) {
    int64_t position =
        index < 0 && (flags & IXV_NEGATIVE) ? index + EXTENT : index - !!(flags & IXV_ONE_BASED);
    return position >= 0 && position < EXTENT ? position : -1;
}

static void check_job(Job job, Pattern pattern, int32_t dtype, int32_t index_dtype, uint32_t flags) {
    note("job %d, pattern %d, %s at %s, flags 0x%x", job, pattern, ixv_dtype_name(dtype),
         ixv_dtype_name(index_dtype), flags);
    static Number table[EXTENT], index[COUNT], dense[COUNT];
    for (int k = 0; k < EXTENT; k++)
        table[k] = k;
    for (int k = 0; k < COUNT; k++) {
        int64_t chosen = index_at(pattern, k);
        index[k] = chosen;
        /* Repeats assign equal values, since a GPU may keep any one. */
        dense[k] = job == SCATTER ? -decode(chosen, flags) : k % 7;
    }
    ixv_array *parent = vector(dtype, EXTENT, table), *other = vector(dtype, COUNT, dense);
    ixv_array *selected = view(parent, 0, vector(index_dtype, COUNT, index), flags);
    if (job == GATHER)
        ASSIGN(other, selected);
    else if (job == SCATTER)
        ASSIGN(selected, other);
    else
        UPDATE(selected, IXV_ADD, job == ADD_SCALAR ? scalar(dtype, 5) : other);

    int64_t bad = 0, first = 0;
    for (int k = 0; k < COUNT; k++) {
        int64_t at = decode((int64_t)index[k], flags);
        if (at < 0)
            first = bad++ ? first : k;
        else if (job == GATHER)
            dense[k] = table[at];
        else if (job == SCATTER)
            table[at] = dense[k];
        else
            table[at] += job == ADD_SCALAR ? 5 : dense[k];
    }
    if (bad && !(flags & IXV_SKIP))
        BAD_INDEX(ixv_sync(queue), .index = (int64_t)index[first], .position = first, .extent = EXTENT,
                  .count = bad);
    CHECK_NUMBERS(parent, EXTENT, table);
    CHECK_NUMBERS(other, COUNT, dense);
    restart_case();
}

static void check_jobs(int32_t dtype, int32_t index_dtype) {
    const uint32_t flags[] = {IXV_CHECKED, IXV_NEGATIVE, IXV_ONE_BASED, IXV_SKIP};
    for (Job job = 0; job < JOBS; job++)
        for (Pattern pattern = 0; pattern < PATTERNS; pattern++)
            for (int k = 0; k < COUNT_OF(flags); k++)
                check_job(job, pattern, dtype, index_dtype, flags[k]);
}

CASE(indexed_paths, f64_at_i64) {
    check_jobs(IXV_F64, IXV_I64);
}

CASE(indexed_paths, f32_at_i32) {
    check_jobs(IXV_F32, IXV_I32);
}

CASE(indexed_paths, i32_at_i16) {
    check_jobs(IXV_I32, IXV_I16);
}

GPU_TEST(indexed_paths)
