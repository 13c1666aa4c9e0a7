/* Makes any MPI take device buffers in a halo's exchange, through MPI's profiling interface. */
#ifndef STAND_IN_H
#define STAND_IN_H

#include <stdint.h>

/* From now on the exchange's buffers must be on device 0 of this type, or are left to MPI if it is 0. */
void stand_in_take(int32_t device_type);

/* How many exchanges it has carried. */
int stand_in_exchanges(void);

#endif
