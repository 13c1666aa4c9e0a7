/* Compiled code that is loaded, by key. Past the size limit the least recently used is let go, and it is
 * unloaded when nothing else holds it. The caller guards a cache with a lock, and releases code under none.
 */
#ifndef BASE_CODE_CACHE_H
#define BASE_CODE_CACHE_H

#include "base/handle.h"

enum { KEY_PARTS = 4, CODE_BUCKETS = 1024 };

typedef struct CodeKey {
    const void *parts[KEY_PARTS]; /* NULL for one that has no bytes */
    size_t sizes[KEY_PARTS];
    uint64_t hash; /* set by code_key_hash */
} CodeKey;

/* The head of a back end's own structure, which the key follows. */
typedef struct Code {
    Handle handle;
    atomic_uint_least64_t last_batch; /* that took it, so that one seldom takes it twice */
    atomic_bool evicted;
    struct Code *next, *older, *newer;
    uint64_t hash;
    size_t key_size, weight;
    const char *key;
} Code;

/* Starts as zeros. */
typedef struct CodeCache {
    Code *buckets[CODE_BUCKETS], *oldest, *newest;
    size_t weight;
} CodeCache;

void code_key_hash(CodeKey *key);

/* Zeroed, of `size` bytes, for code of `code_size`. `destroy` ends with memory_free. NULL if memory ran out.
 */
Code *code_new(const CodeKey *key, size_t size, size_t code_size, void (*destroy)(Handle *));

/* A new reference, or NULL. */
Code *code_cache_find(CodeCache *cache, const CodeKey *key);

/* Keeps a reference, unless another thread has added that key first. Returns what it let go, for
 * code_release. */
Code *code_cache_add(CodeCache *cache, const CodeKey *key, Code *code);

/* Lets go of the oldest, until the rest weigh at most `limit`. Returns them likewise. */
Code *code_cache_trim(CodeCache *cache, size_t limit);

void code_release(Code *list);

/* The bytes that each cache may hold, in memory or on disk, by IXVIEW_CACHE_MB. */
size_t code_size_limit(void);

/* What code of some size counts as. Each piece costs pages and mappings, however small it is. */
static inline size_t code_weight(size_t size) {
    const size_t least = 64 << 10;
    return size < least ? least : size;
}

#endif
