#include "base/os.h"

#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "base/cgroup.h"

const char *os_setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool os_switch(const char *name) {
    const char *value = os_setting(name);
    return value && strcmp(value, "0") != 0;
}

long os_number(const char *name, long most) {
    const char *setting = os_setting(name);
    char *rest;
    long number = setting ? strtol(setting, &rest, 10) : 0;
    if (!setting || (!*rest && number >= 1 && number <= most))
        return number;
    os_log("%s is \"%s\", not a number from 1 to %ld: ignored", name, setting, most);
    return 0;
}

void os_warn(const char *format, ...) {
    va_list values;
    va_start(values, format);
    flockfile(stderr);
    (void)fputs("ixview: ", stderr);
    (void)vfprintf(stderr, format, values);
    (void)fputc('\n', stderr);
    funlockfile(stderr);
    va_end(values);
}

/* How many threads are opening or closing a library. A child that was forked meanwhile would inherit the
 * loader's lists half changed, and locks of the C library that nobody will drop. */
static atomic_int loading;

static void start_loading(void) {
    lock_take(os_lock(LOCK_LOADER));
    loading++;
    lock_drop(os_lock(LOCK_LOADER));
}

/* A library's constructors and destructors may themselves wait for the fork, so this gives up in the end. */
static void wait_for_loading(void) {
    const double most_seconds = 10;
    for (double until = os_now() + most_seconds; loading > 0 && os_now() < until;)
        os_nap();
}

void *os_open_library(const char *name, const char **why) {
    start_loading();
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    loading--;
    *why = library ? NULL : dlerror();
    return library;
}

void os_close_library(void *library) {
    start_loading();
    (void)dlclose(library);
    loading--;
}

/* ISO C has no cast between the two kinds of pointer; POSIX makes them alike. */
typedef union Symbol {
    void *address;
    AnyFunction function;
} Symbol;

AnyFunction os_find_function(void *library, const char *name) {
    return (Symbol){.address = dlsym(library, name)}.function;
}

const char *os_file_of(AnyFunction function) {
    Dl_info info;
    return dladdr((Symbol){.function = function}.address, &info) ? info.dli_fname : NULL;
}

void os_nap(void) {
    (void)usleep(1000);
}

double os_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int os_cores(void) {
    cpu_set_t set;
    long cores = sched_getaffinity(0, sizeof set, &set) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&set);
    long quota = cgroup_cores("");
    if (quota && quota < cores)
        cores = quota;
    return cores < 1 ? 1 : (int)cores;
}

static unsigned generation = 1;
static Lock locks[GLOBAL_LOCKS];

static void take_locks(void) {
    lock_take(&locks[LOCK_LOADER]);
    wait_for_loading();
    for (int k = LOCK_LOADER + 1; k < GLOBAL_LOCKS; k++)
        lock_take(&locks[k]);
}

static void drop_locks(void) {
    for (int k = 0; k < GLOBAL_LOCKS; k++)
        lock_drop(&locks[k]);
}

static void start_child(void) {
    generation++;
    loading = 0;
    drop_locks();
}

__attribute__((constructor)) static void watch_forks(void) {
    for (int k = 0; k < GLOBAL_LOCKS; k++)
        lock_init(&locks[k]);
    pthread_atfork(take_locks, drop_locks, start_child);
}

Lock *os_lock(GlobalLock which) {
    return &locks[which];
}

unsigned os_generation(void) {
    return generation;
}

uint64_t os_thread(void) {
    static atomic_uint_least64_t threads;
    static _Thread_local uint64_t number;
    return number ? number : (number = ++threads);
}

bool os_is_main_thread(void) {
    return syscall(SYS_gettid) == getpid();
}

void os_in_child(void (*handler)(void)) {
    pthread_atfork(NULL, NULL, handler);
}

void os_at_exit(void (*handler)(void)) {
    (void)atexit(handler);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C++ ABI chooses these names */
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *owner)
    __attribute__((weak));
extern void *__dso_handle;
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void call_handler(void *address) {
    (Symbol){.address = address}.function();
}

/* glibc's exit starts with the calling thread's thread_local destructors. Only for the main thread do those
 * mean that the process is ending. */
void os_before_exit(void (*handler)(void)) {
    if (__cxa_thread_atexit_impl && syscall(SYS_gettid) == getpid())
        (void)__cxa_thread_atexit_impl(call_handler, (Symbol){.function = handler}.address, &__dso_handle);
}

void *os_map_shared(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void os_unmap(void *pages, size_t size) {
    (void)munmap(pages, size);
}

bool os_can_read(const void *address) {
    char byte;
    return process_vm_readv(getpid(), &(struct iovec){&byte, 1}, 1, &(struct iovec){(void *)address, 1}, 1,
                            0) == 1;
}

bool os_can_write(size_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) || size <= limit.rlim_cur;
}

void os_trap(void) {
    (void)raise(SIGTRAP);
}
