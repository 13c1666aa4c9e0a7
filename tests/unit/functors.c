/* A functor's source, state and arrays, and functors in expressions. */
#include <math.h>

#include "support.h"

GPU_TEST(functors)

#define EACH(array, function) OK(ixv_for_each(queue, array, function, 0, 0))

CASE(functors, plain_c_runs_and_its_macros_stay_its_own) {
    ixv_functor *first =
        functor("#include <stdint.h>\n#include <math.h>\n"
                "#define WIDTH 3\n#  define T double\n#define value 10\n"
                "typedef struct { T a, b; } u8;\n"
                "static const int table[WIDTH] = {1, 20, 300};\n"
                "static T helper(u8 pair);\n"
                "inline T twice(T x) { return 2 * x; }\n"
                "T f(int64_t k, T x) { u8 pair = {sqrt(x), (T)table[k]}; return helper(pair); }\n"
                "static T helper(u8 pair) { return twice(pair.a) + pair.b + value; } // %s %n");
    ixv_functor *second =
        functor("#define T float\nfloat f(T value) { return value < INFINITY ? -value : 0; }");
    ixv_array *result = apply(first, IXV_F64, ARRAYS(I64(2, 0, 1), F64(4, 9, 16)));
    CHECK_VALUES(binary(IXV_ADD, result, apply(second, IXV_F32, ARRAYS(VECTOR(IXV_F32, 1, 2, 3)))), 313, 15,
                 35);
}

CASE(functors, a_compile_error_has_the_users_line_and_changes_nothing) {
    ixv_array *data = F64(1, 2);
    ixv_functor *wrong = functor("void f(double *x) {\n\n    *x = unheard_of;\n}");
    ixv_error *error = FAILS(ixv_for_each(queue, data, wrong, 0, 0), IXV_ERROR_COMPILE, "unheard_of");
    CHECK_CONTAINS(ixv_error_message(error), device == IXV_CPU ? "functor:3:" : "functor(3)");
    CHECK_VALUES(data, 1, 2);
}

CASE(functors, a_type_that_could_lose_a_value_is_refused) {
    ixv_array *data = F64(1.5), *out;
    FAILS(ixv_for_each(queue, data, functor("void f(float *x) { *x = 0; }"), 0, 0), IXV_ERROR_COMPILE,
          "call of f");
    FAILS(ixv_for_each_copy(queue, data, functor("void f(int x) {}"), 0, 0), IXV_ERROR_COMPILE, "conversion");
    FAILS(ixv_copy(queue, apply(functor("double f(double x) { return x; }"), IXV_I32, ARRAYS(data)), &out),
          IXV_ERROR_COMPILE, "conversion");
    CHECK_VALUES(apply(functor("float f(double x) { return (float)x / 2; }"), IXV_F64, ARRAYS(I32(3))), 1.5);
}

CASE(functors, every_kind_of_element_has_its_c_type) {
    ixv_array *halves = VECTOR(IXV_F16, 1, 2.5), *flags = upload(IXV_BOOL, SHAPE(2), (uint8_t[]){0, 7});
    ixv_array *numbers = upload(IXV_COMPLEX128, SHAPE(2), (double[]){1, 2, 3, 4});
    EACH(halves, functor("void f(float *x) { *x *= 3; }"));
    CHECK_VALUES(halves, 3, 7.5);
    EACH(numbers, functor("void f(ixv_complex128 *z) { z->re = z->im - z->re; }"));
    CHECK_BYTES(numbers, ((double[]){1, 2, 1, 4}));
    ixv_functor *mix = functor("ixv_complex64 f(bool b, float h, ixv_complex128 z) {"
                               "    ixv_complex64 r = {b + h, (float)z.im}; return r; }");
    CHECK_BYTES(apply(mix, IXV_COMPLEX64, ARRAYS(flags, halves, numbers)), ((float[]){3, 2, 8.5F, 4}));
}

