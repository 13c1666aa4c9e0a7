/* What the choice of a path knows of a GPU. */
#ifndef CUDA_MACHINE_H
#define CUDA_MACHINE_H

#include <stdint.h>

typedef struct Machine {
    int architecture; /* 90 for compute capability 9.0 */
    int processors;
    int64_t cache_bytes; /* of L2 */
    int64_t pool_bytes;  /* that our pool keeps mapped, so that scratch up to this size costs no time */
} Machine;

#endif
