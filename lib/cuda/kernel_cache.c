#include "cuda/kernel_cache.h"

#include <inttypes.h>

#include "base/disk_cache.h"
#include "base/embedded.h"
#include "base/hash.h"
#include "base/memory.h"
#include "codegen/source.h"
#include "cuda/nvrtc.h"

enum { LIBRARY_FRAME = 48 }; /* bytes of local memory; sin alone takes 40, and spills nothing */

/* The bytes of a kernel's parameters, until CUDA 12.1 and since. */
enum { FIRST_PARAMETER_LIMIT = 4096, PARAMETER_LIMIT = 32764 };

/* Its key is the parts of a signature that are in use, or the text of a primitive. */
typedef struct Module {
    Code code;
    Gpu *gpu;
    CUmodule module;
    Functions functions;
    struct Module *next_unused;
} Module;

/* Unloading may wait for the device, which a release must not, so that is left to the next build. */
static void retire(Handle *handle) {
    Module *module = (Module *)handle;
    module->next_unused = module->gpu->unused_modules;
    while (!atomic_compare_exchange_weak(&module->gpu->unused_modules, &module->next_unused, module))
        continue;
}

static void unload_unused(Gpu *gpu) {
    for (Module *module = atomic_exchange(&gpu->unused_modules, NULL), *next; module; module = next) {
        next = module->next_unused;
        (void)CU(cuModuleUnload, module->module);
        memory_free(module);
    }
}

/* The generated text, under a comment with all else that the code depends on, so that it is also the key on
 * disk. NVRTC's version is left out: learning it would mean loading NVRTC, which takes longer than all the
 * rest. So the key has the GPU's architecture, and the entry whatever cubin or PTX the driver took for it. */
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

/* What is needed to build a kernel that is not there. */
typedef struct Recipe {
    const Signature *signature; /* NULL if the key is the whole source */
    const Skeleton *skeleton;
    const Routine *functor; /* the last in it, or NULL */
} Recipe;

/* Those of a fixed text are always few. */
static size_t parameter_bytes(const Recipe *recipe) {
    return recipe->signature ? sizeof(Launch) + recipe->signature->head.word_count * sizeof(u64) : 0;
}

static Error *refuse_parameters(size_t bytes, int limit, const char *reason) {
    return error_new(IXV_ERROR_LIMIT,
                     "this operation needs %zu bytes of kernel parameters, and at most %d are possible%s. "
                     "Split it, or give its functors less state.",
                     bytes, limit, reason);
}

static Error *check_driver_limit(size_t bytes) {
    if (bytes > FIRST_PARAMETER_LIMIT && driver.version < 12010)
        return refuse_parameters(bytes, FIRST_PARAMETER_LIMIT, ", because the driver is for CUDA 12.0");
    return bytes > PARAMETER_LIMIT ? refuse_parameters(bytes, PARAMETER_LIMIT, "") : NULL;
}

static Error *check_compiler_limit(size_t bytes) {
    int version;
    if (bytes <= FIRST_PARAMETER_LIMIT)
        return NULL;
    TRY(nvrtc_version(&version));
    return version < 1201
               ? refuse_parameters(bytes, FIRST_PARAMETER_LIMIT, ", because NVRTC is of version 12.0")
               : NULL;
}

/* NVRTC may not know the GPU, and then only the driver can say whether a relative's cubin will do. */
static Error *compile_module(const char *source, bool has_functors, int architecture, CUmodule *module,
                             size_t *size) {
    CUresult result = CUDA_ERROR_NO_BINARY_FOR_GPU;
    for (int as_ptx = 0; as_ptx < 2 && result == CUDA_ERROR_NO_BINARY_FOR_GPU; as_ptx++) {
        void *code;
        double start = os_now();
        TRY((as_ptx ? nvrtc_compile_ptx : nvrtc_compile)(source, has_functors, architecture, &code, size));
        os_log("compiled in %.0f ms:\n%s", 1e3 * (os_now() - start), source);
        result = CU(cuModuleLoadData, module, code);
        if (result == CUDA_SUCCESS)
            disk_cache_store(source, code, *size);
        memory_free(code);
    }
    return driver_error(result, "cuModuleLoadData");
}

