/* NVRTC compiles every skeleton, step, row of arithmetic and way of storing. This needs no GPU. */
#include <criterion/criterion.h>

#include "base/memory.h"
#include "cuda/nvrtc.h"
#include "cuda/primitives.h"
#include "gpu/plans.h"
#include "passes/accumulator.h"
#include "passes/derive.h"
#include "passes/lower.h"
#include "passes/strategy.h"
#include "scalar/op.h"

enum { OLDEST = 75, HOPPER = 90, LENGTH = 1000 };

TestSuite(nvrtc, .fini = release_nodes, .timeout = 600);

static void compile_text(const char *source, int architecture) {
    void *cubin = NULL;
    size_t size = 0;
    ixv_error *error = nvrtc_compile(source, strstr(source, "prelude.h"), architecture, &cubin, &size);
    cr_assert_null(error, "%s\n%s", ixv_error_message(error), source);
    cr_assert(size > 4 && !memcmp(cubin, "\177ELF", 4));
    memory_free(cubin);
}

static void compile(Plan *plan, int architecture) {
    char *source = source_of(plan, architecture);
    compile_text(source, architecture);
    memory_free(source);
}

static void compile_for_both(Plan *plan) {
    compile(plan, OLDEST);
    compile(plan, HOPPER);
}

static ixv_array *scattered(int32_t dtype, uint32_t flags) {
    return node_view(phantom_vector(dtype, LENGTH), phantom_vector(IXV_I64, LENGTH), flags);
}

Test(nvrtc, compiles_a_scatter_add_in_each_mode) {
    const uint32_t modes[] = {IXV_CHECKED, IXV_INBOUNDS, IXV_SKIP, IXV_CLIP, IXV_WRAP};
    for (size_t k = 0; k < sizeof modes / sizeof *modes; k++)
        compile(
            plan_of(scattered(IXV_F64, modes[k] | IXV_ONE_BASED | IXV_NEGATIVE), IXV_ADD, node_zero(IXV_F64)),
            HOPPER);
    Plan *plan = plan_of(scattered(IXV_F64, IXV_STRICT), IXV_ADD, node_zero(IXV_F64)),
         *tests = derived_from(plan);
    cr_assert(plan_derive_tests(plan, 1, tests));
    compile_for_both(tests);
}

Test(nvrtc, compiles_several_stores) {
    Plan *plan = plan_of(scattered(IXV_F16, 0), IXV_ADD, node_zero(IXV_F16)), *copy = derived_from(plan);
    Accumulators mirror = {plan->addresses[plan->stores[0].address], *phantom_vector(IXV_F32, LENGTH),
                           .saved = 4096};
    for (int back = 0; back < 2; back++) {
        accumulators_derive_copy(plan, &mirror, back, copy);
        cr_assert_eq(copy->store_count, 2 - back);
        compile_for_both(copy);
    }
}

Test(nvrtc, compiles_each_schedule) {
    ixv_array *rows = phantom_vector(IXV_I32, 64),
              *transposed = phantom(IXV_F32, 2, (int64_t[]){64, 64}, (int64_t[]){1, 64}, 0);
    ixv_array *gathered = node_view(phantom_matrix(IXV_F32, 9, 64), rows, 0), *flat;
    compile_for_both(
        plan_of(phantom_matrix(IXV_F32, 64, 64), IXV_ADD, node_binary(IXV_ADD, transposed, gathered)));
    compile_for_both(plan_of(node_view(phantom_matrix(IXV_F32, 9, 64), rows, 0), IXV_SUBTRACT, gathered));
    compile_for_both(
        plan_of(phantom_matrix(IXV_U8, 1 << 20, 1 << 13), IXV_ADD, phantom_vector(IXV_U8, 1 << 13)));
    ixv_array *square = phantom_matrix(IXV_F64, 99, 99), *mirror;
    must(ixv_permute(square, 2, (int32_t[]){1, 0}, &mirror));
    compile_for_both(
        plan_of(phantom_matrix(IXV_F64, 99, 99), 0, node_binary(IXV_ADD, square, keep_node(mirror))));
    must(ixv_reshape(transposed, 1, (int64_t[]){4096}, &flat));
    Plan *plan = plan_of(phantom_vector(IXV_F32, 4096), 0,
                         node_view(keep_node(flat), phantom_vector(IXV_U8, 4096), 0));
    plan->stores[0].zeroes = true;
    compile_for_both(plan);
}

