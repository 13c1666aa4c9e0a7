/* Views of every kind, as sources and as destinations. Each parent holds its own row-major positions. */
#include "support.h"

static void check_shape(const ixv_array *array, int32_t ndim, const int64_t *shape) {
    CHECK_INT(ixv_array_ndim(array), ndim);
    for (int axis = 0; axis < ndim; axis++)
        CHECK_INT(ixv_array_shape(array)[axis], shape[axis]);
}

CASE(views, slicing_and_permuting_memory_gives_memory) {
    ixv_array *x = counting(IXV_I32, 0, SHAPE(3, 4)), *row;
    ixv_array *turned = permute(slice(x, 1, 3, 2, -2), LIST(int32_t, 1, 0));
    check_shape(turned, SHAPE(2, 3));
    CHECK_INT(ixv_array_kind(turned), IXV_KIND_MEMORY);
    CHECK(ixv_array_data(turned) == (int32_t *)ixv_array_data(x) + 3);
    CHECK_INT(ixv_array_strides(turned)[0], -2);
    CHECK_INT(ixv_array_strides(turned)[1], 4);
    CHECK_VALUES(turned, 3, 7, 11, 1, 5, 9);
    OK(ixv_select(turned, 0, 1, &row));
    ASSIGN(keep(row), scalar(IXV_I32, -1));
    CHECK_VALUES(x, 0, -1, 2, 3, 4, -1, 6, 7, 8, -1, 10, 11);
}

CASE(views, a_reshape_that_strides_cannot_say_is_still_a_destination) {
    ixv_array *x = counting(IXV_I32, 0, SHAPE(2, 3)),
              *flat = reshape(permute(x, LIST(int32_t, 1, 0)), SHAPE(6));
    CHECK_INT(ixv_array_kind(reshape(x, SHAPE(3, 2))), IXV_KIND_MEMORY);
    CHECK_INT(ixv_array_kind(flat), IXV_KIND_VIEW);
    CHECK_VALUES(flat, 0, 3, 1, 4, 2, 5);
    UPDATE(view(flat, 0, I64(1, 4, 1), 0), IXV_ADD, scalar(IXV_I32, 10));
    CHECK_VALUES(x, 0, 1, 12, 23, 4, 5);
}

CASE(views, an_index_of_any_shape_replaces_any_axis) {
    ixv_array *x = counting(IXV_I32, 0, SHAPE(2, 3, 2));
    ixv_array *selected = view(x, 1, reshape(I64(2, 0, 1, 1), SHAPE(2, 2)), 0);
    check_shape(selected, SHAPE(2, 2, 2, 2));
    CHECK_VALUES(selected, 4, 5, 0, 1, 2, 3, 2, 3, 10, 11, 6, 7, 8, 9, 8, 9);
    ixv_array *plane = view(x, 2, scalar(IXV_U8, 1), 0);
    check_shape(plane, SHAPE(2, 3));
    CHECK_VALUES(plane, 1, 3, 5, 7, 9, 11);
}

CASE(views, nested_indices_select_a_grid_and_paired_ones_select_points) {
    ixv_array *x = counting(IXV_I32, 0, SHAPE(3, 4)), *rows = I64(2, 0), *columns = I32(1, 3);
    CHECK_VALUES(view(view(x, 1, columns, 0), 0, rows, 0), 9, 11, 1, 3);
    CHECK_VALUES(view_paired(x, rows, columns, 0), 9, 3);
    CHECK_VALUES(view_paired(x, reshape(rows, SHAPE(2, 1)), columns, 0), 9, 11, 1, 3);
}

CASE(views, paired_axes_that_are_apart_come_first) {
    ixv_array *x = counting(IXV_I32, 0, SHAPE(2, 2, 2, 2)), *indices[] = {I64(1, 0, 1), I64(0, 0, 1)}, *made;
    OK(ixv_view_paired(x, LIST(int32_t, 1, 3), indices, 0, &made));
    check_shape(keep(made), SHAPE(3, 2, 2));
    CHECK_VALUES(made, 4, 6, 12, 14, 0, 2, 8, 10, 5, 7, 13, 15);
    OK(ixv_view_paired(x, LIST(int32_t, 2, 1), indices, 0, &made));
    check_shape(keep(made), SHAPE(2, 3, 2));
    CHECK_VALUES(made, 2, 3, 0, 1, 6, 7, 10, 11, 8, 9, 14, 15);
}

CASE(views, an_expression_is_an_index) {
    ixv_array *cells = zeros(IXV_I32, SHAPE(4)), *positions = F64(0.1, 0.3, 0.99, 0.26, 1.0, -0.01);
    ixv_array *cell = cast(unary(IXV_FLOOR, binary(IXV_MULTIPLY, positions, literal(IXV_I64, 4))), IXV_I32);
    UPDATE(view(cells, 0, cell, 0), IXV_ADD, literal(IXV_I64, 1));
    BAD_INDEX(ixv_sync(queue), .index = 4, .position = 4, .extent = 4, .count = 2);
    CHECK_VALUES(cells, 1, 2, 0, 1);
}

CASE(views, an_expression_reads_its_memory_each_time) {
    ixv_array *x = F64(1, 2, 3), *doubled = view(binary(IXV_ADD, x, x), 0, I64(2, 0), 0);
    CHECK_VALUES(doubled, 6, 2);
    ASSIGN(x, F64(4, 5, 6));
    CHECK_VALUES(doubled, 12, 8);
}

