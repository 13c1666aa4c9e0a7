#include "queue/unread.h"

#include "base/os.h"

enum { MOST_KEPT = 64 };

typedef struct Unread {
    Error *error;
    bool printed;
} Unread;

/* A ring, which LOCK_UNREAD guards. */
static Unread kept[MOST_KEPT];
static int oldest;
static atomic_int count;

static atomic_bool wanted, any_lost;

/* Those of the parent are its own to report. */
static void start_child(void) {
    count = 0;
    any_lost = false;
}

__attribute__((constructor)) static void watch_forks(void) {
    os_in_child(start_child);
}

static void print(const Error *error) {
    os_warn("a queue ended with a fault that %s: %s", error->operation ? "was never read" : "cannot be read",
            error->message);
}

static void give_up(Unread unread) {
    if (!unread.printed)
        print(unread.error);
    any_lost = true;
    handle_release(unread.error);
}

static Unread pop(void) {
    Unread unread = {0};
    lock_take(os_lock(LOCK_UNREAD));
    if (count) {
        unread = kept[oldest];
        oldest = (oldest + 1) % MOST_KEPT;
        count--;
    }
    lock_drop(os_lock(LOCK_UNREAD));
    return unread;
}

void unread_add(Error *error) {
    if (!error)
        return;
    Unread unread = {error, .printed = !wanted};
    if (unread.printed)
        print(error);
    lock_take(os_lock(LOCK_UNREAD));
    bool fits = count < MOST_KEPT;
    if (fits)
        kept[(oldest + count++) % MOST_KEPT] = unread;
    lock_drop(os_lock(LOCK_UNREAD));
    if (!fits)
        give_up(unread);
}

Error *unread_take(void) {
    if (!wanted)
        wanted = true;
    return count ? pop().error : NULL;
}

bool unread_give_up(void) {
    for (Unread unread; (unread = pop()).error;)
        give_up(unread);
    return any_lost;
}
