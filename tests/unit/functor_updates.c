/* ixv_add, ixv_min and ixv_max in a functor's source. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "support.h"

GPU_TEST(functor_updates)

/* Enough calls for several of the CPU's threads, and more elements than one of them keeps pending. */
enum { CALLS = 200000, EXTENT = 3001 };

/* One element, then runs, a short cycle, a few hot elements among many, and few repeats. */
static int32_t *mixed_index(void) {
    int32_t *index = host_memory(CALLS * sizeof *index);
    for (int k = 0; k < CALLS; k++) {
        int64_t choices[] = {7, k / 19 % EXTENT, k % 3, random_below(1 + random_below(2) * 2000 + 4),
                             random_below(EXTENT)};
        index[k] = (int32_t)choices[k / (CALLS / COUNT_OF(choices))];
    }
    return index;
}

static void run_bulk(int64_t count, const char *source, int32_t array_count, ixv_array *const *arrays) {
    OK(ixv_bulk(queue, 1, &count, NULL, bind_arrays(functor(source), array_count, arrays), 0, 0));
}

static void check_type(int32_t dtype, const char *name, const int32_t *index, ixv_array *indices) {
    bool is_float = dtype == IXV_F32 || dtype == IXV_F64;
    size_t size = (size_t)ixv_dtype_size(dtype);
    void *values = host_memory(CALLS * size), *start = host_memory(size * 3 * EXTENT),
         *expected = host_memory(size * 3 * EXTENT);
    for (int k = 0; k < 3 * EXTENT; k++) {
        store_number(dtype, start, k, k % 2);
        store_number(dtype, expected, k, k % 2);
    }
    for (int64_t k = 0; k < CALLS; k++) {
        /* Integers have all their bits, and wrap. Floats are small and whole, so any order gives one sum. */
        uint64_t bits = (uint64_t)random_below(INT32_MAX) * 0x9e3779b97f4a7c15U, sum = 0;
        if (is_float || dtype == IXV_BOOL)
            store_number(dtype, values, k, is_float ? random_below(101) - 50 : random_below(40) == 0);
        else
            memcpy((char *)values + (size_t)k * size, &bits, size);
        if (k % 7 == 0)
            continue;
        int64_t at = 3 * (int64_t)index[k];
        Number value = load_number(dtype, values, k), old = load_number(dtype, expected, at);
        if (is_float || dtype == IXV_BOOL) {
            store_number(dtype, expected, at, is_float ? old + value : old != 0 || value != 0);
        } else {
            memcpy(&sum, (char *)expected + (size_t)at * size, size);
            sum += bits;
            memcpy((char *)expected + (size_t)at * size, &sum, size);
        }
        store_number(dtype, expected, at + 1, fminl(load_number(dtype, expected, at + 1), value));
        store_number(dtype, expected, at + 2, fmaxl(load_number(dtype, expected, at + 2), value));
    }
    char source[512];
    (void)snprintf(source, sizeof source,
                   "void f(int64_t k, ixv_i32_1d index, ixv_%s_1d values, ixv_%s_2d out) {"
                   "    if (k %% 7 == 0) return;"
                   "    int32_t i = ixv_get(index, k);"
                   "    ixv_add(out, i, 0, ixv_get(values, k));"
                   "    ixv_min(out, i, 1, ixv_get(values, k));"
                   "    ixv_max(out, i, 2, ixv_get(values, k)); }",
                   name, name);
    ixv_array *out = upload(dtype, SHAPE(EXTENT, 3), start);
    note("%s", name);
    run_bulk(CALLS, source, ARRAYS(indices, upload(dtype, SHAPE(CALLS), values), out));
    CHECK_BYTES(out, expected);
}

CASE(functor_updates, each_real_type_is_right_when_calls_share_elements) {
    const struct {
        int32_t dtype;
        const char *name;
    } types[] = {{IXV_BOOL, "bool"}, {IXV_I8, "i8"},   {IXV_I16, "i16"}, {IXV_I32, "i32"},
                 {IXV_I64, "i64"},   {IXV_U8, "u8"},   {IXV_U16, "u16"}, {IXV_U32, "u32"},
                 {IXV_U64, "u64"},   {IXV_F32, "f32"}, {IXV_F64, "f64"}};
    int32_t *index = mixed_index();
    ixv_array *indices = upload(IXV_I32, SHAPE(CALLS), index);
    for (int k = 0; k < COUNT_OF(types); k++)
        check_type(types[k].dtype, types[k].name, index, indices);
}

