/* Selects rows on a GPU. These are the back end's functions of the same names. */
#ifndef CUDA_ROWS_H
#define CUDA_ROWS_H

#include "cuda/stream.h"

Error *cuda_pack_mask(Stream *stream, const Packing *packing);
Error *cuda_tally(Stream *stream, const Selection *selection, const Part *part, u64 *total);
Error *cuda_move_rows(Stream *stream, const Selection *selection, const Part *parts, int64_t count,
                      const Pass *pass);
Error *cuda_count_rows(Stream *stream, const RowCount *job, const Pass *pass);

#endif
