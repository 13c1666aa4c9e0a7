/* The mock's modules and launches. A launch writes only the few words that the host goes on from. */
#include <stdlib.h>
#include <string.h>

#include "cuda/kernels/row_jobs.h"
#include "device/scan.h"
#include "mock_driver/objects.h"
#include "scalar/bounds.h"

enum { CUDA_ERROR_INVALID_IMAGE = 200, MAX_THREADS = 1024, MAX_SHARED_BYTES = 48 << 10 };

static bool runs_cubin(int architecture) {
    bool is_tegra = architecture == 87 || architecture == 101;
    return architecture == mock.architecture ||
           (!mock.needs_exact_cubins && !is_tegra && architecture / 10 == mock.architecture / 10 &&
            architecture < mock.architecture);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    BEGIN(NEEDS_NO_CAPTURE);
    int cubin = architecture_in(image, "sm_"), ptx = architecture_in(image, "compute_");
    if (!cubin && !ptx)
        return CUDA_ERROR_INVALID_IMAGE;
    if (cubin ? !runs_cubin(cubin) : ptx > mock.architecture)
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    *module = object_new(MODULE, image, strlen(image));
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule handle) {
    Object *module = object_of(handle, MODULE);
    if (module->graph && module->graph->live)
        misuse("a module that a graph uses is unloaded");
    object_end(module);
    return begin_call(__func__, NEEDS_NO_CAPTURE);
}

CUresult cuModuleGetFunction(CUfunction *out, CUmodule module, const char *name) {
    BEGIN(NEEDS_CONTEXT);
    Object *function = object_new(FUNCTION, name, strlen(name));
    function->module = object_of(module, MODULE);
    *out = (CUfunction)function;
    return CUDA_SUCCESS;
}

static Object *module_of(CUfunction function) {
    return object_of(object_of(function, FUNCTION)->module, MODULE);
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    (void)attribute;
    BEGIN(NEEDS_CONTEXT);
    module_of(function);
    *value = 0;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *blocks, int *threads, CUfunction function,
                                          CUoccupancyB2DSize shared_for, size_t shared_bytes, int limit) {
    (void)shared_for, (void)shared_bytes;
    BEGIN(NEEDS_CONTEXT);
    module_of(function);
    *blocks = 1;
    *threads = limit ? limit : MAX_THREADS;
    return CUDA_SUCCESS;
}

#define ON_DEVICE(Type, pointer) ((Type *)device_bytes((uintptr_t)(pointer), sizeof(Type)))

static void fake_fault(const Launch *launch) {
    Record *record = ON_DEVICE(Record, launch->record);
    record->gate = launch->pass.serial << 8 | 1;
    record->count = 1;
    record->pass = launch->pass;
    record->culprit = (Culprit){.value = FAKE_BAD_INDEX,
                                .extent = 1,
                                .site = {.kind = FAULT_BOUNDS, .rule = INDEX_SIGNED, .ndim = 1}};
    *launch->signal = 1;
    mock.faults = false;
}

/* Values of fixed width are left on the device, for the host to fetch. Structs are valid, and all others
 * null. */
static void fake_lookups(const LookupJob *job) {
    for (u32 k = 0; k < job->count; k++) {
        const Part *values = &job->lookups[k].values;
        *(Found *)(job->slots + k * job->slot_size) =
            values->kind == PART_FIXED
                ? (Found){values->in + job->row * values->width, values->width, job->row, FOUND_VALUE, false}
                : (Found){.row = job->row, .finding = values->kind == PART_NONE ? FOUND_VALUE : FOUND_NULL};
    }
}

static void fake_results(const char *kernel, const void *parameter) {
    const Scan *scan = parameter;
    if (!strcmp(kernel, "ixview_scan_spans") && scan->exclusive) /* of counts, whose total is last */
        *ON_DEVICE(u64, (u64 *)scan->out + scan->length - 1) = FAKE_ROWS;
    else if (!strcmp(kernel, "ixview_tally_bits") || !strcmp(kernel, "ixview_tally_text"))
        *ON_DEVICE(u64, ((const PartJob *)parameter)->total) = FAKE_ROWS;
    else if (!strcmp(kernel, "ixview_key_stats")) /* the keys that take the most work to prepare */
        *ON_DEVICE(KeyStats, ((const KeyStatsJob *)parameter)->stats) =
            (KeyStats){.descends = 1, .uneven = 1, .longest = FAKE_ROWS};
    else if (!strcmp(kernel, "ixview_look_up"))
        fake_lookups(parameter);
    else if (!strcmp(kernel, "ixview_map") && mock.faults)
        fake_fault(parameter);
}

static long defined_as(const char *source, const char *definition) {
    const char *found = strstr(source, definition);
    return found ? strtol(found + strlen(definition), NULL, 10) : 0;
}

/* The source of a generated kernel says how many words follow the head of its parameter. Past those of the
 * grid and the sink, which need not all be set, any address must be of live memory, and stay so while a graph
 * has it. */
static void use_memory(const char *kernel, const char *source, const Launch *launch, Object *graph) {
    const u64 *words = (const u64 *)(launch + 1);
    long first =
        GRID_WORDS(defined_as(source, "#define RANK ")) + (strcmp(kernel, "ixview_map") != 0 ? JOB_WORDS : 0);
    for (long k = defined_as(source, "#define WORDS "); k-- > first;) {
        Object *memory = memory_at(words[k]);
        if (memory && !memory->live)
            misuse("a kernel is given memory that was freed");
        if (memory && graph)
            memory->graph = graph;
    }
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra) {
    BEGIN(NEEDS_CONTEXT);
    Object *module = module_of(function), *graph = capture_of(stream);
    const char *kernel = object_of(function, FUNCTION)->bytes;
    unsigned threads = block_x * block_y * block_z;
    if (!grid_x || !grid_y || !grid_z || !threads || threads > MAX_THREADS ||
        shared_bytes > MAX_SHARED_BYTES || extra)
        misuse("%s is launched with %u blocks of %u threads, and %u shared bytes", kernel, grid_x, threads,
               shared_bytes);
    use_memory(kernel, module->bytes, parameters[0], graph);
    mock.launches++;
    if (graph)
        module->graph = graph;
    else
        fake_results(kernel, parameters[0]);
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters,
                          void **extra) {
    const unsigned *grid = config->grid, *block = config->block;
    if (config->attribute_count && mock.architecture < 90)
        misuse("a launch overlaps the one before it on compute capability %d", mock.architecture);
    return cuLaunchKernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                          config->shared_bytes, config->stream, parameters, extra);
}