Test(nvrtc, compiles_each_kind_of_fused_kernel) {
    for (FusedKind kind = 0; kind < FUSED_KINDS; kind++) {
        int architecture = kind % 2 ? OLDEST : HOPPER;
        char *source = fused_source_of(kind, architecture);
        compile_text(source, architecture);
        memory_free(source);
    }
}

/* Folds a value into a running bool, so that one kernel can hold many operations. */
static ixv_array *fold(ixv_array *so_far, ixv_array *value) {
    return node_binary(IXV_LOGICAL_XOR, so_far, value);
}

Test(nvrtc, compiles_each_operation_and_cast_of_each_type) {
    for (int32_t dtype = 1; dtype < DTYPE_LIMIT; dtype++) {
        ixv_array *a = phantom_vector(dtype, LENGTH), *b = phantom_vector(dtype, LENGTH), *value;
        ixv_array *out = phantom(IXV_BOOL, 1, (int64_t[]){LENGTH}, NULL, 1), *binary = a, *unary = a, *casts;
        for (int32_t op = 1; op < OP_LIMIT; op++) {
            if (!op_info(op) || dtype != dtype_computed(dtype) || !op_result_dtype(op, dtype))
                continue;
            bool is_unary = op_info(op)->arity == 1;
            must(is_unary ? ixv_unary(op, a, &value) : ixv_binary(op, a, b, &value));
            *(is_unary ? &unary : &binary) = fold(is_unary ? unary : binary, keep_node(value));
        }
        must(ixv_where(a, b, node_zero(dtype), &casts));
        keep_node(casts);
        for (int32_t to = 1; to < DTYPE_LIMIT; to++)
            if (dtype_family(dtype) != FAMILY_COMPLEX || dtype_family(to) == FAMILY_COMPLEX)
                casts = fold(casts, node_cast(a, to));
        for (int32_t to = 1; to < DTYPE_LIMIT; to++)
            if (dtype_size(to) == dtype_size(dtype)) {
                must(ixv_reinterpret(node_cast(b, dtype), to, &value));
                casts = fold(casts, keep_node(value));
            }
        must(ixv_assert(casts, phantom_vector(IXV_I32, LENGTH), &casts));
        keep_node(casts);
        compile(plan_of(out, 0, fold(binary, casts)), OLDEST);
        compile(plan_of(out, 0, fold(unary, b)), OLDEST);
    }
}

Test(nvrtc, compiles_each_way_of_combining_for_each_type) {
    for (int32_t dtype = 1; dtype < DTYPE_LIMIT; dtype++) {
        unsigned seen = 0;
        for (int32_t op = 1; op < OP_LIMIT; op++) {
            if (!op_info(op) || !op_is_update(op) || !op_result_dtype(op, dtype))
                continue;
            Plan *plan = plan_of(scattered(dtype, 0), op, phantom_vector(dtype, LENGTH));
            unsigned way = 1U << schedule_of(plan, HOPPER).combining;
            if (!(seen & way))
                compile(plan, dtype == IXV_BF16 ? HOPPER : OLDEST);
            seen |= way;
        }
    }
    compile_for_both(plan_of(scattered(IXV_COMPLEX128, 0), IXV_MULTIPLY, node_zero(IXV_F64)));
    compile(plan_of(scattered(IXV_F32, 0), IXV_DIVIDE, node_zero(IXV_F64)), HOPPER);
    compile_for_both(plan_of(scattered(IXV_F32, 0), IXV_ADD, node_zero(IXV_F64)));
    compile_for_both(plan_of(scattered(IXV_I8, 0), IXV_FLOOR_DIVIDE, node_zero(IXV_I64)));
    compile_for_both(plan_of(scattered(IXV_COMPLEX64, 0), IXV_SUBTRACT, node_zero(IXV_COMPLEX128)));
    ixv_array *odd;
    must(ixv_wrap(IXV_CUDA, 0, (char *)ixv_array_data(phantom_vector(IXV_F64, 1)) + 8, IXV_COMPLEX128, 1,
                  (int64_t[]){LENGTH}, NULL, 0, &odd));
    compile_for_both(
        plan_of(node_view(keep_node(odd), phantom_vector(IXV_I16, 5), 0), 0, node_zero(IXV_COMPLEX128)));
}

