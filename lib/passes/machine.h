/* What the choice of a strategy and a schedule knows of a device. */
#ifndef PASSES_MACHINE_H
#define PASSES_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Machine {
    int64_t cache_bytes; /* of a GPU's L2, or of what one core has to itself */

    /* These are 0 for the CPU. */
    int architecture; /* 90 for compute capability 9.0 */
    int processors;
    int64_t pool_bytes; /* that our pool keeps mapped, so that scratch up to this size costs no time */
} Machine;

/* Only a GPU makes the stores to one element in another order than the row-major one. */
static inline bool machine_is_gpu(const Machine *machine) {
    return machine->architecture != 0;
}

#endif
