/* GPUs that are newer than NVRTC, and kernels whose parameters are too large for it or for the driver. */
#include <dirent.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mock_driver/programs.h"

static const char *expected_target;

static void compile_for_the_expected_target(void) {
    start_program(fill_an_array);
    if (mock.launches != 1 || strcmp(mock.target, expected_target) != 0)
        FAIL("sm_%d got %s, not %s", mock.architecture, mock.target, expected_target);
}

static void check_target(int architecture, const char *target) {
    mock.architecture = architecture;
    expected_target = target;
    CHECK(passes_in_child(compile_for_the_expected_target));
}

/* sm_87 and sm_101 are nearer, but their cubins run nowhere else. */
TEST(a_gpu_that_nvrtc_does_not_know_gets_the_cubin_of_its_family_or_else_ptx) {
    check_target(86, "sm_86");
    check_target(88, "sm_80");
    check_target(103, "sm_100");
    check_target(110, "compute_100");
    check_target(121, "sm_120");
    check_target(130, "compute_120");
}

TEST(ptx_serves_where_the_driver_refuses_the_cubin_of_the_family) {
    mock.needs_exact_cubins = true;
    check_target(103, "compute_100");
}

static void load_without_nvrtc(void) {
    start_program(fill_an_array);
    CHECK(mock.launches == 1 && !dlopen("libnvrtc.so.13", RTLD_LAZY | RTLD_NOLOAD));
}

TEST(the_disk_cache_keeps_each_gpus_code_apart_and_serves_it_without_nvrtc) {
    char cache[] = "/tmp/ixview-test-XXXXXX";
    CHECK(mkdtemp(cache) && !setenv("IXVIEW_CACHE_DIR", cache, 1));
    check_target(103, "sm_100");
    CHECK(passes_in_child(load_without_nvrtc));
    check_target(110, "compute_100");
    CHECK(passes_in_child(load_without_nvrtc));
    DIR *folder = opendir(cache);
    CHECK(folder);
    for (const struct dirent *entry; (entry = readdir(folder));)
        (void)unlinkat(dirfd(folder), entry->d_name, 0);
    CHECK(!closedir(folder) && !rmdir(cache));
}

/* Each functor's state is 1 KiB of the kernel's parameters. */
static ixv_error *apply_functors(int count) {
    static const char state[1024];
    ixv_array *x, *value;
    ixv_functor *functor;
    OK(ixv_queue_create(IXV_CUDA, 0, NULL, &queue));
    OK(ixv_empty(keep(queue), IXV_F64, SHAPE(3), &x));
    value = keep(x);
    for (int k = 0; k < count; k++) {
        OK(ixv_functor_create("double f(double x, const double *s) { return x + s[9]; }", "f", state,
                              sizeof state, IXV_STATE_BY_VALUE, &functor));
        OK(ixv_apply(keep(functor), IXV_F64, 1, (ixv_array *[]){value}, &value));
        keep(value);
    }
    return ixv_assign(queue, x, value, 0);
}

static void check_that_4096_bytes_are_the_limit(const char *culprit) {
    ixv_error *error = apply_functors(4);
    CHECK(strstr(ixv_error_message(error), "bytes of kernel parameters, and at most 4096"));
    FAILS(error, IXV_ERROR_LIMIT, culprit);
    CHECK(mock.compiles == 0 && mock.launches == 0);
    OK(apply_functors(3));
    CHECK(mock.launches == 1);
}

TEST(parameters_past_4096_bytes_are_refused_with_a_driver_for_cuda_12_0) {
    mock.version = 12000;
    mock.compiler_minor = 8;
    check_that_4096_bytes_are_the_limit("the driver is for CUDA 12.0");
}

TEST(parameters_past_4096_bytes_are_refused_with_nvrtc_12_0) {
    mock.version = 12080;
    check_that_4096_bytes_are_the_limit("NVRTC is of version 12.0");
}

TEST(parameters_past_4096_bytes_work_from_cuda_12_1) {
    mock.version = 12010;
    mock.compiler_minor = 1;
    OK(apply_functors(8));
    CHECK(mock.launches == 1);
}
