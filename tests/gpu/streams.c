/* Work on the caller's stream and in the caller's context, and memory in stream order. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "gpu/caller.h"

GPU_TEST(streams)

GPU_CASE(streams, operations_follow_the_stream_and_none_waits_for_it) {
    CUstream stream = use_new_stream();
    ixv_queue *observer = new_queue(IXV_CUDA, new_stream());
    ixv_array *data = F64(0, 0), *index = I64(1, 1), *one = scalar(IXV_F64, 1);
    int64_t host_index[] = {0, 0};
    double seen[2];
    for (int round = 0; round < 2; round++) { /* the first loads the kernels */
        if (round)
            stall(stream);
        UPDATE(view(data, 0, index, IXV_STRICT), IXV_ADD, one);
        host_index[0] = 0;
        UPDATE(view(data, 0, on_host(IXV_I64, SHAPE(2), host_index), 0), IXV_ADD, one);
        host_index[0] = 1;
        ASSIGN(data, copy(data));
        OK(ixv_poll(queue));
        if (round) {
            OK(ixv_read(observer, data, seen, sizeof seen));
            resume();
            CHECK(seen[0] == 2 && seen[1] == 2);
        }
        CHECK_VALUES(data, 2 * (round + 1), 2 * (round + 1));
    }
}

static char calls[1024];

static bool list_call(const char *call) {
    size_t length = strlen(calls);
    (void)snprintf(calls + length, sizeof calls - length, "%s ", call);
    return false;
}

GPU_CASE(streams, a_small_call_is_one_launch_with_no_allocation_copy_or_wait) {
    use_new_stream();
    ixv_array *data = zeros(IXV_F64, SHAPE(40)), *index = counting(IXV_I64, 0, SHAPE(20));
    for (int round = 0; round < 2; round++) {
        calls[0] = '\0';
        inject_hook = list_call;
        ixv_error *error = ixv_add_scalar_at(queue, IXV_F64, ixv_array_data(data), 40, IXV_I64,
                                             ixv_array_data(index), 20, &(double){1}, 0);
        ixv_error *fault = ixv_poll(queue);
        inject_hook = NULL;
        OK(error);
        OK(fault);
        OK(ixv_sync(queue));
    }
    CHECK_TEXT(calls, "cuCtxGetId cuCtxGetCurrent cuStreamIsCapturing cuLaunchKernel ");
}

GPU_CASE(streams, a_fused_statement_is_one_launch_with_no_temporary) {
    use_new_stream();
    ixv_array *out = zeros(IXV_F32, SHAPE(2, 4)), *target = view(out, 0, I64(1, 1), 0);
    ixv_array *messages = binary(IXV_MULTIPLY, counting(IXV_F32, 2, SHAPE(2, 1)),
                                 view(counting(IXV_F32, 0, SHAPE(2, 4)), 0, I64(1, 0), 0));
    UPDATE(target, IXV_ADD, messages);
    calls[0] = '\0';
    inject_hook = list_call;
    ixv_error *error = ixv_update(queue, target, IXV_ADD, messages, 0);
    inject_hook = NULL;
    OK(error);
    CHECK_TEXT(calls, "cuCtxGetId cuCtxGetCurrent cuStreamIsCapturing cuLaunchKernel ");
    CHECK_VALUES(out, 0, 0, 0, 0, 16, 26, 36, 46);
}

GPU_CASE(streams, a_thread_with_no_context_is_left_with_none) {
    set_context(NULL);
    ixv_array *data = F64(1, 2);
    UPDATE(view(data, 0, I64(1, 9), 0), IXV_ADD, scalar(IXV_F64, 1));
    CHECK(current_context() == NULL);
    FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "index 9");
    CHECK_VALUES(data, 1, 3);
    CHECK(current_context() == NULL);
}

