/* The CUDA back end. */
#ifndef CUDA_BACKEND_H
#define CUDA_BACKEND_H

#include "device/backend.h"

extern const Backend cuda_backend;

#endif
