/* Sums and products through an index that repeats: halves, subnormals, wider operands and hot elements. */
#include <math.h>
#include <stdlib.h>

#include "support.h"

enum { LARGE = 1 << 24 }; /* elements of a target that is not mirrored for a million updates */

static ixv_array *repeated(int64_t position, int64_t count) {
    return broadcast(I64(position), SHAPE(count));
}

CASE(sums, of_halves_do_not_stall) {
    const struct {
        int32_t dtype, value_dtype;
        int64_t count;
        Number sum;
    } cases[] = {{IXV_F16, IXV_F16, 5000, 5000},
                 {IXV_BF16, IXV_BF16, 4000, 4000},
                 {IXV_BF16, IXV_F32, 1000000, 999424},
                 {IXV_F16, IXV_F64, 3072, 3072}};
    for (int k = 0; k < 4 * COUNT_OF(cases); k++) {
        note("round %d", k);
        int64_t extent = k % 2 ? LARGE : 3;
        ixv_array *x = zeros(cases[k / 4].dtype, SHAPE(extent)),
                  *index = repeated(extent - 2, cases[k / 4].count);
        UPDATE(view(x, 0, k / 2 % 2 ? prepare(index, extent, 0) : index, 0), IXV_ADD,
               scalar(cases[k / 4].value_dtype, 1));
        CHECK_VALUES(slice(x, 0, extent - 3, 3, 1), 0, cases[k / 4].sum, 0);
        restart_case();
    }
}

CASE(sums, of_halves_include_the_old_value_and_round_once_unless_ordered) {
    ixv_array *x = VECTOR(IXV_F16, 2048, 2048), *values = VECTOR(IXV_F16, 1, 1, 1, 1);
    UPDATE(view(x, 0, repeated(0, 4), 0), IXV_ADD, values);
    OK(ixv_update(queue, view(x, 0, repeated(1, 4), 0), IXV_ADD, values, IXV_ORDERED));
    CHECK_VALUES(x, 2052, 2048);
    UPDATE(view(x, 0, I64(1, 1, 1), 0), IXV_SUBTRACT, VECTOR(IXV_F16, -64992, 64992, 2047));
    CHECK_VALUES(x, 2052, 1);
}

CASE(sums, of_halves_fault_and_are_dropped_as_any_other) {
    for (int k = 0; k < 2; k++) {
        ixv_array *x = zeros(IXV_BF16, SHAPE(k ? LARGE : 4)), *one = scalar(IXV_BF16, 1);
        UPDATE(view(x, 0, I64(1, -5, 1, 3, -6), 0), IXV_ADD, one);
        UPDATE(view(x, 0, I64(0, 0), 0), IXV_ADD, one);
        BAD_INDEX(ixv_sync(queue), .index = -5, .position = 1, .extent = k ? LARGE : 4, .count = 2,
                  .dropped = 1);
        UPDATE(view(x, 0, I64(0, 0, -1), IXV_STRICT), IXV_ADD, one);
        FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "nothing was written");
        CHECK_VALUES(slice(x, 0, 0, 4, 1), 0, 2, 0, 1);
    }
}

CASE(sums, of_halves_leave_the_bits_of_other_elements) {
    uint16_t elements[] = {0x7c01, 0x8000, 0, 0xfe55};
    ixv_array *x = upload(IXV_F16, SHAPE(4), elements);
    UPDATE(view(x, 0, I64(2, 2), 0), IXV_ADD, scalar(IXV_F16, 1));
    elements[2] = 0x4000;
    CHECK_BYTES(x, elements);
}

CASE(sums, of_subnormals_survive_on_every_path) {
    const char *paths[] = {"plain", "aggregated", "binned", "partitioned", "grouped"};
    const Number least = 0x1p-149L;
    for (int k = 0; k < 2 * COUNT_OF(paths); k++) {
        note("the path %s, with rows %d", paths[k / 2], k % 2);
        CHECK(!setenv("IXVIEW_PATH", paths[k / 2], 1));
        restart_case();
        unsetenv("IXVIEW_PATH");
        /* Tiny terms, zeros that must not flush what is there, and a large term that absorbs it. */
        ixv_array *x = VECTOR(IXV_F32, 5 * least, -7 * least, -0.0, 9 * least),
                  *terms = VECTOR(IXV_F32, 3 * least, 0, 0, 1);
        ixv_array *index = k % 2 ? repeated(0, 5000) : broadcast(range(0, 4), SHAPE(5000, 4));
        UPDATE(view(k % 2 ? reshape(x, SHAPE(1, 4)) : x, 0, copy(index), 0), IXV_ADD, terms);
        CHECK_BYTES(x, ((float[]){(float)(15005 * least), (float)(-7 * least), 0, 5000}));
    }
}

