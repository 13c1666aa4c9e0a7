/* The text by which a fault names its operation. */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "support.h"

static void add_at(ixv_array *x, int64_t index) {
    OK(ixv_add_scalar_at(queue, IXV_F64, ixv_array_data(x), 1, IXV_I64, &index, 1, &(double){1},
                         IXV_HOST_INDEX));
}

static ixv_error *take_fault(void) {
    return FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "index 1");
}

CASE(labels, a_fault_has_the_label_that_its_operation_had) {
    ixv_array *x = F64(0);
    char text[] = "bad.c:2";
    OK(ixv_queue_set_label(queue, "good.c:1"));
    add_at(x, 0);
    OK(ixv_queue_set_label(queue, text));
    memset(text, 'x', strlen(text));
    add_at(x, 1);
    OK(ixv_queue_set_label(queue, "later.c:3"));
    add_at(x, 1);
    ixv_error *first = take_fault();
    add_at(x, 1);
    OK(ixv_queue_set_label(queue, NULL));
    CHECK_TEXT(ixv_error_label(take_fault()), "later.c:3");
    CHECK_TEXT(ixv_error_label(first), "bad.c:2");
}

CASE(labels, null_removes_the_label) {
    OK(ixv_queue_set_label(queue, "old.c:1"));
    OK(ixv_queue_set_label(queue, NULL));
    add_at(F64(0), 1);
    OK(ixv_queue_set_label(queue, "new.c:2"));
    ixv_error *fault = take_fault();
    CHECK_TEXT(ixv_error_label(fault), "");
    CHECK(!strstr(ixv_error_message(fault), "queued at"));
}

/* Each line adds 1 to x[0], but for the bad one. The indices are on the device, so nothing is staged. */
static void add_under_labels(ixv_array *x, int count, int bad) {
    ixv_array *views[] = {view(x, 0, I64(0), 0), view(x, 0, I64(1), 0)}, *one = scalar(IXV_F64, 1);
    for (int line = 0; line < count; line++) {
        char text[32];
        (void)snprintf(text, sizeof text, "solver.c:%d", line);
        OK(ixv_queue_set_label(queue, text));
        UPDATE(views[line == bad], IXV_ADD, one);
    }
}

CASE(labels, the_right_one_of_thousands_is_named) {
    ixv_array *x = F64(0);
    add_under_labels(x, 5000, 1234);
    ixv_error *fault = take_fault();
    CHECK_TEXT(ixv_error_label(fault), "solver.c:1234");
    CHECK_INT(ixv_error_dropped(fault), 5000 - 1235);
    CHECK_VALUES(x, 1234);
}

CASE(labels, do_not_pile_up) {
    ixv_array *x = F64(0);
    add_under_labels(x, 10, -1);
    OK(ixv_sync(queue));
    int64_t before = memory_live_blocks();
    add_under_labels(x, 5000, -1);
    OK(ixv_sync(queue));
    CHECK(memory_live_blocks() - before < 50); /* the few arrays that the case holds */
}

CASE(labels, any_text_comes_back_unchanged) {
    char *lengthy = host_memory(100000);
    memset(lengthy, 'a', 99999);
    const char *texts[] = {"100%", "%s%s%n%d %%", "r\xc3\xa9sum\xc3\xa9.jl:7\n\"x\"", lengthy};
    for (int k = 0; k < COUNT_OF(texts); k++) {
        OK(ixv_queue_set_label(queue, texts[k]));
        add_at(F64(0), 1);
        ixv_error *fault = take_fault();
        CHECK_TEXT(ixv_error_label(fault), texts[k]);
        CHECK_CONTAINS(ixv_error_message(fault), texts[k]);
    }
}

GPU_TEST(labels)
