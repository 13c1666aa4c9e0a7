#include "cpu/native.h"

#include "base/memory.h"
#include "codegen/c_source.h"
#include "cpu/compiled.h"

enum {
    MIN_WORK = 1 << 12, /* steps times elements; less is interpreted in the time that finding code takes */
    OVERHEAD = 32,      /* the elements that a step's own overhead is worth */
    MAX_COMPILED_STEPS = 4096,
};

/* In seconds, measured with GCC 12. */
static const double LOAD_TIME = 1e-3, COMPILE_TIME = 50e-3, COMPILE_TIME_FOR_EACH_STEP = 0.4e-3,
                    LEAST_TIME_FOR_EACH_STEP = 0.1e-9;

typedef enum Progress { UNTRIED, NOT_ON_DISK, SETTLED } Progress;

/* What is known of one signature. */
typedef struct Tally {
    Code code;
    atomic_int progress; /* whoever raises it does the loading or compiling */
    atomic_uint_least64_t nanoseconds;
    void *library;
    size_t room_bytes;
    _Atomic BlockRun run;
} Tally;

/* One plan's signature and words, which serve as its memo. */
typedef struct Described {
    Handle handle;
    Tally *tally;
    bool avx2;
    Signature signature;
    u64 words[];
} Described;

static CodeCache tallies; /* under LOCK_COMPILED */

/* Contraction would round differently from the interpreter. */
#define OPTIONS                                                                                            \
    "-std=gnu11", "-O2", "-ftree-vectorize", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math", \
        "-funswitch-loops", "-fno-strict-aliasing", "-fwrapv", "-fvisibility=hidden", "-w", "-Wl,-z,defs", \
        "-lm"

static const char *const portable_options[] = {OPTIONS, NULL}, *const avx2_options[] = {OPTIONS, "-mavx2",
                                                                                        NULL};

static void destroy(Handle *handle) {
    if (((Tally *)handle)->library)
        os_close_library(((Tally *)handle)->library);
    memory_free(handle);
}

/* Only the interpreter unpacks bits in bulk. A compiled loop would take them one by one, and not be
 * vectorised. */
static bool unpacks_bits(const Plan *plan) {
    for (int k = 0; k < plan->step_count; k++)
        if (plan->steps[k].code.kind == STEP_BIT)
            return true;
    return false;
}

