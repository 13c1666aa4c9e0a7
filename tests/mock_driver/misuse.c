/* The mock notices what the other tests rely on it to notice. */
#include <string.h>
#include <sys/resource.h>

#include "mock_driver/check.h"
#include "mock_driver/objects.h"

static void (*mistake)(void);

static void make_the_mistake(void) {
    CUcontext context;
    CHECK(!setrlimit(RLIMIT_CORE, &(struct rlimit){0}));
    CHECK(!cuInit(0) && !cuDevicePrimaryCtxRetain(&context, 0) && !cuCtxPushCurrent_v2(context));
    mistake();
}

static void check_noticed(void (*body)(void), const char *fragment) {
    Messages messages;
    mistake = body;
    if (passes_quietly(make_the_mistake, &messages) || !strstr(messages.text, fragment))
        FAIL("the mock said \"%s\", and not \"%s\"", messages.text, fragment);
}

static void free_twice(void) {
    CUdeviceptr address;
    CHECK(!cuMemAlloc_v2(&address, 8) && !cuMemFree_v2(address));
    cuMemFreeAsync(address, NULL);
}

static void overrun(void) {
    CUdeviceptr address;
    CHECK(!cuMemAlloc_v2(&address, 8));
    cuMemsetD8Async(address + 1, 0, 8, NULL);
}

static void call_with_no_context(void) {
    CUcontext context;
    CHECK(!cuCtxPopCurrent_v2(&context));
    cuStreamSynchronize(NULL);
}

static void launch_after_unloading(void) {
    CUmodule module;
    CUfunction function;
    CHECK(!cuModuleLoadData(&module, "sm_90\n") && !cuModuleGetFunction(&function, module, "f"));
    CHECK(!cuModuleUnload(module));
    cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&module}, NULL);
}

static void allocate_during_a_capture(void) {
    CUdeviceptr address;
    mock_begin_capture(mock_new_stream());
    cuMemAlloc_v2(&address, 8);
}

TEST(the_mock_notices_misuse) {
    check_noticed(free_twice, "the device allocation is already gone");
    check_noticed(overrun, "overrun an allocation of 8");
    check_noticed(call_with_no_context, "the primary context is not current");
    check_noticed(launch_after_unloading, "the module is already gone");
    check_noticed(allocate_during_a_capture, "cuMemAlloc_v2 breaks a capture");
}
