/* Stopping a debugger at a fault. */
#include <signal.h>
#include <stdlib.h>

#include "support.h"

static volatile sig_atomic_t traps;

static void count_trap(int number) {
    (void)number;
    traps++;
}

static ixv_queue *trapping_queue(void) {
    setenv("IXVIEW_TRAP", "1", 1);
    ixv_queue *made = new_queue(device, NULL);
    unsetenv("IXVIEW_TRAP");
    return made;
}

static void add_at(ixv_queue *on, ixv_array *x, int64_t index, uint32_t mode) {
    OK(ixv_update(on, view(x, 0, I64(index), mode), IXV_ADD, scalar(IXV_F64, 1), 0));
}

CASE(no_trap, without_a_fault) {
    ixv_queue *trapping = trapping_queue();
    ixv_array *x = F64(0);
    add_at(trapping, x, 0, IXV_CHECKED);
    add_at(trapping, x, 1, IXV_SKIP);
    OK(ixv_sync(trapping));
    CHECK_VALUES(x, 1);
}

CASE(no_trap, once_it_is_switched_off) {
    ixv_queue *trapping = trapping_queue();
    OK(ixv_queue_set_trap(trapping, 0));
    add_at(trapping, F64(0), 1, IXV_CHECKED);
    BAD_INDEX(ixv_sync(trapping), .index = 1, .extent = 1, .count = 1);
}

GPU_TEST(no_trap)

CPU_CASE(trap, the_cpu_raises_sigtrap_and_still_records_the_fault) {
    CHECK(!sigaction(SIGTRAP, &(struct sigaction){.sa_handler = count_trap}, NULL));
    OK(ixv_queue_set_trap(queue, 2));
    ixv_queue *queues[] = {trapping_queue(), queue};
    for (int k = 0; k < 2; k++) {
        add_at(queues[k], F64(0), 1, k ? IXV_STRICT : IXV_CHECKED);
        CHECK_INT(traps, k + 1);
        BAD_INDEX(ixv_sync(queues[k]), .index = 1, .extent = 1, .count = 1);
    }
}

/* A trap ends the context, so this has a process to itself and cannot clean up. */
Test(gpu_trap, a_gpu_ends_the_context, .timeout = TEST_SECONDS) {
    require_gpu();
    begin_case("a_gpu_ends_the_context", IXV_CUDA);
    ixv_queue *trapping = trapping_queue();
    add_at(trapping, F64(0), 1, IXV_CHECKED);
    FAILS(ixv_sync(trapping), IXV_ERROR_DRIVER, "CUDA_ERROR");
}
