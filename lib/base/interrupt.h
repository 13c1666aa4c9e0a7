/* Stopping long host work: see ixv_set_interrupt_check.
 *
 * A call that may be stopped has a watch, which is current on its thread and on those of the pool that work
 * for it. Its loops poll now and then, and leave early once it has stopped. What they were to write is then
 * garbage, so whoever ran them returns interrupt_error() before anything reads that. */
#ifndef BASE_INTERRUPT_H
#define BASE_INTERRUPT_H

#include "base/error.h"

/* Between two checks. A person does not notice it, and the check may take a millisecond at little cost. */
enum { INTERRUPT_MILLISECONDS = 50 };

/* Work between two polls, in simple operations on one element: from 50 us to 50 ms. */
enum { INTERRUPT_WORK = 1 << 19 };

typedef struct Watch {
    /* Calls the check, once it has made `context` fit for the calls that the check may make. */
    bool (*ask)(void *context, ixv_interrupt_check check);
    void *context;
    struct Watch *outer; /* of the call within which this one began */
    double due;          /* the time of the next check, or 0 before the first poll */
    atomic_bool stopped;
} Watch;

/* INTERRUPT_MILLISECONDS, unless a test wants a check at every poll. */
extern double interrupt_seconds;

void interrupt_set_check(ixv_interrupt_check check, bool main_thread_only);

/* Bracket a call, on its thread. One that the check itself makes cannot be stopped, and leaves `watch` as it
 * is. */
void interrupt_begin(Watch *watch, bool (*ask)(void *, ixv_interrupt_check), void *context);
void interrupt_end(void);

/* This thread's call, which has not stopped, now runs to its end. */
void interrupt_forbid(void);

/* Bracket a host function. It may switch to another coroutine of this thread, whose calls then begin and end
 * in any order with this one. */
Watch *interrupt_suspend(void);
void interrupt_resume(Watch *watch);

/* This thread's watch, or NULL; and how a thread of the pool comes to share it. */
Watch *interrupt_watch(void);
void interrupt_share(Watch *watch);

/* Whether to stop. On the call's own thread it runs the check if that is due, so hold no lock but the
 * queue's. Once true, it stays so. */
bool interrupt_poll(void);

/* The same at almost no cost, for a loop that is about to do `more` work and counts it in `*work`, from 0. */
static inline bool interrupt_before(int64_t *work, int64_t more) {
    if (*work >= INTERRUPT_WORK) {
        if (interrupt_poll())
            return true;
        *work = 0;
    }
    *work += more;
    return false;
}

/* A static error if this thread's call has stopped, and else NULL. */
Error *interrupt_error(void);

#endif
