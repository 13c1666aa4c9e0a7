/* Scans, radix passes, the statistics of keys, leaders and clearing, for the back end's tables. */
#ifndef CUDA_PRIMITIVES_H
#define CUDA_PRIMITIVES_H

#include "cuda/kernel_cache.h"
#include "cuda/stream.h"

int cuda_count_spans(Stream *stream);
Error *cuda_scan(Stream *stream, const Scan *scan);
Error *cuda_count_digits(Stream *stream, const RadixPass *pass);
Error *cuda_move_digits(Stream *stream, const RadixPass *pass);
Error *cuda_describe_keys(Stream *stream, Keys keys, KeyStats *stats);
Error *cuda_find_leaders(Stream *stream, const Leaders *job);
Error *cuda_clear_if_faulted(Stream *stream, char *data, size_t size, const Pass *pass);

typedef struct PrimitiveText {
    char text[160];
} PrimitiveText;

/* What a primitive is compiled for. Its file says which of these it reads. */
typedef struct Variant {
    int key_size, value_size;
    bool floats, wide;
} Variant;

/* The source of a file in kernels/. */
PrimitiveText primitive_text(const char *file, Variant variant);

Error *primitive_find(const CudaStream *self, const Skeleton *skeleton, Variant variant,
                      Functions *functions);

#endif
