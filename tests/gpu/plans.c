#include "gpu/plans.h"

#include <criterion/criterion.h>

#include "base/memory.h"
#include "codegen/source.h"
#include "cuda/driver.h"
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
    must(plan_lower(&(Statement){dst, src, op, {IXV_CUDA, 0}, .ordered = false}, &plan));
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
    must(plan_lower(&(Statement){dst, src, op, {IXV_CUDA, 0}, .ordered = ordered}, &plan));
    groups_find(&plan, dst->device, &groups);
    groups.keys = ixv_array_data(phantom_vector(groups.key_dtype, groups.count));
    groups.permutation = ixv_array_data(phantom_vector(groups.permutation_dtype, groups.count));
    Plan *grouped = derived_from(&plan);
    groups_derive_plan(&plan, &groups, grouped);
    plan_arrange(grouped);
    return grouped;
}

char *source_of(Plan *plan, int architecture) {
    static Kernel kernel;
    choose(plan, architecture, 1U << STRATEGY_GROUPED);
    must(kernel_prepare(plan, machine_of(architecture), &kernel));
    Text text = {0};
    source_write(&kernel.signature, &text);
    return text_finish(&text);
}
