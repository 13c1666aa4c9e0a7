/* Selects rows on the CPU. The first two are the back end's functions of the same names. */
#ifndef CPU_ROWS_H
#define CPU_ROWS_H

#include "device/backend.h"

Error *cpu_pack_mask(Stream *stream, const Packing *packing);
Error *cpu_tally(Stream *stream, const Selection *selection, const Part *part, u64 *total);
Error *cpu_move_rows(const Selection *selection, const Part *parts, int64_t count);

#endif
