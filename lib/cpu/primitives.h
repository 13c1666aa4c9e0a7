/* Scans, radix passes and the statistics of keys, for the back end's tables. */
#ifndef CPU_PRIMITIVES_H
#define CPU_PRIMITIVES_H

#include "device/backend.h"

Error *cpu_zero(Stream *stream, void *data, size_t size);

/* A memmove that can be interrupted. */
Error *cpu_move_bytes(char *to, const char *from, size_t size);

int cpu_count_spans(Stream *stream);
Error *cpu_scan(Stream *stream, const Scan *scan);
Error *cpu_count_digits(Stream *stream, const RadixPass *pass);
Error *cpu_move_digits(Stream *stream, const RadixPass *pass);
Error *cpu_describe_keys(Stream *stream, Keys keys, KeyStats *stats);

#endif
