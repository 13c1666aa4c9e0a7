#include "gpu/plans.h"

#include <criterion/criterion.h>

#include "base/memory.h"
#include "codegen/source.h"
#include "cuda/driver.h"
#include "ops/fused.h"
#include "passes/arrange.h"
#include "passes/lower.h"

enum { MAX_NODES = 1 << 14 };

Strategy asked;

static ixv_array *nodes[MAX_NODES];
static int node_count;

void must(ixv_error *error) {
    cr_assert_null(error, "%s", ixv_error_message(error));
}

ixv_array *keep_node(ixv_array *array) {
    cr_assert_lt(node_count, MAX_NODES);
    return nodes[node_count++] = array;
}

void release_nodes(void) {
    while (node_count)
        ixv_release(nodes[--node_count]);
}

ixv_array *phantom(int32_t dtype, int32_t ndim, const int64_t *shape, const int64_t *strides, int64_t shift) {
    CUdeviceptr address =
        ((CUdeviceptr)(node_count + 1) << 42) + (CUdeviceptr)(shift * ixv_dtype_size(dtype));
    ixv_array *out;
    must(ixv_wrap(IXV_CUDA, 0, device_pointer(address), dtype, ndim, shape, strides, 0, &out));
    return keep_node(out);
}

ixv_array *phantom_vector(int32_t dtype, int64_t length) {
    return phantom(dtype, 1, &length, NULL, 0);
}

ixv_array *phantom_matrix(int32_t dtype, int64_t rows, int64_t columns) {
    return phantom(dtype, 2, (int64_t[]){rows, columns}, NULL, 0);
}

ixv_array *node_zero(int32_t dtype) {
    ixv_array *out;
    must(ixv_scalar(dtype, (double[2]){0}, &out));
    return keep_node(out);
}

ixv_array *node_view(ixv_array *parent, ixv_array *index, uint32_t flags) {
    ixv_array *out;
    must(ixv_view(parent, 0, index, flags, &out));
    return keep_node(out);
}

ixv_array *node_binary(int32_t op, ixv_array *a, ixv_array *b) {
    ixv_array *out;
    must(ixv_binary(op, a, b, &out));
    return keep_node(out);
}

ixv_array *node_cast(ixv_array *a, int32_t dtype) {
    ixv_array *out;
    must(ixv_cast(a, dtype, &out));
    return keep_node(out);
}

Plan *plan_of(ixv_array *dst, int32_t op, ixv_array *src) {
    static Plan plan;
    must(plan_lower(&(Statement){dst, src, op, {IXV_CUDA, 0}, .flags = 0}, &plan));
    plan_arrange(&plan);
    return &plan;
}

const Machine *machine_of(int architecture) {
    static Machine machine = {.processors = 132, .cache_bytes = 50 << 20, .pool_bytes = (int64_t)5 << 30};
    machine.architecture = architecture;
    return &machine;
}

Choice choose(Plan *plan, int architecture, unsigned ruled_out) {
    Groups groups;
    Request request = {{IXV_CUDA, 0}, machine_of(architecture), asked, ruled_out};
    plan->seeks_hot_lines = strategy_seeks_hot_lines(plan, asked);
    if (plan->store_count && !plan_has_effects(plan))
        plan->choice = strategy_choose(plan, &request, &groups);
    return plan->choice;
}

Schedule schedule_of(Plan *plan, int architecture) {
    choose(plan, architecture, 1U << STRATEGY_GROUPED);
    return schedule_choose(plan, machine_of(architecture));
}

Plan *derived_from(const Plan *plan) {
    static Plan *derived;
    memory_free(derived);
    derived = plan_new_derived(plan);
    cr_assert_not_null(derived);
    return derived;
}

Plan *grouped_plan_of(ixv_array *dst, int32_t op, ixv_array *src, bool ordered) {
    static Plan plan;
    Groups groups;
    must(plan_lower(&(Statement){dst, src, op, {IXV_CUDA, 0}, .flags = ordered ? IXV_ORDERED : 0}, &plan));
    groups_find(&plan, dst->device, &groups);
    groups.keys = ixv_array_data(phantom_vector(groups.key_dtype, groups.count));
    groups.permutation = ixv_array_data(phantom_vector(groups.permutation_dtype, groups.count));
    Plan *grouped = derived_from(&plan);
    groups_derive_plan(&plan, &groups, grouped);
    plan_arrange(grouped);
    return grouped;
}

