/* The NVRTC that IXVIEW_NVRTC names compiles each skeleton for sm_75, for the newest architecture that it
 * knows, and in turn for those between. This needs no GPU. */
#include <stdio.h>
#include <stdlib.h>

#include <criterion/criterion.h>

#include "array/expression.h"
#include "base/embedded.h"
#include "base/memory.h"
#include "cuda/nvrtc.h"
#include "cuda/primitives.h"
#include "gpu/plans.h"
#include "passes/arrange.h"
#include "passes/reduction.h"
#include "passes/strategy.h"

enum { OLDEST = 75, MAX_ARCHITECTURES = 64, LENGTH = 1000 };

TestSuite(compilers, .fini = release_nodes, .timeout = 3600);

static ixv_array *scattered(int32_t dtype) {
    return node_view(phantom_vector(dtype, LENGTH), phantom_vector(IXV_I64, LENGTH), 0);
}

static ixv_functor *functor_of(const char *source) {
    ixv_functor *functor;
    must(ixv_functor_create(source, "f", NULL, 0, 0, &functor));
    return (ixv_functor *)keep_node((ixv_array *)functor);
}

static char *update_by(Strategy wanted, int32_t dtype, int architecture) {
    asked = wanted;
    Plan *plan = plan_of(scattered(dtype), IXV_ADD, phantom_vector(dtype, LENGTH));
    char *source = source_of(plan, architecture);
    asked = STRATEGY_FASTEST;
    return source;
}

/* The atomics of bf16 are among the few things that differ between architectures. */
static char *plain_update(int architecture) {
    return update_by(STRATEGY_PLAIN, IXV_BF16, architecture);
}

static char *aggregated_update(int architecture) {
    return update_by(STRATEGY_AGGREGATED, IXV_COMPLEX128, architecture);
}

static char *binned_update(int architecture) {
    return update_by(STRATEGY_BINNED, IXV_F16, architecture);
}

static char *partitioned_update(int architecture) {
    return update_by(STRATEGY_PARTITIONED, IXV_F32, architecture);
}

static char *transposed_copy(int architecture) {
    ixv_array *transposed = phantom(IXV_F32, 2, (int64_t[]){64, 64}, (int64_t[]){1, 64}, 0);
    Plan *plan = plan_of(phantom_matrix(IXV_F32, 64, 64), 0, transposed);
    cr_assert(schedule_of(plan, architecture).tiled);
    return source_of(plan, architecture);
}

static char *ordered_update(int architecture) {
    return source_of(grouped_plan_of(scattered(IXV_F64), IXV_ADD, node_zero(IXV_F64), true), architecture);
}

static char *segmented_update(int architecture) {
    ixv_array *rows = node_view(phantom_matrix(IXV_F32, 9, 64), phantom_vector(IXV_I32, 70), 0);
    Plan *plan = grouped_plan_of(rows, IXV_ADD, phantom_matrix(IXV_F32, 70, 64), false);
    cr_assert_eq(schedule_of(plan, architecture).strategy, STRATEGY_GROUPED);
    return source_of(plan, architecture);
}

static char *functor_call(int architecture) {
    static Array call;
    ixv_array *data = phantom_vector(IXV_F32, LENGTH);
    ixv_functor *functor =
        functor_of("#include <math.h>\nvoid f(float *x) { if (*x < 0) fail(1); *x = sqrtf(*x); }");
    must(calling_describe(&call, functor, USE_CHANGE, IXV_F32, (Array *[]){data, NULL}));
    return source_of(plan_of(data, 0, &call), architecture);
}

static char *sum(int architecture) {
    static Plan plan;
    Shape result;
    ixv_array *data = phantom_matrix(IXV_F64, LENGTH, 1024);
    must(plan_lower_reduction(&(Statement){.src = data, .device = {IXV_CUDA, 0}}, &(Combiner){.op = IXV_ADD},
                              3, &plan, &result));
    plan.reduction.out = data->memory.data;
    plan_arrange(&plan);
    return source_of(&plan, architecture);
}

static char *fused_rows(int architecture) {
    return fused_source_of(FUSED_ROWS, architecture);
}

static char *fused_bins(int architecture) {
    return fused_source_of(FUSED_BINNED, architecture);
}

static char *fused_totals(int architecture) {
    return fused_source_of(FUSED_TOTALS, architecture);
}

static char *merge_sort(int architecture) {
    (void)architecture;
    Call less = call_describe(functor_of("bool f(double a, double b) { return a < b; }"), USE_VALUE, IXV_BOOL,
                              2, (uint8_t[]){IXV_F64, IXV_F64});
    return merge_source(&(MergeSort){.less = &less, .keys.size = 8, .value_size = 8});
}

static char *running_sum(int architecture) {
    (void)architecture;
    return scan_source(&(Scan){.in_dtype = IXV_F16, .dtype = IXV_F16, .op = IXV_ADD});
}

typedef struct Sample {
    const char *file;                  /* in kernels/ */
    char *(*source)(int architecture); /* NULL for a primitive, */
    Variant variant;                   /* which has this instead */
} Sample;

