/* Tests that each have a process to themselves, since the library starts CUDA once in a process. */
#ifndef TESTS_MOCK_DRIVER_CHECK_H
#define TESTS_MOCK_DRIVER_CHECK_H

#include <stdbool.h>
#include <stddef.h>

#include "ixview.h"

typedef struct Test {
    const char *name;
    void (*body)(void);
    struct Test *next;
} Test;

#define TEST(name)                                                   \
    static void name(void);                                          \
    __attribute__((constructor)) static void register_##name(void) { \
        static Test test = {#name, name, NULL};                      \
        register_test(&test);                                        \
    }                                                                \
    static void name(void)

void register_test(Test *test);

/* Runs every test, or the one that IXVIEW_TEST_CASE names. Gives the exit status. */
int run_tests(void);

/* Runs `body` in a child, which then exits as a program does. False if it failed, crashed or hung. */
bool passes_in_child(void (*body)(void));

/* Likewise, but keeps the start of what the child writes to standard error. */
typedef struct Messages {
    char text[4000];
} Messages;

bool passes_quietly(void (*body)(void), Messages *messages);

/* ---- Checks. A failure ends the process. ---- */

#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define OK(call) check_error(__FILE__, __LINE__, #call, call, 0, "")
#define FAILS(call, code, fragment) check_error(__FILE__, __LINE__, #call, call, code, fragment)

__attribute__((noreturn, format(printf, 3, 4))) void fail_at(const char *file, int line, const char *format,
                                                             ...);

/* Releases the error. */
void check_error(const char *file, int line, const char *call, ixv_error *error, int32_t code,
                 const char *fragment);

/* ---- Handles ---- */

/* Takes over a handle until release_kept, and returns it. */
void *keep(void *handle);
void release_kept(void);

/* Two arguments: how many sizes, and their address. */
#define SHAPE(...) (int32_t)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), ((int64_t[]){__VA_ARGS__})

/* Runs an indexed update and a fault on a new CPU queue. */
void check_that_the_cpu_works(void);

#endif
