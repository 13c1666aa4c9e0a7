/* The CPU's work that is not a plan, for the back end's tables. cpu.c wraps those that take no stream. */
#ifndef CPU_PRIMITIVES_H
#define CPU_PRIMITIVES_H

#include "cpu/faults.h"
#include "device/backend.h"

Error *cpu_zero(Stream *stream, void *data, size_t size);

/* A memmove that can be interrupted. */
Error *cpu_move_bytes(char *to, const char *from, size_t size);

int cpu_count_spans(Stream *stream);
Error *cpu_count_digits(Stream *stream, const RadixPass *pass);
Error *cpu_move_digits(Stream *stream, const RadixPass *pass);
Error *cpu_describe_keys(Stream *stream, Keys keys, KeyStats *stats);
Error *cpu_find_leaders(Stream *stream, const Leaders *job);
Error *merge_sort(const MergeSort *sort, Faults *faults);
Error *cpu_search(Stream *stream, const Search *job);
size_t cpu_scan_scratch_size(const Scan *scan);
Error *cpu_scan(Stream *stream, const Scan *scan);

Error *cpu_pack_mask(Stream *stream, const Packing *packing);
Error *cpu_tally(Stream *stream, const Selection *selection, const Part *part, u64 *total);
Error *cpu_move_rows(const Selection *selection, const Part *parts, int64_t count);
Error *cpu_compare(Stream *stream, const Comparison *job);

#endif
