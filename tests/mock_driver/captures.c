/* What the library does beside a capture. The mock aborts at any call that would invalidate one. */
#include "mock_driver/programs.h"

static const Program *subject;

/* A collector may release anything at any time, and another thread may go on with its own queue. */
static void work_and_release_during_a_capture(void) {
    CUstream captured = mock_new_stream();
    ixv_queue *recording;
    ixv_array *x;
    mock_begin_capture(captured);
    start_program(subject->body);
    OK(ixv_queue_create(IXV_CUDA, 0, captured, &recording));
    OK(ixv_empty(recording, IXV_U16, SHAPE(3), &x));
    int compiles = mock.compiles;
    OK(ixv_update(recording, x, IXV_MULTIPLY, x, 0));
    CHECK(mock.compiles == compiles + 1);
    end_program();
    ixv_release(x);
    ixv_release(recording);
    OK(ixv_sync_ended());
    mock_destroy_graph(mock_end_capture(captured));
}

TEST(starting_compiling_allocating_and_releasing_leave_a_capture_valid) {
    for (int plain = 0; plain < 2; plain++) {
        mock.has_no_pools = plain;
        for (subject = programs; subject->name; subject++)
            if (!passes_in_child(work_and_release_during_a_capture))
                FAIL("with %s", subject->name);
    }
}
