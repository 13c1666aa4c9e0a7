/* out[dst] op= w * x[src], reproducible or overwriting, against a loop. The numbers are small integers, so
 * every grouping gives the loop's result. */
#include <math.h>
#include <string.h>

#include "support_blocks.h"

GPU_TEST(segments)

enum { SOURCES = 50 };

typedef enum Pattern {
    UNIFORM,
    HUBS,   /* runs of every length up to a third of the edges */
    ONE,    /* a single run */
    SPARSE, /* long gaps between the targets */
    SORTED,
    PATTERNS
} Pattern;

typedef struct Job {
    int64_t edges, extent, heads, width;
    int32_t dtype, op;
    uint32_t flags;
    bool prepared, skips;
    bool by_columns; /* the nodes lie along the last axis of the memory */
    bool masks;      /* some elements of the messages are skipped */
} Job;

static int64_t draw_target(const Job *job, Pattern pattern, int64_t edge) {
    if (job->skips && random_below(9) == 0)
        return -1;
    switch (pattern) {
    case HUBS:
        return (job->extent / (1 + random_below(job->extent)) * 7) % job->extent;
    case ONE:
        return job->extent / 2;
    case SPARSE:
        return random_below(job->extent) / 200 * 200;
    case SORTED:
        return edge * job->extent / job->edges;
    default:
        return random_below(job->extent);
    }
}

static Number combine(int32_t op, Number a, Number b) {
    return op == IXV_ADD        ? a + b
           : op == IXV_SUBTRACT ? a - b
           : op == IXV_MULTIPLY ? a * b
           : op == IXV_MINIMUM  ? fminl(a, b)
                                : fmaxl(a, b);
}

/* Small enough that a sum of thousands stays exact in a half, and that a product keeps its size. */
static Number *draw_values(const Job *job, int64_t count) {
    Number *values = host_memory((size_t)count * sizeof *values);
    bool is_extreme = job->op == IXV_MINIMUM || job->op == IXV_MAXIMUM;
    for (int64_t k = 0; k < count; k++)
        values[k] = is_extreme ? (Number)random_below(11) - 5 : (Number)random_below(2) * 2 - 1;
    return values;
}

static ixv_array *index_of(const Job *job, const int64_t *positions, int64_t extent) {
    ixv_array *index = upload(IXV_I64, SHAPE(job->edges), positions);
    return job->prepared ? prepare(index, extent, job->skips ? IXV_SKIP : 0) : index;
}

static ixv_array *rows_of(const Job *job, const Number *values, int64_t count, int64_t width) {
    return reshape(vector(job->dtype, count * job->heads * width, values), SHAPE(count, job->heads, width));
}

static void check_job(Job job, Pattern pattern) {
    note("%" PRId64 " edges, rows of %" PRId64 " x %" PRId64 " %s, %s, flags %#x, pattern %d", job.edges,
         job.heads, job.width, ixv_dtype_name(job.dtype), ixv_op_name(job.op), job.flags, pattern);
    int64_t row = job.heads * job.width, size = job.extent * row;
    int64_t *dst = host_memory((size_t)job.edges * 8), *src = host_memory((size_t)job.edges * 8);
    Number *x = draw_values(&job, SOURCES * row), *w = draw_values(&job, job.edges * job.heads);
    Number *expected = draw_values(&job, size);
    ixv_array *out = rows_of(&job, expected, job.extent, job.width);
    if (job.by_columns)
        out = permute(copy(permute(out, LIST(int32_t, 1, 2, 0))), LIST(int32_t, 2, 0, 1));

    bool overwrites = job.flags & IXV_OVERWRITE, *has_value = host_memory((size_t)size);
    for (int64_t k = 0; overwrites && k < size; k++)
        expected[k] = job.op == IXV_MULTIPLY;
    for (int64_t e = 0; e < job.edges; e++) {
        dst[e] = draw_target(&job, pattern, e);
        src[e] = random_below(SOURCES + 9 * job.skips);
        for (int64_t k = 0; dst[e] >= 0 && src[e] < SOURCES && k < row; k++) {
            int64_t at = dst[e] * row + k;
            Number value = w[e * job.heads + k / job.width] * x[src[e] * row + k];
            if (job.masks && value <= 0)
                continue;
            expected[at] = overwrites && !has_value[at] ? value : combine(job.op, expected[at], value);
            has_value[at] = true;
        }
    }
    void *rounded = host_memory(16);
    for (int64_t k = 0; k < size; k++) {
        store_number(job.dtype, rounded, 0, expected[k]);
        expected[k] = load_number(job.dtype, rounded, 0);
    }

    uint32_t mode = job.skips ? IXV_SKIP : 0;
    ixv_array *messages =
        binary(IXV_MULTIPLY, rows_of(&job, w, job.edges, 1),
               view(rows_of(&job, x, SOURCES, job.width), 0, index_of(&job, src, SOURCES), mode));
    if (job.masks)
        messages = masked(messages, binary(IXV_GREATER, messages, literal(IXV_I64, 0)));
    OK(ixv_update(queue, view(out, 0, index_of(&job, dst, job.extent), mode), job.op, messages, job.flags));
    CHECK_NUMBERS(out, size, expected);
    restart_case();
}

