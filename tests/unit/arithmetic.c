/* The edges of arithmetic: NaN, division, casts, wrapping and promotion. */
#include <math.h>

#include "support.h"

CASE(arithmetic, minimum_and_maximum_keep_a_nan) {
    for (int32_t dtype = IXV_F16; dtype <= IXV_F64; dtype++)
        for (int32_t op = IXV_MINIMUM; op <= IXV_MAXIMUM; op++) {
            note("%s on %s", ixv_op_name(op), ixv_dtype_name(dtype));
            ixv_array *x = VECTOR(dtype, 1, 1, NAN, 1);
            UPDATE(view(x, 0, I64(0, 0, 1, 1, 2, 3), 0), op, VECTOR(dtype, NAN, 2, 2, -NAN, 2, 2));
            CHECK_VALUES(x, NAN, NAN, NAN, op == IXV_MAXIMUM ? 2 : 1);
        }
}

CASE(arithmetic, minus_zero_is_below_zero) {
    ixv_array *a = F64(0.0, -0.0, NAN, 1), *b = F64(-0.0, 0.0, 1, NAN);
    for (int32_t op = IXV_MINIMUM; op <= IXV_MAXIMUM; op++) {
        const double *result = download(binary(op, a, b));
        CHECK_INT(!!signbit(result[0]), op == IXV_MINIMUM);
        CHECK_INT(!!signbit(result[1]), op == IXV_MINIMUM);
        CHECK(isnan(result[2]) && isnan(result[3]));
    }
}

CASE(arithmetic, integer_division_by_zero_is_a_fault) {
    const int32_t dtypes[] = {IXV_I8, IXV_I64, IXV_U32};
    for (int k = 0; k < COUNT_OF(dtypes); k++)
        for (int32_t op = IXV_FLOOR_DIVIDE; op <= IXV_TRUNC_REMAINDER; op++) {
            note("%s on %s", ixv_op_name(op), ixv_dtype_name(dtypes[k]));
            ixv_array *x = VECTOR(dtypes[k], 8, 8);
            UPDATE(x, op, VECTOR(dtypes[k], 2, 0));
            ixv_error *fault = FAILS(ixv_sync(queue), IXV_FAULT_DIVISION, "division by zero at position 1");
            CHECK_INT(ixv_error_position(fault), 1);
            CHECK_INT(ixv_error_count(fault), 1);
            CHECK_VALUES(x, op == IXV_FLOOR_DIVIDE || op == IXV_TRUNC_DIVIDE ? 4 : 0, 8);
        }
}

CASE(arithmetic, true_division_by_zero_is_no_fault) {
    CHECK_VALUES(binary(IXV_DIVIDE, I64(1, -1, 0, 7), I64(0, 0, 0, 2)), INFINITY, -INFINITY, NAN, 3.5);
}

CASE(arithmetic, the_lowest_integer_divided_by_minus_one_wraps) {
    for (int32_t dtype = IXV_I8; dtype <= IXV_I64; dtype++) {
        note("%s", ixv_dtype_name(dtype));
        Number lowest = -ldexpl(1, 8 * ixv_dtype_size(dtype) - 1);
        ixv_array *a = VECTOR(dtype, lowest), *b = VECTOR(dtype, -1);
        CHECK_VALUES(binary(IXV_FLOOR_DIVIDE, a, b), lowest);
        CHECK_VALUES(binary(IXV_TRUNC_DIVIDE, a, b), lowest);
        CHECK_VALUES(binary(IXV_FLOOR_REMAINDER, a, b), 0);
        CHECK_VALUES(binary(IXV_TRUNC_REMAINDER, a, b), 0);
    }
}

