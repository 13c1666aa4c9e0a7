/* Each path for an indexed update is forced, and gives the result and the fault of a plain loop. */
#include <stdlib.h>
#include <string.h>

#include "support.h"

enum { COUNT = 30011 }; /* two rounds of partitioning, and a ragged end */

typedef enum Pattern { RANGE, RUNS, RANDOM, HOT, FEW, PATTERNS } Pattern;
typedef enum Form { PLAIN_INDEX, PREPARED, ORDERED, PREPARED_ORDERED } Form;

typedef struct Job {
    int64_t extent, row;
    int32_t dtype, op;
    Form form;
} Job;

static int64_t index_at(Pattern pattern, int64_t k, int64_t extent) {
    switch (pattern) {
    case RANGE:
        return k % extent;
    case RUNS:
        return k / 37 % extent;
    case HOT:
        return random_below(2) ? extent / 3 : random_below(extent);
    case FEW:
        return random_below(5) * (extent / 5);
    default:
        return random_below(extent);
    }
}

static Number combined(int32_t op, Number old, Number value) {
    if (op == IXV_MAXIMUM)
        return old > value ? old : value;
    return op == IXV_ADD ? old + value : op == IXV_SUBTRACT ? old - value : value;
}

/* A prepared index cannot hold a bad entry, so it skips them. */
static void check_pattern(Job job, Pattern pattern, bool one_value, bool spoiled) {
    note("extent %" PRId64 ", row %" PRId64 ", %s, op %d, form %d, pattern %d, one value %d, spoiled %d",
         job.extent, job.row, ixv_dtype_name(job.dtype), job.op, job.form, pattern, one_value, spoiled);
    int64_t count = COUNT / job.row, bad = 0, first = 0;
    int64_t *index = host_memory(count * sizeof *index);
    Number *values = host_memory(COUNT * sizeof *values),
           *expected = host_memory(job.extent * job.row * sizeof *expected);
    for (int64_t k = 0; k < count; k++) {
        bool is_bad = spoiled && k > 99 && random_below(50) == 0;
        index[k] = is_bad ? job.extent + k : index_at(pattern, k, job.extent);
        first = is_bad && !bad++ ? k : first;
        for (int64_t at = k * job.row; at < (k + 1) * job.row; at++) {
            values[at] = one_value ? 3 : random_below(9);
            if (is_bad)
                continue;
            Number *target = &expected[index[k] * job.row + at % job.row];
            *target = combined(job.op, *target, values[at]);
        }
    }
    ixv_array *parent = zeros(job.dtype, SHAPE(job.extent, job.row)),
              *positions = upload(IXV_I64, 1, &count, index);
    ixv_array *source = one_value
                            ? scalar(job.dtype, 3)
                            : reshape(vector(job.dtype, count * job.row, values), SHAPE(count, job.row));
    if (job.form & PREPARED)
        positions = prepare(positions, job.extent, IXV_SKIP);
    ixv_array *selected = view(parent, 0, positions, 0);
    uint32_t flags = job.form & ORDERED ? IXV_ORDERED : 0;
    for (int round = 0; round < (bad && !(job.form & PREPARED) ? 2 : 1); round++)
        OK(job.op ? ixv_update(queue, selected, job.op, source, flags)
                  : ixv_assign(queue, selected, source, flags));
    if (bad && !(job.form & PREPARED))
        BAD_INDEX(ixv_sync(queue), .index = index[first], .position = first, .extent = job.extent,
                  .count = bad * job.row, .dropped = 1);
    CHECK_NUMBERS(parent, job.extent * job.row, expected);
    restart_case();
}

static void check_job(Job job) {
    for (Pattern pattern = 0; pattern < PATTERNS; pattern++)
        for (int variant = 0; variant < 4; variant++)
            check_pattern(job, pattern, variant & 1, variant & 2);
}