GPU_CASE(streams, memory_and_a_queue_released_early_last_until_the_stream_has_passed) {
    CUstream stream = new_stream();
    ixv_array *data = F64(0), *one = scalar(IXV_F64, 1);
    UPDATE(data, IXV_ADD, one);
    OK(ixv_sync(queue));
    int releases = 0;
    ixv_queue *early = NULL;
    ixv_array *watched = counted(data, &releases);
    OK(ixv_queue_create(IXV_CUDA, 0, stream, &early));
    stall(stream);
    OK(ixv_update(early, watched, IXV_ADD, one, 0));
    ixv_release(watched);
    OK(ixv_update(early, data, IXV_ADD, one, 0));
    ixv_release(early);
    destroy_stream(stream);
    OK(ixv_sync(queue));
    CHECK_INT(releases, 0);
    resume();
    await_release(&releases);
    CHECK_VALUES(data, 3);
}

GPU_CASE(streams, a_loop_that_never_waits_reuses_its_memory_and_its_labels) {
    CUstream stream = use_new_stream();
    ixv_array *source = view(zeros(IXV_F64, SHAPE(1 << 17)), 0, zeros(IXV_I32, SHAPE(1 << 17)), 0),
              *result = NULL;
    copy(source);
    OK(ixv_sync(queue));
    uint64_t device_bytes = pool_in_use();
    int64_t host_blocks = memory_live_blocks();
    for (int round = 0; round < 5000; round++) {
        char label[32];
        (void)snprintf(label, sizeof label, "round %d", round);
        OK(ixv_queue_set_label(queue, label));
        OK(ixv_copy(queue, source, &result));
        ixv_release(result);
        if (round % 100 == 99)
            wait_for_stream(stream); /* behind the library's back */
    }
    CHECK(pool_in_use() <= device_bytes + (4 << 20));
    CHECK(memory_live_blocks() <= host_blocks + 300);
    OK(ixv_sync(queue));
    CHECK_INT(pool_in_use(), device_bytes);
}

GPU_CASE(streams, another_queue_can_use_fresh_memory_at_once) {
    CUstream stream = use_new_stream();
    ixv_queue *home = new_queue(IXV_CUDA, new_stream());
    ixv_array *fresh = NULL, *total = F64(0, 0);
    OK(ixv_empty(home, IXV_F64, SHAPE(2), &fresh));
    ASSIGN(fresh, scalar(IXV_F64, 3));
    UPDATE(total, IXV_ADD, fresh);
    stall(stream);
    UPDATE(total, IXV_ADD, fresh);
    ixv_release(fresh);
    for (int k = 0; k < 3; k++) { /* these would take its place if it were freed too soon */
        OK(ixv_empty(home, IXV_F64, SHAPE(2), &fresh));
        OK(ixv_assign(home, keep(fresh), scalar(IXV_F64, 100), 0));
        OK(ixv_sync(home));
    }
    resume();
    CHECK_VALUES(total, 6, 6);
}

GPU_CASE(streams, a_queue_can_follow_and_precede_another_stream_without_waiting) {
    CUstream stream = use_new_stream(), other_stream = new_stream();
    ixv_queue *other = new_queue(IXV_CUDA, other_stream);
    ixv_array *data = F64(1), *two = scalar(IXV_F64, 2);
    UPDATE(data, IXV_MULTIPLY, two);
    UPDATE(data, IXV_ADD, two);
    OK(ixv_sync(queue));

    stall(other_stream);
    OK(ixv_update(other, data, IXV_MULTIPLY, two, 0));
    OK(ixv_queue_follow(queue, other_stream));
    UPDATE(data, IXV_ADD, two);
    resume();
    CHECK_VALUES(data, 10);

    stall(stream);
    UPDATE(data, IXV_MULTIPLY, two);
    OK(ixv_queue_precede(queue, other_stream));
    OK(ixv_update(other, data, IXV_ADD, two, 0));
    resume();
    OK(ixv_sync(other));
    CHECK_VALUES(data, 22);
}

