/* Lets a test see, and fail, each allocation, write, and driver or NVRTC call. */
#ifndef BASE_INJECT_H
#define BASE_INJECT_H

#include <stdbool.h>

/* Given "malloc", "write" for the disk cache, or the name of the function about to be called. True makes that
 * call fail. */
typedef bool (*InjectHook)(const char *call);

/* NULL outside tests, and not exported. */
extern InjectHook inject_hook;

static inline bool inject_failure(const char *call) {
    return inject_hook && inject_hook(call);
}

#endif
