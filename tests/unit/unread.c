/* The warning about a fault that nobody read. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

enum { TEXT_SIZE = 4000 };

typedef struct Capture {
    FILE *file;
    int saved;
} Capture;

static Capture capture_stderr(void) {
    Capture capture = {tmpfile(), dup(STDERR_FILENO)};
    CHECK(capture.file && capture.saved >= 0 && dup2(fileno(capture.file), STDERR_FILENO) >= 0);
    return capture;
}

static const char *end_capture(Capture capture) {
    static char text[TEXT_SIZE];
    (void)fflush(stderr);
    dup2(capture.saved, STDERR_FILENO);
    close(capture.saved);
    rewind(capture.file);
    text[fread(text, 1, sizeof text - 1, capture.file)] = '\0';
    (void)fclose(capture.file);
    return text;
}

static void check_one_warning(const char *text) {
    CHECK_CONTAINS(text, "never read: index 7 at position 0 is out of bounds");
    CHECK_CONTAINS(text, "queued at 100%s.c:9");
    CHECK(!strstr(strstr(text, "never read") + 1, "never read"));
}

/* Makes a queue with a fault in it, or returns NULL. It has no checks, so that a child process can use it. */
static ixv_queue *faulted_queue(int32_t device_type) {
    ixv_queue *made = NULL;
    ixv_array *x = NULL;
    ixv_error *error = ixv_queue_create(device_type, 0, NULL, &made);
    error = error ? error : ixv_queue_set_label(made, "100%s.c:9");
    error = error ? error : ixv_empty(made, IXV_F64, SHAPE(1), &x);
    error = error ? error
                  : ixv_add_scalar_at(made, IXV_F64, ixv_array_data(x), 1, IXV_I64, &(int64_t){7}, 1,
                                      &(double){1}, IXV_HOST_INDEX);
    ixv_release(x);
    if (!error)
        return made;
    ixv_release(error);
    ixv_release(made);
    return NULL;
}

/* A GPU queue ends in some call after its work has passed, so this makes one. */
static const char *printed_on_release(ixv_queue *ending) {
    Capture capture = capture_stderr();
    ixv_release(ending);
    ixv_error *error = ixv_sync(queue);
    const char *text = end_capture(capture);
    OK(error);
    return text;
}

CASE(unread, is_printed_when_the_last_reference_goes) {
    ixv_queue *ending = faulted_queue(device);
    CHECK(ending);
    ixv_retain(ending);
    CHECK_TEXT(printed_on_release(ending), "");
    check_one_warning(printed_on_release(ending));
    OK(ixv_sync(new_queue(device, NULL))); /* which may inherit the record */
}

CASE(unread, a_fault_that_was_read_is_not_printed) {
    ixv_queue *ending = faulted_queue(device);
    FAILS(ixv_sync(ending), IXV_FAULT_BOUNDS, "index 7");
    CHECK_TEXT(printed_on_release(ending), "");
}

/* The last case, since nothing is printed at once after it. */
CASE(unread, is_handed_over_once_its_queue_has_ended) {
    for (ixv_error *earlier; (earlier = ixv_sync_ended());)
        ixv_release(earlier);
    ixv_queue *alive = keep(faulted_queue(device));
    for (int k = 0; k < 3; k++)
        CHECK_TEXT(printed_on_release(faulted_queue(device)), "");
    ixv_release(faulted_queue(device)); /* whose work may not have passed */
    for (int k = 0; k < 4; k++)
        CHECK_TEXT(ixv_error_label(FAILS(ixv_sync_ended(), IXV_FAULT_BOUNDS, "index 7")), "100%s.c:9");
    OK(ixv_sync_ended());
    FAILS(ixv_sync(alive), IXV_FAULT_BOUNDS, "index 7");
}

GPU_TEST(unread)

