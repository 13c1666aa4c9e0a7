/* Brings one row of a table to the host: the back end's look_up. */
#ifndef CUDA_LOOKUP_H
#define CUDA_LOOKUP_H

#include "cuda/stream.h"

Error *cuda_look_up(Stream *stream, const Lookup *lookups, int count, u64 row, Found *found,
                    Error *(*use)(void *context), void *context);

#endif
