#include "stress/threads/plain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cuda/gpu.h"

atomic_bool exiting;

void fail_at(const char *file, int line, const char *code, const char *cause) {
    (void)fprintf(stderr, "%s:%d: %s: %s\n", file, line, code, cause);
    _exit(1);
}

void check_error(const char *file, int line, const char *code, ixv_error *error, int32_t expected,
                 const char *fragment) {
    while (exiting &&
           (ixv_error_code(error) == IXV_ERROR_DRIVER || ixv_error_code(error) == IXV_ERROR_COMPILE))
        pause();
    if (ixv_error_code(error) != expected || !strstr(ixv_error_message(error), fragment))
        fail_at(file, line, code, error ? ixv_error_message(error) : "it gave no error");
    ixv_release(error);
}

int32_t device_named(int argc, char **argv) {
    CHECK(argc > 1 && (!strcmp(argv[1], "cpu") || !strcmp(argv[1], "gpu")));
    return strcmp(argv[1], "cpu") != 0 ? IXV_CUDA : IXV_CPU;
}

void skip_without(int32_t device) {
    const char *name, *required = getenv("IXVIEW_TEST_GPU");
    ixv_error *error = ixv_device_name(device, 0, &name);
    if (!error)
        return;
    if (required && !strcmp(required, "1"))
        fail_at(__FILE__, __LINE__, "IXVIEW_TEST_GPU=1, but there is no GPU", ixv_error_message(error));
    printf("skipped: no GPU: %s\n", ixv_error_message(error));
    exit(0);
}

static CUstream new_stream(void) {
    Gpu *gpu = NULL;
    Scope scope;
    CUstream stream = NULL;
    OK(gpu_find(0, &gpu));
    OK(gpu_start(gpu));
    OK(gpu_enter(gpu, false, &scope));
    OK(gpu_leave(&scope, CU_ERROR(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING)));
    return stream;
}

ixv_queue *new_queue(int32_t device) {
    ixv_queue *queue;
    OK(ixv_queue_create(device, 0, device == IXV_CUDA ? new_stream() : NULL, &queue));
    return queue;
}

pthread_t start_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, body, argument));
    return thread;
}

int64_t *new_numbers(int64_t count) {
    int64_t *numbers = calloc((size_t)count, sizeof *numbers);
    CHECK(numbers);
    return numbers;
}
