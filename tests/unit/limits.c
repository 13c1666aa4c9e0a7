/* Each limit: what just meets it works, and one more is refused. */
#include <pthread.h>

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

static ixv_array *deepest(void) {
    ixv_array *chain = I64(5, -6);
    for (int nodes = 1; nodes < IXV_MAX_NODES; nodes++)
        chain = unary(IXV_NEGATE, chain);
    return chain;
}

CPU_CASE(limits, nodes_in_a_chain) {
    ixv_array *chain = deepest(), *made;
    CHECK_VALUES(chain, -5, 6);
    FAILS(ixv_unary(IXV_NEGATE, chain, &made), IXV_ERROR_LIMIT, "4097 nodes deep, and the limit is 4096");
    FAILS(ixv_view(chain, 0, I64(0), 0, &made), IXV_ERROR_LIMIT, "4097 nodes deep");
    CHECK(!made);
}

static void *use_the_deepest(void *start) {
    ixv_array *chains[2], *out;
    for (int k = 0; k < 2; k++) {
        ixv_retain(chains[k] = start);
        for (int nodes = 1; nodes < IXV_MAX_NODES; nodes++) {
            ixv_array *below = chains[k];
            OK(ixv_binary(IXV_MAXIMUM, below, below, &chains[k]));
            ixv_release(below);
        }
    }
    CHECK(ixv_array_same(chains[0], chains[1]));
    OK(ixv_copy(queue, chains[0], &out));
    ixv_release(chains[0]);
    ixv_release(chains[1]);
    return out;
}

CPU_CASE(limits, the_deepest_graph_fits_a_small_stack) {
    pthread_t thread;
    pthread_attr_t small;
    void *result;
    CHECK(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, 256 << 10));
    CHECK(!pthread_create(&thread, &small, use_the_deepest, I64(1, 3)) && !pthread_join(thread, &result));
    CHECK_VALUES(keep(result), 1, 3);
}

CASE(limits, a_shared_node_counts_once) {
    ixv_array *square = I64(1, 3);
    int64_t expected = 3;
    for (int level = 0; level < 50; level++, expected = expected * expected & 0xfffff)
        square = binary(IXV_AND, binary(IXV_MULTIPLY, square, square), scalar(IXV_I64, 0xfffff));
    CHECK_VALUES(square, 1, expected);
}

CPU_CASE(limits, too_many_distinct_nodes) {
    ixv_array *out = F64(0, 1), *sum = out;
    int total = 0, k = 1;
    for (; 2 * k + 1 <= IXV_MAX_NODES; total += k++)
        sum = binary(IXV_ADD, scalar(IXV_F64, k), sum);
    CHECK_VALUES(sum, total, total + 1);
    FAILS(ixv_assign(queue, out, binary(IXV_ADD, sum, scalar(IXV_F64, k)), 0), IXV_ERROR_LIMIT,
          "more than 4096 distinct nodes");
    CHECK_VALUES(out, 0, 1);
}

CASE(limits, a_sum_of_many_scalars) {
    ixv_array *sum = F64(0, 1);
    for (int k = 1; k <= 300; k++)
        sum = binary(IXV_ADD, sum, scalar(IXV_F64, k));
    CHECK_VALUES(sum, 150 * 301, 150 * 301 + 1);
}

CPU_CASE(limits, a_wide_graph_under_a_deep_one_adds_no_steps) {
    ixv_array *x = F64(1, 2), *mask = cast(I32(0, 1), IXV_BOOL), *terms[1024];
    for (int k = 0; k < 1024; k++)
        terms[k] = unary(IXV_NEGATE, x);
    for (int count = 512; count; count /= 2)
        for (int k = 0; k < count; k++)
            terms[k] = binary(IXV_ADD, terms[k], terms[k + count]);
    for (int k = 1; k <= 25; k++) {
        OK(ixv_where(mask, literal(IXV_I64, k), *terms, terms));
        CHECK_VALUES(keep(*terms), -1024, k);
    }
}

/* The piece with the bad index lies deeper than lowering recurses, and comes second. */
CASE(limits, a_deep_graph_names_the_first_bad_operand) {
    ixv_array *x = I64(1, 2), *deep = view(x, 0, I64(7), 0), *out = I64(0);
    for (int k = 0; k < 100; k++)
        deep = unary(IXV_NEGATE, deep);
    for (int first_is_bad = 0; first_is_bad < 2; first_is_bad++) {
        ixv_array *sum = binary(IXV_ADD, binary(IXV_ADD, view(x, 0, I64(first_is_bad ? 5 : 0), 0), deep),
                                view(x, 0, I64(9), 0));
        ASSIGN(out, sum);
        FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, first_is_bad ? "indexed source 1" : "indexed source 2");
    }
}

/* Within the limit on nodes, but past what one operation can address. */
CASE(limits, too_many_arrays_in_one_operation) {
    ixv_array *x = counting(IXV_I32, 0, SHAPE(300)), *out = I32(0, 0), *sum = out;
    for (int k = 1; k <= 250; k++) {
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