CASE(functors, a_node_broadcasts_and_serves_as_source_and_index) {
    ixv_functor *cell = functor("int64_t f(double x, double width) { return (int64_t)floor(x / width); }");
    ixv_array *positions = F64(0.5, 5.5, 2.5, 3, 9), *counts = F64(0, 0, 0);
    ixv_array *cells = apply(cell, IXV_I64, ARRAYS(positions, scalar(IXV_F64, 2)));
    UPDATE(view(counts, 0, cells, 0), IXV_ADD, cast(cells, IXV_F64));
    BAD_INDEX(ixv_sync(queue), .index = 4, .position = 4, .extent = 3, .count = 1);
    CHECK_VALUES(counts, 0, 2, 2);
    OK(ixv_update(queue, view(counts, 0, cells, IXV_SKIP), IXV_ADD, positions, IXV_ORDERED));
    CHECK_VALUES(counts, 0.5, 7.5, 7.5);
    ixv_array *table = apply(cell, IXV_I64, ARRAYS(reshape(F64(6, 12), SHAPE(2, 1)), F64(1, 2, 3)));
    CHECK_VALUES(permute(table, LIST(int32_t, 1, 0)), 6, 12, 3, 6, 2, 4);
    CHECK_VALUES(apply(functor("int64_t f(int64_t k) { return k + 1; }"), IXV_I64,
                       ARRAYS(on_host(IXV_I64, SHAPE(1), &(int64_t){4}))),
                 5);
}

CASE(functors, fail_is_an_ordinary_fault) {
    ixv_functor *root =
        functor("double f(double x) { if (x < 0) { fail((int)x); return 0; } return sqrt(x); }");
    ixv_array *out = F64(1, 1, 1, 1), *after = F64(0);
    OK(ixv_queue_set_label(queue, "here:1"));
    ASSIGN(out, apply(root, IXV_F64, ARRAYS(F64(4, -7, 9, -8))));
    ASSIGN(after, scalar(IXV_F64, 1));
    ixv_error *error = FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "failed with code -7, at position 1");
    CHECK_INT(ixv_error_functor_code(error), -7);
    CHECK_INT(ixv_error_functor_array(error), -1);
    CHECK_INT(ixv_error_count(error), 2);
    CHECK_INT(ixv_error_dropped(error), 1);
    CHECK_TEXT(ixv_error_label(error), "here:1");
    CHECK_VALUES(out, 2, 1, 3, 1);
    CHECK_VALUES(after, 0);
    ASSIGN(slice(out, 0, 0, 2, 1), apply(root, IXV_F64, ARRAYS(view(F64(25, -1), 0, I64(2, 1), 0))));
    BAD_INDEX(ixv_sync(queue), .index = 2, .extent = 2, .count = 2);
}

CASE(functors, small_and_large_state_are_copied_and_replaced_in_order) {
    const char *source = "void f(int32_t *x, const int32_t *table) { *x = table[*x]; }";
    const int64_t counts[] = {2, 194, 1 << 18};
    for (int k = 0; k < COUNT_OF(counts); k++) {
        note("%" PRId64 " entries", counts[k]);
        int64_t last = counts[k] - 1, size = counts[k] * 4;
        int32_t *table = host_memory((size_t)size);
        table[0] = 5;
        table[last] = 6;
        ixv_functor *look_up;
        OK(ixv_functor_create(source, "f", table, size, 0, &look_up));
        CHECK_INT(ixv_functor_state_passing(look_up), k ? IXV_STATE_BY_REFERENCE : IXV_STATE_BY_VALUE);
        ixv_array *first = I32(0, last), *again = I32(last, 0), *second = I32(0, last);
        table[last] = 7;
        EACH(first, look_up);
        EACH(again, look_up);
        OK(ixv_functor_set_state(look_up, table, size));
        table[last] = 8;
        EACH(second, look_up);
        FAILS(ixv_functor_set_state(look_up, table, 4), IXV_ERROR_ARGUMENT, "`state_size` is 4");
        ixv_release(look_up);
        CHECK_VALUES(first, 5, 6);
        CHECK_VALUES(again, 6, 5);
        CHECK_VALUES(second, 5, 7);
    }
    int32_t table[194] = {[193] = 9};
    ixv_array *data = I32(193);
    EACH(data, functor_with(source, table, sizeof table, IXV_STATE_BY_VALUE));
    CHECK_VALUES(data, 9);
}

