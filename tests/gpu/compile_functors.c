/* NVRTC compiles each skeleton that has a functor or reduces, and refuses what the C compiler does. */
#include <criterion/criterion.h>
#include <stdio.h>

#include "array/expression.h"
#include "base/memory.h"
#include "cuda/nvrtc.h"
#include "cuda/primitives.h"
#include "gpu/plans.h"
#include "passes/arrange.h"
#include "passes/reduction.h"

enum { OLDEST = 75, HOPPER = 90, LENGTH = 100000 };

TestSuite(nvrtc_functors, .fini = release_nodes, .timeout = 600);

static Plan plan;

static ixv_functor *functor_of(const char *source, int64_t state_size, ixv_array *array) {
    static const char state[1024];
    ixv_functor *plain, *bound;
    must(ixv_functor_create(source, "f", state, state_size, 0, &plain));
    must(ixv_functor_bind(plain, array != NULL, &array, &bound));
    ixv_release(plain);
    return (ixv_functor *)keep_node((ixv_array *)bound);
}

static ixv_error *compile_text(char *source, int architecture) {
    void *cubin = NULL;
    size_t size;
    ixv_error *error = nvrtc_compile(source, true, architecture, &cubin, &size);
    memory_free(cubin);
    memory_free(source);
    return error;
}

static ixv_error *compile_plan(int architecture) {
    static const char state[1024];
    for (int k = 0; k < plan.call_count; k++)
        plan.calls[k].state = state;
    plan_arrange(&plan);
    return compile_text(source_of(&plan, architecture), architecture);
}

static ixv_error *compile_call(ixv_functor *functor, Use use, ixv_array *operand, int architecture) {
    static Array node;
    must(calling_describe(&node, functor, use, use == USE_VISIT ? IXV_BOOL : operand->dtype,
                          (Array *[]){operand, NULL}));
    Statement statement = {.dst = use == USE_VALUE ? phantom_vector(operand->dtype, LENGTH) : operand,
                           .src = &node,
                           .device = {IXV_CUDA, 0}};
    must(use == USE_VISIT ? plan_lower_source(&statement, IXV_BOOL, &plan) : plan_lower(&statement, &plan));
    return compile_plan(architecture);
}

static void refused(ixv_error *error, const char *fragment) {
    cr_assert_eq(ixv_error_code(error), IXV_ERROR_COMPILE, "nothing said \"%s\"", fragment);
    cr_expect(strstr(ixv_error_message(error), fragment), "%s", ixv_error_message(error));
    ixv_release(error);
}

Test(nvrtc_functors, compiles_each_use) {
    ixv_array *halves = phantom_vector(IXV_F16, LENGTH), *table = phantom_matrix(IXV_F64, 3, 4);
    ixv_functor *change =
        functor_of("void f(float *x, const int *s) { if (*x < *s) fail(1); *x += 1; }", 4, NULL);
    ixv_functor *visit =
        functor_of("void f(float x, const int *s, ixv_f64_2d a) { ixv_set(a, *s, 1, ixv_get(a, 0, 0) + x); }",
                   1000, table);
    ixv_functor *value =
        functor_of("#include <math.h>\n#define T float\nstatic const T limits[] = {-INFINITY, NAN};\n"
                   "T f(T x) { return x < 0 ? limits[x < -1] : (T)sqrt(2) * sqrtf(x); }",
                   0, NULL);
    for (int architecture = OLDEST; architecture <= HOPPER; architecture += HOPPER - OLDEST) {
        must(compile_call(change, USE_CHANGE, halves, architecture));
        must(compile_call(change, USE_CHANGE, node_view(halves, phantom_vector(IXV_I32, LENGTH), 0),
                          architecture));
        must(compile_call(visit, USE_VISIT, halves, architecture));
        must(compile_call(value, USE_VALUE, halves, architecture));
    }
}

Test(nvrtc_functors, errors_have_the_users_lines_and_refuse_lossy_types) {
    ixv_array *data = phantom_vector(IXV_F64, LENGTH), *table = phantom_matrix(IXV_F64, 3, 4);
    refused(compile_call(functor_of("void f(double *x) {\n\n*x = unheard_of; }", 0, NULL), USE_CHANGE, data,
                         HOPPER),
            "functor(3)");
    refused(compile_call(functor_of("void f(float *x) {}", 0, NULL), USE_CHANGE, data, HOPPER), "call of f");
    refused(compile_call(functor_of("void f(double *x, double *s) {}", 8, NULL), USE_CHANGE, data, HOPPER),
            "call of f");
    refused(compile_call(functor_of("void f(int x) {}", 0, NULL), USE_VISIT, data, HOPPER), "conversion");
    refused(compile_call(functor_of("double f(int x) { return x; }", 0, NULL), USE_VALUE,
                         phantom_vector(IXV_I32, LENGTH), HOPPER),
            "conversion");
    refused(compile_call(functor_of("void f(double x, ixv_f64_2d a) { ixv_set(a, 0, x); }", 0, table),
                         USE_VISIT, data, HOPPER),
            "takes_1_indices");
}

