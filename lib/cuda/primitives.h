/* Primitives are the kernels that no plan is compiled into. The cuda_* functions are the back end's. */
#ifndef CUDA_PRIMITIVES_H
#define CUDA_PRIMITIVES_H

#include "cuda/kernel_cache.h"
#include "cuda/stream.h"

int cuda_count_spans(Stream *stream);
Error *cuda_count_digits(Stream *stream, const RadixPass *pass);
Error *cuda_move_digits(Stream *stream, const RadixPass *pass);
Error *cuda_describe_keys(Stream *stream, Keys keys, KeyStats *stats);
Error *cuda_find_leaders(Stream *stream, const Leaders *job);
Error *cuda_clear_if_faulted(Stream *stream, char *data, size_t size, const Pass *pass);
Error *cuda_merge_sort(Stream *stream, const MergeSort *sort, const Pass *pass);
Error *cuda_search(Stream *stream, const Search *job);
size_t cuda_scan_scratch_size(const Scan *scan);
Error *cuda_scan(Stream *stream, const Scan *scan);

Error *cuda_pack_mask(Stream *stream, const Packing *packing);
Error *cuda_tally(Stream *stream, const Selection *selection, const Part *part, u64 *total);
Error *cuda_move_rows(Stream *stream, const Selection *selection, const Part *parts, int64_t count,
                      const Pass *pass);
Error *cuda_count_rows(Stream *stream, const RowCount *job, const Pass *pass);
Error *cuda_compare(Stream *stream, const Comparison *job);
Error *cuda_look_up(Stream *stream, const Lookup *lookups, int count, u64 row, Found *found,
                    Error *(*use)(void *context), void *context);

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

/* That of a merge sort's kernels, for memory_free, or NULL. */
char *merge_source(const MergeSort *sort);

/* Likewise for a scan's. */
char *scan_source(const Scan *scan);

Error *primitive_find(const CudaStream *self, const Skeleton *skeleton, Variant variant,
                      Functions *functions);

/* Finds the skeleton's kernel of that number, and launches it with `job` as its parameter. */
Error *primitive_launch(const Stream *stream, const Skeleton *skeleton, Variant variant, int kernel,
                        u64 blocks, const void *job);

#endif