CASE(arithmetic, division_rounds_down_or_toward_zero) {
    const int32_t dtypes[] = {IXV_I64, IXV_F64};
    for (int k = 0; k < COUNT_OF(dtypes); k++) {
        note("%s", ixv_dtype_name(dtypes[k]));
        ixv_array *a = VECTOR(dtypes[k], -7, 7, -7, 7, -8), *b = VECTOR(dtypes[k], 2, -2, -2, 2, 2);
        CHECK_VALUES(binary(IXV_FLOOR_DIVIDE, a, b), -4, -4, 3, 3, -4);
        CHECK_VALUES(binary(IXV_FLOOR_REMAINDER, a, b), 1, -1, -1, 1, 0);
        CHECK_VALUES(binary(IXV_TRUNC_DIVIDE, a, b), -3, -3, 3, 3, -4);
        CHECK_VALUES(binary(IXV_TRUNC_REMAINDER, a, b), -1, 1, -1, 1, 0);
    }
}

CASE(arithmetic, a_cast_faults_just_outside_each_integer_type) {
    for (int32_t dtype = IXV_I8; dtype <= IXV_U64; dtype++) {
        note("%s", ixv_dtype_name(dtype));
        bool has_sign = dtype <= IXV_I64;
        double limit = ldexp(1, 8 * ixv_dtype_size(dtype) - has_sign), lowest = has_sign ? -limit : 0;
        double inside = nextafter(limit, 0), below = fmin(lowest - 1, nextafter(lowest, -INFINITY));
        ixv_array *out = VECTOR(dtype, 9, 9, 9, 9, 9, 9, 9, 9);
        ASSIGN(out, cast(F64(inside, lowest, -0.9, limit, below, NAN, INFINITY, -INFINITY), dtype));
        ixv_error *fault = FAILS(ixv_sync(queue), IXV_FAULT_CAST, ixv_dtype_name(dtype));
        CHECK(ixv_error_value(fault) == limit);
        CHECK_INT(ixv_error_position(fault), 3);
        CHECK_INT(ixv_error_count(fault), 5);
        CHECK_VALUES(out, trunc(inside), lowest, 0, 9, 9, 9, 9, 9);
    }
}

CASE(arithmetic, a_nan_of_any_float_type_cannot_be_cast) {
    for (int32_t dtype = IXV_F16; dtype <= IXV_F64; dtype++) {
        note("%s", ixv_dtype_name(dtype));
        ixv_array *result = copy(cast(VECTOR(dtype, -2.5, NAN), IXV_I32));
        ixv_error *fault = FAILS(ixv_sync(queue), IXV_FAULT_CAST, "NaN at position 1 cannot be cast to i32");
        CHECK(isnan(ixv_error_value(fault)));
        CHECK_VALUES(result, -2, 0);
    }
}

CASE(arithmetic, a_negative_integer_power_is_a_fault) {
    ixv_array *x = I32(2, 2, 0, -3);
    UPDATE(x, IXV_POWER, I32(10, -3, 0, 3));
    ixv_error *fault = FAILS(ixv_sync(queue), IXV_FAULT_POWER, "negative power -3 at position 1");
    CHECK_INT(ixv_error_index(fault), -3);
    CHECK_INT(ixv_error_index_dtype(fault), IXV_I64);
    CHECK_VALUES(x, 1024, 2, 1, -27);
}

CASE(arithmetic, integers_wrap) {
    CHECK_VALUES(binary(IXV_ADD, I64(INT64_MAX), I64(1)), INT64_MIN);
    CHECK_VALUES(binary(IXV_MULTIPLY, VECTOR(IXV_U16, 65535), VECTOR(IXV_U16, 65535)), 1);
    CHECK_VALUES(unary(IXV_NEGATE, I32(INT32_MIN)), INT32_MIN);
    CHECK_VALUES(unary(IXV_ABS, I64(INT64_MIN, -5)), INT64_MIN, 5);
    CHECK_VALUES(cast(I32(300, -1), IXV_U8), 44, 255);
}

CASE(arithmetic, a_shift_out_of_range_moves_every_bit_out) {
    ixv_array *counts = I32(1, 31, 32, 1000, -1);
    CHECK_VALUES(binary(IXV_SHIFT_LEFT, I32(-5), counts), -10, INT32_MIN, 0, 0, 0);
    CHECK_VALUES(binary(IXV_SHIFT_RIGHT, I32(-5), counts), -3, -1, -1, -1, -1);
}

