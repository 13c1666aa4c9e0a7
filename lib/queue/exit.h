/* As the process ends, waits for every queue and prints the faults that nobody read. */
#ifndef QUEUE_EXIT_H
#define QUEUE_EXIT_H

#include <stdint.h>

/* A queue of this type of device exists. LOCK_REGISTRY is held. */
void exit_watch_device(int32_t device_type);

/* As ixv_set_exit_status. */
void exit_set_status(int status);

#endif
