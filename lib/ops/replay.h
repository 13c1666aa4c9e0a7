/* Runs the kernels of a fused block, and tells how they would run. */
#ifndef OPS_REPLAY_H
#define OPS_REPLAY_H

#include "ops/fused.h"

Error *replay_run(Queue *queue, Fused *fused);

/* The text lives as long as the block. */
Error *replay_describe(const Queue *queue, Fused *fused, const char **out);

#endif
