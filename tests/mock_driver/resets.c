/* Other code resets the device. The mock aborts at any use of what that has destroyed. */
#include <string.h>

#include "mock_driver/programs.h"

static const Program *subject;

static void reset(void) {
    mock_reset();
    mock.behind = false;
    stream = NULL;
}

static ixv_array *start_and_leave_work(void) {
    ixv_array *x;
    mock.behind = true;
    start_program(subject->body);
    OK(ixv_empty(queue, IXV_F64, SHAPE(1), &x));
    OK(ixv_update(queue, keep(x), IXV_ADD, x, 0));
    return x;
}

static void check_refused(ixv_queue *old_queue, ixv_array *old) {
    const char *refusal = "CUDA device 0 has been reset since the queue was made";
    const uint32_t *flag;
    ixv_array *out;
    double host;
    OK(ixv_poll_flag(old_queue, &flag));
    CHECK(*flag == 0);
    OK(ixv_poll(old_queue));
    FAILS(ixv_empty(old_queue, IXV_F64, SHAPE(1), &out), IXV_ERROR_DEVICE, refusal);
    FAILS(ixv_update(old_queue, old, IXV_ADD, old, 0), IXV_ERROR_DEVICE, refusal);
    FAILS(ixv_read(old_queue, old, &host, sizeof host), IXV_ERROR_DEVICE, refusal);
    FAILS(ixv_queue_follow(old_queue, mock_new_stream()), IXV_ERROR_DEVICE, refusal);
    FAILS(ixv_sync(old_queue), IXV_ERROR_DEVICE, refusal);
}

static void exit_after_a_reset(void) {
    start_and_leave_work();
    reset();
}

static void release_then_start_again(void) {
    ixv_array *old = start_and_leave_work();
    reset();
    check_refused(queue, old);
    end_program();
    stream = mock_new_stream();
    OK(ixv_queue_create(IXV_CUDA, 0, stream, &queue));
    OK(ixv_sync(keep(queue)));
    check_that_loans_have_ended();
    CHECK(mock.live[POOL] == 0 && mock.live[DEVICE_MEMORY] == 1 /* the fault records */);
    start_program(subject->body);
    end_program();
}

static void start_again_then_release(void) {
    ixv_array *old = start_and_leave_work();
    ixv_queue *old_queue = queue;
    reset();
    start_program(fill_an_array);
    check_refused(old_queue, old);
    FAILS(ixv_update(queue, old, IXV_ADD, old, 0), IXV_ERROR_DEVICE,
          "has been reset since an operand of this call was made");
    OK(ixv_sync(queue));
    end_program();
}

static void check_each_program(void) {
    for (subject = programs; subject->name; subject++)
        if (!passes_in_child(exit_after_a_reset) || !passes_in_child(release_then_start_again) ||
            !passes_in_child(start_again_then_release))
            FAIL("after %s", subject->name);
}

TEST(after_a_reset_old_handles_are_refused_and_released_and_new_ones_work) {
    check_each_program();
}

TEST(a_reset_is_survived_without_pools_too) {
    mock.has_no_pools = true;
    check_each_program();
}

static CUresult fill_up(const char *call) {
    return strstr(call, "cuMemAlloc") ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

/* Both look at the work of every queue. */
TEST(a_shortage_and_a_wait_for_ended_queues_pass_over_those_from_before_a_reset) {
    ixv_array *out;
    mock.behind = true;
    start_program(fill_an_array);
    end_program();
    start_program(fill_an_array);
    reset();
    OK(ixv_sync_ended());
    start_program(fill_an_array);
    mock.interfere = fill_up;
    FAILS(ixv_empty(queue, IXV_F64, SHAPE(1), &out), IXV_ERROR_MEMORY, "out of device memory");
}

static void reset_with_a_fault_unread(void) {
    mock.faults = true;
    start_program(fill_an_array);
    reset();
    FAILS(ixv_poll(queue), IXV_ERROR_DEVICE, "has been reset");
    end_program();
}

TEST(a_fault_that_a_reset_has_erased_is_still_an_error) {
    Messages messages;
    CHECK(passes_quietly(reset_with_a_fault_unread, &messages));
    CHECK(strstr(messages.text, "a fault that cannot be read"));
}
