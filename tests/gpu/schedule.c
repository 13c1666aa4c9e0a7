/* The choice of strategy and schedule and the generated text, which need no GPU. */
#include <criterion/criterion.h>

#include "base/memory.h"
#include "cuda/run.h"
#include "gpu/plans.h"
#include "ir/print.h"

TestSuite(schedule, .fini = release_nodes);

static ixv_array *scattered(int32_t dtype, int64_t count) {
    return node_view(phantom_vector(dtype, 2 * count), phantom_vector(IXV_I64, count), 0);
}

Test(schedule, a_scatter_add_takes_four_elements_a_thread_and_adds_atomically) {
    Schedule schedule = schedule_of(plan_of(scattered(IXV_F64, 5000000), IXV_ADD, node_zero(IXV_F64)), 90);
    cr_expect(schedule.width == 1 && schedule.vectors == 4 && !schedule.tiled && !schedule.wide);
    cr_expect_eq(schedule.combining, COMBINE_ADD);
}

Test(schedule, a_fill_stores_16_bytes_at_a_time_if_it_is_aligned) {
    for (int32_t dtype = 1; dtype < DTYPE_LIMIT; dtype++)
        cr_expect_eq(schedule_of(plan_of(phantom_vector(dtype, 1001), 0, node_zero(dtype)), 90).width,
                     16 / ixv_dtype_size(dtype));
    ixv_array *shifted = phantom(IXV_F32, 1, (int64_t[]){1001}, NULL, 1);
    cr_expect_eq(schedule_of(plan_of(shifted, 0, node_zero(IXV_F32)), 90).width, 1);
}

Test(schedule, rows_of_f32_are_added_as_vectors_only_from_sm_90) {
    ixv_array *rows = node_view(phantom_matrix(IXV_F32, 50, 128), phantom_vector(IXV_I64, 70), 0);
    Plan *plan = plan_of(rows, IXV_ADD, phantom_matrix(IXV_F32, 70, 128));
    cr_expect_eq(schedule_of(plan, 90).width, 4);
    cr_expect_eq(schedule_of(plan, 80).width, 1);
}

Test(schedule, a_transposed_operand_is_tiled_but_matching_column_major_arrays_are_one_run) {
    const int64_t shape[] = {100, 200}, column_major[] = {1, 100};
    ixv_array *source = phantom(IXV_F32, 2, shape, column_major, 0);
    cr_expect(schedule_of(plan_of(phantom_matrix(IXV_F32, 100, 200), 0, source), 90).tiled);
    Plan *plan = plan_of(phantom(IXV_F32, 2, shape, column_major, 0), 0, source);
    cr_expect(plan->loop.ndim == 1 && plan->loop.sizes[0] == 20000);
}

Test(schedule, an_update_with_no_atomic_instruction_falls_back) {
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
        cr_expect_eq(schedule_of(plan, cases[k].architecture).combining, cases[k].expected, "case %zu", k);
    }
}

Test(schedule, counting_widens_at_2_to_the_31_elements) {
    int64_t edge = (int64_t)1 << 31;
    cr_expect(!schedule_of(plan_of(phantom_vector(IXV_U8, edge - 1), 0, node_zero(IXV_U8)), 90).wide);
    cr_expect(schedule_of(plan_of(phantom_vector(IXV_U8, edge), 0, node_zero(IXV_U8)), 90).wide);
}

Test(schedule, sizes_and_values_are_not_in_the_source) {
    ixv_array *other;
    must(ixv_scalar(IXV_F64, &(double){2.5}, &other));
    char *small = source_of(plan_of(scattered(IXV_F64, 200000), IXV_ADD, node_zero(IXV_F64)), 90);
    char *large = source_of(plan_of(scattered(IXV_F64, 5000000), IXV_ADD, keep_node(other)), 90);
    cr_expect_str_eq(small, large);
    memory_free(small);
    memory_free(large);
}

/* The first line of the plan's text, for an update of rows of f32, or of single f64. */
static void expect_choice(int64_t extent, int64_t row, int64_t count, int32_t op, const char *expected) {
    ixv_array *target = row ? phantom_matrix(IXV_F32, extent, row) : phantom_vector(IXV_F64, extent);
    Plan *plan = plan_of(node_view(target, phantom_vector(IXV_I64, count), 0), op,
                         row ? phantom_matrix(IXV_F32, count, row) : node_zero(IXV_F64));
    Text text = {0};
    plan_print(plan, choose(plan, 90, 0), &text);
    *strchr(text.data, '\n') = 0;
    cr_expect_str_eq(text.data + strlen("  strategy "), expected);
    text_clear(&text);
}

Test(schedule, the_sizes_of_target_and_index_choose_the_strategy) {
    const char *aggregated = "aggregated, because neighbouring indices may repeat";
    expect_choice(40, 0, 20, IXV_ADD, "plain, because there are few updates");
    expect_choice(10000000, 0, 5000000, IXV_ADD, aggregated);
    expect_choice(1000, 0, 5000000, IXV_MAXIMUM,
                  "binned, because the target is small, and each element has many updates");
    expect_choice(1000, 0, 5000, IXV_ADD, aggregated);
    expect_choice(200000000, 0, 100000000, IXV_ADD,
                  "partitioned, because the target is several times as large as the cache");
    expect_choice(1000000, 0, 100000000, IXV_ADD, aggregated);
    expect_choice(1000, 0, 5000000, IXV_POWER, "plain, because two stores to one element cannot be combined");
}

Test(schedule, only_long_rows_that_repeat_in_a_large_target_are_sorted) {
    const char *plain = "plain, because whole rows are stored";
    expect_choice(200000, 128, 1000000, IXV_ADD,
                  "grouped, because the rows of one target are combined before they are written");
    expect_choice(110000, 128, 450000, IXV_ADD, plain);
    expect_choice(2000000, 512, 3000000, IXV_ADD, plain);
    expect_choice(1000000, 64, 3000000, IXV_ADD, plain);
    expect_choice(2000000, 16, 10000000, IXV_ADD, plain);
    expect_choice(20000, 128, 1000000, IXV_ADD, plain);
    expect_choice(200000, 128, 1000000, IXV_POWER, plain);
}

Test(schedule, a_partitioned_update_keeps_its_scratch_within_what_the_pool_keeps) {
    const Machine *machine = machine_of(90);
    Plan *plan = plan_of(scattered(IXV_F64, 3000000000), IXV_ADD, phantom_vector(IXV_F64, 3000000000));
    size_t size = cuda_scratch_size(&(Stream){.machine = machine}, plan);
    cr_expect(size > (size_t)machine->pool_bytes / 2 && size <= (size_t)machine->pool_bytes, "%zu bytes",
              size);
}
