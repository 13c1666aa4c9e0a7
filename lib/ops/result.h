/* Operations that give new memory, or bring values to the host. */
#ifndef OPS_RESULT_H
#define OPS_RESULT_H

#include "queue/queue.h"

/* The queue has been begun. If `src` is not NULL, it is evaluated into the new array. */
Error *ops_create(Queue *queue, int dtype, const Shape *shape, const Array *src, Array **out);

Error *ops_empty(Queue *queue, int dtype, const Shape *shape, Array **out);
Error *ops_copy(Queue *queue, const Array *src, Array **out);
Error *ops_read(Queue *queue, const Array *src, void *host, int64_t size);

#endif
