/* Positions of minima and maxima, along axes and in groups, against plain loops. */
#include <math.h>

#include "support.h"

GPU_TEST(extremes)

#define ALL_AXES -1, NULL

static ixv_array *argreduce(ixv_array *src, int32_t op, int32_t count, const int32_t *axes, uint32_t flags) {
    ixv_array *result;
    OK(ixv_argreduce(queue, src, op, count, axes, flags, &result));
    CHECK_INT(ixv_array_dtype(result), IXV_I64);
    return keep(result);
}

typedef struct Found {
    ixv_array *values, *positions;
} Found;

static Found in_groups(ixv_array *src, ixv_array *index, int64_t extent, int32_t op, uint32_t flags) {
    Found found;
    OK(ixv_argreduce_groups(queue, src, index, extent, op, flags, &found.values, &found.positions));
    keep(found.values);
    keep(found.positions);
    CHECK_INT(ixv_array_dtype(found.values), ixv_array_dtype(src));
    return found;
}

static bool beats(int32_t op, Number later, Number best) {
    return !isnan(best) && (isnan(later) || (op == IXV_MINIMUM ? later < best : later > best));
}

/* With many ties, and a few NaNs. */
static Number *random_numbers(int64_t count) {
    Number *numbers = host_memory((size_t)count * sizeof *numbers);
    for (int64_t k = 0; k < count; k++)
        numbers[k] = random_below(500) ? (Number)random_below(40) - 20 : NAN;
    return numbers;
}

CASE(extremes, every_type_gives_the_first_of_a_tie) {
    for (int32_t dtype = IXV_BOOL; dtype <= IXV_F64; dtype++) {
        note("%s", ixv_dtype_name(dtype));
        ixv_array *src = VECTOR(dtype, 0, 1, 1, 0, 1);
        CHECK_VALUES(argreduce(src, IXV_MAXIMUM, ALL_AXES, 0), 1);
        Found found = in_groups(src, I32(2, 2, 0, 2, 0), 3, dtype % 2 ? IXV_MINIMUM : IXV_MAXIMUM, 0);
        CHECK_VALUES(found.values, 1, 0, dtype % 2 ? 0 : 1);
        CHECK_VALUES(found.positions, 2, 5, dtype % 2 ? 0 : 1);
    }
}

CASE(extremes, positions_are_row_major_among_any_axes) {
    static const int64_t shape[] = {7, 300, 5};
    int64_t count = shape[0] * shape[1] * shape[2];
    const Number *numbers = random_numbers(count);
    ixv_array *src = reshape(vector(IXV_F32, count, numbers), 3, shape);
    for (unsigned bits = 0; bits < 8; bits++) {
        note("axes %u", bits);
        int32_t op = bits % 3 ? IXV_MAXIMUM : IXV_MINIMUM, axes[3], axis_count = 0;
        for (int axis = 2; axis >= 0; axis--)
            if (bits >> axis & 1)
                axes[axis_count++] = axis;
        Number *best = host_memory((size_t)count * sizeof *best),
               *expected = host_memory((size_t)count * sizeof *best);
        int64_t places[2];
        for (int64_t k = 0; k < count; k++) {
            int64_t at[] = {k / shape[2] / shape[1], k / shape[2] % shape[1], k % shape[2]};
            places[0] = places[1] = 0;
            for (int axis = 0; axis < 3; axis++)
                places[bits >> axis & 1] = places[bits >> axis & 1] * shape[axis] + at[axis];
            if (!places[1] || beats(op, numbers[k], best[places[0]])) {
                best[places[0]] = numbers[k];
                expected[places[0]] = (Number)places[1];
            }
        }
        CHECK_NUMBERS(argreduce(src, op, axis_count, axes, 0), places[0] + 1, expected);
    }
}