static void check_jobs(const Job *jobs, int64_t count) {
    for (int64_t k = 0; k < count; k++)
        for (Pattern pattern = UNIFORM; pattern < PATTERNS; pattern++)
            check_job(jobs[k], pattern);
}

CASE(segments, sums_rows_of_any_width_at_any_skew) {
    const int64_t widths[] = {1, 3, 4, 16, 37, 100};
    for (int k = 0; k < COUNT_OF(widths); k++) {
        Job job = {30000 / (1 + widths[k] / 16), 900, 1, widths[k], IXV_F32, IXV_ADD, 0, .prepared = true};
        check_jobs(&job, 1);
        job.flags = IXV_OVERWRITE;
        check_jobs(&job, 1);
    }
}

CASE(segments, takes_each_type_and_operator) {
    const Job jobs[] = {
        {5000, 700, 2, 8, IXV_BF16, IXV_ADD, IXV_OVERWRITE, .prepared = true},
        {5000, 700, 1, 6, IXV_F16, IXV_SUBTRACT, IXV_REPRODUCIBLE, .prepared = false},
        {5000, 700, 3, 2, IXV_F64, IXV_MULTIPLY, IXV_REPRODUCIBLE, .prepared = true},
        {5000, 700, 1, 4, IXV_F32, IXV_MULTIPLY, IXV_OVERWRITE, .prepared = true},
        {5000, 700, 1, 2, IXV_COMPLEX128, IXV_ADD, IXV_REPRODUCIBLE | IXV_OVERWRITE, .prepared = false},
        {5000, 700, 1, 16, IXV_I8, IXV_MAXIMUM, IXV_OVERWRITE, .prepared = true},
        {5000, 700, 1, 1, IXV_I64, IXV_ADD, IXV_OVERWRITE, .prepared = true},
        {5000, 700, 2, 4, IXV_BF16, IXV_MINIMUM, IXV_OVERWRITE, .prepared = false},
    };
    check_jobs(jobs, COUNT_OF(jobs));
}

CASE(segments, leaves_out_what_is_skipped) {
    const Job jobs[] = {
        {3000, 900, 2, 4, IXV_F32, IXV_MAXIMUM, IXV_OVERWRITE, .prepared = true, .skips = true},
        {3000, 900, 2, 4, IXV_F32, IXV_MAXIMUM, IXV_OVERWRITE, .skips = true},
        {3000, 900, 1, 8, IXV_F32, IXV_MINIMUM, IXV_OVERWRITE, .prepared = true, .masks = true},
        {3000, 900, 1, 8, IXV_F32, IXV_MINIMUM, IXV_OVERWRITE, .skips = true, .masks = true},
        {3000, 900, 1, 8, IXV_F32, IXV_ADD, IXV_REPRODUCIBLE, .skips = true, .masks = true},
        {9000, 900, 1, 1, IXV_F64, IXV_ADD, IXV_OVERWRITE, .prepared = true, .skips = true},
    };
    check_jobs(jobs, COUNT_OF(jobs));
}

CASE(segments, reads_no_row_that_a_lazy_sum_leaves_out) {
    ixv_array *x = counting(IXV_F64, 0, SHAPE(2, 2, 2)), *out = zeros(IXV_F64, SHAPE(2, 2));
    ixv_array *rows = view(x, 0, I64(1, -1, 0, 2000000000), IXV_SKIP);
    ixv_array *messages = binary(IXV_ADD, lazy_sum(rows, 2), literal(IXV_F64, 100));
    OK(ixv_update(queue, view(out, 0, I64(1, 0, 1, 0), 0), IXV_ADD, messages, IXV_REPRODUCIBLE));
    CHECK_VALUES(out, 200, 200, 210, 218);
}

