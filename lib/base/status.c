#include "base/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int (*revised)(void);

static void revise(int status, void *unused) {
    (void)unused;
    if (status != 0 || !(status = revised()))
        return;
    (void)fflush(NULL);
    _exit(status); /* a second call of exit is undefined */
}

#ifndef __GLIBC__
/* Only glibc tells a handler the status, so elsewhere a failure's is replaced too. */
static void revise_any(void) {
    revise(0, NULL);
}
#define on_exit(handler, argument) atexit(revise_any)
#endif

void status_revise_success(int (*status)(void)) {
    revised = status;
    (void)on_exit(revise, NULL);
}
