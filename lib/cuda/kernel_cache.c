#include "cuda/kernel_cache.h"

#include <inttypes.h>

#include "base/disk_cache.h"
#include "base/embedded.h"
#include "base/hash.h"
#include "base/memory.h"
#include "cuda/nvrtc.h"
#include "cuda/source.h"

enum { BUCKETS = 1024, KEY_PARTS = 4 };
enum { LIBRARY_FRAME = 48 }; /* bytes of local memory; sin alone takes 40, and spills nothing */

/* The parts of a signature that are in use, or the text of a primitive. */
typedef struct Key {
    const void *parts[KEY_PARTS];
    size_t sizes[KEY_PARTS];
    uint64_t hash;
} Key;

typedef struct Entry {
    struct Entry *next;
    uint64_t hash;
    size_t size; /* of the key */
    Functions functions;
    char key[];
} Entry;

typedef struct KernelTable {
    Entry *buckets[BUCKETS];
} KernelTable;

static size_t size_of(const Key *key) {
    return key->sizes[0] + key->sizes[1] + key->sizes[2] + key->sizes[3];
}

static bool matches(const Entry *entry, const Key *key) {
    if (entry->hash != key->hash || entry->size != size_of(key))
        return false;
    const char *stored = entry->key;
    for (int k = 0; k < KEY_PARTS; stored += key->sizes[k++])
        if (memcmp(stored, key->parts[k], key->sizes[k]) != 0)
            return false;
    return true;
}

static const Entry *look_up(const Gpu *gpu, const Key *key) {
    const Entry *entry = gpu->kernels ? gpu->kernels->buckets[key->hash % BUCKETS] : NULL;
    while (entry && !matches(entry, key))
        entry = entry->next;
    return entry;
}

static Error *insert(Gpu *gpu, const Key *key, const Functions *functions) {
    if (!gpu->kernels)
        gpu->kernels = memory_zeroed(sizeof(KernelTable));
    Entry *entry = gpu->kernels ? memory_allocate(sizeof *entry + size_of(key)) : NULL;
    if (!entry)
        return error_no_memory();
    Entry **bucket = &gpu->kernels->buckets[key->hash % BUCKETS];
    *entry = (Entry){*bucket, key->hash, size_of(key), *functions};
    char *stored = entry->key;
    for (int k = 0; k < KEY_PARTS; stored += key->sizes[k++])
        memcpy(stored, key->parts[k], key->sizes[k]);
    *bucket = entry;
    return NULL;
}

/* The generated text, under a comment with all else that the code depends on, so that it is also the key on
 * disk. NVRTC's version is left out: learning it would mean loading NVRTC, which takes longer than all the
 * rest. */
static char *write_source(const Signature *signature, const char *fixed, int architecture) {
    static const char *const options[] = {NVRTC_OPTIONS};
    uint64_t hash = 0;
    for (int k = 0; k < embedded_file_count; k++)
        hash = hash_bytes(hash, embedded_files[k].text, strlen(embedded_files[k].text));
    for (size_t k = 0; k < sizeof options / sizeof *options; k++)
        hash = hash_bytes(hash, options[k], strlen(options[k]));
    Text text = {0};
    text_add(&text, "/* sm_%d, files and options %016" PRIx64 " */\n", architecture, hash);
    if (signature)
        source_write(signature, &text);
    else
        text_add(&text, "%s", fixed);
    return text_finish(&text);
}

static Error *load_module(const char *source, bool has_functors, int architecture, CUmodule *module) {
    size_t size;
    void *cubin = disk_cache_load(source, &size);
    /* A driver may refuse what a newer NVRTC left here. */
    bool loaded = cubin && CU(cuModuleLoadData, module, cubin) == CUDA_SUCCESS;
    memory_free(cubin);
    if (loaded) {
        os_log("loaded from the disk cache:\n%s", source);
        return NULL;
    }
    double start = os_now();
    TRY(nvrtc_compile(source, has_functors, architecture, &cubin, &size));
    os_log("compiled in %.0f ms:\n%s", 1e3 * (os_now() - start), source);
    Error *error = CU_ERROR(cuModuleLoadData, module, cubin);
    if (!error)
        disk_cache_store(source, cubin, size);
    memory_free(cubin);
    return error;
}