/* The CPU runs only the rows that a mask keeps, which here are not those of the index. */
CASE(segments, overwrites_the_rows_that_a_mask_leaves_out) {
    enum { ROWS = 64, COLUMNS = 512 };
    ixv_array *out = counting(IXV_F64, 1, SHAPE(ROWS, 2)), *number = reshape(range(0, ROWS), SHAPE(ROWS, 1));
    ixv_array *values = counting(IXV_F64, 0, SHAPE(ROWS, COLUMNS));
    ixv_array *mask = copy(binary(IXV_GREATER, number, literal(IXV_I64, ROWS - 3)));
    OK(ixv_update(queue, view(out, 1, zeros(IXV_I64, SHAPE(COLUMNS)), IXV_CLIP), IXV_MINIMUM,
                  masked(values, broadcast(mask, SHAPE(ROWS, COLUMNS))), IXV_OVERWRITE));
    Number expected[2 * ROWS] = {[2 * ROWS - 4] = (ROWS - 2) * COLUMNS, 0, (ROWS - 1) * COLUMNS};
    CHECK_NUMBERS(out, 2 * ROWS, expected);
}

CASE(segments, takes_any_layout_and_size) {
    const Job jobs[] = {
        {3000, 300, 2, 3, IXV_F32, IXV_ADD, IXV_OVERWRITE, .prepared = true, .by_columns = true},
        {3000, 300, 1, 5, IXV_F32, IXV_MAXIMUM, IXV_OVERWRITE, .by_columns = true},
        {1, 5, 1, 4, IXV_F32, IXV_MAXIMUM, IXV_OVERWRITE, .prepared = true},
        {2, 1, 1, 4, IXV_F32, IXV_ADD, IXV_OVERWRITE, .prepared = true},
        {0, 5, 1, 4, IXV_F32, IXV_MINIMUM, IXV_OVERWRITE, .prepared = true},
        {2048, 64, 1, 1, IXV_F32, IXV_ADD, IXV_OVERWRITE, .prepared = true},
    };
    check_jobs(jobs, COUNT_OF(jobs));
}

/* So many partial results would pass the bound on scratch memory, so a block takes several rounds. */
GPU_CASE(segments, long_rows_take_several_rounds) {
    check_jobs(&(Job){3000, 40, 1, 16387, IXV_F32, IXV_ADD, IXV_OVERWRITE, .prepared = true}, 1);
}

GPU_CASE(segments, many_edges_take_long_chunks) {
    const Job jobs[] = {{530000, 70000, 1, 16, IXV_F32, IXV_ADD, IXV_OVERWRITE, .prepared = true},
                        {90000, 9000, 1, 100, IXV_F32, IXV_ADD, IXV_REPRODUCIBLE, .skips = true}};
    for (int k = 0; k < COUNT_OF(jobs); k++)
        check_job(jobs[k], HUBS);
}

enum { EDGES = 60000, NODES = 500 };

static ixv_array *skewed_index(void) {
    int64_t *positions = host_memory(EDGES * sizeof *positions);
    for (int64_t e = 0; e < EDGES; e++)
        positions[e] = NODES / (1 + random_below(NODES)) - 1;
    return upload(IXV_I64, SHAPE(EDGES), positions);
}

CASE(segments, rounds_alike_on_every_run) {
    ixv_array *index = skewed_index(), *values = unary(IXV_SIN, counting(IXV_F32, 0, SHAPE(EDGES, 2)));
    ixv_array *prepared = prepare(index, NODES, 0), *exact = zeros(IXV_F64, SHAPE(NODES, 2));
    UPDATE(view(exact, 0, index, 0), IXV_ADD, values);
    const double *expected = download(exact);
    for (int way = 0; way < 4; way++) {
        const float *first = NULL;
        for (int run = 0; run < 4; run++) {
            note("way %d, run %d", way, run);
            ixv_array *out = zeros(IXV_F32, SHAPE(NODES, 2)),
                      *dst = view(out, 0, way < 2 ? prepared : index, 0);
            ixv_fused *block;
            OK(ixv_fused_create(&block));
            keep(block);
            for (int half = 0; half < 2 && way % 2; half++) {
                ixv_array *part = slice(dst, 0, half * EDGES / 2, EDGES / 2, 1);
                ixv_array *terms = slice(values, 0, half * EDGES / 2, EDGES / 2, 1);
                OK(way == 1 ? ixv_update(queue, part, IXV_ADD, terms, 0)
                            : ixv_fused_update(block, part, IXV_ADD, terms, IXV_REPRODUCIBLE));
            }
            OK(way % 2 ? ixv_fused_run(queue, block)
                       : ixv_update(queue, dst, IXV_ADD, values, way ? IXV_REPRODUCIBLE : 0));
            first = first ? first : download(out);
            CHECK_BYTES(out, first);
        }
        for (int k = 0; k < 2 * NODES; k++)
            CHECK(fabs(first[k] - expected[k]) < 0.01);
    }
}

CASE(segments, a_reproducible_assignment_keeps_the_last) {
    ixv_array *out = F64(0, 0), *index = binary(IXV_AND, range(0, EDGES), literal(IXV_I64, 1));
    OK(ixv_assign(queue, view(out, 0, index, 0), range(0, EDGES), IXV_REPRODUCIBLE));
    CHECK_VALUES(out, EDGES - 2, EDGES - 1);
}

