/* Operands that share memory with the destination: all are read before any is written. */
#include <string.h>

#include "base/inject.h"
#include "support.h"

CASE(overlap, a_scatter_of_its_own_parent) {
    ixv_array *x = F64(1, 2, 3, 4), *reversed = view(x, 0, I64(3, 2, 1, 0), 0);
    ASSIGN(reversed, x);
    CHECK_VALUES(x, 4, 3, 2, 1);
    ASSIGN(x, reversed);
    CHECK_VALUES(x, 1, 2, 3, 4);
}

CASE(overlap, a_shifted_update) {
    ixv_array *x = F64(1, 2, 3, 4);
    UPDATE(slice(x, 0, 1, 3, 1), IXV_ADD, slice(x, 0, 0, 3, 1));
    CHECK_VALUES(x, 1, 3, 5, 7);
}

/* Long enough that a missing temporary would show, however the work is divided. */
CASE(overlap, slices_of_any_start_and_step) {
    enum { LENGTH = 450000, COUNT = 140000 };
    const struct {
        int64_t start, step;
    } runs[] = {{0, 1}, {1, 1}, {COUNT - 1, 1}, {COUNT - 1, -1}, {0, 2}, {3, 2}, {2, 3}};
    for (int to = 0; to < COUNT_OF(runs); to++)
        for (int from = 0; from < COUNT_OF(runs); from++) {
            note("run %d += run %d", to, from);
            int32_t *expected = host_memory(LENGTH * sizeof *expected);
            for (int k = 0; k < LENGTH; k++)
                expected[k] = k;
            ixv_array *x = upload(IXV_I32, SHAPE(LENGTH), expected);
            UPDATE(slice(x, 0, runs[to].start, COUNT, runs[to].step), IXV_ADD,
                   slice(x, 0, runs[from].start, COUNT, runs[from].step));
            for (int k = 0; k < COUNT; k++)
                expected[runs[to].start + k * runs[to].step] +=
                    (int32_t)(runs[from].start + k * runs[from].step);
            CHECK(!memcmp(download(x), expected, LENGTH * sizeof *expected));
            restart_case();
        }
}

CASE(overlap, a_matrix_and_its_own_transpose_or_row) {
    enum { N = 100 };
    static Number expected[N * N];
    ixv_array *x = counting(IXV_I32, 0, SHAPE(N, N));
    ASSIGN(x, permute(x, LIST(int32_t, 1, 0)));
    UPDATE(x, IXV_ADD, slice(x, 0, 1, 1, 1));
    for (int row = 0; row < N; row++)
        for (int column = 0; column < N; column++)
            expected[row * N + column] = (column * N + row) + (column * N + 1);
    CHECK_NUMBERS(x, N * N, expected);
}

CASE(overlap, an_index_that_is_its_own_destination) {
    enum { COUNT = 5000 };
    static Number next[COUNT], previous[COUNT];
    for (int k = 0; k < COUNT; k++) {
        next[k] = (k + 1) % COUNT;
        previous[(k + 1) % COUNT] = k;
    }
    for (uint32_t mode = IXV_CHECKED; mode <= IXV_STRICT; mode++) {
        ixv_array *x = vector(IXV_I64, COUNT, next);
        ASSIGN(view(x, 0, x, mode | IXV_UNIQUE), counting(IXV_I64, 0, SHAPE(COUNT)));
        CHECK_NUMBERS(x, COUNT, previous);
    }
}

CASE(overlap, a_view_with_repeats_added_to_itself) {
    ixv_array *x = F64(1, 5), *thrice = view(x, 0, I64(0, 0, 0), 0);
    UPDATE(thrice, IXV_ADD, thrice);
    CHECK_VALUES(x, 4, 5);
    ASSIGN(thrice, binary(IXV_ADD, thrice, scalar(IXV_F64, 1)));
    CHECK_VALUES(x, 5, 5);
}

CASE(overlap, the_same_bytes_as_another_type) {
    enum { COUNT = 5000 };
    static Number expected[COUNT];
    ixv_array *narrow = counting(IXV_I16, 0, SHAPE(2 * COUNT)), *wide;
    OK(ixv_wrap(device, 0, ixv_array_data(narrow), IXV_I32, SHAPE(COUNT), NULL, 0, &wide));
    ASSIGN(keep(wide), slice(narrow, 0, 0, COUNT, 1));
    for (int k = 0; k < COUNT; k++)
        expected[k] = k;
    CHECK_NUMBERS(wide, COUNT, expected);
}

CASE(overlap, a_bad_index_is_reported_once) {
    ixv_array *x = F64(1, 2, 3);
    ASSIGN(x, view(x, 0, I64(2, 7, 0), 0));
    BAD_INDEX(ixv_sync(queue), .index = 7, .position = 1, .extent = 3, .count = 1);
    CHECK_VALUES(x, 3, 2, 1);
}

