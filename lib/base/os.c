#include "base/os.h"

#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

const char *os_setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool os_switch(const char *name) {
    const char *value = os_setting(name);
    return value && strcmp(value, "0") != 0;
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

void *os_open_library(const char *name, const char **why) {
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    *why = library ? NULL : dlerror();
    return library;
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

double os_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The file holds "QUOTA PERIOD" or "max PERIOD". Returns 0 for no quota. */
static long quota_cores(void) {
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file)
        return 0;
    char line[64];
    long quota = 0, period = 0;
    if (fgets(line, sizeof line, file)) {
        char *rest;
        quota = strtol(line, &rest, 10);
        period = strtol(rest, NULL, 10);
    }
    (void)fclose(file);
    return quota > 0 && period > 0 ? (quota + period - 1) / period : 0;
}

int os_cores(void) {
    cpu_set_t set;
    long cores = sched_getaffinity(0, sizeof set, &set) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&set);
    long quota = quota_cores();
    if (quota && quota < cores)
        cores = quota;
    return cores < 1 ? 1 : (int)cores;
}

static unsigned generation = 1;

static void count_fork(void) {
    generation++;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, count_fork);
}

unsigned os_generation(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    return generation;
}

uint64_t os_thread(void) {
    static atomic_uint_least64_t threads;
    static _Thread_local uint64_t number;
    return number ? number : (number = ++threads);
}

void os_at_fork(void (*before)(void), void (*after)(void)) {
    pthread_atfork(before, after, after);
}

void os_at_exit(void (*handler)(void)) {
    (void)atexit(handler);
}

void os_trap(void) {
    (void)raise(SIGTRAP);
}
