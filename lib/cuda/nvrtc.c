#include "cuda/nvrtc.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/embedded.h"
#include "base/memory.h"
#include "base/os.h"
#include "cuda/driver.h"

enum { MAX_ARCHITECTURES = 256 }; /* NVRTC 12.8 knows 17 */

static struct {
#define POINTER(name, Result, parameters) Result(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
    NVRTC_FUNCTIONS(POINTER)
    void *library;
    int version;                                              /* 1300 for 13.0; 0 until it is open */
    char *path;                                               /* the caller's choice */
    int architectures[MAX_ARCHITECTURES], architecture_count; /* that it knows */
} nvrtc;

static Lock lock = LOCK_INITIALIZER;

static atomic_int compiling;
static _Thread_local bool is_compiling; /* a signal's handler may exit on that very thread */
static atomic_uint_least64_t exiting_thread;

static void start_child(void) {
    lock_init(&lock);
    compiling = 0;
}

/* NVRTC's exit handlers take down what a compile on another thread is using, so this waits for those under
 * way. It must run before them, though NVRTC adds more as it loads and compiles. */
static void finish_compiles(void) {
    exiting_thread = os_thread();
    while (compiling > is_compiling)
        os_nap();
}

__attribute__((constructor)) static void watch_the_process(void) {
    os_in_child(start_child);
    os_before_exit(finish_compiles);
}

#define NVRTC(name, ...) (inject_failure(#name) ? NVRTC_ERROR_OUT_OF_MEMORY : nvrtc.name(__VA_ARGS__))
#define NVRTC_ERROR(name, ...) nvrtc_error(NVRTC(name, __VA_ARGS__), #name)
#define NVRTC_TRY(name, ...) TRY(NVRTC_ERROR(name, __VA_ARGS__))

static Error *nvrtc_error(nvrtcResult result, const char *call) {
    if (result == NVRTC_SUCCESS)
        return NULL;
    return error_new(IXV_ERROR_COMPILE, "%s failed with %s", call, nvrtc.nvrtcGetErrorString(result));
}

static Error *set_path_locked(const char *path) {
    const char *why;
    if (nvrtc.version && path && os_open_library(path, &why) != nvrtc.library)
        return error_new(IXV_ERROR_COMPILE, "cannot use NVRTC from %s: %s is already loaded", path,
                         os_file_of((AnyFunction)nvrtc.nvrtcVersion));
    char *copy = path ? memory_copy_text(path) : NULL;
    if (path && !copy)
        return error_no_memory();
    memory_free(nvrtc.path);
    nvrtc.path = copy;
    return NULL;
}

Error *nvrtc_set_path(const char *path) {
    lock_take(&lock);
    Error *error = set_path_locked(path);
    lock_drop(&lock);
    return error;
}

static void *search_version(int major) {
    const char *folders[] = {"", os_setting("CUDA_HOME"), os_setting("CUDA_PATH"), "/usr/local/cuda"}, *why;
    void *library = NULL;
    for (size_t k = 0; !library && k < sizeof folders / sizeof *folders; k++) {
        char path[PATH_MAX];
        if (!folders[k])
            continue;
        (void)snprintf(path, sizeof path, "%s%slibnvrtc.so.%d", folders[k], k ? "/lib64/" : "", major);
        library = os_open_library(path, &why);
    }
    return library;
}

static Error *find_library(void **library) {
    const char *path = nvrtc.path ? nvrtc.path : os_setting("IXVIEW_NVRTC"), *why;
    if (path) {
        *library = os_open_library(path, &why);
        return *library
                   ? NULL
                   : error_new(IXV_ERROR_COMPILE, "no NVRTC: the file named by %s could not be loaded (%s)",
                               nvrtc.path ? "ixv_set_nvrtc" : "IXVIEW_NVRTC", why);
    }
    /* A driver loads code from a compiler of its own major version or an older one. */
    bool needs_12 = driver.version && driver.version < 13000;
    *library = needs_12 ? NULL : search_version(13);
    if (*library || (*library = search_version(12)))
        return NULL;
    return error_new(
        IXV_ERROR_COMPILE,
        "no NVRTC: %s was not found. Install the CUDA Toolkit or NVIDIA's nvidia-cuda-nvrtc wheel, "
        "and set IXVIEW_NVRTC to the library's path if the loader cannot find it.",
        needs_12 ? "libnvrtc.so.12, which this driver needs," : "libnvrtc.so.13 or .12");
}

