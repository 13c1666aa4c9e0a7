/* x[index] += values on the host, for so few elements that planning would take ten times as long as the sums.
 */
#ifndef OPS_FEW_H
#define OPS_FEW_H

#include "queue/queue.h"

/* Does such an update, and sets `done`, if nothing about it can be refused, fault or be dropped. */
Error *ops_add_few(Queue *queue, const Array *dst, const Array *src, bool *done);

#endif
