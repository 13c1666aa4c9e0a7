/* Machines that lack something. The link sends the library's dlopen and dlsym through here, so that what is
 * installed on this one, even in /usr/local/cuda, can be hidden. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mock_driver/programs.h"

static const char *hidden_files, *hidden_symbol; /* the first is any part of their names */

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names */
void *__real_dlopen(const char *name, int flags);
void *__real_dlsym(void *library, const char *name);

void *__wrap_dlopen(const char *name, int flags) {
    return __real_dlopen(hidden_files && strstr(name, hidden_files) ? "/nowhere/hidden.so" : name, flags);
}

void *__wrap_dlsym(void *library, const char *name) {
    return hidden_symbol && !strcmp(name, hidden_symbol) ? NULL : __real_dlsym(library, name);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void check_no_queue(const char *fragment) {
    for (int k = 0; k < 2; k++) {
        FAILS(ixv_queue_create(IXV_CUDA, 0, NULL, &queue), IXV_ERROR_DEVICE, fragment);
        CHECK(!queue);
    }
    CHECK(mock.live[CONTEXT] == 0);
    check_that_the_cpu_works();
}

static void check_no_driver(const char *fragment) {
    int32_t count = -1;
    const char *name;
    FAILS(ixv_device_count(IXV_CUDA, &count), IXV_ERROR_DEVICE, fragment);
    CHECK(count == 0);
    FAILS(ixv_device_name(IXV_CUDA, 0, &name), IXV_ERROR_DEVICE, fragment);
    FAILS(ixv_cuda_device_of(&count, &count), IXV_ERROR_DEVICE, fragment);
    check_no_queue(fragment);
}

static void check_that_the_gpu_works(void) {
    int launches = mock.launches;
    start_program(fill_an_array);
    end_program();
    CHECK(mock.launches == launches + 1);
}

TEST(no_driver_is_named_and_one_installed_later_is_found) {
    hidden_files = "libcuda";
    check_no_driver("no CUDA driver: libcuda.so.1 could not be loaded");
    hidden_files = NULL;
    check_that_the_gpu_works();
}

static void check_lacks_symbol(const char *name, void (*check)(const char *fragment)) {
    char fragment[100];
    (void)snprintf(fragment, sizeof fragment, "lacks %s.", hidden_symbol = name);
    check(fragment);
}

TEST(each_function_that_a_driver_lacks_is_named) {
#define DRIVER_LACKS(name, parameters) check_lacks_symbol(#name, check_no_driver);
    DRIVER_FUNCTIONS(DRIVER_LACKS)
}

TEST(a_driver_older_than_12_is_refused_with_its_version) {
    mock.version = 11080;
    check_no_driver("too old: it is for CUDA 11.8, and 12.0 or later");
}

TEST(the_toolkits_stub_is_told_from_a_driver) {
    mock.start = CUDA_ERROR_STUB_LIBRARY;
    check_no_driver("the CUDA Toolkit's stub");
}

TEST(a_driver_with_no_device_says_so) {
    mock.start = CUDA_ERROR_NO_DEVICE;
    check_no_driver("no CUDA device: the driver found none");
}

TEST(a_device_past_the_last_is_refused) {
    FAILS(ixv_queue_create(IXV_CUDA, 1, NULL, &queue), IXV_ERROR_DEVICE,
          "no CUDA device 1: the driver has 1");
    check_that_the_gpu_works();
}

TEST(a_gpu_older_than_sm_75_is_refused_by_name) {
    mock.architecture = 70;
    check_no_queue("Mock GPU has compute capability 7.0, and 7.5 or later");
}

TEST(the_oldest_driver_and_gpu_are_accepted) {
    mock.version = 12000;
    mock.architecture = 75;
    check_that_the_gpu_works();
}

/* All that needs no kernel still works. */
static void check_no_nvrtc(const char *fragment) {
    ixv_array *x, *value;
    double host = 1;
    OK(ixv_queue_create(IXV_CUDA, 0, NULL, &queue));
    OK(ixv_empty(queue, IXV_F64, SHAPE(1), &x));
    OK(ixv_scalar(IXV_F64, &host, &value));
    keep(queue);
    FAILS(ixv_assign(queue, keep(x), keep(value), 0), IXV_ERROR_COMPILE, fragment);
    OK(ixv_read(queue, x, &host, sizeof host));
    CHECK(host == 0 && mock.launches == 0);
    release_kept();
    check_that_the_cpu_works();
}

TEST(no_nvrtc_is_named_and_one_installed_later_is_found) {
    hidden_files = "libnvrtc";
    check_no_nvrtc("no NVRTC: libnvrtc.so.13 or .12 was not found");
    hidden_files = NULL;
    check_that_the_gpu_works();
}

TEST(each_function_that_nvrtc_lacks_is_named) {
#define NVRTC_LACKS(name, Result, parameters) check_lacks_symbol(#name, check_no_nvrtc);
    NVRTC_FUNCTIONS(NVRTC_LACKS)
}

static void check_compiled_by(int major) {
    check_that_the_gpu_works();
    CHECK(mock.compiler == major);
}

TEST(nvrtc_13_is_preferred) {
    check_compiled_by(13);
}

TEST(nvrtc_12_serves_if_there_is_no_13) {
    hidden_files = "libnvrtc.so.13";
    check_compiled_by(12);
}

TEST(a_driver_for_cuda_12_gets_only_nvrtc_12) {
    mock.version = 12040;
    hidden_files = "libnvrtc.so.12";
    check_no_nvrtc("libnvrtc.so.12, which this driver needs");
    hidden_files = NULL;
    check_compiled_by(12);
}

TEST(ixview_nvrtc_is_obeyed_even_if_it_names_nothing) {
    CHECK(!setenv("IXVIEW_NVRTC", "/nowhere/libnvrtc.so", 1));
    check_no_nvrtc("the file named by IXVIEW_NVRTC could not be loaded");
    CHECK(!setenv("IXVIEW_NVRTC", "libnvrtc.so.12", 1));
    check_compiled_by(12);
}

TEST(ixv_set_nvrtc_comes_before_ixview_nvrtc_and_only_before_the_first_compile) {
    CHECK(!setenv("IXVIEW_NVRTC", "libnvrtc.so.13", 1));
    OK(ixv_set_nvrtc("libnvrtc.so.12"));
    check_compiled_by(12);
    FAILS(ixv_set_nvrtc("libnvrtc.so.13"), IXV_ERROR_COMPILE, "libnvrtc.so.12 is already loaded");
}

TEST(no_c_compiler_stops_only_functors_on_the_cpu) {
    CHECK(!setenv("PATH", "/nowhere", 1));
    double value = 1;
    ixv_queue *cpu;
    ixv_array *host, *device;
    ixv_functor *functor;
    OK(ixv_functor_create("void f(double *x) { *x += 1; }", "f", NULL, 0, 0, &functor));
    OK(ixv_queue_create(IXV_CPU, 0, NULL, &cpu));
    OK(ixv_wrap(IXV_CPU, 0, &value, IXV_F64, SHAPE(1), NULL, 0, &host));
    FAILS(ixv_for_each(keep(cpu), keep(host), keep(functor), 0, 0), IXV_ERROR_COMPILE,
          "no C compiler: cc was not found");
    CHECK(value == 1);
    check_that_the_cpu_works();
    OK(ixv_queue_create(IXV_CUDA, 0, NULL, &queue));
    OK(ixv_empty(keep(queue), IXV_F64, SHAPE(1), &device));
    OK(ixv_for_each(queue, keep(device), functor, 0, 0));
    CHECK(mock.launches == 1);
}