CASE(sums, of_a_wider_operand_are_rounded_once) {
    enum { COUNT = 20000 };
    float *old = host_memory(COUNT * sizeof *old), *expected = host_memory(COUNT * sizeof *expected);
    double *terms = host_memory(COUNT * sizeof *terms);
    for (int k = 0; k < COUNT; k++) {
        old[k] = ldexpf((float)(random_below(1 << 25) - (1 << 24)), (int)random_below(270) - 170);
        double noise = ldexp((double)random_below(1LL << 30), (int)random_below(50) - 75);
        terms[k] = old[k] * (k % 2 ? noise - 1 : noise); /* half of them nearly cancel */
        expected[k] = (float)(old[k] + terms[k]);
    }
    ixv_array *x = upload(IXV_F32, SHAPE(COUNT), old);
    UPDATE(view(x, 0, counting(IXV_I32, 0, SHAPE(COUNT)), 0), IXV_ADD, upload(IXV_F64, SHAPE(COUNT), terms));
    CHECK_BYTES(x, expected);
}

CASE(sums, products_on_a_hot_element_lose_no_factor) {
    enum { COUNT = 600000 };
    const int32_t dtypes[] = {IXV_F32, IXV_F64, IXV_COMPLEX64, IXV_COMPLEX128, IXV_I32, IXV_I16, IXV_BF16};
    int8_t *factors = host_memory(COUNT);
    Number product = 3;
    for (int k = 0; k < COUNT; k++)
        product *= factors[k] = (int8_t)(k % 100000 == 7 ? 2 : 1 - 2 * random_below(2));
    ixv_array *values = upload(IXV_I8, SHAPE(COUNT), factors), *index = copy(repeated(1, COUNT));
    for (int k = 0; k < 2 * COUNT_OF(dtypes); k++) {
        note("round %d", k);
        ixv_array *x = zeros(dtypes[k / 2], SHAPE(k % 2 ? 100000 : 2));
        ASSIGN(x, scalar(IXV_I8, 3));
        UPDATE(view(x, 0, index, 0), IXV_MULTIPLY, cast(values, dtypes[k / 2]));
        CHECK_VALUES(slice(x, 0, 0, 2, 1), 3, product);
    }
}

CASE(sums, a_zero_or_an_infinity_absorbs_any_number_of_factors) {
    for (int64_t count = 1001; count < 2000000; count = count * 30 + 1) {
        note("%" PRId64 " factors", count);
        ixv_array *x = VECTOR(IXV_F32, 0, INFINITY, 0),
                  *z = zeros(count % 7 ? IXV_COMPLEX64 : IXV_COMPLEX128, SHAPE(1));
        UPDATE(view(x, 0, repeated(0, count), 0), IXV_MULTIPLY, scalar(IXV_F32, -1e30));
        UPDATE(view(x, 0, repeated(1, count), 0), IXV_MULTIPLY, scalar(IXV_F32, 1e-30));
        UPDATE(view(x, 0, repeated(2, count), 0), IXV_DIVIDE, scalar(IXV_F32, 1e-30));
        UPDATE(view(z, 0, repeated(0, count), 0), IXV_MULTIPLY, scalar(IXV_F32, 1e30));
        CHECK_BYTES(x, ((float[]){-0.0F, INFINITY, 0}));
        CHECK_VALUES(z, 0);
    }
}

/* A host function makes the other queue's update while this one's is between its passes. */
static ixv_queue *other_queue;
static ixv_array *other_half, *a_one;

static int32_t update_the_other_half(void *context, int64_t count, int32_t operands, const int32_t *dtypes,
                                     void *const *blocks) {
    (void)context, (void)dtypes;
    OK(ixv_update(other_queue, other_half, IXV_ADD, a_one, 0));
    memcpy(blocks[operands], blocks[0], (size_t)count * sizeof(float));
    return 0;
}

CPU_CASE(sums, of_halves_leave_the_elements_that_they_do_not_select_to_other_queues) {
    ixv_functor *host;
    ixv_array *x = zeros(IXV_F16, SHAPE(4)), *ones = cast(F64(1, 1), IXV_F32), *values;
    other_queue = new_queue(device, NULL);
    other_half = view(x, 0, I64(2, 3), 0);
    a_one = scalar(IXV_F16, 1);
    OK(ixv_functor_from_host(update_the_other_half, NULL, NULL, &host));
    OK(ixv_apply(keep(host), IXV_F32, 1, &ones, &values));
    UPDATE(view(x, 0, I64(0, 0), 0), IXV_ADD, keep(values));
    CHECK_VALUES(x, 2, 0, 1, 1);
}

GPU_TEST(sums)