CASE(functor_updates, complex_numbers_are_summed_through_any_axes_and_strides) {
    ixv_array *narrow = zeros(IXV_COMPLEX64, SHAPE(2, 3, 5)),
              *wide = zeros(IXV_COMPLEX128, SHAPE(7, 5, 3, 2));
    run_bulk(CALLS,
             "void f(int64_t k, ixv_complex64_3d narrow, ixv_complex128_4d wide) {"
             "    ixv_complex64 a = {1, (float)(k % 11)};"
             "    ixv_complex128 b = {(double)k, -1};"
             "    ixv_add(narrow, k % 2, k % 3, k % 5, a);"
             "    ixv_add(wide, k % 2, k % 3, k % 5, k % 7, b); }",
             ARRAYS(narrow, permute(wide, LIST(int32_t, 3, 2, 1, 0))));
    float narrow_sums[2][3][5][2] = {0};
    double wide_sums[7][5][3][2][2] = {0};
    for (int k = 0; k < CALLS; k++) {
        narrow_sums[k % 2][k % 3][k % 5][0] += 1;
        narrow_sums[k % 2][k % 3][k % 5][1] += (float)(k % 11);
        wide_sums[k % 7][k % 5][k % 3][k % 2][0] += k;
        wide_sums[k % 7][k % 5][k % 3][k % 2][1] -= 1;
    }
    CHECK_BYTES(narrow, narrow_sums);
    CHECK_BYTES(wide, wide_sums);
}

CASE(functor_updates, nan_wins_and_negative_zero_is_the_lesser) {
    ixv_array *lows = VECTOR(IXV_F32, 0, -0.0, NAN, 1), *highs = F64(-0.0, 0, NAN, 1);
    run_bulk(
        CALLS,
        "void f(int64_t k, ixv_f32_1d lows, ixv_f64_1d highs) {"
        "    float zero = k == 1234 ? -0.0f : 0.0f, number = k == 4321 ? NAN : (float)(k - 9000);"
        "    ixv_min(lows, 0, zero); ixv_min(lows, 1, 0); ixv_min(lows, 2, -1); ixv_min(lows, 3, number);"
        "    ixv_max(highs, 0, -zero); ixv_max(highs, 1, -0.0); ixv_max(highs, 2, 1); ixv_max(highs, 3, "
        "number); }",
        ARRAYS(lows, highs));
    CHECK_VALUES(lows, 0, 0, NAN, NAN);
    CHECK_VALUES(highs, 0, 0, NAN, NAN);
    CHECK_BYTES(slice(lows, 0, 0, 2, 1), ((float[]){-0.0F, -0.0F}));
    CHECK_BYTES(slice(highs, 0, 0, 2, 1), ((double[]){0, 0}));
}

CASE(functor_updates, subnormal_terms_are_summed) {
    int32_t *index = mixed_index();
    uint32_t *expected = host_memory(EXTENT * sizeof *expected); /* a subnormal's bits count its units */
    for (int k = 0; k < CALLS; k++)
        expected[index[k]] += (uint32_t)k % 3;
    ixv_array *sums = zeros(IXV_F32, SHAPE(EXTENT));
    run_bulk(CALLS,
             "void f(int64_t k, ixv_i32_1d index, ixv_f32_1d sums) {"
             "    ixv_add(sums, ixv_get(index, k), 0x1p-149f * (float)(k % 3)); }",
             ARRAYS(upload(IXV_I32, SHAPE(CALLS), index), sums));
    CHECK_BYTES(sums, expected);
}

CASE(functor_updates, a_call_sees_its_own_updates_in_order) {
    ixv_array *data = I32(1, 2), *pairs = zeros(IXV_COMPLEX64, SHAPE(2));
    run_bulk(2,
             "void f(int64_t k, ixv_i32_1d a, ixv_i32_1d alias, ixv_complex64_1d pairs) {"
             "    ixv_complex64 pair = {3, 4};"
             "    ixv_add(pairs, k, pair);"
             "    ixv_add(a, k, 10);"
             "    int32_t seen = ixv_get(alias, k) + (int32_t)ixv_get(pairs, k).im;"
             "    ixv_add(a, k, 1000); ixv_set(a, k, 2 * seen); ixv_min(a, k, 31); ixv_add(a, k, 100); }",
             ARRAYS(data, data, pairs));
    CHECK_VALUES(data, 130, 131);
}