/* The interpreter has one loop for a lone operation on dense arrays, too. */
static bool gains(const Plan *plan) {
    int operations = 0;
    for (const Step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        operations += step->varies && step->code.kind != STEP_LOAD;
    return operations > 1 || plan_is_indexed(plan) || plan->fused || (operations && plan->loop.ndim > 1);
}

static Tally *find_tally(const Signature *signature, bool avx2) {
    CodeKey key = signature_key(signature);
    key.parts[KEY_PARTS - 1] = &avx2; /* in place of the calls, of which there are none */
    key.sizes[KEY_PARTS - 1] = sizeof avx2;
    code_key_hash(&key);
    lock_take(os_lock(LOCK_COMPILED));
    Code *code = code_cache_find(&tallies, &key), *evicted = NULL;
    if (!code && (code = code_new(&key, sizeof(Tally), 0, destroy)))
        evicted = code_cache_add(&tallies, &key, code);
    lock_drop(os_lock(LOCK_COMPILED));
    code_release(evicted);
    return (Tally *)code;
}

static void load(Tally *tally, const Signature *signature, bool avx2, bool compiles) {
    const char *const *options = avx2 ? avx2_options : portable_options;
    Text text = {0};
    compiled_write_key(options, &text);
    c_source_write(signature, &text);
    char *source = text_finish(&text);
    void *library = NULL;
    size_t size;
    Error *error =
        source ? compiled_load(source, "a plan", options, compiles, &library, &size) : error_no_memory();
    memory_free(source);
    if (error)
        os_log("a plan stays interpreted: %s", error->message);
    handle_release(error);
    if (!library)
        return;
    lock_take(os_lock(LOCK_COMPILED));
    bool is_first = !tally->library;
    tally->library = is_first ? library : tally->library;
    lock_drop(os_lock(LOCK_COMPILED));
    if (!is_first) {
        os_close_library(library);
        return;
    }
    tally->progress = SETTLED;
    tally->room_bytes = (size_t)((i64(*)(void))os_find_function(library, "ixv_room"))();
    tally->run = (BlockRun)os_find_function(library, "ixv_run");
}

static bool advance(Tally *tally, Progress to) {
    int seen = tally->progress;
    return seen < (int)to && atomic_compare_exchange_strong(&tally->progress, &seen, to);
}

static void forget(Handle *handle) {
    handle_release(((Described *)handle)->tally);
    memory_free(handle);
}

/* A row of a few vectors takes half as long with no code for its ends. Other such lengths share their code,
 * and a transposed plan's tiles may cut them. */
static bool is_compiled_in(const Plan *plan, int64_t columns) {
    return columns <= MAX_UNROLLED_COLUMNS || ((columns == 16 || columns == 32) && !plan->transposed);
}

/* Gives a new reference, or NULL. */
static Described *describe(const Plan *plan, Pacing pacing, bool avx2) {
    int64_t columns = plan->loop.sizes[plan->loop.ndim - 1];
    bool has_whole_rows = plan->loop.ndim > 1 && plan_key_axis(plan) != plan->loop.ndim - 1;
    pacing.columns = has_whole_rows && is_compiled_in(plan, columns) ? (uint8_t)columns : 0;
    Described *self = plan->memo ? (Described *)*plan->memo : NULL;
    if (self && self->avx2 == avx2 && self->signature.head.pacing.defers == pacing.defers) {
        handle_retain(self);
        return self;
    }
    size_t words = MOST_WORDS((size_t)plan->step_count, (size_t)plan->address_count);
    self = memory_allocate(sizeof *self + words * sizeof(u64) +
                           (size_t)plan->step_count * sizeof(StepSignature) +
                           (size_t)plan->address_count * sizeof(AddressCode));
    if (!self)
        return NULL;
    handle_init(&self->handle, HANDLE_MEMO, forget);
    Signature *signature = &self->signature;
    signature->steps = (StepSignature *)(self->words + words);
    signature->addresses = (AddressCode *)(signature->steps + plan->step_count);
    signature_describe(plan, 0, signature, self->words);
    signature->head.pacing = pacing;
    self->avx2 = avx2;
    if (!(self->tally = find_tally(signature, avx2))) {
        memory_free(self);
        return NULL;
    }
    plan_remember(plan, &self->handle);
    return self;
}

void native_begin(Native *native, const Stream *stream, const Plan *plan, Pacing pacing, bool avx2) {
    int64_t work = (shape_count(&plan->loop) + OVERHEAD) * plan->step_count;
    bool always = stream->compiling == COMPILE_ALWAYS;
    if ((work < MIN_WORK && !always && !plan->memo) || stream->compiling == COMPILE_NEVER ||
        plan->call_count || plan->stores[0].packs || plan->step_count > MAX_COMPILED_STEPS ||
        unpacks_bits(plan) || !(always || gains(plan)) || !(native->described = describe(plan, pacing, avx2)))
        return;
    const Signature *signature = &native->described->signature;
    Tally *tally = native->described->tally;
    double time = 1e-9 * (double)tally->nanoseconds + LEAST_TIME_FOR_EACH_STEP * (double)work;
    if ((always || time >= COMPILE_TIME + COMPILE_TIME_FOR_EACH_STEP * plan->step_count) &&
        advance(tally, SETTLED))
        load(tally, signature, avx2, true);
    else if (time >= LOAD_TIME && advance(tally, NOT_ON_DISK))
        load(tally, signature, avx2, false);
    if (!(native->run = tally->run)) {
        native->started = os_now();
        return;
    }
    native->room_bytes = (tally->room_bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    native->words = native->described->words;
    native->word_count = signature->head.word_count;
}

void native_end(Native *native) {
    if (native->described && !native->run)
        native->described->tally->nanoseconds += (uint64_t)(1e9 * (os_now() - native->started));
    handle_release(native->described);
}

void native_rebase(const Native *native, const Plan *copy, u64 *words) {
    const AddressCode *addresses = native->described->signature.addresses;
    memcpy(words, native->words, (size_t)native->word_count * sizeof *words);
    for (int k = 0; k < copy->address_count; k++)
        if (addresses[k].leader == k)
            words[addresses[k].word] = signature_origin(&copy->addresses[k]);
}
