/* Lets threads compute shares of a loop side by side, and then finish them one at a time in the loop's order.
 */
#ifndef CPU_TURNS_H
#define CPU_TURNS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts as zeros, but for `started`. */
typedef struct Turns {
    _Alignas(64) atomic_int_least64_t next; /* the share whose turn it is */
    _Alignas(64) atomic_bool crowded;       /* the threads mostly wait for one that has no core */
    double started;
} Turns;

/* One thread's. */
typedef struct Turn {
    Turns *turns;
    int64_t share;
    int stalls;
    double stalled; /* seconds */
} Turn;

/* For a thread that has looked so many times for what it waits for. */
void turn_relax(int64_t spins);

/* Takes a Turn. Once it has returned, it returns at once until the turn is passed on. */
void turn_await(void *turn);

static inline void turn_pass(const Turn *turn) {
    atomic_store_explicit(&turn->turns->next, turn->share + 1, memory_order_release);
}

#endif
