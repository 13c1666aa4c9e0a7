/* IXV_ORDERED gives the bits of a sequential loop. */
#include <float.h>

#include "support.h"

CASE(ordered, the_last_assignment_wins) {
    ixv_array *data = F64(0, 0);
    OK(ixv_assign(queue, view(data, 0, I64(1, 1, 1), 0), F64(7, 8, 9), IXV_ORDERED));
    CHECK_VALUES(data, 0, 9);
    OK(ixv_assign(queue, view(data, 0, broadcast(I64(0), SHAPE(3)), 0), F64(4, 5, 6), IXV_ORDERED));
    CHECK_VALUES(data, 6, 9);
}

CASE(ordered, a_random_sum_has_the_same_bits_a_hundred_times) {
    enum { COUNT = 200003, EXTENT = 20011 };
    int64_t *index = host_memory(COUNT * sizeof *index);
    float *values = host_memory(COUNT * sizeof *values), *expected = host_memory(EXTENT * sizeof *expected);
    for (int k = 0; k < COUNT; k++) {
        index[k] = k % 16 ? random_below(EXTENT) : 7;
        values[k] = (float)(random_below(2000001) - 1000000) / (float)(1 + random_below(5000));
        expected[index[k]] += values[k];
    }
    ixv_array *data = zeros(IXV_F32, SHAPE(EXTENT)), *plain = upload(IXV_I64, SHAPE(COUNT), index);
    ixv_array *views[] = {view(data, 0, plain, 0), view(data, 0, prepare(plain, EXTENT, 0), 0)};
    ixv_array *source = upload(IXV_F32, SHAPE(COUNT), values), *zero = scalar(IXV_F32, 0);
    for (int round = 0; round < 100; round++) {
        ASSIGN(data, zero);
        OK(ixv_update(queue, views[round % 2], IXV_ADD, source, IXV_ORDERED));
        CHECK_BYTES(data, expected);
    }
}

CASE(ordered, subnormals_are_kept_with_or_without_repeats) {
    for (uint32_t unique = 0; unique <= IXV_UNIQUE; unique += IXV_UNIQUE) {
        ixv_array *data = zeros(IXV_F32, SHAPE(3));
        OK(ixv_update(queue, view(data, 0, I64(2, 0), unique), IXV_ADD, scalar(IXV_F32, FLT_TRUE_MIN),
                      IXV_ORDERED));
        OK(ixv_update(queue, view(data, 0, I64(2), unique), IXV_ADD, scalar(IXV_F32, FLT_TRUE_MIN),
                      IXV_ORDERED));
        CHECK_VALUES(data, FLT_TRUE_MIN, 0, 2 * FLT_TRUE_MIN);
    }
}

CASE(ordered, each_step_is_rounded_through_the_one_call_form_too) {
    ixv_array *data = VECTOR(IXV_F32, 16777216), *index = zeros(IXV_I32, SHAPE(5000));
    OK(ixv_add_scalar_at(queue, IXV_F32, ixv_array_data(data), 1, IXV_I32, ixv_array_data(index), 5000,
                         &(float){1}, IXV_ORDERED));
    CHECK_VALUES(data, 16777216);
}

CASE(ordered, a_fault_in_the_source_skips_only_its_element) {
    ixv_array *data = F64(0, 0), *source = view(F64(1, 2, 4), 0, I64(0, 9, 1, 2, 7), 0);
    OK(ixv_update(queue, view(data, 0, I64(1, 1, 5, 1, 6), 0), IXV_ADD, source, IXV_ORDERED));
    BAD_INDEX(ixv_sync(queue), .index = 9, .position = 1, .extent = 3, .count = 3);
    CHECK_VALUES(data, 0, 5);
}

GPU_TEST(ordered)
