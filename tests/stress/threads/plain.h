/* For tests that are plain programs, because they fork, exit or run under ThreadSanitizer. A failed check,
 * on any thread, ends the process with status 1. */
#ifndef TESTS_STRESS_THREADS_PLAIN_H
#define TESTS_STRESS_THREADS_PLAIN_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "ixview.h"

#define CHECK(condition) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, #condition, "it is false"))

/* The call returns no error. */
#define OK(call) check_error(__FILE__, __LINE__, #call, call, 0, "")

/* The call returns an error with this code, and `fragment` in its message. */
#define FAILS(call, code, fragment) check_error(__FILE__, __LINE__, #call, call, code, fragment)

__attribute__((noreturn)) void fail_at(const char *file, int line, const char *code, const char *cause);
void check_error(const char *file, int line, const char *code, ixv_error *error, int32_t expected,
                 const char *fragment);

/* Set it before an exit with threads at work. CUDA and NVRTC shut down under them, so from then on a thread
 * that gets an error of theirs stops, and the test does not fail. */
extern atomic_bool exiting;

/* The type of device that the first argument names: "cpu" or "gpu". It does not start CUDA. */
int32_t device_named(int argc, char **argv);

/* If there is no such device, says so and exits: with status 0, or 1 if IXVIEW_TEST_GPU=1. */
void skip_without(int32_t device);

/* On a GPU it has a non-blocking stream of its own, which is never destroyed. */
ixv_queue *new_queue(int32_t device);

pthread_t start_thread(void *(*body)(void *), void *argument);

/* Zeroed, for the caller to free. */
int64_t *new_numbers(int64_t count);

#endif
