#include "cpu/cpu.h"

#include "base/float_mode.h"
#include "base/memory.h"
#include "base/os.h"
#include "cpu/primitives.h"
#include "cpu/reduce.h"
#include "cpu/sweep.h"

typedef struct CpuStream {
    Stream stream;
    const Loops *loops;
    uint32_t faulted;
    u64 gate; /* the serial of the last pass that faulted */
    Fault fault;
} CpuStream;

static const Machine machine = {.cache_bytes = 2 << 20};

static Error *count_devices(int32_t *count) {
    *count = 1;
    return NULL;
}

static Error *name_device(int32_t id, const char **name) {
    if (id != 0)
        return error_new(IXV_ERROR_DEVICE, "the CPU's device id is 0, not %d", id);
    *name = "CPU";
    return NULL;
}

static Compiling read_compiling(void) {
    const char *setting = os_setting("IXVIEW_COMPILE");
    if (setting && !strcmp(setting, "always"))
        return COMPILE_ALWAYS;
    if (setting && !strcmp(setting, "never"))
        return COMPILE_NEVER;
    if (setting)
        os_log("IXVIEW_COMPILE is \"%s\", which is neither always nor never: ignored", setting);
    return COMPILE_WHEN_IT_PAYS;
}

static Error *open_stream(int32_t id, void *handle, Stream **out) {
    const char *name;
    TRY(name_device(id, &name));
    if (handle)
        return error_new(IXV_ERROR_ARGUMENT, "a CPU queue has no stream, so `stream` must be NULL, not %p",
                         handle);
    CpuStream *self = memory_zeroed(sizeof *self);
    if (!self)
        return error_no_memory();
    self->stream = (Stream){.backend = &cpu_backend,
                            .device = {IXV_CPU, 0},
                            .machine = &machine,
                            .faulted = &self->faulted,
                            .fault_flag = &self->faulted};
    self->stream.compiling = read_compiling();
    self->loops = loops_select();
    *out = &self->stream;
    return NULL;
}

static void close_stream(Stream *stream) {
    memory_free(stream);
}

static Error *read_fault(Stream *stream, Fault *fault) {
    *fault = ((CpuStream *)stream)->fault;
    return NULL;
}

static Error *clear_fault(Stream *stream) {
    __atomic_store_n(&((CpuStream *)stream)->faulted, 0, __ATOMIC_RELEASE);
    return NULL;
}

static Error *enter(Stream *stream, uint64_t *capture) {
    (void)stream;
    *capture = 0;
    return NULL;
}

static void leave(Stream *stream) {
    (void)stream;
}

static Error *allocate(Stream *stream, size_t size, Purpose purpose, Buffer **out) {
    (void)stream;
    (void)purpose;
    return buffer_allocate(size, out);
}

static Error *load_call(Stream *stream, Call *call) {
    if (call_is_host(call))
        return NULL;
    Compiled *compiled;
    TRY(compiled_find(call, ((CpuStream *)stream)->loops != &loops_portable, &compiled));
    call->loaded = compiled;
    return stream->keep_code(stream->keeper, &compiled->code);
}

/* Whether an earlier fault drops the pass, which is then counted. */
static bool drops(CpuStream *self, const Pass *pass) {
    bool dropped = stream_faulted(&self->stream) && self->gate != pass->serial && self->gate >= pass->since;
    self->fault.dropped += dropped && pass->counts;
    return dropped;
}

static void record(CpuStream *self, const Pass *pass, const Faults *faults, int64_t weight) {
    if (!faults->count)
        return;
    if (!stream_faulted(&self->stream))
        self->fault = (Fault){.pass = *pass, .culprit = faults->culprit};
    *(self->fault.pass.serial == pass->serial ? &self->fault.count : &self->fault.later_count) +=
        faults->count * (u64)weight;
    self->gate = pass->serial;
    __atomic_store_n(&self->faulted, 1, __ATOMIC_RELEASE);
    if (pass->trap)
        os_trap();
}

static void zero_result(const Plan *plan) {
    if (plan->fused || (plan->reduction.out && plan->reduction.into_existing))
        return;
    int64_t size = dtype_size(plan->reduction.out ? plan->reduction.dtype : plan->stores[0].dtype);
    if (plan->reduction.out)
        memset(plan->reduction.out, 0, (size_t)(plan_count_results(plan) * size));
    else if (plan->stores[0].packs)
        memset(plan->addresses[plan->stores[0].address].data, 0,
               (size_t)divide_up(plan->loop.sizes[0], 32) * 4);
    else if (plan->stores[0].zeroes)
        memset(plan->addresses[plan->stores[0].address].data, 0, (size_t)(shape_count(&plan->loop) * size));
}

static Error *run(Stream *stream, const Plan *plan, const Pass *pass) {
    CpuStream *self = (CpuStream *)stream;
    if (drops(self, pass)) {
        zero_result(plan);
        return NULL;
    }
    Faults faults = {0};
    FloatMode mode = float_mode_reset();
    Error *error = (plan->reduction.out ? reduce_plan : sweep_plan)(stream, plan, self->loops, &faults);
    float_mode_restore(mode);
    record(self, pass, &faults, plan->weight);
    return error;
}

static Error *run_merge_sort(Stream *stream, const MergeSort *sort, const Pass *pass) {
    CpuStream *self = (CpuStream *)stream;
    if (drops(self, pass))
        return NULL;
    Faults faults;
    FloatMode mode = float_mode_reset();
    Error *error = merge_sort(sort, &faults);
    float_mode_restore(mode);
    record(self, pass, &faults, 1);
    return error;
}

static Error *clear_if_faulted(Stream *stream, char *data, size_t size, const Pass *pass) {
    if (drops((CpuStream *)stream, pass))
        memset(data, 0, size);
    return NULL;
}

static Error *move_rows(Stream *stream, const Selection *selection, const Part *parts, int64_t count,
                        const Pass *pass) {
    return drops((CpuStream *)stream, pass) ? NULL : cpu_move_rows(selection, parts, count);
}

static Error *count_rows(Stream *stream, const RowCount *job, const Pass *pass) {
    CpuStream *self = (CpuStream *)stream;
    Faults faults = {0};
    *job->out = 0;
    if (!drops(self, pass))
        faults.count = row_count_write(job, &faults.culprit);
    record(self, pass, &faults, 1);
    return NULL;
}

static Error *download(Stream *stream, void *host, const void *data, size_t size) {
    return stream_faulted(stream) ? NULL : cpu_move_bytes(host, data, size);
}

const Backend cpu_backend = {
    .count_devices = count_devices,
    .name_device = name_device,
    .open = open_stream,
    .close = close_stream,
    .read_fault = read_fault,
    .clear_fault = clear_fault,
    .enter = enter,
    .leave = leave,
    .memory = {.allocate = allocate, .zero = cpu_zero, .download = download},
    .plans = {.load_call = load_call, .run = run},
    .keys = {.count_spans = cpu_count_spans,
             .count_digits = cpu_count_digits,
             .move_digits = cpu_move_digits,
             .describe = cpu_describe_keys,
             .find_leaders = cpu_find_leaders,
             .merge_sort = run_merge_sort,
             .search = cpu_search,
             .scan_scratch_size = cpu_scan_scratch_size,
             .scan = cpu_scan,
             .clear_if_faulted = clear_if_faulted},
    .rows = {.pack_mask = cpu_pack_mask,
             .tally = cpu_tally,
             .move = move_rows,
             .count = count_rows,
             .compare = cpu_compare},
};
