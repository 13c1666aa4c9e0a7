/* The choice of path and the generated text, which need no GPU. */
#include <criterion/criterion.h>

#include "base/memory.h"
#include "cuda/sink.h"
#include "gpu/plans.h"
#include "plan/lower.h"

TestSuite(path, .fini = release_nodes);

static ixv_array *scattered(int32_t dtype, int64_t count) {
    return node_view(phantom_vector(dtype, 2 * count), phantom_vector(IXV_I64, count), 0);
}

Test(path, the_main_job_takes_four_elements_a_thread_and_adds_atomically) {
    Path path = path_of(plan_of(scattered(IXV_F64, 5000000), IXV_ADD, node_zero(IXV_F64)), 90);
    cr_expect(path.width == 1 && path.groups == 4 && !path.tiled && !path.wide);
    cr_expect_eq(path.combining, COMBINE_ADD);
}

Test(path, a_fill_stores_16_bytes_at_a_time_if_it_is_aligned) {
    for (int32_t dtype = 1; dtype < DTYPE_LIMIT; dtype++)
        cr_expect_eq(path_of(plan_of(phantom_vector(dtype, 1001), 0, node_zero(dtype)), 90).width,
                     16 / ixv_dtype_size(dtype));
    ixv_array *shifted = phantom(IXV_F32, 1, (int64_t[]){1001}, NULL, 1);
    cr_expect_eq(path_of(plan_of(shifted, 0, node_zero(IXV_F32)), 90).width, 1);
}

Test(path, rows_of_f32_are_added_as_vectors_only_from_sm_90) {
    ixv_array *rows = node_view(phantom_matrix(IXV_F32, 50, 128), phantom_vector(IXV_I64, 70), 0);
    Plan *plan = plan_of(rows, IXV_ADD, phantom_matrix(IXV_F32, 70, 128));
    cr_expect_eq(path_of(plan, 90).width, 4);
    cr_expect_eq(path_of(plan, 80).width, 1);
}

Test(path, a_transposed_operand_is_tiled_but_matching_column_major_arrays_are_one_run) {
    const int64_t shape[] = {100, 200}, column_major[] = {1, 100};
    ixv_array *source = phantom(IXV_F32, 2, shape, column_major, 0);
    cr_expect(path_of(plan_of(phantom_matrix(IXV_F32, 100, 200), 0, source), 90).tiled);
    Plan *plan = plan_of(phantom(IXV_F32, 2, shape, column_major, 0), 0, source);
    cr_expect(plan->loop.ndim == 1 && plan->loop.sizes[0] == 20000);
}

Test(path, an_update_with_no_atomic_instruction_falls_back) {
    const struct {
        int32_t dtype, op, value_dtype;
        int architecture;
        Combining expected;
    } cases[] = {
        {IXV_I8, IXV_ADD, IXV_I8, 90, COMBINE_EXCHANGE},
        {IXV_I32, IXV_ADD, IXV_I64, 90, COMBINE_ADD},
        {IXV_I32, IXV_MAXIMUM, IXV_I32, 90, COMBINE_MAX},
        {IXV_I32, IXV_MAXIMUM, IXV_I64, 90, COMBINE_EXCHANGE},
        {IXV_F32, IXV_MAXIMUM, IXV_F32, 90, COMBINE_EXCHANGE},
        {IXV_F32, IXV_ADD, IXV_F64, 90, COMBINE_ADD},
        {IXV_F32, IXV_DIVIDE, IXV_F64, 80, COMBINE_MULTIPLY},
        {IXV_COMPLEX64, IXV_DIVIDE, IXV_F32, 90, COMBINE_LOCKED},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        Plan *plan = plan_of(scattered(cases[k].dtype, 9), cases[k].op, node_zero(cases[k].value_dtype));
        cr_expect_eq(path_of(plan, cases[k].architecture).combining, cases[k].expected, "case %zu", k);
    }
}

