/* The system's C compiler, for code that the CPU gets at run time. */
#ifndef BASE_COMPILER_H
#define BASE_COMPILER_H

#include "base/error.h"

/* IXVIEW_CC, or else "cc". */
const char *compiler_name(void);

/* Compiles C source to the bytes of a shared library, for memory_free. `options` ends with NULL, after at
 * most 16. No shell is involved. */
Error *compiler_build(const char *source, const char *const *options, void **image, size_t *size);

/* Loads such bytes for good, from memory, so that no folder need allow running code. */
Error *compiler_load(const void *image, size_t size, void **library);

#endif