/* Enough for a GPU too to cut them into chunks. Each column is zero but for two ones, or two NaNs. */
CASE(extremes, long_axes_give_the_first_wherever_it_lies) {
    const int64_t shapes[][3] = {{1, 70001, 1}, {40, 513, 1}, {5, 5000, 3}, {3, 1400003, 2}};
    for (int k = 0; k < COUNT_OF(shapes) - (device == IXV_CPU); k++) {
        note("shape %d", k);
        int64_t length = shapes[k][1], inner = shapes[k][2], columns = shapes[k][0] * inner;
        float *host = host_memory((size_t)(columns * length) * sizeof *host);
        Number *expected = host_memory((size_t)columns * sizeof *expected);
        for (int64_t column = 0; column < columns; column++) {
            int64_t at = column % 7 == 1 ? length - 1 : random_below(length),
                    later = at + random_below(length - at);
            float *own = host + column / inner * length * inner + column % inner;
            own[at * inner] = own[later * inner] = column % 3 == 2 ? NAN : 1;
            expected[column] = (Number)at + 1;
        }
        ixv_array *src = upload(IXV_F32, 3, shapes[k], host);
        CHECK_NUMBERS(argreduce(src, IXV_MAXIMUM, LIST(int32_t, 1), IXV_ONE_BASED), columns, expected);
        ixv_array *backwards = slice(copy(slice(src, 1, length - 1, length, -1)), 1, length - 1, length, -1);
        CHECK_NUMBERS(argreduce(backwards, IXV_MAXIMUM, LIST(int32_t, 1), IXV_ONE_BASED), columns, expected);
    }
    CHECK_VALUES(argreduce(counting(IXV_I32, 0, SHAPE(2, 100, 99)), IXV_MAXIMUM, LIST(int32_t, 2, 1), 0),
                 9899, 9899);
}

CASE(extremes, special_values_go_as_in_numpy) {
    CHECK_VALUES(argreduce(F64(1, INFINITY, NAN, NAN), IXV_MAXIMUM, ALL_AXES, 0), 2);
    CHECK_VALUES(argreduce(F64(-INFINITY, NAN), IXV_MINIMUM, ALL_AXES, IXV_ONE_BASED), 2);
    CHECK_VALUES(argreduce(F64(-1, -0.0, 0), IXV_MAXIMUM, ALL_AXES, 0), 1);
    CHECK_VALUES(argreduce(F64(1, 0, -0.0), IXV_MINIMUM, ALL_AXES, 0), 1);
    CHECK_VALUES(argreduce(I64(INT64_MAX - 1, INT64_MAX), IXV_MAXIMUM, ALL_AXES, 0), 1);
    CHECK_VALUES(argreduce(upload(IXV_BOOL, SHAPE(3), (uint8_t[]){0, 2, 255}), IXV_MAXIMUM, ALL_AXES, 0), 1);
    Found found = in_groups(F64(-INFINITY, 3, NAN, NAN), I64(0, 1, 1, 1), 2, IXV_MAXIMUM, 0);
    CHECK_VALUES(found.values, -INFINITY, NAN);
    CHECK_VALUES(found.positions, 0, 2);
}

CASE(extremes, any_source_is_taken) {
    ixv_array *distances = unary(IXV_ABS, binary(IXV_SUBTRACT, range(0, 300000), literal(IXV_I64, 234567)));
    CHECK_VALUES(argreduce(distances, IXV_MINIMUM, ALL_AXES, 0), 234567);
    ixv_array *host = on_host(IXV_I32, SHAPE(2, 3), (int32_t[]){1, 9, 2, 8, 3, 4});
    CHECK_VALUES(argreduce(permute(host, LIST(int32_t, 1, 0)), IXV_MAXIMUM, ALL_AXES, 0), 2);
    CHECK_VALUES(in_groups(host, on_host(IXV_I8, SHAPE(2), (int8_t[]){0, 0}), 1, IXV_MAXIMUM, 0).positions, 1,
                 0, 1);
    CHECK_VALUES(argreduce(scalar(IXV_F32, 5), IXV_MAXIMUM, ALL_AXES, 0), 0);
    CHECK_INT(element_count(argreduce(zeros(IXV_F32, SHAPE(0, 3)), IXV_MAXIMUM, LIST(int32_t, 1), 0)), 0);
    Found found =
        in_groups(zeros(IXV_F32, SHAPE(0)), zeros(IXV_I64, SHAPE(0)), 2, IXV_MINIMUM, IXV_ONE_BASED);
    CHECK_VALUES(found.values, 0, 0);
    CHECK_VALUES(found.positions, 1, 1);
}

