/* Calls a functor once for each element, or each point of a shape. */
#ifndef OPS_EACH_H
#define OPS_EACH_H

#include "queue/queue.h"

/* `use` is USE_CHANGE or USE_VISIT. */
Error *ops_for_each(Queue *queue, Array *array, Functor *functor, Use use, int block_size);

/* `first` may be NULL. */
Error *ops_bulk(Queue *queue, const Shape *shape, const int64_t *first, Functor *functor, int block_size);

#endif