static Error *load_module(const char *source, const Recipe *recipe, int architecture, CUmodule *module,
                          size_t *size) {
    TRY(check_driver_limit(parameter_bytes(recipe)));
    void *code = disk_cache_load(source, size);
    /* A driver may refuse what a newer NVRTC left here. */
    bool loaded = code && CU(cuModuleLoadData, module, code) == CUDA_SUCCESS;
    memory_free(code);
    if (loaded) {
        os_log("loaded from the disk cache:\n%s", source);
        return NULL;
    }
    TRY(check_compiler_limit(parameter_bytes(recipe)));
    return compile_module(source, recipe->functor, architecture, module, size);
}

/* Blocks larger than ours keep no more threads resident, and wait longer for their slowest warp. */
static Error *examine_functor(const Recipe *recipe, Functions *functions) {
    int blocks, most = 0;
    CU_TRY(cuOccupancyMaxPotentialBlockSize, &blocks, &functions->block_size, functions->at[0], NULL, 0,
           BLOCK_THREADS);
    for (int k = 0, bytes = 0; k < MAX_KERNELS && functions->at[k]; k++) {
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

/* No lock is held while compiling. If two threads build one kernel, the cache keeps the first's. */
static Error *build(const CudaStream *self, const Recipe *recipe, const CodeKey *key, Code **out) {
    Gpu *gpu = self->gpu;
    char *source = write_source(recipe->signature, key->parts[0], gpu->machine.architecture);
    if (!source)
        return error_no_memory();
    if (!self->graph)
        unload_unused(gpu);
    CUmodule loaded = NULL;
    size_t size = 0;
    Error *error = load_module(source, recipe, gpu->machine.architecture, &loaded, &size);
    memory_free(source);
    TRY(error);
    Module *module = (Module *)code_new(key, sizeof *module, size, retire);
    error = module ? find_functions(loaded, recipe, &module->functions) : error_no_memory();
    if (error) {
        (void)CU(cuModuleUnload, loaded);
        memory_free(module);
        return error;
    }
    module->gpu = gpu;
    module->module = loaded;
    lock_take(&gpu->lock);
    Code *evicted = code_cache_add(&gpu->kernels, key, *out = &module->code);
    lock_drop(&gpu->lock);
    code_release(evicted);
    return NULL;
}

/* Gives a new reference. */
static Error *obtain(const CudaStream *self, const Recipe *recipe, CodeKey *key, Code **code) {
    code_key_hash(key);
    lock_take(&self->gpu->lock);
    *code = code_cache_find(&self->gpu->kernels, key);
    lock_drop(&self->gpu->lock);
    if (*code)
        return NULL;
    Scope scope;
    TRY(gpu_enter(self->gpu, true, &scope));
    Error *error = build(self, recipe, key, code);
    gpu_leave(&scope, NULL);
    return error;
}

static Error *find(const CudaStream *self, const Recipe *recipe, CodeKey *key, Functions *functions) {
    Code *code;
    TRY(obtain(self, recipe, key, &code));
    *functions = ((Module *)code)->functions;
    functions->code = code;
    return self->stream.keep_code(self->stream.keeper, code);
}

static Recipe recipe_of(const Signature *signature) {
    const SignatureHead *head = &signature->head;
    return (Recipe){signature, schedule_skeleton(&head->schedule),
                    head->call_count ? signature->routines[head->call_count - 1] : NULL};
}

Error *kernel_cache_find(const CudaStream *self, const Signature *signature, Functions *functions) {
    CodeKey key = signature_key(signature);
    Recipe recipe = recipe_of(signature);
    return find(self, &recipe, &key, functions);
}

Error *kernel_cache_fill(const CudaStream *self, const Signature *signature) {
    CodeKey key = signature_key(signature);
    Recipe recipe = recipe_of(signature);
    Code *code;
    TRY(obtain(self, &recipe, &key, &code));
    handle_release(code);
    return NULL;
}

Error *kernel_cache_find_text(const CudaStream *self, const char *text, const Skeleton *skeleton,
                              const Routine *functor, Functions *functions) {
    return find(self, &(Recipe){NULL, skeleton, functor}, &(CodeKey){{text}, {strlen(text) + 1}, 0},
                functions);
}