GPU_CASE(streams, memory_whose_address_was_taken_is_freed_behind_the_callers_own_work) {
    CUstream stream = use_new_stream();
    ixv_queue *other = new_queue(IXV_CUDA, new_stream());
    ixv_array *total = F64(0, 0), *ours = NULL, *borrowed = NULL;
    OK(ixv_copy(queue, F64(3, 4), &ours));
    OK(ixv_wrap(IXV_CUDA, 0, ixv_array_data(ours), IXV_F64, SHAPE(2), NULL, 0, &borrowed));
    UPDATE(total, IXV_ADD, keep(borrowed));
    ASSIGN(F64(0, 0), scalar(IXV_F64, 0));
    OK(ixv_sync(queue));
    stall(stream);
    UPDATE(total, IXV_ADD, borrowed); /* stands for a kernel of the caller's: the library sees no owner */
    ixv_release(ours);
    for (int k = 0; k < 3; k++) {
        OK(ixv_empty(other, IXV_F64, SHAPE(2), &ours));
        OK(ixv_assign(other, keep(ours), scalar(IXV_F64, 100), 0));
        OK(ixv_sync(other));
    }
    resume();
    CHECK_VALUES(total, 6, 8);
}

GPU_CASE(streams, the_device_of_a_pointer_is_found_with_no_context) {
    int32_t id = -1, on_the_stack = 0;
    void *data = ixv_array_data(F64(1));
    set_context(NULL);
    OK(ixv_cuda_device_of(data, &id));
    CHECK_INT(id, 0);
    FAILS(ixv_cuda_device_of(&on_the_stack, &id), IXV_ERROR_DEVICE, "not CUDA memory");
}

static void *sync_queue(void *unused) {
    (void)unused;
    return ixv_sync(queue);
}

GPU_CASE(streams, another_thread_waits_for_a_queue_on_the_per_thread_stream) {
    CUstream per_thread = device_pointer(2);
    use_new_stream();
    queue = new_queue(IXV_CUDA, per_thread);
    ixv_array *bad = view(F64(0), 0, I64(4), 0), *one = scalar(IXV_F64, 1);
    UPDATE(bad, IXV_ADD, one);
    FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "index 4");
    stall(per_thread);
    UPDATE(bad, IXV_ADD, one);
    pthread_t waiter;
    void *fault = NULL;
    CHECK(!pthread_create(&waiter, NULL, sync_queue, NULL));
    usleep(50000); /* time for it to return early, if it is going to */
    resume();
    CHECK(!pthread_join(waiter, &fault));
    FAILS(fault, IXV_FAULT_BOUNDS, "index 4");
}

GPU_CASE(streams, a_stalled_stream_holds_up_no_other_queues_uploads) {
    CUstream stream = new_stream();
    ixv_queue *stalled = new_queue(IXV_CUDA, stream);
    use_new_stream();
    ixv_array *ours = F64(0, 0), *theirs = F64(0, 0), *ones = on_host(IXV_F64, SHAPE(2), (double[]){1, 1});
    UPDATE(ours, IXV_ADD, ones);
    OK(ixv_sync(queue));
    stall(stream);
    OK(ixv_update(stalled, theirs, IXV_ADD, ones, 0));
    int64_t blocks = memory_live_blocks();
    for (int round = 1; round < 100; round++) {
        UPDATE(ours, IXV_ADD, ones);
        OK(ixv_sync(queue));
    }
    resume();
    CHECK(memory_live_blocks() <= blocks + 2); /* each new chunk of pinned memory would be one */
    OK(ixv_sync(stalled));
    CHECK_VALUES(binary(IXV_ADD, ours, theirs), 101, 101);
}

GPU_CASE(streams, masks_and_compactions_wait_for_nothing) {
    CUstream stream = use_new_stream();
    ixv_array *data = F64(1, -2, 3), *kept = F64(0, 0, 0), *count = NULL;
    ixv_array *positive = binary(IXV_GREATER, data, scalar(IXV_F64, 0));
    for (int stalled = 0; stalled < 2; stalled++) { /* loading a kernel may wait */
        if (stalled)
            stall(stream);
        UPDATE(masked(data, positive), IXV_ADD, scalar(IXV_F64, 1));
        count = compact(kept, data, positive);
        if (stalled)
            resume();
        OK(ixv_sync(queue));
    }
    CHECK_VALUES(count, 2);
    CHECK_VALUES(kept, 3, 5, 0);
}