CASE(extremes, a_skipped_element_is_never_chosen) {
    ixv_array *src = reshape(F64(9, -INFINITY, -INFINITY, 1, 2, 3), SHAPE(2, 3));
    src = masked(src, reshape(BOOLS(0, 1, 1, 0, 0, 0), SHAPE(2, 3)));
    CHECK_VALUES(argreduce(src, IXV_MAXIMUM, LIST(int32_t, 1), 0), 1, 3);
    CHECK_VALUES(argreduce(src, IXV_MAXIMUM, LIST(int32_t, 0), IXV_ONE_BASED), 3, 1, 1);
    Found found =
        in_groups(masked(I32(9, 1, 2, 7), BOOLS(0, 1, 0, 1)), I64(0, 0, 1, -1), 2, IXV_MAXIMUM, IXV_SKIP);
    CHECK_VALUES(found.values, 1, 0);
    CHECK_VALUES(found.positions, 1, 4);
    found = in_groups(masked(I32(9, -1, 2, 7), BOOLS(0, 1, 0, 1)), prepare(I64(0, 0, 1, -1), 2, IXV_SKIP), 2,
                      IXV_MAXIMUM, 0);
    CHECK_VALUES(found.values, -1, 0);
    CHECK_VALUES(found.positions, 1, 4);
}

static void check_groups(int32_t dtype, int32_t op, int64_t rows, int64_t width, bool prepared) {
    enum { EXTENT = 200 };
    const Number *numbers = random_numbers(rows * width);
    Number *groups = host_memory((size_t)rows * sizeof *groups);
    Number *best = host_memory(EXTENT * (size_t)width * sizeof *best);
    Number *positions = host_memory(EXTENT * (size_t)width * sizeof *best);
    for (int64_t k = 0; k < EXTENT * width; k++)
        positions[k] = (Number)rows;
    for (int64_t row = 0; row < rows; row++) {
        int64_t group = random_below(2) ? 17 : 2 * random_below(EXTENT / 2); /* a hub, and some are empty */
        groups[row] = (Number)group;
        for (int64_t k = 0, at = group * width; k < width; k++, at++)
            if (positions[at] == (Number)rows || beats(op, numbers[row * width + k], best[at])) {
                best[at] = numbers[row * width + k];
                positions[at] = (Number)row;
            }
    }
    ixv_array *index = vector(IXV_I32, rows, groups), *src = vector(dtype, rows * width, numbers);
    Found found = in_groups(reshape(src, SHAPE(rows, width)), prepared ? prepare(index, EXTENT, 0) : index,
                            EXTENT, op, 0);
    CHECK_NUMBERS(found.values, EXTENT * width, best);
    CHECK_NUMBERS(found.positions, EXTENT * width, positions);
}

CASE(extremes, groups_have_their_own_through_a_plain_or_prepared_index) {
    for (int prepared = 0; prepared < 2; prepared++) {
        note("prepared: %d", prepared);
        check_groups(IXV_F32, IXV_MAXIMUM, 20000, 1, prepared);
        check_groups(IXV_BF16, IXV_MINIMUM, 1500, 20, prepared);
    }
    Found found = in_groups(F64(5, 6, 7), prepare(I64(2, 1, 0), 4, 0), 4, IXV_MINIMUM, IXV_ONE_BASED);
    CHECK_VALUES(found.values, 7, 6, 5, 0);
    CHECK_VALUES(found.positions, 3, 2, 1, 4);
    CHECK_VALUES(in_groups(F64(5, 6, 7), I64(2, 2, 1), 2, IXV_MINIMUM, IXV_ONE_BASED).positions, 3, 1);
}