CASE(overlap, assigning_a_view_to_itself_queues_nothing) {
    ixv_array *x = F64(1), *bad = I64(5);
    ASSIGN(view(x, 0, bad, 0), view(x, 0, bad, 0));
    OK(ixv_sync(queue));
}

CASE(overlap, a_destination_whose_elements_coincide_is_refused) {
    ixv_array *x = zeros(IXV_F64, SHAPE(8)), *one = scalar(IXV_F64, 1), *made;
    const int64_t strides[][2] = {{0, 1}, {2, 0}, {1, 1}, {-1, 1}, {1, 3}};
    for (int k = 0; k < COUNT_OF(strides); k++) {
        note("strides %d", k);
        OK(ixv_wrap(device, 0, ixv_array_data(x), IXV_F64, SHAPE(4, 2), strides[k], 0, &made));
        FAILS(ixv_assign(queue, keep(made), one, 0), IXV_ERROR_ARGUMENT, "coincide");
        FAILS(ixv_update(queue, view(made, 0, I64(0), 0), IXV_ADD, one, 0), IXV_ERROR_ARGUMENT, "coincide");
    }
    FAILS(ixv_assign(queue, broadcast(F64(0), SHAPE(4)), one, 0), IXV_ERROR_ARGUMENT, "strides (0)");
    FAILS(ixv_assign(queue, broadcast(view(x, 0, I64(0), 0), SHAPE(4)), one, 0), IXV_ERROR_ARGUMENT,
          "broadcast");
    CHECK_VALUES(x, 0, 0, 0, 0, 0, 0, 0, 0);
}

static int allocations;

static bool count_allocation(const char *call) {
    allocations += !strcmp(call, device == IXV_CPU ? "malloc" : "cuMemAllocFromPoolAsync");
    return false;
}

static int allocations_of_adding(ixv_array *dst, ixv_array *src) {
    allocations = 0;
    inject_hook = count_allocation;
    ixv_error *error = ixv_update(queue, dst, IXV_ADD, src, 0);
    inject_hook = NULL;
    OK(error);
    return allocations;
}

CASE(overlap, only_a_real_overlap_allocates) {
    ixv_array *x = counting(IXV_F64, 1, SHAPE(8)), *matrix = reshape(x, SHAPE(2, 4));
    ixv_array *unique = view(x, 0, I64(1, 0), IXV_UNIQUE);
    CHECK_INT(allocations_of_adding(x, x), 0);
    CHECK_VALUES(x, 2, 4, 6, 8, 10, 12, 14, 16);
    CHECK_INT(allocations_of_adding(slice(x, 0, 0, 4, 2), slice(x, 0, 1, 4, 2)), 0);
    CHECK_VALUES(x, 6, 4, 14, 8, 22, 12, 30, 16);
    CHECK_INT(allocations_of_adding(slice(matrix, 1, 0, 2, 1), slice(matrix, 1, 2, 2, 1)), 0);
    CHECK_VALUES(x, 20, 12, 14, 8, 52, 28, 30, 16);
    CHECK_INT(allocations_of_adding(slice(x, 0, 4, 4, 1), slice(x, 0, 0, 4, 1)), 0);
    CHECK_INT(allocations_of_adding(unique, unique), 0);
    CHECK_VALUES(x, 40, 24, 14, 8, 72, 40, 44, 24);
    ixv_array *gathered = binary(IXV_MULTIPLY, F64(1, 2), view(F64(3, 4), 0, I64(1, 0), 0));
    CHECK_INT(allocations_of_adding(view(x, 0, I64(0, 0), 0), gathered), 0);
    CHECK(allocations_of_adding(slice(x, 0, 1, 7, 1), slice(x, 0, 0, 7, 1)) > 0);
}

CASE(overlap, a_matrix_meets_its_own_transpose) {
    const int64_t sizes[] = {16, 128, 131, 192, 260}; /* odd and even numbers of tiles, whole and cut */
    for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {
        int64_t n = sizes[k];
        ixv_array *a = counting(IXV_F32, 0, SHAPE(n, n)), *transposed = permute(a, LIST(int32_t, 1, 0));
        const float *difference = download(binary(IXV_SUBTRACT, a, transposed));
        UPDATE(a, IXV_ADD, transposed);
        const float *sum = download(a);
        for (int64_t at = 0; at < n * n; at++) {
            int64_t mirror = at % n * n + at / n;
            CHECK(difference[at] == (float)(at - mirror) && sum[at] == (float)(at + mirror));
        }
    }
}

GPU_TEST(overlap)
