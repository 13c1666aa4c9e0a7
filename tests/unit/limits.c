/* Each limit: what just meets it works, and one more is refused. */
#include "support.h"

enum { MAX_TESTS = 32 }; /* of indices, divisors and casts, in one operation */

CASE(limits, eight_axes) {
    ixv_array *x = counting(IXV_I32, 0, SHAPE(2, 2, 2, 2, 2, 2, 2, 2)), *made;
    Number mirrored[256] = {0};
    for (int k = 0; k < 256; k++)
        for (int bit = 0; bit < 8; bit++)
            mirrored[k] += (k >> bit & 1) << (7 - bit);
    CHECK_NUMBERS(permute(x, LIST(int32_t, 7, 6, 5, 4, 3, 2, 1, 0)), 256, mirrored);

    const int64_t nine[] = {1, 2, 2, 2, 2, 2, 2, 2, 2};
    FAILS(ixv_wrap(device, 0, ixv_array_data(x), IXV_I32, 9, nine, NULL, 0, &made), IXV_ERROR_LIMIT,
          "0 to 8 axes");
    FAILS(ixv_empty(queue, IXV_I32, 9, nine, &made), IXV_ERROR_LIMIT, "is 9");
    FAILS(ixv_reshape(x, 9, nine, &made), IXV_ERROR_LIMIT, "is 9");
    FAILS(ixv_broadcast(x, 9, nine, &made), IXV_ERROR_LIMIT, "is 9");
    FAILS(ixv_view(x, 0, zeros(IXV_I64, SHAPE(1, 1)), 0, &made), IXV_ERROR_LIMIT, "9 axes");
    CHECK(!made);
}

CASE(limits, every_axis_indexed) {
    ixv_array *x = counting(IXV_I32, 0, SHAPE(2, 2, 2, 2, 2, 2, 2, 2)), *nested = x, *indices[8], *paired;
    for (int axis = 0; axis < 8; axis++) {
        indices[axis] = I64(1, axis % 2);
        nested = view(nested, axis, slice(indices[axis], 0, 1, 1, 1), 0);
    }
    OK(ixv_view_paired(x, LIST(int32_t, 0, 1, 2, 3, 4, 5, 6, 7), indices, 0, &paired));
    CHECK_VALUES(keep(paired), 0xff, 0x55);
    CHECK_VALUES(nested, 0x55);
}

CASE(limits, nodes_in_a_chain) {
    ixv_array *chain = I64(5, -6), *made;
    for (int nodes = 1; nodes < IXV_MAX_NODES; nodes++)
        chain = unary(IXV_NEGATE, chain);
    CHECK_VALUES(chain, -5, 6);
    FAILS(ixv_unary(IXV_NEGATE, chain, &made), IXV_ERROR_LIMIT, "257 nodes, and the limit is 256");
    FAILS(ixv_view(chain, 0, I64(0), 0, &made), IXV_ERROR_LIMIT, "258 nodes");
    CHECK(!made);
}

CASE(limits, each_use_of_a_shared_part_is_a_node) {
    ixv_array *tree = I64(1, 3), *made;
    for (int level = 0; level < 7; level++)
        tree = binary(IXV_ADD, tree, tree);
    CHECK_VALUES(tree, 128, 384);
    FAILS(ixv_binary(IXV_ADD, tree, tree, &made), IXV_ERROR_LIMIT, "511 nodes");
}

CASE(limits, a_sum_of_as_many_scalars_as_fit) {
    ixv_array *sum = F64(0, 1);
    int total = 0;
    for (int k = 1; 2 * k + 1 <= IXV_MAX_NODES; total += k++)
        sum = binary(IXV_ADD, sum, scalar(IXV_F64, k));
    CHECK_VALUES(sum, total, total + 1);
}

/* Within the limit on nodes, but past what one operation can address. */
CASE(limits, too_many_arrays_in_one_operation) {
    ixv_array *x = counting(IXV_I32, 0, SHAPE(200)), *out = I32(0, 0), *sum = out;
    for (int k = 1; k <= 127; k++) {
        sum = binary(IXV_ADD, sum, slice(x, 0, k, 2, 1));
        if (k == 64)
            CHECK_VALUES(sum, 32 * 65, 32 * 65 + 64);
    }
    FAILS(ixv_assign(queue, out, sum, 0), IXV_ERROR_LIMIT, "Evaluate a part of it first");
    CHECK_VALUES(out, 0, 0);
}

CASE(limits, tests_in_one_operation) {
    ixv_array *table = I64(1, 2), *out = I64(-1, -1), *sum = scalar(IXV_I64, 0);
    for (int k = 1; k <= MAX_TESTS; k++)
        sum = binary(IXV_ADD, sum, view(table, 0, I64(1, k == MAX_TESTS ? 9 : 0), 0));
    ASSIGN(out, sum);
    BAD_INDEX(ixv_sync(queue), .index = 9, .position = 1, .extent = 2, .count = 1);
    CHECK_VALUES(out, 2 * MAX_TESTS, -1);
    FAILS(ixv_assign(queue, view(out, 0, I64(0, 1), 0), sum, 0), IXV_ERROR_LIMIT, "more than 32");
    FAILS(ixv_update(queue, out, IXV_FLOOR_DIVIDE, sum, 0), IXV_ERROR_LIMIT, "more than 32");
    CHECK_VALUES(out, 2 * MAX_TESTS, -1);
}

CASE(limits, sizes_that_overflow) {
    const int64_t big = INT64_C(1) << 32;
    ixv_array *x = F64(0), *made;
    void *data = ixv_array_data(x);
    FAILS(ixv_wrap(device, 0, data, IXV_F64, SHAPE(big, big), NULL, 0, &made), IXV_ERROR_LIMIT, "too large");
    FAILS(ixv_wrap(device, 0, data, IXV_F64, SHAPE(2), &(int64_t){INT64_MIN}, 0, &made), IXV_ERROR_LIMIT,
          "spans");
    FAILS(ixv_empty(queue, IXV_F64, SHAPE(INT64_C(1) << 56), &made), IXV_ERROR_LIMIT, "bytes");
    FAILS(ixv_binary(IXV_ADD, broadcast(x, SHAPE(big, 1)), broadcast(x, SHAPE(big)), &made), IXV_ERROR_LIMIT,
          "too large");
    ixv_array *endless = view(x, 0, broadcast(I64(0), SHAPE(big, 512)), 0);
    FAILS(ixv_assign(queue, endless, x, 0), IXV_ERROR_LIMIT, "2^40");
}

CASE(limits, a_result_of_too_many_elements_is_refused_before_it_is_allocated) {
    ixv_array *made;
    FAILS(ixv_copy(queue, broadcast(F64(1), SHAPE((int64_t)1 << 41)), &made), IXV_ERROR_LIMIT, "2^40");
}

GPU_TEST(limits)
