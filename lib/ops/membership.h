/* Which elements of an array are among those of another. */
#ifndef OPS_MEMBERSHIP_H
#define OPS_MEMBERSHIP_H

#include "queue/queue.h"

/* As ixv_isin describes it. */
Error *ops_isin(Queue *queue, Array *a, Array *set, Array **out);

#endif