static const Sample samples[] = {
    {"map", .source = plain_update},
    {"map", .source = aggregated_update},
    {"map", .source = transposed_copy},
    {"binned", .source = binned_update},
    {"partitioned", .source = partitioned_update},
    {"ordered", .source = ordered_update},
    {"segmented", .source = segmented_update},
    {"visit", .source = functor_call},
    {"reduce", .source = sum},
    {"fused", .source = fused_rows},
    {"fused", .source = fused_bins},
    {"fused", .source = fused_totals},
    {"merge", .source = merge_sort},
    {"scan", .source = running_sum},
    {"search", .variant = {.key_size = 4, .floats = true}},
    {"radix", .variant = {.key_size = 4, .value_size = 4, .floats = true}},
    {"key_stats", .variant = {.key_size = 8}},
    {"leaders", .variant = {.key_size = 4}},
    {"bits", .variant = {.key_size = 4}},
    {"text", .variant = {.value_size = 4}},
    {.file = "compare"},
    {"move", .variant = {.value_size = 8}},
    {.file = "clear"},
    {.file = "mask"},
    {.file = "lookup"},
};
enum { SAMPLES = sizeof samples / sizeof *samples };

static bool is_file_of(const Sample *sample, const char *text) {
    char name[64];
    (void)snprintf(name, sizeof name, "cuda/kernels/%s.cuh", sample->file);
    return strstr(text, name);
}

static void compile(const Sample *sample, int architecture) {
    char *source = sample->source ? sample->source(architecture)
                                  : memory_copy_text(primitive_text(sample->file, sample->variant).text);
    cr_assert(is_file_of(sample, source), "this is not of the skeleton %s:\n%s", sample->file, source);
    void *cubin = NULL;
    size_t size = 0;
    ixv_error *error = nvrtc_compile(source, strstr(source, "prelude.h"), architecture, &cubin, &size);
    cr_expect(!error && size > 4 && !memcmp(cubin, "\177ELF", 4), "%s: %s", sample->file,
              ixv_error_message(error));
    ixv_release(error);
    memory_free(cubin);
    memory_free(source);
}

static AnyFunction find_in_nvrtc(const char *name) {
    const char *path = os_setting("IXVIEW_NVRTC"), *why = "IXVIEW_NVRTC is not set";
    void *library = path ? os_open_library(path, &why) : NULL;
    cr_assert(library, "%s", why);
    return os_find_function(library, name);
}

/* Those that NVRTC knows from OLDEST on, in rising order. Returns their number. */
static int list_architectures(int *architectures) {
    int known[MAX_ARCHITECTURES], count = 0, kept = 0;
    cr_assert_eq(((nvrtcResult(*)(int *))find_in_nvrtc("nvrtcGetNumSupportedArchs"))(&count), NVRTC_SUCCESS);
    cr_assert_leq(count, MAX_ARCHITECTURES);
    cr_assert_eq(((nvrtcResult(*)(int *))find_in_nvrtc("nvrtcGetSupportedArchs"))(known), NVRTC_SUCCESS);
    for (int k = 0; k < count; k++)
        if (known[k] >= OLDEST)
            architectures[kept++] = known[k];
    return kept;
}

Test(compilers, the_library_is_of_the_version_asked_for) {
    int major = 0, minor = 0;
    char version[32];
    cr_assert_eq(((nvrtcResult(*)(int *, int *))find_in_nvrtc("nvrtcVersion"))(&major, &minor),
                 NVRTC_SUCCESS);
    (void)snprintf(version, sizeof version, "%d.%d", major, minor);
    cr_assert_str_eq(version, getenv("IXVIEW_TEST_NVRTC"));
}

/* By a file that has a kernel of its own. */
static bool is_included(const char *name) {
    for (int file = 0; file < embedded_file_count; file++)
        if (strstr(embedded_files[file].text, "__global__") && strstr(embedded_files[file].text, name))
            return true;
    return false;
}

Test(compilers, each_file_with_a_kernel_has_a_sample) {
    for (int file = 0; file < embedded_file_count; file++) {
        bool covered =
            !strstr(embedded_files[file].text, "__global__") || is_included(embedded_files[file].name);
        for (int k = 0; k < SAMPLES; k++)
            covered |= is_file_of(&samples[k], embedded_files[file].name);
        cr_expect(covered, "%s has none", embedded_files[file].name);
    }
}

/* The driver may fuse a product and a sum in PTX, unless they name their rounding. */
Test(compilers, a_gpu_past_the_newest_gets_a_cubin_or_ptx_that_rounds_each_step) {
    static const char source[] = "extern \"C\" __global__ void f(float *x) { x[0] = x[1] * x[2] + x[3]; }";
    int architectures[MAX_ARCHITECTURES] = {0}, count = list_architectures(architectures);
    cr_assert_gt(count, 0);
    int newest = architectures[count - 1];
    void *cubin = NULL, *ptx = NULL;
    size_t size = 0;
    must(nvrtc_compile(source, false, newest + 1, &cubin, &size));
    cr_expect(size > 4 && !memcmp(cubin, "\177ELF", 4));
    must(nvrtc_compile(source, false, newest + 10, &ptx, &size));
    cr_assert_eq(strlen(ptx) + 1, size);
    cr_expect(strstr(ptx, "mul.rn.f32") && strstr(ptx, "add.rn.f32"), "%s", (char *)ptx);
    memory_free(cubin);
    memory_free(ptx);
}

Test(compilers, each_skeleton_compiles_from_the_oldest_architecture_to_the_newest) {
    int architectures[MAX_ARCHITECTURES] = {0}, count = list_architectures(architectures), compiled = 0;
    cr_assert(count > 2 && architectures[0] == OLDEST);
    bool full = os_switch("IXVIEW_TEST_FULL");
    for (int at = 0; at < count; at++)
        for (int k = 0; k < SAMPLES; k++)
            if (full || at == 0 || at == count - 1 || k == (at - 1) % SAMPLES) {
                compile(&samples[k], architectures[at]);
                compiled++;
            }
    printf("NVRTC %s: %d kernels over %d architectures, sm_%d to sm_%d\n", getenv("IXVIEW_TEST_NVRTC"),
           compiled, count, OLDEST, architectures[count - 1]);
}