CASE(arithmetic, integers_of_either_sign_compare_exactly) {
    ixv_array *a = I64(-1, INT64_MAX, INT64_MAX), *b = VECTOR(IXV_U64, UINT64_MAX, 0x1p63L, INT64_MAX);
    CHECK_VALUES(binary(IXV_LESS, a, b), 1, 1, 0);
    CHECK_VALUES(binary(IXV_EQUAL, b, a), 0, 0, 1);
    CHECK_VALUES(binary(IXV_GREATER, VECTOR(IXV_U8, 0, 255), literal(IXV_I64, -1)), 1, 1);
}

CASE(arithmetic, a_scalar_keeps_its_type_and_a_literal_does_not) {
    ixv_array *x = VECTOR(IXV_F32, 0x1p24, 0x1p24, 0x1p24);
    UPDATE(slice(x, 0, 0, 1, 1), IXV_ADD, scalar(IXV_F64, 1.00000001));
    UPDATE(view(x, 0, I64(1), 0), IXV_ADD, scalar(IXV_F64, 1.00000001));
    UPDATE(view(x, 0, I64(2), 0), IXV_ADD, literal(IXV_F64, 1.00000001));
    CHECK_VALUES(x, 16777218, 16777218, 16777216);
}

CASE(arithmetic, a_float_is_not_stored_in_an_integer_without_a_cast) {
    ixv_array *x = I32(1, 2), *floats[] = {scalar(IXV_F64, 1.5), literal(IXV_F64, 1), F64(1, 2)};
    for (int k = 0; k < 3; k++) {
        FAILS(ixv_update(queue, x, IXV_ADD, floats[k], 0), IXV_ERROR_TYPE, "explicit cast");
        FAILS(ixv_assign(queue, view(x, 0, I64(1, 0), 0), floats[k], 0), IXV_ERROR_TYPE, "explicit cast");
    }
    FAILS(ixv_update(queue, x, IXV_DIVIDE, x, 0), IXV_ERROR_TYPE, "explicit cast");
    UPDATE(x, IXV_ADD, cast(floats[0], IXV_I32));
    CHECK_VALUES(x, 2, 3);
}

CASE(arithmetic, a_product_is_rounded_before_it_is_added) {
    ixv_array *a = F64(1 + 0x1p-30), *rounded_square = F64(1 + 0x1p-29);
    CHECK_VALUES(binary(IXV_SUBTRACT, binary(IXV_MULTIPLY, a, a), rounded_square), 0);
}

CASE(arithmetic, any_byte_but_zero_is_true) {
    ixv_array *flags = upload(IXV_BOOL, SHAPE(3), (uint8_t[]){0, 2, 255});
    CHECK_VALUES(cast(flags, IXV_I32), 0, 1, 1);
    CHECK_VALUES(binary(IXV_AND, flags, scalar(IXV_BOOL, 1)), 0, 1, 1);
    CHECK_VALUES(unary(IXV_NOT, flags), 1, 0, 0);
}

CASE(arithmetic, a_computed_bool_is_0_or_1) {
    ixv_array *odd = upload(IXV_BOOL, SHAPE(3), (uint8_t[]){0, 2, 255});
    const int32_t ops[] = {IXV_FLOOR, IXV_CEIL, IXV_TRUNC, IXV_ROUND, IXV_REAL, IXV_ABS};
    for (size_t k = 0; k < sizeof ops / sizeof *ops; k++)
        CHECK_BYTES(unary(ops[k], odd), ((uint8_t[]){0, 1, 1}));
}

CASE(arithmetic, a_sum_with_no_index_keeps_subnormals_even_through_a_reshape) {
    ixv_array *flat = reshape(permute(zeros(IXV_F32, SHAPE(2, 2)), LIST(int32_t, 1, 0)), SHAPE(4));
    UPDATE(flat, IXV_ADD, scalar(IXV_F32, 0x1p-140));
    CHECK_VALUES(flat, 0x1p-140, 0x1p-140, 0x1p-140, 0x1p-140);
}

GPU_TEST(arithmetic)