/* NVRTC opens this by its bare name, which fails where its own folder is not on the loader's path. */
static void preload_builtins(int major, int minor) {
    const char *file = os_file_of((AnyFunction)nvrtc.nvrtcVersion), *why;
    const char *slash = file ? strrchr(file, '/') : NULL;
    if (!slash)
        return;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - file), file, major,
                   minor);
    os_open_library(path, &why);
}

static Error *list_architectures(void) {
    NVRTC_TRY(nvrtcGetNumSupportedArchs, &nvrtc.architecture_count);
    if (nvrtc.architecture_count > MAX_ARCHITECTURES)
        return error_new(IXV_ERROR_COMPILE, "NVRTC lists %d architectures, and at most %d are expected",
                         nvrtc.architecture_count, MAX_ARCHITECTURES);
    NVRTC_TRY(nvrtcGetSupportedArchs, nvrtc.architectures);
    return NULL;
}

static Error *open_locked(void) {
    TRY(find_library(&nvrtc.library));
    const char *missing = NULL;
#define FIND(name, Result, parameters)                                           \
    nvrtc.name = (__typeof__(nvrtc.name))os_find_function(nvrtc.library, #name); \
    missing = nvrtc.name ? missing : #name;
    NVRTC_FUNCTIONS(FIND)
    if (missing)
        return error_new(IXV_ERROR_COMPILE,
                         "the library loaded as NVRTC lacks %s. NVRTC 12 or later is needed.", missing);
    int major, minor;
    NVRTC_TRY(nvrtcVersion, &major, &minor);
    TRY(list_architectures());
    preload_builtins(major, minor);
    nvrtc.version = 100 * major + minor;
    return NULL;
}

typedef struct Target {
    bool is_ptx;
    char name[24];
} Target;

/* A cubin runs on the later GPUs of its major version, and PTX on all later ones. Only the first of a major
 * version stands in for others, since the rest include Tegra's, whose cubins run nowhere else. */
static Target choose_target(int architecture, bool needs_ptx) {
    int nearest = 0;
    for (int k = 0; k < nvrtc.architecture_count; k++) {
        int known = nvrtc.architectures[k];
        if (known > nearest && (known == architecture || (known < architecture && known % 10 == 0)))
            nearest = known;
    }
    nearest = nearest ? nearest : architecture; /* for NVRTC to refuse */
    Target target = {.is_ptx = needs_ptx || nearest / 10 != architecture / 10};
    (void)snprintf(target.name, sizeof target.name, "%s_%d", target.is_ptx ? "compute" : "sm", nearest);
    return target;
}

static Error *compile_error(nvrtcProgram program, nvrtcResult result, const Target *target) {
    size_t size = 0;
    char *log =
        NVRTC(nvrtcGetProgramLogSize, program, &size) == NVRTC_SUCCESS ? memory_zeroed(size + 1) : NULL;
    if (log)
        (void)NVRTC(nvrtcGetProgramLog, program, log);
    Error *error = error_new(IXV_ERROR_COMPILE, "NVRTC %d.%d could not compile a kernel for %s: %s\n%s",
                             nvrtc.version / 100, nvrtc.version % 100, target->name,
                             nvrtc.nvrtcGetErrorString(result), log ? log : "");
    memory_free(log);
    return error;
}

static Error *fetch_code(nvrtcProgram program, bool is_ptx, void **out, size_t *size) {
    TRY(is_ptx ? NVRTC_ERROR(nvrtcGetPTXSize, program, size) : NVRTC_ERROR(nvrtcGetCUBINSize, program, size));
    char *code = memory_allocate(*size);
    if (!code)
        return error_no_memory();
    Error *error =
        is_ptx ? NVRTC_ERROR(nvrtcGetPTX, program, code) : NVRTC_ERROR(nvrtcGetCUBIN, program, code);
    if (error)
        memory_free(code);
    else
        *out = code;
    return error;
}

static Error *build(nvrtcProgram program, bool has_functors, const Target *target, void **code,
                    size_t *size) {
    char target_option[48];
    (void)snprintf(target_option, sizeof target_option, "--gpu-architecture=%s", target->name);
    const char *options[8] = {NVRTC_OPTIONS, target_option};
    int count = 0;
    while (options[count])
        count++;
    if (has_functors) {
        options[count++] = "--device-as-default-execution-space";
        options[count++] = "--disable-warnings"; /* which would bury an error */
    }
    if (nvrtc.version >= 1204)
        options[count++] = "--minimal"; /* leaves out built-in declarations that we do not use */
    if (nvrtc.version >= 1209)
        options[count++] = "--no-cache"; /* we keep our own */
    nvrtcResult result = NVRTC(nvrtcCompileProgram, program, count, options);
    return result == NVRTC_SUCCESS ? fetch_code(program, target->is_ptx, code, size)
                                   : compile_error(program, result, target);
}

static Error *compile(const char *source, bool has_functors, Target target, void **code, size_t *size) {
    /* What C's headers would declare is built in or in kernels/c_library.cuh, so they are empty. */
    enum { C_HEADERS = 10 };
    const char *names[C_HEADERS + MAX_EMBEDDED_FILES] = {"float.h",   "inttypes.h", "limits.h", "math.h",
                                                         "stdbool.h", "stddef.h",   "stdint.h", "stdio.h",
                                                         "stdlib.h",  "string.h"};
    const char *texts[C_HEADERS + MAX_EMBEDDED_FILES];
    int count = C_HEADERS + embedded_file_count;
    for (int k = 0; k < count; k++) {
        names[k] = k < C_HEADERS ? names[k] : embedded_files[k - C_HEADERS].name;
        texts[k] = k < C_HEADERS ? "" : embedded_files[k - C_HEADERS].text;
    }
    nvrtcProgram program;
    NVRTC_TRY(nvrtcCreateProgram, &program, source, "ixview.cu", count, texts, names);
    Error *error = build(program, has_functors, &target, code, size);
    (void)NVRTC(nvrtcDestroyProgram, &program);
    return error;
}

/* An exit waits from here until `leave`, which follows even an error. */
static Error *enter(void) {
    compiling++;
    is_compiling = true;
    if (exiting_thread && exiting_thread != os_thread())
        return error_new(IXV_ERROR_COMPILE, "cannot compile a kernel: the process is exiting");
    lock_take(&lock);
    Error *error = nvrtc.version ? NULL : open_locked();
    lock_drop(&lock);
    return error;
}

static Error *leave(Error *error) {
    /* For an exit on another thread than the main one. Handlers run last to first. */
    if (!exiting_thread)
        os_at_exit(finish_compiles);
    is_compiling = false;
    compiling--;
    return error;
}

Error *nvrtc_version(int *version) {
    Error *error = enter();
    *version = error ? 0 : nvrtc.version;
    return leave(error);
}

Error *nvrtc_compile(const char *source, bool has_functors, int architecture, void **code, size_t *size) {
    Error *error = enter();
    return leave(error ? error
                       : compile(source, has_functors, choose_target(architecture, false), code, size));
}

Error *nvrtc_compile_ptx(const char *source, bool has_functors, int architecture, void **code, size_t *size) {
    Error *error = enter();
    return leave(error ? error
                       : compile(source, has_functors, choose_target(architecture, true), code, size));
}