CASE(functors, arrays_are_read_with_checks) {
    ixv_array *matrix = permute(counting(IXV_F64, 0, SHAPE(3, 2)), LIST(int32_t, 1, 0)), *scale = I32(10);
    ixv_functor *pick = bind_arrays(
        functor_with("double f(int64_t i, int64_t j, const double *s, ixv_f64_2d a, ixv_i32_1d b) {"
                     "    return ixv_get(a, i, j) * ixv_get(b, 0) + *s + (double)a.shape[1]; }",
                     &(double){0.5}, 8, 0),
        ARRAYS(matrix, scale));
    ixv_array *out = F64(0, 0, 0, 0);
    ASSIGN(out, apply(pick, IXV_F64, ARRAYS(I64(1, 0, 1, -1), I64(2, 1, 3, 0))));
    ixv_error *error =
        BAD_INDEX(ixv_sync(queue), .index = 3, .position = 2, .axis = 1, .extent = 3, .count = 2);
    CHECK_CONTAINS(ixv_error_message(error), "the functor's array 0");
    CHECK_INT(ixv_error_functor_array(error), 0);
    CHECK_VALUES(out, 53.5, 23.5, 0, 0);
}

CASE(functors, state_is_not_taken_for_a_bool) {
    ixv_functor *by_value = functor_with("void f(double *x, bool on) { *x = on; }", &(bool){false}, 1, 0);
    FAILS(ixv_for_each(queue, F64(5), by_value, 0, 0), IXV_ERROR_COMPILE, "ixview's call of f");
}

CASE(functors, a_bound_bool_is_true_unless_zero) {
    ixv_array *flags = upload(IXV_BOOL, SHAPE(3), (uint8_t[]){0, 7, 0}), *sum = I32(0);
    ixv_functor *use =
        functor("void f(int64_t k, ixv_bool_1d flags, ixv_i32_1d sum) {"
                "    ixv_set(flags, 0, 256); ixv_set(sum, 0, ixv_get(flags, 0) + ixv_get(flags, 1)); }");
    OK(ixv_bulk(queue, SHAPE(1), NULL, bind_arrays(use, ARRAYS(flags, sum)), 0, 0));
    CHECK_VALUES(sum, 2);
}

CASE(functors, maths_is_cs_on_every_device_and_state_is_constant) {
    ixv_functor *root = functor(
        "#ifndef __CUDACC__\n#define __device__\n#endif\n"
        "__device__ double f(int32_t k, float x) { return sqrt(k) + fmin(pow(2, k), 0.f) + sqrt(x); }");
    CHECK_VALUES(apply(root, IXV_F64, ARRAYS(I32(0), VECTOR(IXV_F32, 2))), sqrt(2.0));
    ixv_functor *changer =
        functor_with("void f(double *x, double *state) { *x = ++*state; }", &(double){0}, 8, 0);
    FAILS(ixv_for_each(queue, F64(1), changer, 0, 0), IXV_ERROR_COMPILE, "call of f");
}

CASE(functors, a_call_writes_nothing_after_a_bad_index) {
    ixv_array *first = F64(0, 0, 0), *second = F64(0, 0, 0), *from = F64(7, 8);
    ixv_functor *move = functor("void f(int64_t i, ixv_f64_1d a, ixv_f64_1d b, ixv_f64_1d from) {"
                                "    ixv_set(a, i, 1); ixv_set(b, i, ixv_get(from, i)); }");
    OK(ixv_bulk(queue, SHAPE(3), NULL, bind_arrays(move, ARRAYS(first, second, from)), 0, 0));
    BAD_INDEX(ixv_sync(queue), .index = 2, .position = 2, .extent = 2, .count = 1);
    CHECK_VALUES(first, 1, 1, 1);
    CHECK_VALUES(second, 7, 8, 0);
}

