/* GPUs that cannot have a memory pool, and GPUs that have peers. */
#include <string.h>

#include "mock_driver/programs.h"

enum { SHARE = 1 << 20 /* of the mock's memory, which is kept once freed */ };

static const char *refused;
static int refusals, waits;

static CUresult interfere(const char *call) {
    waits += strstr(call, "Synchronize") || !strcmp(call, "cuMemFree_v2");
    if (!refused || strcmp(call, refused) != 0)
        return CUDA_SUCCESS;
    refusals++;
    return CUDA_ERROR_OUT_OF_MEMORY;
}

static void run_every_program(void) {
    mock.interfere = interfere;
    for (const Program *program = programs; program->name; program++) {
        start_program(program->body);
        end_program();
    }
}

TEST(every_program_runs_on_a_gpu_without_pools) {
    mock.has_no_pools = true;
    run_every_program();
}

TEST(every_program_runs_if_no_pool_can_be_made_and_the_driver_is_seldom_asked_again) {
    refused = "cuMemPoolCreate";
    run_every_program();
    CHECK(refusals > 1 && refusals < 12);
}

TEST(every_program_runs_if_the_pool_can_allocate_nothing) {
    refused = "cuMemAllocFromPoolAsync";
    run_every_program();
    CHECK(refusals > 1 && refusals < 12);
}

static ixv_array *bytes(ixv_queue *owner, int64_t count) {
    ixv_array *out;
    OK(ixv_empty(owner, IXV_U8, SHAPE(count), &out));
    return out;
}

static void start_plainly(void) {
    mock.has_no_pools = true;
    mock.interfere = interfere;
    start_program(fill_an_array);
}

TEST(a_host_that_runs_ahead_reuses_plain_memory_and_never_waits) {
    start_plainly();
    ixv_array *x = keep(bytes(queue, 4 * SHARE)), *copy;
    mock.behind = true;
    int before = mock.live[DEVICE_MEMORY];
    waits = 0;
    for (int k = 0; k < 100; k++) {
        OK(ixv_copy(queue, x, &copy));
        ixv_release(copy);
    }
    CHECK(waits == 0 && mock.live[DEVICE_MEMORY] <= before + 2);
    mock.behind = false;
    OK(ixv_sync(queue));
    OK(ixv_sync(queue));
    CHECK(mock.live[DEVICE_MEMORY] == before);
}

TEST(collecting_gives_back_plain_memory_once_its_stream_has_passed_though_no_queue_is_left) {
    start_plainly();
    OK(ixv_sync(queue));
    int before = mock.live[DEVICE_MEMORY];
    mock.behind = true;
    waits = 0;
    ixv_release(bytes(queue, 4 * SHARE));
    ixv_collect();
    CHECK(waits == 0 && mock.live[DEVICE_MEMORY] == before + 1);
    mock.behind = false;
    end_program();
    CHECK(waits == 0);
    ixv_collect();
    CHECK(mock.live[DEVICE_MEMORY] < before + 1 && waits == 1);
}

static void *free_some_bytes(int64_t count) {
    ixv_array *array = bytes(queue, count);
    void *data = ixv_array_data(array);
    ixv_release(array);
    keep(bytes(queue, 1));
    return data;
}

TEST(another_stream_gets_plain_memory_only_once_the_stream_that_freed_it_has_passed) {
    ixv_queue *other;
    start_plainly();
    OK(ixv_queue_create(IXV_CUDA, 0, mock_new_stream(), &other));
    mock.behind = true;
    void *freed = free_some_bytes(SHARE / 2);
    CHECK(ixv_array_data(keep(bytes(keep(other), SHARE / 2))) != freed);
    mock.behind = false;
    CHECK(ixv_array_data(keep(bytes(other, SHARE / 2))) == freed);
}

static int most_allocations;

static CUresult fill_up(const char *call) {
    return !strcmp(call, "cuMemAlloc_v2") && mock.live[DEVICE_MEMORY] >= most_allocations
               ? CUDA_ERROR_OUT_OF_MEMORY
               : CUDA_SUCCESS;
}

TEST(plain_memory_of_other_sizes_is_given_back_before_an_allocation_fails) {
    ixv_array *out;
    start_plainly();
    free_some_bytes(SHARE / 2);
    most_allocations = mock.live[DEVICE_MEMORY];
    mock.interfere = fill_up;
    keep(bytes(queue, SHARE));
    FAILS(ixv_empty(queue, IXV_U8, SHAPE(SHARE), &out), IXV_ERROR_MEMORY,
          "out of device memory: cannot allocate 1048576 bytes");
}

TEST(the_pool_is_opened_to_the_peers_that_can_reach_it_and_no_context_is_made_on_them) {
    mock.devices = 4;
    mock.reachers = 1 << 1 | 1 << 3;
    start_program(fill_an_array);
    CHECK(mock.granted == mock.reachers && mock.live[CONTEXT] == 1);
}

TEST(a_peer_that_cannot_be_granted_access_stops_nothing) {
    mock.devices = 3;
    mock.reachers = 1 << 1 | 1 << 2;
    refused = "cuMemPoolSetAccess";
    run_every_program();
    CHECK(refusals == 2 && mock.live[POOL] == 1);
}