Test(nvrtc, compiles_each_strategy_for_each_size_of_value) {
    const struct {
        int32_t dtype, op;
    } updates[] = {{IXV_U8, IXV_ADD},       {IXV_I32, IXV_MAXIMUM},   {IXV_BF16, IXV_SUBTRACT},
                   {IXV_F64, IXV_ADD},      {IXV_COMPLEX64, IXV_ADD}, {IXV_COMPLEX128, IXV_ADD},
                   {IXV_F32, IXV_MULTIPLY}, {IXV_F32, IXV_ADD},       {IXV_COMPLEX128, IXV_MULTIPLY},
                   {IXV_F32, IXV_MINIMUM}};
    for (size_t k = 0; k < sizeof updates / sizeof *updates; k++) {
        int32_t dtype = updates[k].dtype, op = updates[k].op;
        int architecture = k % 2 ? HOPPER : OLDEST;
        for (asked = STRATEGY_AGGREGATED; asked <= STRATEGY_PARTITIONED; asked++) {
            Plan *plan =
                plan_of(scattered(dtype, 0), op, k % 3 ? phantom_vector(dtype, LENGTH) : node_zero(dtype));
            bool too_wide = dtype == IXV_COMPLEX128 && asked == STRATEGY_PARTITIONED;
            cr_assert_eq(schedule_of(plan, architecture).strategy, too_wide ? STRATEGY_AGGREGATED : asked);
            compile(plan, architecture);
        }
        ixv_array *rows = node_view(phantom_matrix(dtype, 9, 64), phantom_vector(IXV_I32, 70), 0);
        Plan *plan = grouped_plan_of(rows, op, phantom_matrix(dtype, 70, 64), false);
        cr_assert_eq(schedule_of(plan, architecture).strategy, STRATEGY_GROUPED);
        compile(plan, architecture);
        plan = grouped_plan_of(k % 2 ? rows : scattered(dtype, 0), k % 3 ? op : 0, node_zero(dtype), true);
        cr_assert(schedule_of(plan, architecture).ordered);
        compile(plan, architecture);
    }
}

Test(nvrtc, a_segmented_update_has_a_width_for_each_type_and_row) {
    const int32_t dtypes[] = {IXV_I8, IXV_F16, IXV_F32, IXV_F64, IXV_COMPLEX128};
    for (size_t k = 0; k < sizeof dtypes / sizeof *dtypes; k++)
        for (int64_t row = 1; row <= 20; row++) {
            ixv_array *dst = node_view(phantom_matrix(dtypes[k], 9, row), phantom_vector(IXV_I32, 70), 0);
            Plan *plan = grouped_plan_of(dst, IXV_ADD, phantom_matrix(dtypes[k], 70, row), false);
            int width = schedule_of(plan, HOPPER).width;
            cr_assert(width > 0 && row % width == 0);
            release_nodes();
        }
}

Test(nvrtc, a_segmented_update_repeats_a_test_that_skips_only_a_load) {
    ixv_array *x = phantom(IXV_F32, 3, (int64_t[]){9, 64, 2}, (int64_t[]){128, 2, 1}, 0), *sums;
    ixv_array *dst = node_view(phantom_matrix(IXV_F32, 9, 64), phantom_vector(IXV_I32, 70), IXV_INBOUNDS);
    must(ixv_reduce_lazy(node_view(x, phantom_vector(IXV_I32, 70), IXV_SKIP), IXV_ADD, 1, (int32_t[]){2},
                         &sums));
    char *source = source_of(grouped_plan_of(dst, IXV_ADD, keep_node(sums), false), HOPPER);
    cr_expect_not_null(strstr(strstr(source, "#define PROGRAM"), "INDEX("), "%s", source);
    compile_text(source, HOPPER);
    memory_free(source);
}