CASE(views, a_weighted_gather_is_scattered_in_one_update) {
    enum { NODES = 300, EDGES = 5000 };
    static Number sums[NODES], from[EDGES], to[EDGES], weights[EDGES];
    for (int k = 0; k < NODES; k++)
        sums[k] = 0;
    for (int k = 0; k < EDGES; k++) {
        from[k] = random_below(NODES);
        to[k] = random_below(NODES);
        weights[k] = random_below(9) - 4;
        sums[(int)to[k]] += weights[k] * from[k];
    }
    ixv_array *out = zeros(IXV_F32, SHAPE(NODES)), *x = counting(IXV_F32, 0, SHAPE(NODES));
    ixv_array *terms =
        binary(IXV_MULTIPLY, vector(IXV_F32, EDGES, weights), view(x, 0, vector(IXV_I32, EDGES, from), 0));
    UPDATE(view(out, 0, vector(IXV_I64, EDGES, to), 0), IXV_ADD, terms);
    CHECK_NUMBERS(out, NODES, sums);
}

CASE(views, a_matrix_meets_a_row_a_column_and_its_transpose) {
    enum { N = 131 };
    static Number expected[N * N];
    for (int row = 0; row < N; row++)
        for (int column = 0; column < N; column++)
            expected[row * N + column] = (row * N + column) + (column * N + row) + column - row;
    ixv_array *x = counting(IXV_F32, 0, SHAPE(N, N)), *line = counting(IXV_F32, 0, SHAPE(N));
    ixv_array *sum = copy(binary(IXV_ADD, x, permute(x, LIST(int32_t, 1, 0))));
    UPDATE(sum, IXV_ADD, line);
    UPDATE(sum, IXV_SUBTRACT, reshape(line, SHAPE(N, 1)));
    CHECK_NUMBERS(sum, N * N, expected);
}

CASE(views, a_fill_of_any_type_stays_inside_a_misaligned_run) {
    enum { LENGTH = 1100 };
    static Number expected[LENGTH];
    for (int32_t dtype = IXV_BOOL; dtype <= IXV_COMPLEX128; dtype++)
        for (int start = 0; start < 4; start++) {
            note("%s from %d", ixv_dtype_name(dtype), start);
            int count = LENGTH - 1 - 6 * start;
            for (int k = 0; k < LENGTH; k++)
                expected[k] = k >= start && k < start + count;
            ixv_array *x = zeros(dtype, SHAPE(LENGTH));
            ASSIGN(slice(x, 0, start, count, 1), scalar(dtype, 1));
            CHECK_NUMBERS(x, LENGTH, expected);
        }
}

CASE(views, host_operands_may_have_any_strides) {
    double values[] = {0, 1, 2, 3, 4, 5};
    int64_t index[] = {0, 99, 1, 99, 2};
    ixv_array *host = on_host(IXV_F64, SHAPE(2, 3), values), *x = zeros(IXV_F64, SHAPE(3, 2));
    ixv_array *backwards = slice(on_host(IXV_I64, SHAPE(5), index), 0, 4, 3, -2);
    ASSIGN(view(x, 0, backwards, 0), permute(host, LIST(int32_t, 1, 0)));
    CHECK_VALUES(x, 2, 5, 1, 4, 0, 3);
    ASSIGN(x, broadcast(slice(on_host(IXV_F64, SHAPE(6), values), 0, 5, 2, -1), SHAPE(3, 2)));
    CHECK_VALUES(x, 5, 4, 5, 4, 5, 4);
    CHECK_VALUES(view(host, 1, I64(2, 0), 0), 2, 0, 5, 3);
}

CASE(views, an_array_describes_itself) {
    ixv_array *x = zeros(IXV_F32, SHAPE(2, 3)), *index = I64(1), *one = scalar(IXV_F64, 1);
    ixv_array *arrays[] = {x, view(x, 0, index, 0), one, binary(IXV_ADD, one, x)};
    const int32_t kinds[] = {IXV_KIND_MEMORY, IXV_KIND_VIEW, IXV_KIND_SCALAR, IXV_KIND_EXPRESSION};
    for (int k = 0; k < 4; k++) {
        CHECK_INT(ixv_array_kind(arrays[k]), kinds[k]);
        CHECK_INT(ixv_array_dtype(arrays[k]), k < 2 ? IXV_F32 : IXV_F64);
        CHECK_INT(ixv_array_device_type(arrays[k]), arrays[k] == one ? IXV_CPU : device);
        CHECK_INT(ixv_array_device_id(arrays[k]), 0);
        CHECK_INT(ixv_array_data(arrays[k]) != NULL, k == 0);
        CHECK_INT(ixv_array_strides(arrays[k]) != NULL, k == 0);
        for (int other = 0; other < 4; other++)
            CHECK_INT(ixv_array_same(arrays[k], arrays[other]), k == other);
    }
    CHECK(ixv_array_same(arrays[1], view(slice(x, 0, 0, 2, 1), 0, index, 0)));
    CHECK(!ixv_array_same(arrays[1], view(x, 0, index, IXV_ONE_BASED)));
    CHECK(!ixv_array_same(arrays[1], view(x, 0, I64(1), 0)));
}

GPU_TEST(views)