Test(path, counting_widens_at_2_to_the_31_elements) {
    int64_t edge = (int64_t)1 << 31;
    cr_expect(!path_of(plan_of(phantom_vector(IXV_U8, edge - 1), 0, node_zero(IXV_U8)), 90).wide);
    cr_expect(path_of(plan_of(phantom_vector(IXV_U8, edge), 0, node_zero(IXV_U8)), 90).wide);
}

Test(path, sizes_and_values_are_not_in_the_source) {
    ixv_array *other;
    must(ixv_scalar(IXV_F64, &(double){2.5}, &other));
    char *small = source_of(plan_of(scattered(IXV_F64, 5000), IXV_ADD, node_zero(IXV_F64)), 90);
    char *large = source_of(plan_of(scattered(IXV_F64, 5000000), IXV_ADD, keep_node(other)), 90);
    cr_expect_str_eq(small, large);
    memory_free(small);
    memory_free(large);
}

static Sink sink_for(int64_t extent, int64_t count, int32_t op) {
    ixv_array *view = node_view(phantom_vector(IXV_F64, extent), phantom_vector(IXV_I64, count), 0);
    Plan *plan = plan_of(view, op, node_zero(IXV_F64));
    if (sink_wants_scratch(plan, machine_of(90), PREFER_FASTEST))
        plan->scratch = ixv_array_data(phantom_vector(IXV_U8, 1));
    return path_of(plan, 90).sink;
}

Test(path, the_sizes_of_target_and_index_choose_the_sink) {
    cr_expect_eq(sink_for(40, 20, IXV_ADD), SINK_DIRECT);
    cr_expect_eq(sink_for(10000000, 5000000, IXV_ADD), SINK_POOLED);
    cr_expect_eq(sink_for(1000, 5000000, IXV_MAXIMUM), SINK_BINNED);
    cr_expect_eq(sink_for(1000, 5000, IXV_ADD), SINK_POOLED);
    cr_expect_eq(sink_for(200000000, 100000000, IXV_ADD), SINK_PARTITIONED);
    cr_expect_eq(sink_for(1000000, 100000000, IXV_ADD), SINK_POOLED);
    cr_expect_eq(sink_for(1000, 5000000, IXV_POWER), SINK_DIRECT);
}

static bool sorts_rows(int64_t extent, int64_t row, int64_t count, int32_t op) {
    ixv_array *view = node_view(phantom_matrix(IXV_F32, extent, row), phantom_vector(IXV_I64, count), 0);
    static Plan plan;
    Groups groups;
    must(plan_lower(
        &(Statement){
            .dst = view, .op = op, .src = phantom_matrix(IXV_F32, count, row), .device = view->device},
        &plan));
    groups_find(&plan, view->device, &groups);
    return sink_wants_groups(&plan, &groups, machine_of(90));
}

Test(path, only_long_rows_that_repeat_in_a_large_target_are_sorted) {
    cr_expect(sorts_rows(200000, 128, 1000000, IXV_ADD));
    cr_expect(!sorts_rows(110000, 128, 450000, IXV_ADD));
    cr_expect(!sorts_rows(2000000, 512, 3000000, IXV_ADD));
    cr_expect(!sorts_rows(1000000, 64, 3000000, IXV_ADD));
    cr_expect(!sorts_rows(2000000, 16, 10000000, IXV_ADD));
    cr_expect(!sorts_rows(20000, 128, 1000000, IXV_ADD));
    cr_expect(!sorts_rows(200000, 128, 1000000, IXV_POWER));
}

Test(path, a_partitioned_update_keeps_its_scratch_within_what_the_pool_keeps) {
    const Machine *machine = machine_of(90);
    Plan *plan = plan_of(scattered(IXV_F64, 3000000000), IXV_ADD, phantom_vector(IXV_F64, 3000000000));
    size_t size = sink_wants_scratch(plan, machine, PREFER_FASTEST);
    cr_expect(size > (size_t)machine->pool_bytes / 2 && size <= (size_t)machine->pool_bytes, "%zu bytes",
              size);
}
