/* Indices that select one element several times. */
#include <math.h>

#include "support.h"

CASE(repeats, accumulate) {
    ixv_array *x = F64(0, 0);
    UPDATE(view(x, 0, I64(0, 0, 1), 0), IXV_ADD, F64(1, 2, 4));
    CHECK_VALUES(x, 3, 4);
}

CASE(repeats, a_million_ones_reach_one_element) {
    enum { COUNT = 1000000, SLOT = 54321, EXTENT = 100000 };
    int64_t *slots = host_memory(COUNT * sizeof *slots);
    for (int k = 0; k < COUNT; k++)
        slots[k] = SLOT;
    ixv_array *index = upload(IXV_I64, SHAPE(COUNT), slots);
    const int32_t dtypes[] = {IXV_F64, IXV_F32, IXV_I32, IXV_COMPLEX128};
    for (int k = 0; k < COUNT_OF(dtypes); k++) {
        note("%s", ixv_dtype_name(dtypes[k]));
        ixv_array *x = zeros(dtypes[k], SHAPE(EXTENT));
        UPDATE(view(x, 0, index, 0), IXV_ADD, scalar(dtypes[k], 1));
        void *expected = host_memory(EXTENT * sizeof(double _Complex));
        store_number(dtypes[k], expected, SLOT, COUNT);
        CHECK_BYTES(x, expected);
    }
}

static Number combined(int32_t op, Number a, Number b) {
    switch (op) {
    case IXV_ADD:
        return a + b;
    case IXV_SUBTRACT:
        return a - b;
    case IXV_MULTIPLY:
        return a * b;
    case IXV_DIVIDE:
        return a / b;
    case IXV_MINIMUM:
        return fminl(a, b);
    case IXV_MAXIMUM:
        return fmaxl(a, b);
    case IXV_AND:
        return (int64_t)a & (int64_t)b;
    case IXV_OR:
        return (int64_t)a | (int64_t)b;
    default:
        return (int64_t)a ^ (int64_t)b;
    }
}

/* Neighbours share a word if the type is narrow. Every step is exact in every type, so order is immaterial.
 */
static void check_update(int32_t op, int32_t dtype) {
    note("%s on %s", ixv_op_name(op), ixv_dtype_name(dtype));
    enum { EXTENT = 67, COUNT = 3 * EXTENT };
    Number table[EXTENT], index[COUNT], values[COUNT];
    for (int k = 0; k < EXTENT; k++)
        table[k] = dtype == IXV_BOOL    ? k % 2
                   : op == IXV_SUBTRACT ? 20
                                        : 1 + 2 * (k % 2 && op != IXV_MULTIPLY);
    for (int k = 0; k < COUNT; k++) {
        index[k] = k < 2 * EXTENT ? k / 2 : COUNT - 1 - k;
        values[k] = dtype == IXV_BOOL ? random_below(2) : 1 << random_below(3);
    }
    ixv_array *x = vector(dtype, EXTENT, table);
    UPDATE(view(x, 0, vector(IXV_I32, COUNT, index), 0), op, vector(dtype, COUNT, values));
    for (int k = 0; k < COUNT; k++)
        table[(int)index[k]] = combined(op, table[(int)index[k]], values[k]);
    CHECK_NUMBERS(x, EXTENT, table);
}

static void check_updates(int32_t first_dtype, int32_t last_dtype, int count, const int32_t *ops) {
    for (int32_t dtype = first_dtype; dtype <= last_dtype; dtype++)
        for (int k = 0; k < count; k++)
            check_update(ops[k], dtype);
}

CASE(repeats, every_update_of_bools_and_integers) {
    check_updates(IXV_BOOL, IXV_U64, LIST(int32_t, IXV_AND, IXV_OR, IXV_XOR, IXV_MINIMUM, IXV_MAXIMUM));
    check_updates(IXV_I8, IXV_U64, LIST(int32_t, IXV_ADD, IXV_SUBTRACT, IXV_MULTIPLY));
}

CASE(repeats, every_update_of_floats_and_complex_numbers) {
    check_updates(IXV_F16, IXV_COMPLEX128, LIST(int32_t, IXV_ADD, IXV_SUBTRACT, IXV_MULTIPLY, IXV_DIVIDE));
    check_updates(IXV_F16, IXV_F64, LIST(int32_t, IXV_MINIMUM, IXV_MAXIMUM));
}

CASE(repeats, a_narrow_sum_wraps_without_touching_its_neighbours) {
    ixv_array *x = VECTOR(IXV_U8, 1, 2, 3, 4);
    UPDATE(view(x, 0, broadcast(I64(1), SHAPE(1000)), 0), IXV_ADD, scalar(IXV_U8, 1));
    CHECK_VALUES(x, 1, (2 + 1000) % 256, 3, 4);
}

CASE(repeats, an_assignment_keeps_one_whole_value) {
    enum { COUNT = 5000 };
    double *values = host_memory(2 * sizeof(double) * COUNT);
    for (int64_t k = 0; k < COUNT; k++)
        values[2 * k] = values[2 * k + 1] = (double)k + 1;
    ixv_array *x = zeros(IXV_COMPLEX128, SHAPE(1));
    ASSIGN(view(x, 0, zeros(IXV_I64, SHAPE(COUNT)), 0), upload(IXV_COMPLEX128, SHAPE(COUNT), values));
    const double *kept = download(x);
    CHECK(kept[0] >= 1 && kept[0] <= COUNT && kept[1] == kept[0]);
    CHECK(device != IXV_CPU || kept[0] == COUNT);
}

CASE(repeats, rows_accumulate) {
    ixv_array *x = zeros(IXV_F32, SHAPE(2, 3));
    UPDATE(view(x, 0, I64(1, 0, 1), 0), IXV_ADD, counting(IXV_F32, 1, SHAPE(3, 3)));
    CHECK_VALUES(x, 4, 5, 6, 8, 10, 12);
}

GPU_TEST(repeats)

CPU_CASE(repeats, the_cpu_sums_in_order_bit_for_bit) {
    enum { COUNT = 300000, EXTENT = 50 };
    int32_t *index = host_memory(COUNT * sizeof *index);
    float *values = host_memory(COUNT * sizeof *values), expected[EXTENT] = {0};
    for (int k = 0; k < COUNT; k++) {
        index[k] = (int32_t)random_below(EXTENT);
        values[k] = (float)random_below(1000000) / 7;
        expected[index[k]] += values[k];
    }
    OK(ixv_set_threads(4));
    ixv_array *x = zeros(IXV_F32, SHAPE(EXTENT));
    UPDATE(view(x, 0, on_host(IXV_I32, SHAPE(COUNT), index), 0), IXV_ADD,
           on_host(IXV_F32, SHAPE(COUNT), values));
    CHECK_BYTES(x, expected);
}
