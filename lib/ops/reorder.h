/* Keeps a source's prepared index in the sorted order of a destination's, so that a grouped plan reads it in
 * order. An index keeps one such copy, for the last destination and queue that it was used with. */
#ifndef OPS_REORDER_H
#define OPS_REORDER_H

#include "passes/group.h"
#include "queue/queue.h"

/* Adds to the groups' copies, as far as memory can be spared. Their permutation is a prepared index's. */
Error *reorder_sources(Queue *queue, const Plan *plan, Groups *groups);

#endif
