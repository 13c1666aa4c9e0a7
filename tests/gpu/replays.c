/* What replaying a fused block asks of the driver, and replaying it from a graph. */
#include <string.h>

#include "base/inject.h"
#include "gpu/caller.h"
#include "unit/support_blocks.h"

GPU_TEST(replays)

enum { LENGTH = 100003 }; /* so that a total is that of many blocks */

static int launches, allocations;

static bool count_call(const char *call) {
    launches += !strcmp(call, "cuLaunchKernel");
    allocations += strstr(call, "Alloc") || strstr(call, "Memcpy") || strstr(call, "Memset");
    return false;
}

static void check_launches(ixv_fused *block, int kernels) {
    CHECK_INT(kernels_of(block), kernels);
    OK(ixv_fused_run(queue, block));
    launches = allocations = 0;
    inject_hook = count_call;
    ixv_error *error = ixv_fused_run(queue, block);
    inject_hook = NULL;
    OK(error);
    CHECK_INT(launches, kernels);
    CHECK_INT(allocations, 0);
}

/* x += 1; total = sum(x * [1, 2][index]); y = x - total */
static ixv_fused *block_with_a_total(ixv_array *x, ixv_array *index, ixv_array *y) {
    ixv_array *total = zeros(IXV_I64, 0, NULL);
    ixv_fused *block = new_block();
    THEN_UPDATE(x, IXV_ADD, literal(IXV_I64, 1));
    THEN_SUM(total, binary(IXV_MULTIPLY, x, view(I64(1, 2), 0, index, 0)));
    THEN_ASSIGN(y, binary(IXV_SUBTRACT, x, total));
    return block;
}

GPU_CASE(replays, a_run_is_one_launch_for_each_kernel_and_allocates_nothing) {
    check_launches(flux_block(new_mesh(LENGTH / 2, LENGTH)), 1);
    check_launches(flux_block(new_mesh(10, LENGTH)), 1);
    ixv_array *x = zeros(IXV_I64, SHAPE(LENGTH)), *y = zeros(IXV_I64, SHAPE(LENGTH));
    check_launches(block_with_a_total(x, zeros(IXV_I32, SHAPE(LENGTH)), y), 2);
    CHECK_VALUES(slice(y, 0, LENGTH - 1, 1, 1), 2 - 2 * LENGTH);
}

GPU_CASE(replays, a_block_with_a_total_is_captured_and_each_replay_starts_it_anew) {
    CUstream stream = use_new_stream();
    ixv_array *x = zeros(IXV_I64, SHAPE(LENGTH)), *y = zeros(IXV_I64, SHAPE(LENGTH));
    ixv_array *index = zeros(IXV_I32, SHAPE(LENGTH)), *last = slice(y, 0, LENGTH - 1, 1, 1);
    ixv_fused *block = block_with_a_total(x, index, y);
    begin_capture(stream);
    OK(ixv_fused_run(queue, block)); /* planned and compiled during the capture */
    Graph graph = end_capture(stream);
    CHECK_VALUES(last, 0);
    replay(graph, stream);
    replay(graph, stream);
    OK(ixv_fused_run(queue, block));
    CHECK_VALUES(last, 3 - 3 * LENGTH);
    ASSIGN(slice(index, 0, 5, 1, 1), literal(IXV_I64, 2));
    replay(graph, stream);
    ixv_error *fault =
        BAD_INDEX(ixv_sync(queue), .index = 2, .position = 5, .extent = 2, .count = 1, .dropped = 1);
    CHECK_INT(ixv_error_statement(fault), 2);
    CHECK_VALUES(last, 3 - 3 * LENGTH);
    ASSIGN(index, literal(IXV_I64, 1));
    replay(graph, stream);
    CHECK_VALUES(last, 5 - 2 * (5 * LENGTH - 1));
    destroy_graph(graph);
}