/* What is needed to build a kernel that is not there. */
typedef struct Recipe {
    const Signature *signature; /* NULL if the key is the whole source */
    const Skeleton *skeleton;
    const Routine *functor; /* the last in it, or NULL */
} Recipe;

/* Blocks larger than ours keep no more threads resident, and wait longer for their slowest warp. */
static Error *examine_functor(const Recipe *recipe, Functions *functions) {
    int blocks, most = 0;
    CU_TRY(cuOccupancyMaxPotentialBlockSize, &blocks, &functions->block_size, functions->at[0], NULL, 0,
           BLOCK_THREADS);
    for (int k = 0, bytes; k < MAX_KERNELS && functions->at[k]; k++) {
        CU_TRY(cuFuncGetAttribute, &bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, functions->at[k]);
        most = bytes > most ? bytes : most;
    }
    if (most > LIBRARY_FRAME)
        os_log("warning: the functor %s spills registers, or has arrays of its own: each thread has %d bytes "
               "of local memory",
               recipe->functor->name, most);
    return NULL;
}

static Error *find_functions(CUmodule module, const Recipe *recipe, Functions *functions) {
    *functions = (Functions){0};
    for (int k = 0; k < MAX_KERNELS && recipe->skeleton->kernels[k]; k++)
        CU_TRY(cuModuleGetFunction, &functions->at[k], module, recipe->skeleton->kernels[k]);
    return recipe->functor ? examine_functor(recipe, functions) : NULL;
}

/* No lock is held while compiling. If two threads build one kernel, the later unloads its own. */
static Error *build(Gpu *gpu, const Recipe *recipe, const Key *key, Functions *functions) {
    char *source = write_source(recipe->signature, key->parts[0], gpu->machine.architecture);
    if (!source)
        return error_no_memory();
    CUmodule module;
    Error *error = load_module(source, recipe->functor, gpu->machine.architecture, &module);
    memory_free(source);
    TRY(error);
    error = find_functions(module, recipe, functions);
    lock_take(&gpu->lock);
    const Entry *known = look_up(gpu, key);
    if (!error && !known)
        error = insert(gpu, key, functions);
    lock_drop(&gpu->lock);
    if (known)
        *functions = known->functions;
    if (error || known)
        (void)CU(cuModuleUnload, module);
    return error;
}

static Error *find(Gpu *gpu, const Recipe *recipe, Key *key, Functions *functions) {
    for (int k = 0; k < KEY_PARTS; k++)
        key->hash ^= hash_bytes((uint64_t)k, key->parts[k], key->sizes[k]);
    lock_take(&gpu->lock);
    const Entry *entry = look_up(gpu, key);
    lock_drop(&gpu->lock);
    if (entry) {
        *functions = entry->functions;
        return NULL;
    }
    Scope scope;
    TRY(gpu_enter(gpu, true, &scope));
    return gpu_leave(&scope, build(gpu, recipe, key, functions));
}

Error *kernel_cache_find(Gpu *gpu, const Signature *signature, Functions *functions) {
    const SignatureHead *head = &signature->head;
    Key key = {{head, signature->steps, signature->addresses, signature->calls},
               {sizeof *head, head->step_count * sizeof(StepSignature),
                head->address_count * sizeof(AddressCode), head->call_count * sizeof(CallCode)},
               0};
    Recipe recipe = {signature, path_skeleton(&head->path),
                     head->call_count ? signature->routines[head->call_count - 1] : NULL};
    return find(gpu, &recipe, &key, functions);
}

Error *kernel_cache_find_text(Gpu *gpu, const char *text, const Skeleton *skeleton, const Routine *functor,
                              Functions *functions) {
    return find(gpu, &(Recipe){NULL, skeleton, functor}, &(Key){{text, "", "", ""}, {strlen(text) + 1}, 0},
                functions);
}