CASE(functors, an_expression_cannot_write_or_read_its_destination_through_an_array) {
    ixv_array *data = F64(1, 2), *out = F64(0, 0);
    ixv_functor *writer = bind_arrays(
        functor("double f(double x, ixv_f64_1d a) { ixv_set(a, 0, x); return x; }"), ARRAYS(data));
    ASSIGN(out, apply(writer, IXV_F64, ARRAYS(F64(5, 6))));
    FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "may only read");
    FAILS(ixv_assign(queue, data, apply(writer, IXV_F64, ARRAYS(out)), 0), IXV_ERROR_ARGUMENT,
          "overlaps the destination");
    CHECK_VALUES(data, 1, 2);
    ixv_functor *flat = bind_arrays(functor("void f(double x, ixv_f64_2d a) { ixv_set(a, 0, x); }"),
                                    ARRAYS(reshape(data, SHAPE(1, 2))));
    FAILS(ixv_for_each_copy(queue, out, flat, 0, 0), IXV_ERROR_COMPILE, "takes_1_indices");
}

CPU_CASE(functors, bad_arguments_are_named) {
    ixv_functor *made, *plain = functor("void f(double *x) {}");
    ixv_array *data = F64(1), *out;
    char state[2000] = {0};
    FAILS(ixv_functor_create(NULL, "f", NULL, 0, 0, &made), IXV_ERROR_ARGUMENT, "`source`");
    FAILS(ixv_functor_create("f(); g", "f(); g", NULL, 0, 0, &made), IXV_ERROR_ARGUMENT,
          "not a C identifier");
    FAILS(ixv_functor_create("void g() {}", "f", NULL, 0, 0, &made), IXV_ERROR_ARGUMENT, "does not appear");
    FAILS(ixv_functor_create("\n # include \"mine.h\"\nf", "f", NULL, 0, 0, &made), IXV_ERROR_ARGUMENT,
          "not \"mine.h\".");
    FAILS(ixv_sort(queue, data, functor("bool f(a, b) { return a < b; }"), 0, &out), IXV_ERROR_COMPILE,
          "int");
    FAILS(ixv_functor_create("f", "f", NULL, 8, 0, &made), IXV_ERROR_ARGUMENT, "`state`");
    FAILS(ixv_functor_create("f", "f", state, sizeof state, IXV_STATE_BY_VALUE, &made), IXV_ERROR_LIMIT,
          "2000");
    FAILS(ixv_functor_bind(plain, ARRAYS(unary(IXV_ABS, data)), &made), IXV_ERROR_ARGUMENT, "array 0 is not");
    FAILS(ixv_functor_bind(plain, ARRAYS(data, VECTOR(IXV_F16, 1)), &made), IXV_ERROR_TYPE,
          "array 1 is of f16");
    FAILS(ixv_functor_bind(plain, 9, &data, &made), IXV_ERROR_LIMIT, "`count` is 9");
    FAILS(ixv_apply(plain, IXV_F64, ARRAYS(F64(1, 2), F64(1, 2, 3)), &out), IXV_ERROR_SHAPE, "(2)");
    FAILS(ixv_for_each(queue, data, (ixv_functor *)data, 0, 0), IXV_ERROR_ARGUMENT,
          "must be a functor, but is an array");
    FAILS(ixv_for_each(queue, data, plain, 48, 0), IXV_ERROR_ARGUMENT, "`block_size` is 48");
    FAILS(ixv_for_each(queue, unary(IXV_ABS, data), plain, 0, 0), IXV_ERROR_ARGUMENT, "an expression");
    FAILS(ixv_for_each_n(queue, data, 2, plain, 0, 0), IXV_ERROR_RANGE, "`count` is 2");
    FAILS(ixv_bulk(queue, SHAPE(2), &(int64_t){INT64_MAX}, plain, 0, 0), IXV_ERROR_OVERFLOW, "do not fit");
    for (int k = 0; k < 9; k++)
        data = apply(functor("double f(double x) { return x; }"), IXV_F64, ARRAYS(data));
    FAILS(ixv_copy(queue, data, &out), IXV_ERROR_LIMIT, "8 functors");
}
