/* Runs each program once for each of its host allocations and driver or NVRTC calls, in a new process, and
 * fails that one. */
#include <dirent.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/inject.h"
#include "base/memory.h"
#include "mock_driver/programs.h"

typedef enum Trouble {
    OUT_OF_MEMORY, /* one call fails so */
    UNKNOWN_ERROR, /* one of the driver's or NVRTC's fails with a code that means nothing to the library */
    SHORTAGE,      /* from one call on, all that allocate fail, until the program is told */
    LOST_CONTEXT,  /* from one call on, the context is broken for good */
} Trouble;

/* What a process leaves for its parent. */
typedef struct Outcome {
    int calls;
    char failed[64]; /* the name of the first call that was failed */
    int64_t host_blocks;
    int live[FUNCTION];
} Outcome;

enum { MOST_REPORTS = 3, THREAD_LOCAL_MODE = 1 };

static void (*program)(void);
static Trouble trouble;
static int victim; /* the number of the call to fail, from 1; or 0 */
static Outcome *outcome, expected;
static bool unreported; /* a call has been failed since the program was last told anything */
static ThreadState callers_thread;
static jmp_buf given_up;

static bool is_among(const char *call, const char *const *fragments) {
    while (*fragments && !strstr(call, *fragments))
        fragments++;
    return *fragments;
}

static bool allocates(const char *call) {
    return is_among(call, (const char *[]){"malloc", "Alloc", "Create", "Load", "Compile", NULL});
}

/* The failures that need not be reported. All others would lose work or order. */
static bool has_fallback(const char *call) {
    static const char *const fragments[] = {
        /* The disk cache is passed over. */
        "malloc", "cuModuleLoadData",
        /* An allocation is tried again, or a path with no scratch is taken. The threshold only tunes. */
        "cuMemAllocFromPoolAsync", "cuMemPoolSetAttribute",
        /* Plain memory serves for the pool's, and the driver's pinned memory for ours. */
        "cuMemPoolCreate", "cuMemHostRegister",
        /* Memory is held until a later fence, and an event is taken not to have happened yet. */
        "cuEventCreate", "cuEventRecord", "cuEventQuery", "cuStreamIsCapturing",
        /* A clean-up has no one to report to. */
        "Free", "Destroy", "Unload", "Current", "CaptureMode", "cuCtxGetId", NULL};
    /* During a capture, a wait is part of an allocation. */
    return is_among(call, fragments) ||
           (trouble == OUT_OF_MEMORY && mock.live[GRAPH] && !strcmp(call, "cuStreamSynchronize"));
}

static CUresult interfere(const char *call) {
    if (trouble == SHORTAGE && !allocates(call))
        return CUDA_SUCCESS;
    if (++outcome->calls != victim)
        return trouble == SHORTAGE && unreported ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
    (void)snprintf(outcome->failed, sizeof outcome->failed, "%s", call);
    unreported = true;
    if (trouble != LOST_CONTEXT)
        return trouble == UNKNOWN_ERROR ? CUDA_ERROR_UNKNOWN : CUDA_ERROR_OUT_OF_MEMORY;
    mock.sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
    return CUDA_SUCCESS;
}

static bool fail_allocation(const char *call) {
    return !strcmp(call, "malloc") && interfere(call);
}

static void check_thread(const char *call) {
    const ThreadState *now = mock_thread();
    if (now->depth != callers_thread.depth || (now->depth && now->contexts[0] != callers_thread.contexts[0]))
        FAIL("%s changed the caller's context", call);
    if (now->mode != callers_thread.mode)
        FAIL("%s changed the caller's capture mode", call);
}

static bool reports_the_failure(const ixv_error *error) {
    int32_t code = ixv_error_code(error);
    if (!strncmp(outcome->failed, "nvrtc", strlen("nvrtc")))
        return code == IXV_ERROR_COMPILE || (trouble == SHORTAGE && code == IXV_ERROR_MEMORY);
    if (trouble == UNKNOWN_ERROR)
        return code == IXV_ERROR_DRIVER && strstr(ixv_error_message(error), outcome->failed);
    return code == IXV_ERROR_MEMORY;
}

static bool judge_call(const char *call, ixv_error *error) {
    check_thread(call);
    if (mock.sticky && ixv_error_code(error) == IXV_ERROR_DRIVER) {
        FAILS(error, IXV_ERROR_DRIVER, "CUDA_ERROR_ILLEGAL_ADDRESS (700)");
        longjmp(given_up, 1);
    }
    if (!unreported || mock.sticky)
        return false;
    bool reported = reports_the_failure(error);
    bool is_fault = ixv_error_code(error) == IXV_FAULT_BOUNDS; /* the program checks that it is whole */
    if (!reported && !is_fault && !has_fallback(outcome->failed))
        FAIL("%s did not report the failure, but gave \"%s\"", call, ixv_error_message(error));
    unreported = !reported && trouble == SHORTAGE;
    if (reported)
        ixv_release(error);
    return reported;
}

/* What a released queue held is reclaimed inside a later call on its stream. */
static void settle(void) {
    for (int k = 0; k < 2; k++) {
        ixv_queue *later;
        OK(ixv_queue_create(IXV_CUDA, 0, stream, &later));
        OK(ixv_sync(later));
        ixv_release(later);
    }
}

/* A chunk of staging that is not known to be free is passed over, so its pool may have one more. */
static int spare_chunks(void) {
    return !strcmp(outcome->failed, "cuEventQuery") &&
           outcome->live[PINNED_MEMORY] > expected.live[PINNED_MEMORY];
}

