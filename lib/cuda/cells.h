/* Brings one row of a table to the host: the back end's find_cells. */
#ifndef CUDA_CELLS_H
#define CUDA_CELLS_H

#include "cuda/stream.h"

Error *cuda_find_cells(Stream *stream, const Cell *cells, int count, u64 row, Found *found,
                       Error *(*use)(void *context), void *context);

#endif
