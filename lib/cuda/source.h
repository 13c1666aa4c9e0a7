/* Writes the few definitions that turn a skeleton into one kernel: types, constants and the steps. */
#ifndef CUDA_SOURCE_H
#define CUDA_SOURCE_H

#include "cuda/kernel.h"

void source_write(const Signature *signature, Text *text);

#endif
