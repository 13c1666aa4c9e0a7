#include "mock_driver/check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_KEPT = 256, TEST_SECONDS = 240, CHILD_SECONDS = 20 }; /* only so that a hang ends */

static Test *tests, **tests_end = &tests;
static void *kept[MAX_KEPT];
static int kept_count;

void register_test(Test *test) {
    *tests_end = test;
    tests_end = &test->next;
}

static bool passes_within(unsigned seconds, void (*body)(void)) {
    (void)fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(seconds);
        body();
        exit(0);
    }
    int status = 0;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    if (WIFSIGNALED(status))
        (void)fprintf(stderr, "a process was ended by the signal \"%s\"\n", strsignal(WTERMSIG(status)));
    return status == 0;
}

bool passes_in_child(void (*body)(void)) {
    return passes_within(CHILD_SECONDS, body);
}

bool passes_quietly(void (*body)(void), Messages *messages) {
    int own = dup(STDERR_FILENO), file = memfd_create("messages", 0);
    CHECK(own >= 0 && file >= 0 && dup2(file, STDERR_FILENO) >= 0);
    bool passes = passes_in_child(body);
    *messages = (Messages){0};
    CHECK(dup2(own, STDERR_FILENO) >= 0 && pread(file, messages->text, sizeof messages->text - 1, 0) >= 0);
    close(own);
    close(file);
    return passes;
}

int run_tests(void) {
    const char *only = getenv("IXVIEW_TEST_CASE");
    int passed = 0, failed = 0;
    for (const Test *test = tests; test; test = test->next) {
        if (only && strcmp(only, test->name) != 0)
            continue;
        bool passes = passes_within(TEST_SECONDS, test->body);
        ++*(passes ? &passed : &failed);
        if (!passes)
            printf("FAILED %s\n", test->name);
    }
    printf("%d passed, %d failed\n", passed, failed);
    return failed || !passed;
}

void fail_at(const char *file, int line, const char *format, ...) {
    va_list values;
    va_start(values, format);
    (void)fflush(stdout);
    (void)fprintf(stderr, "%s:%d: ", file, line);
    (void)vfprintf(stderr, format, values);
    (void)fputc('\n', stderr);
    va_end(values);
    _exit(1);
}

void check_error(const char *file, int line, const char *call, ixv_error *error, int32_t code,
                 const char *fragment) {
    if (ixv_error_code(error) != code || !strstr(ixv_error_message(error), fragment))
        fail_at(file, line, "%s gave error %d \"%s\", not error %d with \"%s\"", call, ixv_error_code(error),
                ixv_error_message(error), code, fragment);
    ixv_release(error);
}

void *keep(void *handle) {
    CHECK(kept_count < MAX_KEPT);
    return kept[kept_count++] = handle;
}

void release_kept(void) {
    while (kept_count)
        ixv_release(kept[--kept_count]);
}

void check_that_the_cpu_works(void) {
    ixv_queue *queue;
    double data[] = {1, 2, 3}, ten = 10;
    OK(ixv_queue_create(IXV_CPU, 0, NULL, &queue));
    OK(ixv_add_scalar_at(queue, IXV_F64, data, 3, IXV_I64, (int64_t[]){2, 0, 5, 2}, 4, &ten, 0));
    FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "index 5 at position 2");
    CHECK(data[0] == 11 && data[1] == 2 && data[2] == 23);
    ixv_release(queue);
}
