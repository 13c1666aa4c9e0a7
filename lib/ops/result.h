/* Operations that give new memory, or bring values to the host. */
#ifndef OPS_RESULT_H
#define OPS_RESULT_H

#include "queue/queue.h"

Error *ops_empty(Queue *queue, int dtype, const Shape *shape, Array **out);
Error *ops_copy(Queue *queue, const Array *src, Array **out);
Error *ops_read(Queue *queue, const Array *src, void *host, int64_t size);

#endif
