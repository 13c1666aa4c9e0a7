#include "base/code_cache.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/os.h"

enum { DEFAULT_MEBIBYTES = 256, MOST_MEBIBYTES = 1 << 20 };

size_t code_size_limit(void) {
    long mebibytes = os_number("IXVIEW_CACHE_MB", MOST_MEBIBYTES);
    return (size_t)(mebibytes ? mebibytes : DEFAULT_MEBIBYTES) << 20;
}

void code_key_hash(CodeKey *key) {
    key->hash = 0;
    for (int k = 0; k < KEY_PARTS; k++)
        key->hash ^= hash_bytes((uint64_t)k, key->parts[k], key->sizes[k]);
}

static size_t size_of(const CodeKey *key) {
    return key->sizes[0] + key->sizes[1] + key->sizes[2] + key->sizes[3];
}

Code *code_new(const CodeKey *key, size_t size, size_t code_size, void (*destroy)(Handle *)) {
    Code *code = memory_zeroed(size + size_of(key));
    if (!code)
        return NULL;
    handle_init(&code->handle, HANDLE_CODE, destroy);
    char *stored = (char *)code + size;
    code->key = stored;
    code->hash = key->hash;
    code->key_size = size_of(key);
    code->weight = code_weight(code_size + code->key_size);
    for (int k = 0; k < KEY_PARTS; stored += key->sizes[k++])
        if (key->sizes[k])
            memcpy(stored, key->parts[k], key->sizes[k]);
    return code;
}

static bool matches(const Code *code, const CodeKey *key) {
    if (code->hash != key->hash || code->key_size != size_of(key))
        return false;
    const char *stored = code->key;
    for (int k = 0; k < KEY_PARTS; stored += key->sizes[k++])
        if (key->sizes[k] && memcmp(stored, key->parts[k], key->sizes[k]) != 0)
            return false;
    return true;
}

static Code *look_up(const CodeCache *cache, const CodeKey *key) {
    Code *code = cache->buckets[key->hash % CODE_BUCKETS];
    while (code && !matches(code, key))
        code = code->next;
    return code;
}

static void leave_line(CodeCache *cache, const Code *code) {
    *(code->older ? &code->older->newer : &cache->oldest) = code->newer;
    *(code->newer ? &code->newer->older : &cache->newest) = code->older;
}

static void join_line(CodeCache *cache, Code *code) {
    code->older = cache->newest;
    code->newer = NULL;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = code;
    cache->newest = code;
}

Code *code_cache_find(CodeCache *cache, const CodeKey *key) {
    Code *code = look_up(cache, key);
    if (code && code != cache->newest) {
        leave_line(cache, code);
        join_line(cache, code);
    }
    handle_retain(code);
    return code;
}

Code *code_cache_trim(CodeCache *cache, size_t limit) {
    Code *list = NULL;
    while (cache->oldest && cache->weight > limit) {
        Code *code = cache->oldest, **link = &cache->buckets[code->hash % CODE_BUCKETS];
        while (*link != code) /* NOLINT(clang-analyzer-core.NullDereference): it is in its bucket */
            link = &(*link)->next;
        *link = code->next;
        leave_line(cache, code);
        cache->weight -= code->weight;
        code->evicted = true;
        code->next = list;
        list = code;
    }
    return list;
}

/* The newest stays, however large it is. */
Code *code_cache_add(CodeCache *cache, const CodeKey *key, Code *code) {
    if (look_up(cache, key))
        return NULL;
    handle_retain(code);
    code->next = cache->buckets[key->hash % CODE_BUCKETS];
    cache->buckets[key->hash % CODE_BUCKETS] = code;
    join_line(cache, code);
    cache->weight += code->weight;
    size_t limit = code_size_limit();
    return code_cache_trim(cache, limit < code->weight ? code->weight : limit);
}

void code_release(Code *list) {
    for (Code *next; list; list = next) {
        next = list->next;
        handle_release(list);
    }
}
