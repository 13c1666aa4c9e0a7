/* A child of a process that has started the GPU. The mock aborts at any call that such a child makes. */
#include "mock_driver/programs.h"

static const char *const REFUSAL = "forked from one that had already started CUDA";
static const Program *subject;
static ixv_array *inherited;

static void exit_at_once(void) {}

static void try_everything_then_release(void) {
    ixv_queue *made;
    ixv_array *out;
    int32_t count;
    double host;
    FAILS(ixv_device_count(IXV_CUDA, &count), IXV_ERROR_DEVICE, REFUSAL);
    FAILS(ixv_queue_create(IXV_CUDA, 0, NULL, &made), IXV_ERROR_DEVICE, REFUSAL);
    FAILS(ixv_empty(queue, IXV_F64, SHAPE(1), &out), IXV_ERROR_DEVICE, REFUSAL);
    FAILS(ixv_update(queue, inherited, IXV_ADD, inherited, 0), IXV_ERROR_DEVICE, REFUSAL);
    FAILS(ixv_read(queue, inherited, &host, sizeof host), IXV_ERROR_DEVICE, REFUSAL);
    FAILS(ixv_queue_follow(queue, mock_new_stream()), IXV_ERROR_DEVICE, REFUSAL);
    FAILS(ixv_sync(queue), IXV_ERROR_DEVICE, REFUSAL);
    check_that_the_cpu_works();
    end_program();
    check_that_the_cpu_works();
}

static void fork_amid_work(void) {
    mock.behind = true;
    start_program(subject->body);
    OK(ixv_empty(queue, IXV_F64, SHAPE(1), &inherited));
    OK(ixv_update(queue, keep(inherited), IXV_ADD, inherited, 0));
    CHECK(passes_in_child(try_everything_then_release));
    CHECK(passes_in_child(exit_at_once));
    OK(ixv_sync(queue));
    end_program();
}

TEST(a_child_is_refused_the_gpu_but_can_release_what_it_inherits_and_use_the_cpu) {
    for (subject = programs; subject->name; subject++)
        if (!passes_in_child(fork_amid_work))
            FAIL("after %s", subject->name);
}

static void poll_then_release(void) {
    FAILS(ixv_poll(queue), IXV_ERROR_DEVICE, REFUSAL);
    end_program();
}

TEST(an_unread_fault_stays_the_parents) {
    mock.faults = true;
    start_program(fill_an_array);
    CHECK(passes_in_child(poll_then_release));
    FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "out of bounds");
}

static void use_the_gpu(void) {
    start_program(fill_an_array);
    OK(ixv_sync(queue));
    CHECK(mock.launches == 1);
}

TEST(a_child_can_start_the_gpu_if_its_parent_used_only_the_cpu) {
    check_that_the_cpu_works();
    CHECK(passes_in_child(use_the_gpu));
}
