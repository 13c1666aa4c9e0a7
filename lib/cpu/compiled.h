/* Functors as machine code: found in memory, else on disk, else compiled. */
#ifndef CPU_COMPILED_H
#define CPU_COMPILED_H

#include "base/code_cache.h"
#include "ir/call.h"
#include "scalar/failure.h"

#include "cpu/merge_template.h"

typedef struct Compiled {
    Code code;
    void *library;

    /* Computes the elements from `begin` up to `end` of the operands' blocks. If one fails, it writes no
     * result for that, stops, and returns its number; else `end`. */
    int64_t (*run)(void *const *blocks, void *results, int64_t begin, int64_t end, const void *state,
                   const int64_t *words, ixv_failure *failure);

    /* Likewise, but changes the elements at `offsets` in place, one after another. NULL unless USE_CHANGE. */
    int64_t (*change)(void *data, const int64_t *offsets, int64_t begin, int64_t end, const void *state,
                      const int64_t *words, ixv_failure *failure);

    /* NULL unless it gives a bool from two operands of one type. */
    void (*merge)(ixv_merging *job);
} Compiled;

/* Starts a source with a comment on all else that its code depends on, so that it is also the key on disk. */
void compiled_write_key(const char *const *options, Text *text);

/* Loads such a source's library from disk. If it is not there it is compiled, or else `*library` stays NULL.
 */
Error *compiled_load(const char *source, const char *name, const char *const *options, bool compiles,
                     void **library, size_t *size);

/* Gives a new reference. */
Error *compiled_find(const Call *call, bool avx2, Compiled **out);

#endif