CASE(functor_updates, a_name_that_a_macro_pastes_together_works) {
    ixv_array *total = I64(0);
    run_bulk(
        CALLS,
        "#define DO(op, ...) ixv_##op(__VA_ARGS__)\nvoid f(int64_t k, ixv_i64_1d a) { DO(add, a, 0, k); }",
        ARRAYS(total));
    CHECK_VALUES(total, (Number)CALLS * (CALLS - 1) / 2);
}

CASE(functor_updates, a_bad_index_ends_that_calls_writes_and_no_others) {
    ixv_array *counts = I64(0, 0, 0, 0);
    ixv_functor *count =
        functor("void f(int64_t i, ixv_i64_1d a) { ixv_add(a, 0, 1); ixv_add(a, i, 1); ixv_add(a, 3, 1); }");
    OK(ixv_for_each_copy(queue, I64(1, 4, 2, -1, 1), bind_arrays(count, ARRAYS(counts)), 0, 0));
    BAD_INDEX(ixv_sync(queue), .index = 4, .position = 1, .extent = 4, .count = 2);
    CHECK_VALUES(counts, 5, 2, 1, 3);
}

CASE(functor_updates, a_function_in_an_expression_may_not_update) {
    ixv_array *most = F64(0);
    ixv_functor *peek = functor("double f(double x, ixv_f64_1d a) { ixv_max(a, 0, x); return x; }");
    ASSIGN(F64(0, 0), apply(bind_arrays(peek, ARRAYS(most)), IXV_F64, ARRAYS(F64(1, 2))));
    FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "array 0, which it may only read");
    CHECK_VALUES(most, 0);
}

CASE(functor_updates, an_int_that_does_not_fit_is_a_fault) {
    ixv_array *bytes = U8(0), *words = VECTOR(IXV_U64, 0), *reals = VECTOR(IXV_F32, 0);
    ixv_functor *most = bind_arrays(functor("void f(int32_t x, ixv_f32_1d c, ixv_u64_1d b, ixv_u8_1d a) {"
                                            "    ixv_max(c, 0, x); ixv_max(b, 0, x); ixv_max(a, 0, x); }"),
                                    ARRAYS(reals, words, bytes));
    const char *const messages[] = {"array 2 with 256,", "array 1 with -1,", "array 0 with 16777217,"};
    const int32_t values[] = {256, -1, (1 << 24) + 1};
    for (int k = 0; k < COUNT_OF(values); k++) {
        OK(ixv_for_each_copy(queue, I32(255, values[k]), most, 0, 0));
        ixv_error *error = FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, messages[k]);
        CHECK_INT(ixv_error_value(error), values[k]);
        CHECK_INT(ixv_error_functor_array(error), 2 - k);
    }
    CHECK_VALUES(bytes, 255);
    CHECK_VALUES(words, 256);
    CHECK_VALUES(reals, 256);
}

CASE(functor_updates, other_lossy_values_and_complex_maxima_do_not_compile) {
    const char *const cases[][2] = {
        {"ixv_add(real, 0, 0.1)", "ixv_add: the conversion"},
        {"ixv_min(whole, 0, 1.0f)", "ixv_min: the conversion"},
        {"ixv_add(whole, 0, k)", "ixv_add: the conversion"},
        {"ixv_add(whole, 0, 1u)", "ixv_add: the conversion"},
        {"ixv_max(pair, 0, ixv_get(pair, 0))", "ixv_max: complex numbers have no order"}};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        char source[256];
        (void)snprintf(source, sizeof source,
                       "void f(int64_t k, ixv_f32_1d real, ixv_i32_1d whole, ixv_complex64_1d pair) { %s; }",
                       cases[k][0]);
        ixv_functor *bad =
            bind_arrays(functor(source), ARRAYS(VECTOR(IXV_F32, 0), I32(0), zeros(IXV_COMPLEX64, SHAPE(1))));
        FAILS(ixv_bulk(queue, SHAPE(1), NULL, bad, 0, 0), IXV_ERROR_COMPILE, cases[k][1]);
    }
}
