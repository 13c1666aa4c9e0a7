/* The status that the process ends with. */
#ifndef BASE_STATUS_H
#define BASE_STATUS_H

/* If the process is ending with status 0, and `status` then gives another, it ends at once with that. Call
 * this once. */
void status_revise_success(int (*status)(void));

#endif