static int status_of_child(bool faults, bool reads, bool asks_first, int status) {
    Capture capture = capture_stderr();
    pid_t child = fork();
    if (child == 0) {
        ixv_release(asks_first ? ixv_set_exit_status(9) : NULL);
        ixv_release(faults ? faulted_queue(IXV_CPU) : NULL);
        ixv_release(reads ? ixv_sync_ended() : NULL);
        ixv_release(ixv_set_exit_status(9));
        exit(status);
    }
    waitpid(child, &status, 0);
    end_capture(capture);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

Test(unread, fails_a_process_that_asked_for_that, .timeout = TEST_SECONDS) {
    for (int asks_first = 0; asks_first < 2; asks_first++) {
        CHECK_INT(status_of_child(true, false, asks_first, 0), 9);
        CHECK_INT(status_of_child(true, false, asks_first, 3), 3);
        CHECK_INT(status_of_child(true, true, asks_first, 0), 0);
        CHECK_INT(status_of_child(false, false, asks_first, 0), 0);
    }
}

static ixv_queue *late;
static atomic_bool entered;

static void fault_late(void) {
    ixv_release(
        ixv_add_scalar_at(late, IXV_F64, &(double){0}, 1, IXV_I64, &(int64_t){7}, 1, &(double){1}, 0));
}

static void fault_in_an_earlier_exit_handler(void) {
    (void)atexit(fault_late);
    ixv_release(ixv_queue_create(IXV_CPU, 0, NULL, &late));
}

static int32_t never_return(void *context, int64_t count, int32_t operands, const int32_t *dtypes,
                            void *const *blocks) {
    (void)context, (void)count, (void)operands, (void)dtypes, (void)blocks;
    entered = true;
    return pause();
}

static void *occupy_the_queue(void *unused) {
    ixv_functor *host = NULL;
    ixv_array *range = NULL, *lazy = NULL, *out;
    ixv_release(ixv_functor_from_host(never_return, NULL, NULL, &host));
    ixv_release(ixv_range(0, 1, &range));
    ixv_release(ixv_apply(host, IXV_I32, 1, &range, &lazy));
    ixv_release(ixv_copy(late, lazy, &out));
    return unused;
}

static void fault_and_leave_the_queue_to_a_thread(void) {
    pthread_t thread;
    late = faulted_queue(IXV_CPU);
    pthread_create(&thread, NULL, occupy_the_queue, NULL);
    while (!entered)
        usleep(1000);
}

Test(unread, fails_a_process_even_if_the_queue_is_in_use_at_exit, .timeout = TEST_SECONDS) {
    void (*const programs[])(void) = {fault_in_an_earlier_exit_handler,
                                      fault_and_leave_the_queue_to_a_thread};
    for (int k = 0, status; k < 2; k++) {
        Capture capture = capture_stderr();
        pid_t child = fork();
        if (child == 0) {
            ixv_release(ixv_set_exit_status(9));
            programs[k]();
            exit(0);
        }
        waitpid(child, &status, 0);
        CHECK_CONTAINS(end_capture(capture), "a queue ended with a fault");
        CHECK_INT(WEXITSTATUS(status), 9);
    }
}

/* The child is the first to use the device, which also shows that loading the library starts nothing. */
static void check_warning_at_exit(int32_t device_type) {
    char texts[2][TEXT_SIZE];
    int statuses[2] = {-1, -1};
    for (int release = 0; release < 2; release++) {
        Capture capture = capture_stderr();
        pid_t child = fork();
        if (child == 0) {
            ixv_queue *ending = faulted_queue(device_type);
            if (release)
                ixv_release(ending);
            exit(ending ? EXIT_SUCCESS : EXIT_FAILURE);
        }
        waitpid(child, &statuses[release], 0);
        (void)snprintf(texts[release], sizeof texts[release], "%s", end_capture(capture));
    }
    if (device_type == IXV_CUDA)
        require_gpu();
    for (int release = 0; release < 2; release++) {
        note("a queue that is %s at exit", release ? "just released" : "alive");
        check_one_warning(texts[release]);
        CHECK_INT(statuses[release], 0);
    }
}

Test(unread, is_printed_at_exit, .timeout = TEST_SECONDS) {
    check_warning_at_exit(IXV_CPU);
}

Test(gpu_unread, is_printed_at_exit, .timeout = TEST_SECONDS) {
    check_warning_at_exit(IXV_CUDA);
}