Test(nvrtc, compiles_an_update_of_close_ascending_targets) {
    Plan *plan = grouped_plan_of(scattered(IXV_F64, IXV_UNIQUE), IXV_ADD, node_zero(IXV_F64), false);
    cr_assert(schedule_of(plan, HOPPER).climbs);
    compile_for_both(plan);
}

Test(nvrtc, compiles_each_primitive) {
    for (int size = 4; size <= 8; size += 4) {
        int architecture = size == 4 ? HOPPER : OLDEST;
        compile_text(primitive_text("clear", (Variant){0}).text, architecture);
        compile_text(primitive_text("key_stats", (Variant){.key_size = size}).text, architecture);
        compile_text(primitive_text("leaders", (Variant){.key_size = size}).text, architecture);
        for (int value_size = 0; value_size <= 8; value_size += 4) {
            Variant variant = {value_size == 4 ? size / 4 : size, value_size, size == 8, value_size == 8};
            compile_text(primitive_text("radix", variant).text, architecture);
        }
    }
}

Test(nvrtc, compiles_searches_and_scans_of_each_family) {
    for (int size = 1; size <= 8; size *= 2)
        compile_text(primitive_text("search", (Variant){.key_size = size, .floats = size % 8 > 1}).text,
                     OLDEST);
    const Scan scans[] = {{.in_dtype = IXV_BOOL, .dtype = IXV_BOOL, .op = IXV_MINIMUM},
                          {.in_dtype = IXV_I16, .dtype = IXV_I64, .op = IXV_ADD},
                          {.in_dtype = IXV_BF16, .dtype = IXV_BF16, .op = IXV_MAXIMUM},
                          {.in_dtype = IXV_COMPLEX128, .dtype = IXV_COMPLEX128, .op = IXV_MULTIPLY}};
    for (size_t k = 0; k < sizeof scans / sizeof *scans; k++) {
        char *source = scan_source(&scans[k]);
        compile_text(source, k % 2 ? HOPPER : OLDEST);
        memory_free(source);
    }
}

Test(nvrtc, compiles_the_kernels_that_select_rows) {
    static Plan plan;
    ixv_array *mask = node_binary(IXV_LESS, scattered(IXV_F64, 0), node_zero(IXV_F64));
    must(plan_lower_bits(&(Statement){.src = mask, .device = {IXV_CUDA, 0}}, NULL, &plan));
    compile_for_both(&plan);
    for (int key_size = 0; key_size <= 8; key_size += 4) {
        int architecture = key_size == 4 ? OLDEST : HOPPER;
        compile_text(primitive_text(key_size ? "mask" : "lookup", (Variant){0}).text, architecture);
        compile_text(primitive_text(key_size ? "bits" : "compare", (Variant){.key_size = key_size}).text,
                     architecture);
        compile_text(
            primitive_text("text", (Variant){key_size, key_size ? 64 / key_size : 4, false, false}).text,
            architecture);
        for (int unit = 1; unit <= 16; unit *= key_size ? 16 : 2)
            compile_text(primitive_text("move", (Variant){key_size, unit, false, false}).text, architecture);
    }
}

Test(nvrtc, a_missing_library_is_named_and_another_can_then_be_tried) {
    char *source = source_of(plan_of(phantom_vector(IXV_U8, 1), 0, node_zero(IXV_U8)), HOPPER);
    void *cubin = NULL;
    size_t size = 0;
    must(ixv_set_nvrtc("/nowhere/%s/libnvrtc.so"));
    ixv_error *error = nvrtc_compile(source, false, HOPPER, &cubin, &size);
    cr_expect_eq(ixv_error_code(error), IXV_ERROR_COMPILE);
    cr_expect_not_null(strstr(ixv_error_message(error), "/nowhere/%s/libnvrtc.so"));
    ixv_release(error);
    memory_free(source);
    must(ixv_set_nvrtc(NULL));
    compile(plan_of(phantom_vector(IXV_U8, 1), 0, node_zero(IXV_U8)), HOPPER);
}
