/* Gives a plan's loop the order and the few long axes that the back ends run fastest. */
#ifndef PASSES_ARRANGE_H
#define PASSES_ARRANGE_H

#include "ir/plan.h"

/* The loop has elements, and keeps at least one axis. Stores to one element stay in row-major order. */
void plan_order_axes(Plan *plan);

/* The same, and then readies a transposed load for tiles. That may put the axes of an index out of order. */
void plan_arrange(Plan *plan);

/* For the CPU, after that. If a reduction's short rows follow each other along a reduced axis, it puts the
 * other kept axes first, so that a block has many of those rows. */
void plan_arrange_for_blocks(Plan *plan);

#endif