/* The plan's text shows that the strategy was taken. */
static void check_strategy(const char *asked, const char *logged, Job job) {
    OK(ixv_set_threads(3));
    CHECK(!setenv("IXVIEW_PATH", asked, 1));
    restart_case();
    ixv_queue *explained = queue;
    const char *text;
    ixv_retain(explained);
    OK(ixv_explain_begin(explained));
    check_pattern(job, RANDOM, false, false);
    OK(ixv_explain_end(keep(explained), &text));
    CHECK_CONTAINS(text, logged);
    check_job(job);
    unsetenv("IXVIEW_PATH");
}

GPU_CASE(contention, aggregated) {
    check_strategy("aggregated", "strategy aggregated", (Job){40000, 1, IXV_F64, IXV_ADD, PLAIN_INDEX});
    check_strategy("aggregated", "strategy aggregated", (Job){40000, 1, IXV_F32, IXV_MAXIMUM, PLAIN_INDEX});
}

GPU_CASE(contention, partitioned) {
    check_strategy("partitioned", "strategy partitioned",
                   (Job){40000, 1, IXV_F64, IXV_SUBTRACT, PLAIN_INDEX});
    check_strategy("partitioned", "strategy partitioned", (Job){100, 1, IXV_I32, IXV_ADD, PLAIN_INDEX});
}

GPU_CASE(contention, a_partitioned_update_reports_an_index_from_the_end_as_it_was_given) {
    CHECK(!setenv("IXVIEW_PATH", "partitioned", 1));
    restart_case();
    CHECK(!unsetenv("IXVIEW_PATH"));
    const int64_t bad[] = {-4, 3, INT64_MIN, INT64_MAX};
    for (int k = 0; k < 4; k++) {
        ixv_array *x = F64(0, 0, 0);
        UPDATE(view(x, 0, I64(-3, -1, bad[k], 2), IXV_NEGATIVE), IXV_ADD, scalar(IXV_F64, 1));
        BAD_INDEX(ixv_sync(queue), .index = bad[k], .position = 2, .extent = 3, .count = 1);
        CHECK_VALUES(x, 1, 0, 2);
    }
}

GPU_CASE(contention, binned_floats) {
    check_strategy("binned", "strategy binned", (Job){1000, 1, IXV_F64, IXV_SUBTRACT, PLAIN_INDEX});
}

CASE(contention, binned) {
    check_strategy("binned", "strategy binned", (Job){1000, 1, IXV_I32, IXV_ADD, PLAIN_INDEX});
    check_strategy("binned", "strategy binned", (Job){77, 1, IXV_I16, IXV_MAXIMUM, PLAIN_INDEX});
}

CPU_CASE(contention, owned) {
    check_strategy("owned", "strategy owned", (Job){40000, 1, IXV_F64, IXV_ADD, PLAIN_INDEX});
    check_strategy("owned", "strategy owned", (Job){40000, 1, IXV_F32, 0, PLAIN_INDEX});
}

CASE(contention, grouped) {
    const char *rows = "strategy grouped, because";
    check_strategy("grouped", rows, (Job){300, 12, IXV_F32, IXV_ADD, PREPARED});
    check_strategy("grouped", rows, (Job){300, 7, IXV_I64, IXV_SUBTRACT, PLAIN_INDEX});
    check_strategy("grouped", "strategy grouped", (Job){40000, 1, IXV_F64, IXV_ADD, PREPARED});
}

GPU_CASE(contention, ordered) {
    check_strategy("fastest", "kernel ordered", (Job){4000, 1, IXV_F64, 0, ORDERED});
    check_strategy("fastest", "kernel ordered", (Job){300, 12, IXV_F32, IXV_ADD, PREPARED_ORDERED});
}

CASE(contention, plain) {
    check_strategy("plain", "strategy plain", (Job){1000, 1, IXV_F64, IXV_ADD, PLAIN_INDEX});
}

GPU_TEST(contention)
