/* Scan, radix pass and study. These are the back end's functions of the same names. */
#ifndef CUDA_PRIMITIVES_H
#define CUDA_PRIMITIVES_H

#include "cuda/stream.h"

int cuda_count_spans(Stream *stream);
Error *cuda_scan(Stream *stream, const Scan *scan);
Error *cuda_count_digits(Stream *stream, const RadixPass *pass);
Error *cuda_move_digits(Stream *stream, const RadixPass *pass);
Error *cuda_study(Stream *stream, Keys keys, Study *study);

typedef struct PrimitiveText {
    char text[128];
} PrimitiveText;

/* The source of a file in kernels/, for keys and values of these sizes. */
PrimitiveText primitive_text(const char *file, int key_size, int value_size);

#endif