CASE(extremes, a_fault_is_counted_once_and_skips_its_element) {
    ixv_array *x = F64(2, 3), *position = argreduce(view(x, 0, I64(5, 0, 1), 0), IXV_MAXIMUM, ALL_AXES, 0);
    ixv_error *fault = BAD_INDEX(ixv_sync(queue), .index = 5, .extent = 2, .count = 1);
    CHECK_TEXT(ixv_error_operation(fault), "argreduce(maximum)");
    CHECK_INT(ixv_error_later_count(fault), 0);
    CHECK_VALUES(position, 2);

    Found found = in_groups(F64(1, 9, 2), I64(0, 7, 0), 2, IXV_MAXIMUM, 0);
    Found later = in_groups(x, I64(0, 0), 1, IXV_MAXIMUM, 0);
    Found trusting = in_groups(x, I64(0, 0), 2, IXV_MAXIMUM, IXV_INBOUNDS);
    fault = BAD_INDEX(ixv_sync(queue), .index = 7, .position = 1, .extent = 2, .count = 1, .dropped = 1);
    CHECK_INT(ixv_error_operand(fault), -1);
    CHECK_INT(ixv_error_later_count(fault), 0);
    CHECK_VALUES(found.values, 2, 0);
    CHECK_VALUES(found.positions, 2, 3);
    CHECK_VALUES(later.positions, 1);
    CHECK_VALUES(trusting.values, 0, 0);
    CHECK_VALUES(trusting.positions, 0, 0);
}

CASE(extremes, a_functor_that_fails_skips_its_element) {
    ixv_functor *picky = functor("double f(double x) { if (x > 8) fail(3); return x; }");
    ixv_array *src = apply(picky, IXV_F64, ARRAYS(F64(9, 1, 2)));
    ixv_array *position = argreduce(src, IXV_MAXIMUM, ALL_AXES, 0);
    CHECK_INT(ixv_error_count(FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "code 3")), 1);
    CHECK_VALUES(position, 2);
    position = in_groups(src, I64(0, 1, 1), 2, IXV_MAXIMUM, 0).positions;
    CHECK_INT(ixv_error_count(FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "code 3")), 1);
    CHECK_VALUES(position, 3, 2);
    position = in_groups(src, prepare(I64(1, 0, 0), 2, 0), 2, IXV_MAXIMUM, 0).positions;
    CHECK_INT(ixv_error_count(FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "code 3")), 1);
    CHECK_VALUES(position, 2, 3);
}

CASE(extremes, a_bad_strict_index_gives_zeros) {
    ixv_array *position = argreduce(view(F64(2, 3), 0, I64(5, 0, 1), IXV_STRICT), IXV_MAXIMUM, ALL_AXES, 0);
    BAD_INDEX(ixv_sync(queue), .index = 5, .extent = 2, .count = 1);
    CHECK_VALUES(position, 0);
    Found found = in_groups(F64(1, 9, 2), I64(0, 7, 0), 2, IXV_MAXIMUM, IXV_STRICT);
    BAD_INDEX(ixv_sync(queue), .index = 7, .position = 1, .extent = 2, .count = 1);
    CHECK_VALUES(found.values, 0, 0);
    CHECK_VALUES(found.positions, 0, 0);
}

CPU_CASE(extremes, what_has_no_position_is_refused) {
    ixv_array *out, *other;
    FAILS(ixv_argreduce(queue, zeros(IXV_F32, SHAPE(2, 0)), IXV_MINIMUM, ALL_AXES, 0, &out), IXV_ERROR_SHAPE,
          "no minimum of no elements, and the source has shape (2, 0)");
    FAILS(ixv_argreduce(queue, zeros(IXV_COMPLEX64, SHAPE(2)), IXV_MINIMUM, ALL_AXES, 0, &out),
          IXV_ERROR_TYPE, "complex64");
    FAILS(ixv_argreduce_groups(queue, F64(1, 2), I64(0), 1, IXV_MINIMUM, 0, &out, &other), IXV_ERROR_SHAPE,
          "one group for each row");
    FAILS(ixv_argreduce_groups(queue, F64(1), prepare(I64(0), 3, 0), 2, IXV_MINIMUM, 0, &out, &other),
          IXV_ERROR_SHAPE, "prepared for an extent of 3");
}
