#include "base/interrupt.h"

#include "base/float_mode.h"
#include "base/os.h"

double interrupt_seconds = INTERRUPT_MILLISECONDS * 1e-3;

static _Atomic(ixv_interrupt_check) the_check;
static atomic_bool only_on_main_thread;

static _Thread_local struct {
    Watch *watch;
    bool helps;    /* the watch is another thread's */
    bool checking; /* the check is running, and `watch` is set aside */
} self;

void interrupt_set_check(ixv_interrupt_check check, bool main_thread_only) {
    the_check = NULL;
    only_on_main_thread = main_thread_only;
    the_check = check;
}

void interrupt_begin(Watch *watch, bool (*ask)(void *, ixv_interrupt_check), void *context) {
    if (self.checking)
        return;
    *watch = (Watch){.ask = ask, .context = context, .outer = self.watch};
    self.watch = watch;
}

void interrupt_end(void) {
    if (self.watch)
        self.watch = self.watch->outer;
}

void interrupt_forbid(void) {
    if (self.watch)
        self.watch->ask = NULL;
}

Watch *interrupt_suspend(void) {
    Watch *watch = self.watch;
    self.watch = NULL;
    return watch;
}

void interrupt_resume(Watch *watch) {
    self.watch = watch;
}

Watch *interrupt_watch(void) {
    return self.watch;
}

void interrupt_share(Watch *watch) {
    self.watch = watch;
    self.helps = true;
}

/* If the check forks, the child has lost the pool's threads and the work that they had claimed. */
static bool run_check(ixv_interrupt_check check) {
    unsigned generation = os_generation();
    FloatMode mode = float_mode_reset();
    Watch *watch = interrupt_suspend();
    self.checking = true;
    bool stops = watch->ask(watch->context, check);
    self.checking = false;
    interrupt_resume(watch);
    float_mode_restore(mode);
    return stops || generation != os_generation();
}

bool interrupt_poll(void) {
    Watch *watch = self.watch;
    if (!watch || self.helps || watch->stopped)
        return watch && watch->stopped;
    ixv_interrupt_check check = the_check;
    if (!check || !watch->ask || os_now() < watch->due)
        return false;
    if (watch->due > 0 && (!only_on_main_thread || os_is_main_thread()) && run_check(check))
        watch->stopped = true;
    watch->due = os_now() + interrupt_seconds;
    return watch->stopped;
}

Error *interrupt_error(void) {
    static char message[] = "the call was interrupted";
    static Error interrupted = {
        .handle = {.kind = HANDLE_ERROR}, .code = IXV_ERROR_INTERRUPTED, .message = message};
    return self.watch && self.watch->stopped ? &interrupted : NULL;
}