static char *write_source(Plan *plan, int architecture) {
    static Kernel kernel;
    must(kernel_prepare(plan, machine_of(architecture), &kernel));
    Text text = {0};
    source_write(&kernel.signature, &text);
    return text_finish(&text);
}

char *source_of(Plan *plan, int architecture) {
    choose(plan, architecture, 1U << STRATEGY_GROUPED);
    return write_source(plan, architecture);
}

enum { ITERATIONS = 100000, CELLS = 50 };

static ixv_array *some_rows(int32_t dtype, int64_t row) {
    return node_view(phantom_matrix(dtype, CELLS, row), phantom_vector(IXV_I32, ITERATIONS), 0);
}

static void add_flux(Fused *block) {
    ixv_array *flux =
        node_binary(IXV_MULTIPLY, some_rows(IXV_F32, 4), phantom_matrix(IXV_F32, ITERATIONS, 4));
    ixv_array *residual = phantom_matrix(IXV_F32, ITERATIONS, 4);
    for (int side = 0; side < 2; side++)
        must(ixv_fused_update(block, node_view(residual, phantom_vector(IXV_I32, ITERATIONS), 0),
                              side ? IXV_ADD : IXV_SUBTRACT, flux, 0));
}

static void add_particles(Fused *block) {
    ixv_array *x = phantom_vector(IXV_F64, ITERATIONS), *cell = node_cast(x, IXV_I32), *some;
    must(ixv_view_masked(x, phantom_vector(IXV_BOOL, ITERATIONS), &some));
    must(ixv_fused_update(block, keep_node(some), IXV_ADD, phantom_vector(IXV_F64, ITERATIONS), 0));
    must(ixv_fused_update(block, node_view(phantom_vector(IXV_F64, CELLS), cell, 0), IXV_ADD, x, 0));
    must(ixv_fused_update(block, node_view(phantom_vector(IXV_I16, CELLS), cell, IXV_SKIP), IXV_MAXIMUM,
                          phantom_vector(IXV_I16, ITERATIONS), 0));
}

static void add_totals(Fused *block) {
    const int32_t dtypes[] = {IXV_F16, IXV_COMPLEX64, IXV_U8, IXV_BOOL},
                  ops[] = {IXV_ADD, IXV_MULTIPLY, IXV_MINIMUM, IXV_LOGICAL_AND};
    for (int k = 0; k < 4; k++) {
        ixv_array *x = phantom_vector(dtypes[k], ITERATIONS);
        must(ixv_fused_update(block, x, IXV_MULTIPLY, x, 0));
        must(ixv_fused_reduce(block, phantom(dtypes[k], 0, NULL, NULL, 0), x, ops[k], -1, NULL, 0));
    }
}

static void add_long_rows(Fused *block) {
    must(ixv_fused_update(block, some_rows(IXV_BF16, 40), IXV_DIVIDE, some_rows(IXV_BF16, 40), 0));
    must(ixv_fused_update(block, some_rows(IXV_COMPLEX128, 3), IXV_MULTIPLY, node_zero(IXV_F64), 0));
}

char *fused_source_of(FusedKind kind, int architecture) {
    static void (*const fill[FUSED_KINDS])(Fused *) = {add_flux, add_particles, add_particles, add_totals,
                                                       add_long_rows};
    Fused *block;
    int32_t kernels;
    must(ixv_fused_create(&block));
    fill[kind](block);
    must(ixv_fused_kernels(block, &kernels));
    cr_assert_eq(kernels, 1);
    Plan *plan = &block->stages->fusion.plan;
    Strategy wanted = kind == FUSED_AGGREGATED ? STRATEGY_AGGREGATED
                      : kind == FUSED_BINNED   ? STRATEGY_BINNED
                                               : STRATEGY_FASTEST;
    plan_order_axes(plan);
    strategy_choose_for_teams(plan, &(Request){{IXV_CUDA, 0}, machine_of(architecture), wanted, 0});
    Schedule schedule = schedule_choose(plan, machine_of(architecture));
    cr_assert(schedule.fused && (!wanted || plan->choice.strategy == wanted));
    cr_assert(kind != FUSED_ROWS || schedule.transposes);
    char *source = write_source(plan, architecture);
    ixv_release(block);
    return source;
}
