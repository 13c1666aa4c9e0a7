#include "cpu/turns.h"

#include <sched.h>

#include "base/os.h"

enum { SPINS = 1 << 11, MIN_STALLS = 3 }; /* the first takes some 50 us */

void turn_relax(int64_t spins) {
    if (spins >= SPINS)
        sched_yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

static bool has_come(const Turn *turn) {
    return atomic_load_explicit(&turn->turns->next, memory_order_acquire) == turn->share;
}

/* On a busy machine each turn could cost a slice of the scheduler's time, so the threads then leave the rest
 * to one. */
void turn_await(void *argument) {
    Turn *turn = argument;
    int spins = 0;
    while (!has_come(turn) && spins < SPINS)
        turn_relax(spins++);
    if (spins < SPINS)
        return;
    double start = os_now();
    while (!has_come(turn))
        turn_relax(spins);
    double now = os_now();
    turn->stalled += now - start;
    if (++turn->stalls >= MIN_STALLS && 3 * turn->stalled > now - turn->turns->started)
        turn->turns->crowded = true;
}
