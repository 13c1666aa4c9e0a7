/* Arrays of structs: their words, their fields, and the errors of functions over them. */
#include <math.h>

#include "support.h"

typedef struct Tally {
    int32_t count;
    float low;
    double sum;
} Tally;

static ixv_array *as(ixv_array *a, int32_t dtype) {
    ixv_array *out;
    OK(ixv_reinterpret(a, dtype, &out));
    return keep(out);
}

static ixv_array *asserted(ixv_array *a, ixv_array *code) {
    ixv_array *out;
    OK(ixv_assert(a, code, &out));
    return keep(out);
}

CASE(structs, an_expression_keeps_its_bits) {
    ixv_array *negated = unary(IXV_NEGATE, F64(1, 0, -INFINITY));
    CHECK_BYTES(as(negated, IXV_U64), ((double[]){-1, -0.0, INFINITY}));
    CHECK_VALUES(as(binary(IXV_ADD, I32(0x3f800000, 0), I32(0x00800000, 0)), IXV_F32), 2, 0);
    CHECK_VALUES(as(cast(I32(0x3c00, 0xc000), IXV_U16), IXV_F16), 1, -2);
    CHECK_BYTES(as(as(negated, IXV_COMPLEX64), IXV_I64), ((double[]){-1, -0.0, INFINITY}));
}

CASE(structs, a_field_is_updated_through_a_view_of_the_words) {
    ixv_array *words = upload(IXV_U64, SHAPE(3, 2), (Tally[]){{1, 0.5F, 10}, {2, 1.5F, 20}, {-1, 2.5F, 30}});
    ixv_array *rows = masked(view(slice(words, 0, 2, 3, -1), 0, I64(0, 2, 0, 1), 0),
                             reshape(BOOLS(1, 1, 1, 0), SHAPE(4, 1)));
    UPDATE(slice(as(rows, IXV_I32), 1, 0, 1, 1), IXV_ADD, literal(IXV_I64, 1));
    UPDATE(slice(as(rows, IXV_F64), 1, 1, 1, 1), IXV_ADD, reshape(F64(1, 2, 4, 8), SHAPE(4, 1)));
    CHECK_BYTES(words, ((Tally[]){{2, 0.5F, 12}, {2, 1.5F, 20}, {1, 2.5F, 35}}));
    CHECK_BYTES(as(as(words, IXV_U8), IXV_COMPLEX128), download(words));
}

CASE(structs, a_block_reads_the_bits_that_it_has_stored) {
    ixv_array *x = F64(0, 0), *seen = I64(0, 0);
    ixv_fused *block;
    OK(ixv_fused_create(&block));
    OK(ixv_fused_assign(keep(block), x, F64(1, -2), 0));
    OK(ixv_fused_assign(block, seen, as(x, IXV_I64), 0));
    OK(ixv_fused_run(queue, block));
    CHECK_BYTES(seen, ((double[]){1, -2}));
}

CASE(structs, another_size_needs_whole_dense_rows) {
    ixv_array *matrix = zeros(IXV_I32, SHAPE(4, 6)), *out;
    FAILS(ixv_reinterpret(slice(matrix, 1, 0, 3, 1), IXV_F64, &out), IXV_ERROR_SHAPE,
          "no whole number of f64");
    FAILS(ixv_reinterpret(scalar(IXV_I32, 1), IXV_U8, &out), IXV_ERROR_TYPE, "expression of i32");
    FAILS(ixv_reinterpret(zeros(IXV_I32, 0, NULL), IXV_U8, &out), IXV_ERROR_SHAPE, "shape ()");
    FAILS(ixv_reinterpret(slice(matrix, 1, 0, 2, 2), IXV_U8, &out), IXV_ERROR_SHAPE, "strides (6, 2)");
    FAILS(ixv_reinterpret(slice(matrix, 1, 1, 2, 1), IXV_F64, &out), IXV_ERROR_ARGUMENT, "misaligned");
    FAILS(ixv_reinterpret(view(matrix, 1, I64(5, 4, 3, 2, 1, 0), 0), IXV_F64, &out), IXV_ERROR_SHAPE,
          "selects along its last axis");
    FAILS(ixv_reinterpret(masked(matrix, BOOLS(1, 0, 1, 0, 1, 0)), IXV_F64, &out), IXV_ERROR_SHAPE,
          "selects along its last axis");
}

CASE(structs, a_complex_number_is_made_of_exactly_its_parts) {
    CHECK_BYTES(binary(IXV_COMPLEX, F64(1, -0.0), F64(INFINITY, -0.0)),
                ((double[]){1, INFINITY, -0.0, -0.0}));
    CHECK_BYTES(binary(IXV_COMPLEX, VECTOR(IXV_F32, 3), literal(IXV_F64, 4)), ((float[]){3, 4}));
}

CASE(structs, an_assertion_faults_with_its_code) {
    ixv_array *x = F64(0, 0, 0, 0), *out;
    ASSIGN(masked(x, BOOLS(0, 1, 1, 1)), asserted(F64(1, 2, 3, 4), I32(5, 0, -7, 0)));
    ixv_error *fault =
        FAILS(ixv_sync(queue), IXV_FAULT_ASSERTION, "code -7 at position 2 (1 element skipped");
    CHECK_INT(ixv_error_index(fault), -7);
    CHECK_VALUES(x, 0, 2, 0, 4);
    FAILS(ixv_assert(x, x, &out), IXV_ERROR_TYPE, "not f64");
}

CASE(structs, a_choice_between_equals_still_tests_its_condition) {
    ixv_array *x = F64(0, 0), *y = F64(1, 2);
    ASSIGN(x, where(view(y, 0, I64(0, 2), 0), y, y));
    BAD_INDEX(ixv_sync(queue), .index = 2, .position = 1, .extent = 2, .count = 1);
    CHECK_VALUES(x, 1, 0);
}

CASE(structs, a_bad_corner_is_reported_by_its_cell) {
    ixv_array *x = F64(0, 0, 0), *cells = reshape(I32(0, 1, 1, 2, 2, 3), SHAPE(3, 2)), *corners;
    OK(ixv_view_paired(x, LIST(int32_t, 0), &cells, IXV_ROW_POSITIONS, &corners));
    UPDATE(keep(corners), IXV_ADD, literal(IXV_I64, 1));
    BAD_INDEX(ixv_sync(queue), .index = 3, .position = 2, .extent = 3, .count = 1);
    CHECK_VALUES(x, 1, 2, 2);
    OK(ixv_view_paired(zeros(IXV_F64, SHAPE(3, 4)), LIST(int32_t, 0), &cells, IXV_ROW_ELEMENTS, &corners));
    copy(keep(corners));
    CHECK_INT(ixv_error_ndim(FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "at position 5")), 1);
}

CASE(structs, a_block_computes_a_new_result_after_a_fault) {
    ixv_array *fresh = F64(0, 0), *old = F64(0, 0, 0);
    ixv_fused *block;
    OK(ixv_fused_create(&block));
    OK(ixv_fused_assign(keep(block), fresh, F64(1, 2), IXV_NEVER_DROP));
    OK(ixv_fused_assign(block, old, F64(1, 2, 3), 0));
    ASSIGN(view(old, 0, I64(3), 0), literal(IXV_I64, 1));
    OK(ixv_fused_run(queue, block));
    BAD_INDEX(ixv_sync(queue), .index = 3, .extent = 3, .count = 1, .dropped = 1);
    CHECK_VALUES(fresh, 1, 2);
    CHECK_VALUES(old, 0, 0, 0);
}

GPU_TEST(structs)
