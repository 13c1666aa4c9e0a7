/* The status that the process ends with. */
#ifndef BASE_EXIT_H
#define BASE_EXIT_H

/* If the process is ending with status 0, and `status` then gives another, it ends at once with that. Call
 * this once. */
void exit_revise_success(int (*status)(void));

#endif
