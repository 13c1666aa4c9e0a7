/* Scan, radix pass, study and clearing. These are the back end's functions of the same names. */
#ifndef CUDA_PRIMITIVES_H
#define CUDA_PRIMITIVES_H

#include "cuda/stream.h"

int cuda_count_spans(Stream *stream);
Error *cuda_scan(Stream *stream, const Scan *scan);
Error *cuda_count_digits(Stream *stream, const RadixPass *pass);
Error *cuda_move_digits(Stream *stream, const RadixPass *pass);
Error *cuda_study(Stream *stream, Keys keys, Study *study);
Error *cuda_clear_if_faulted(Stream *stream, char *data, size_t size, const Pass *pass);

typedef struct PrimitiveText {
    char text[160];
} PrimitiveText;

/* The source of a file in kernels/, for such keys and values as the pass has. */
PrimitiveText primitive_text(const char *file, const RadixPass *pass);

#endif
