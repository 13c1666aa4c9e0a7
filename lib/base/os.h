/* What we need of the operating system, but for files (disk_cache.h) and threads (pool.h). */
#ifndef BASE_OS_H
#define BASE_OS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

typedef pthread_mutex_t Lock;
#define LOCK_INITIALIZER PTHREAD_MUTEX_INITIALIZER

static inline void lock_init(Lock *lock) {
    pthread_mutex_init(lock, NULL);
}
/* One that its holder may take again. */
static inline void lock_init_recursive(Lock *lock) {
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(lock, &kind);
    pthread_mutexattr_destroy(&kind);
}
static inline void lock_destroy(Lock *lock) {
    pthread_mutex_destroy(lock);
}
static inline void lock_take(Lock *lock) {
    pthread_mutex_lock(lock);
}
static inline bool lock_try(Lock *lock) {
    return pthread_mutex_trylock(lock) == 0;
}
static inline void lock_drop(Lock *lock) {
    pthread_mutex_unlock(lock);
}

/* The locks of the process as a whole. A fork takes them all, in this order, so a child finds none held. None
 * is held while a library starts, which may register handlers of its own and so wait for the fork. */
typedef enum GlobalLock {
    LOCK_LOADER,
    LOCK_REGISTRY,
    LOCK_UNREAD,
    LOCK_COMPILED,
    LOCK_STATES,
    LOCK_SPARES,
    LOCK_HEAPS,
    GLOBAL_LOCKS
} GlobalLock;

Lock *os_lock(GlobalLock which);

/* An environment variable, or NULL if it is unset or empty. */
const char *os_setting(const char *name);

/* Whether a variable is set, and not to "0". */
bool os_switch(const char *name);

/* The variable's number from 1 to `most`, or 0 if it has none. Any other text is logged. */
long os_number(const char *name, long most);

/* Writes "ixview: ..." and a newline to standard error; os_log only if IXVIEW_LOG is on. */
void os_warn(const char *format, ...) PRINTF_LIKE(1, 2);
#define os_log(...) (os_switch("IXVIEW_LOG") ? os_warn(__VA_ARGS__) : (void)0)

/* Opens a shared library. On failure `*why` is the loader's reason, valid until the next call. A fork waits
 * for this and for closing, so neither is called under a global lock. */
void *os_open_library(const char *name, const char **why);

void os_close_library(void *library);

typedef void (*AnyFunction)(void);
AnyFunction os_find_function(void *library, const char *name);

/* The file that a loaded function came from, or NULL. */
const char *os_file_of(AnyFunction function);

/* Seconds on a clock that never goes back. */
double os_now(void);

/* Sleeps for a millisecond. */
void os_nap(void);

/* The cores that this process may use: its affinity mask, capped by its control groups' quotas. */
int os_cores(void);

/* A number that differs in a child from what its parent saw before the fork. */
unsigned os_generation(void);

/* A number for the calling thread that no other ever has. */
uint64_t os_thread(void);

/* Whether the calling thread is the process's first, or in a child the one that forked. */
bool os_is_main_thread(void);

/* It is called in the child of each fork, which has no other thread then. */
void os_in_child(void (*handler)(void));

void os_at_exit(void (*handler)(void));

/* If this is the main thread, and it later exits, the handler is called ahead of every exit handler. */
void os_before_exit(void (*handler)(void));

/* Zeroed pages, or NULL. A fork does not move them, as it may move private ones from under a device. */
void *os_map_shared(size_t size);
void os_unmap(void *pages, size_t size);

/* Whether the host can read the byte at an address. */
bool os_can_read(const void *address);

/* Whether a file may have this size. Writing past the process's limit would end it with a signal. */
bool os_can_write(size_t size);

/* Stops a debugger here. */
void os_trap(void);

#endif