CASE(segments, a_source_follows_each_destination_in_turn) {
    ixv_array *indices[3], *prepared[3], *x = counting(IXV_I64, 0, SHAPE(NODES, 64));
    for (int k = 0; k < 3; k++)
        prepared[k] = prepare(indices[k] = skewed_index(), NODES, 0);
    const int turns[][2] = {{0, 2}, {0, 2}, {1, 2}, {2, 0}, {0, 2}, {1, 1}};
    for (int k = 0; k < COUNT_OF(turns); k++) {
        const int64_t *dst = download(indices[turns[k][0]]), *src = download(indices[turns[k][1]]);
        Number *expected = host_memory(NODES * sizeof *expected);
        for (int64_t e = 0; e < EDGES; e++)
            expected[dst[e]] += (Number)(64 * src[e]);
        ixv_array *out = zeros(IXV_I64, SHAPE(NODES, 64));
        UPDATE(view(out, 0, prepared[turns[k][0]], 0), IXV_ADD, view(x, 0, prepared[turns[k][1]], 0));
        CHECK_NUMBERS(slice(out, 1, 0, 1, 1), NODES, expected);
        CHECK(ixv_prepared_bytes(prepared[turns[k][1]]) <= 16 * (int64_t)EDGES);
    }
}

CASE(segments, overwriting_skips_a_bad_index_and_obeys_earlier_faults) {
    for (int prepared = 0; prepared < 2; prepared++) {
        ixv_array *out = F64(9, 9, 9), *index = I64(2, 0, 2, 0), *x = F64(-1, -2);
        ixv_array *dst = view(out, 0, prepared ? prepare(index, 3, 0) : index, 0);
        OK(ixv_update(queue, dst, IXV_MAXIMUM, view(x, 0, I64(0, 7, 1, 7), IXV_STRICT), IXV_OVERWRITE));
        OK(ixv_update(queue, dst, IXV_MAXIMUM, view(x, 0, I64(0, 1, 1, 1), 0), IXV_OVERWRITE));
        BAD_INDEX(ixv_sync(queue), .index = 7, .position = 1, .extent = 2, .count = 2, .dropped = 1);
        CHECK_VALUES(out, 9, 9, 9);
        OK(ixv_update(queue, dst, IXV_MAXIMUM, view(x, 0, I64(0, 7, 1, 7), 0), IXV_OVERWRITE));
        BAD_INDEX(ixv_sync(queue), .index = 7, .position = 1, .extent = 2, .count = 2);
        CHECK_VALUES(out, 0, 0, -1);
        OK(ixv_update(queue, dst, IXV_ADD, view(x, 0, I64(0, 7, 1, 7), IXV_STRICT),
                      IXV_OVERWRITE | IXV_NEVER_DROP));
        BAD_INDEX(ixv_sync(queue), .index = 7, .position = 1, .extent = 2, .count = 2);
        CHECK_VALUES(out, 0, 0, 0);
    }
}

CASE(segments, an_overwriting_assignment_zeroes_what_it_skips) {
    ixv_array *out = F64(9, 9, 9), *x = F64(-1, -2);
    OK(ixv_assign(queue, out, view(x, 0, I64(1, 7, 0), IXV_SKIP), IXV_OVERWRITE));
    CHECK_VALUES(out, -2, 0, -1);
    OK(ixv_assign(queue, out, view(x, 0, I64(7, 0, 0), 0), IXV_OVERWRITE));
    BAD_INDEX(ixv_sync(queue), .index = 7, .position = 0, .extent = 2, .count = 1);
    CHECK_VALUES(out, 0, -1, -1);
}

CASE(segments, overwriting_refuses_what_has_no_meaning) {
    ixv_array *out = F64(1, 2), *dst = view(out, 0, I64(1, 1), 0), *values = F64(3, 4);
    FAILS(ixv_update(queue, dst, IXV_DIVIDE, values, IXV_OVERWRITE), IXV_ERROR_ARGUMENT, "not for divide");
    FAILS(ixv_update(queue, out, IXV_ADD, values, IXV_OVERWRITE), IXV_ERROR_ARGUMENT, "through one index");
    FAILS(ixv_update(queue, dst, IXV_ADD, out, IXV_OVERWRITE), IXV_ERROR_ARGUMENT, "overlap");
    FAILS(ixv_assign(queue, dst, values, IXV_OVERWRITE), IXV_ERROR_ARGUMENT, "row-major memory");
    FAILS(ixv_assign(queue, out, out, IXV_OVERWRITE), IXV_ERROR_ARGUMENT, "overlap");
    CHECK_VALUES(out, 1, 2);
}