static void check_for_leaks(void) {
    int spare = spare_chunks();
    for (Kind kind = 0; kind < FUNCTION; kind++)
        if (outcome->live[kind] != expected.live[kind] + (kind == PINNED_MEMORY || kind == EVENT ? spare : 0))
            FAIL("%d of the kind \"%s\" are left, not %d", outcome->live[kind], mock_kind_name(kind),
                 expected.live[kind]);
    if (outcome->host_blocks != expected.host_blocks + spare)
        FAIL("%d blocks of host memory are left, not %d", (int)outcome->host_blocks,
             (int)expected.host_blocks);
}

/* The caches and pools keep what they made. After a second run they hold the same, whatever the first met. */
static void run_again_and_count(void) {
    start_program(program);
    end_program();
    settle();
    check_that_loans_have_ended();
    outcome->host_blocks = memory_live_blocks();
    memcpy(outcome->live, mock.live, sizeof outcome->live);
    if (victim)
        check_for_leaks();
}

static void run_with_trouble(void) {
    /* The caller has a context and a capture mode of its own, or neither. */
    if (trouble == OUT_OF_MEMORY || trouble == LOST_CONTEXT)
        *mock_thread() = callers_thread = (ThreadState){{mock_other_context()}, 1, THREAD_LOCAL_MODE};
    after_call = judge_call;
    mock.interfere = interfere;
    inject_hook = trouble == OUT_OF_MEMORY || trouble == SHORTAGE ? fail_allocation : NULL;
    if (!setjmp(given_up))
        start_program(program);
    bool is_broken = mock.sticky;
    ixv_queue *last = queue;
    ixv_retain(is_broken ? last : NULL);
    end_program();
    check_thread("ixv_release");
    mock.interfere = NULL;
    inject_hook = NULL;
    unreported = false;
    if (!mock.sticky) {
        run_again_and_count();
        return;
    }
    if (is_broken && last) {
        FAILS(ixv_sync(last), IXV_ERROR_DRIVER, "CUDA_ERROR_ILLEGAL_ADDRESS (700)");
        ixv_release(last);
    }
    check_that_the_cpu_works();
}

/* Returns how many calls were failed. `before` is NULL, or is run before each process. */
static int fail_each_call(const Program *subject, void (*before)(void), int *failures) {
    program = subject->body;
    int reports = 0;
    for (victim = 0; victim <= (victim ? expected.calls : 0) && reports < MOST_REPORTS; victim++) {
        *outcome = (Outcome){0};
        if (before)
            before();
        Messages messages;
        if (!passes_quietly(run_with_trouble, &messages) || (victim && !*outcome->failed)) {
            printf("%s  in %s, with trouble at call %d, %s\n", messages.text, subject->name, victim,
                   outcome->failed);
            reports += victim ? 1 : MOST_REPORTS;
        }
        if (!victim)
            expected = *outcome;
    }
    *failures += reports;
    return victim - 1;
}

static void sweep(Trouble chosen, const char *what, const Program *subjects, void (*before)(void)) {
    outcome = mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(outcome != MAP_FAILED);
    trouble = chosen;
    int calls = 0, failures = 0;
    for (; subjects->name; subjects++)
        calls += fail_each_call(subjects, before, &failures);
    printf("%s at each of %d calls\n", what, calls);
    CHECK(calls > 0 && failures == 0);
}

TEST(whichever_call_runs_out_of_memory_the_next_works_and_nothing_leaks) {
    sweep(OUT_OF_MEMORY, "out of memory", programs, NULL);
}

TEST(whichever_call_fails_the_error_names_it_and_nothing_leaks) {
    sweep(UNKNOWN_ERROR, "an unknown error", programs, NULL);
}

TEST(a_lasting_shortage_is_reported_and_nothing_leaks) {
    sweep(SHORTAGE, "a lasting shortage", programs, NULL);
}

TEST(whenever_the_context_is_lost_calls_fail_and_releases_and_exit_are_clean) {
    sweep(LOST_CONTEXT, "a lost context", programs, NULL);
}

/* ---- With a disk cache ---- */

static char cache[] = "/tmp/ixview-test-XXXXXX";

static void empty_the_cache(void) {
    DIR *folder = opendir(cache);
    CHECK(folder);
    for (const struct dirent *entry; (entry = readdir(folder));)
        (void)unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

static void compile_one_kernel(void) {
    start_program(fill_an_array);
    CHECK(mock.compiles == 1);
}

static void compile_nothing(void) {
    start_program(fill_an_array);
    CHECK(mock.compiles == 0 && mock.launches == 1);
}

TEST(failures_around_the_disk_cache_leak_nothing_and_leave_it_usable) {
    static const Program one_kernel[] = {{"fill_an_array", fill_an_array}, {NULL, NULL}};
    CHECK(mkdtemp(cache) && !setenv("IXVIEW_CACHE_DIR", cache, 1));
    sweep(OUT_OF_MEMORY, "with an empty disk cache, out of memory", one_kernel, empty_the_cache);
    empty_the_cache();
    CHECK(passes_in_child(compile_one_kernel));
    sweep(OUT_OF_MEMORY, "with the kernel on disk, out of memory", one_kernel, NULL);
    CHECK(passes_in_child(compile_nothing));
    empty_the_cache();
    CHECK(!rmdir(cache));
}
