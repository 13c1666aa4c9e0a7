/* Copies between host and device: the back end's functions of the same names. */
#ifndef CUDA_TRANSFER_H
#define CUDA_TRANSFER_H

#include "cuda/stream.h"

Error *cuda_upload(Stream *stream, const Array *host, bool narrow, char *data, bool *fits);
Error *cuda_copy(Stream *stream, char *to, const char *from, size_t size);
Error *cuda_zero(Stream *stream, void *data, size_t size);
Error *cuda_download(Stream *stream, void *host, const void *data, size_t size);

#endif
