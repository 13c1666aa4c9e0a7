#include "cpu/compiled.h"

#include "base/compiler.h"
#include "base/disk_cache.h"
#include "base/hash.h"
#include "base/memory.h"
#include "codegen/functor.h"

static CodeCache cache; /* under LOCK_COMPILED */

/* Contraction would round differently from the GPU. A function that is `inline` but not `static` must exist
 * all the same, and one that is missing must be an error now. */
#define OPTIONS                                                                                         \
    "-std=c11", "-O3", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden", "-fgnu89-inline", \
        "-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types",                  \
        "-Werror=int-conversion", "-Werror=return-type", "-Werror=implicit-int", "-Wl,-z,defs", "-lm"

static const char *const portable_options[] = {OPTIONS, NULL}, *const avx2_options[] = {OPTIONS, "-mavx2",
                                                                                        NULL};

void compiled_write_key(const char *const *options, Text *text) {
    const char *compiler = compiler_name();
    uint64_t hash = hash_bytes(0, compiler, strlen(compiler));
    for (; *options; options++)
        hash = hash_bytes(hash, *options, strlen(*options));
    text_add(text, "/* compiler and options %016llx */\n", (unsigned long long)hash);
}

Error *compiled_load(const char *source, const char *name, const char *const *options, bool compiles,
                     void **library, size_t *size) {
    void *image = disk_cache_load(source, size);
    /* A machine of another kind may have left it. */
    Error *error = image ? compiler_load(image, *size, library) : NULL;
    bool loaded = image && !error;
    handle_release(error);
    memory_free(image);
    if (loaded)
        os_log("loaded %s from the disk cache", name);
    if (loaded || !compiles)
        return NULL;
    double start = os_now();
    TRY(compiler_build(source, options, &image, size));
    os_log("compiled %s with %s in %.0f ms", name, compiler_name(), 1e3 * (os_now() - start));
    error = compiler_load(image, *size, library);
    if (!error)
        disk_cache_store(source, image, *size);
    memory_free(image);
    return error;
}

static void unload(Handle *handle) {
    os_close_library(((Compiled *)handle)->library);
    memory_free(handle);
}

static Error *build(const Call *call, bool avx2, const CodeKey *key, Compiled **out) {
    const char *const *options = avx2 ? avx2_options : portable_options;
    Text text = {0};
    compiled_write_key(options, &text);
    functor_write_for_cpu(&call->code, call->functor->routine, &text);
    char *source = text_finish(&text), *name = text_format("the functor %s", call->functor->routine->name);
    void *library = NULL;
    size_t size = 0;
    Error *error =
        source && name ? compiled_load(source, name, options, true, &library, &size) : error_no_memory();
    memory_free(source);
    memory_free(name);
    TRY(error);
    AnyFunction run = os_find_function(library, "ixv_run");
    Compiled *compiled = run ? (Compiled *)code_new(key, sizeof *compiled, size, unload) : NULL;
    if (!compiled) {
        os_close_library(library);
        return run ? error_no_memory()
                   : error_new(IXV_ERROR_COMPILE, "the functor's source swallows the code after it");
    }
    compiled->library = library;
    compiled->run = (__typeof__(compiled->run))run;
    compiled->change = (__typeof__(compiled->change))os_find_function(library, "ixv_change");
    compiled->merge = (__typeof__(compiled->merge))os_find_function(library, "ixv_merge");
    lock_take(os_lock(LOCK_COMPILED));
    Code *evicted = code_cache_add(&cache, key, &compiled->code);
    lock_drop(os_lock(LOCK_COMPILED));
    code_release(evicted);
    *out = compiled;
    return NULL;
}

Error *compiled_find(const Call *call, bool avx2, Compiled **out) {
    CodeKey key = {{&call->code, &avx2}, {sizeof call->code, sizeof avx2}, 0};
    code_key_hash(&key);
    lock_take(os_lock(LOCK_COMPILED));
    *out = (Compiled *)code_cache_find(&cache, &key);
    lock_drop(os_lock(LOCK_COMPILED));
    return *out ? NULL : build(call, avx2, &key, out);
}