static ixv_error *compile_update(int32_t dtype, const char *statements, int architecture) {
    char source[512];
    (void)snprintf(source, sizeof source,
                   "#define max 7\nvoid f(int64_t i, ixv_%s_2d a) { const double half = 0.5; %s; }",
                   dtype_name(dtype), statements);
    return compile_call(functor_of(source, 0, phantom_matrix(dtype, 3, 4)), USE_VISIT,
                        phantom_vector(IXV_I64, LENGTH), architecture);
}

Test(nvrtc_functors, compiles_updates_of_each_type) {
    for (int32_t dtype = IXV_BOOL; dtype <= IXV_COMPLEX128; dtype++)
        if (dtype_computed(dtype) == dtype)
            must(compile_update(
                dtype,
                dtype >= IXV_COMPLEX64
                    ? "ixv_add(a, i, 0, ixv_get(a, 0, 1))"
                    : "ixv_add(a, i, 0, ixv_get(a, 0, 1)); ixv_min(a, i, 2, max); ixv_max(a, i, 3, i > 0)",
                dtype % 2 ? HOPPER : OLDEST));
}

Test(nvrtc_functors, updates_refuse_lossy_values_and_complex_minima) {
    refused(compile_update(IXV_F32, "ixv_add(a, i, 0, half)", HOPPER), "ixv_add: the conversion");
    refused(compile_update(IXV_I32, "ixv_max(a, i, 0, i)", HOPPER), "ixv_max: the conversion");
    refused(compile_update(IXV_COMPLEX64, "ixv_min(a, i, 0, ixv_get(a, 0, 1))", HOPPER),
            "ixv_min: complex numbers have no order");
}

Test(nvrtc_functors, compiles_repeated_changes_that_cannot_fail) {
    ixv_array *index = phantom_vector(IXV_I32, LENGTH);
    must(compile_call(functor_of("void f(ixv_complex128 *x) { x->re += x->im; }", 0, NULL), USE_CHANGE,
                      node_view(phantom_vector(IXV_COMPLEX128, LENGTH), index, 0), HOPPER));
    must(compile_call(functor_of("void f(bool *x) { *x = !*x; }", 0, NULL), USE_CHANGE,
                      node_view(phantom_vector(IXV_BOOL, LENGTH), index, IXV_CLIP), OLDEST));
}

Test(nvrtc_functors, compiles_reductions_of_each_type) {
    const int32_t ops[] = {IXV_ADD, IXV_MAXIMUM, IXV_MULTIPLY, IXV_LOGICAL_OR};
    ixv_functor *functor =
        functor_of("double f(double a, double b) { if (a < 0) fail(1); return a + b; }", 0, NULL);
    for (int32_t dtype = IXV_BOOL; dtype <= IXV_COMPLEX128; dtype++) {
        Combiner combiner = {.op = ops[dtype >= IXV_COMPLEX64 ? dtype % 2 * 2 : dtype % 4]};
        if (dtype == IXV_F64)
            combiner = (Combiner){.functor = functor, .initial = node_zero(dtype)};
        ixv_array *source = phantom_matrix(dtype, 1000, 1024);
        Shape result;
        must(plan_lower_reduction(&(Statement){.src = source, .device = {IXV_CUDA, 0}}, &combiner,
                                  1 + dtype % 3, &plan, &result));
        plan.reduction.out = source->memory.data;
        must(compile_plan(dtype % 2 ? HOPPER : OLDEST));
    }
}

Test(nvrtc_functors, compiles_the_merge_sort_for_each_size_of_item) {
    ixv_functor *real =
        functor_of("bool f(double a, double b, const int *s) { if (*s) fail(1); return a < b; }", 4, NULL);
    ixv_functor *complex =
        functor_of("bool f(ixv_complex128 a, ixv_complex128 b) { return a.re < b.re; }", 0, NULL);
    const uint8_t dtypes[] = {IXV_F32, IXV_I16, IXV_F64, IXV_COMPLEX128};
    for (int k = 0; k < 4; k++) {
        Call less =
            call_describe(k < 3 ? real : complex, USE_VALUE, IXV_BOOL, 2, (uint8_t[]){dtypes[k], dtypes[k]});
        MergeSort sort = {.less = &less, .keys.size = dtype_size(dtypes[k]), .value_size = k < 2 ? 4 * k : 8};
        must(compile_text(merge_source(&sort), k % 2 ? HOPPER : OLDEST));
    }
}
