#include "cpu/fused.h"

#include "cpu/prefetch.h"
#include "cpu/update_loops.h"
#include "scalar/bounds.h"

typedef enum Job { ADD_SCALAR, ADD_DENSE, GATHER, JOB_LIMIT } Job;

#define DO_ADD_SCALAR(element, k) ((element) += scalar)
#define DO_ADD_DENSE(element, k) ((element) += dense[k])
#define DO_GATHER(element, k) (dense[k] = (element))

/* The list: each job, for these elements and indices. Integers are added as unsigned, so that they wrap. */
#define FOR_ELEMENTS(X, ...) \
    X(__VA_ARGS__, 0, f32) X(__VA_ARGS__, 1, f64) X(__VA_ARGS__, 2, u32) X(__VA_ARGS__, 3, u64)
#define FOR_INDICES(X, job) \
    FOR_ELEMENTS(X, job, 0, i32) FOR_ELEMENTS(X, job, 1, i64) FOR_ELEMENTS(X, job, 2, u32)
#define FUSED_UPDATES(X) FOR_INDICES(X, ADD_SCALAR) FOR_INDICES(X, ADD_DENSE)
#define FUSED_LOOPS(X) FUSED_UPDATES(X) FOR_INDICES(X, GATHER)

/* In a stretch whose ends lie close together, neighbours share a cache line, and a prefetch for each of them
 * costs more than it saves. There each GROUP makes one for its elements and one for the index itself. On an
 * EPYC, looking only 128 elements ahead is slower than not prefetching. */
enum { STRETCH = 1024, NEAR = 4 * STRETCH, GROUP = 8, ELEMENTS_AHEAD = 512, INDEX_AHEAD = 1024 };

static inline bool lie_close(u64 first, u64 last) {
    return last - first + NEAR <= 2 * NEAR;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define RUN_ONE(job)                         \
    do {                                     \
        u64 position = (u64)index[k] - base; \
        if (position >= extent)              \
            return k;                        \
        DO_##job(indexed[position], k);      \
        k++;                                 \
    } while (0)

/* A GROUP is written out, since GCC 12 ignores its unroll pragma on this loop. */
#define TWICE(statement) \
    statement;           \
    statement

#define RUN_GROUP(job)                                                       \
    do {                                                                     \
        prefetch(index, (u64)(k + INDEX_AHEAD) * sizeof *index);             \
        prefetch(indexed, (u64)index[k + ELEMENTS_AHEAD] * sizeof *indexed); \
        TWICE(TWICE(TWICE(RUN_ONE(job))));                                   \
    } while (0)

#define LOOP(job, index_slot, Index, element_slot, T)                                           \
    static int64_t job##_##Index##_##T(const Fused *fused, int64_t begin, int64_t end) {        \
        T *indexed = (T *)fused->indexed, *dense __attribute__((unused)) = (T *)fused->dense;   \
        const Index *index = (const Index *)fused->index;                                       \
        u64 base = fused->base, extent = fused->extent;                                         \
        T scalar;                                                                               \
        memcpy(&scalar, &fused->scalar, sizeof scalar);                                         \
        int64_t k = begin;                                                                      \
        while (k < end - PREFETCH_DISTANCE) {                                                   \
            int64_t stop = lesser(k + STRETCH, end - PREFETCH_DISTANCE);                        \
            if (lie_close((u64)index[k], (u64)index[stop]))                                     \
                for (int64_t last = lesser(stop - GROUP, end - 1 - ELEMENTS_AHEAD); k <= last;) \
                    RUN_GROUP(job);                                                             \
            while (k < stop) {                                                                  \
                prefetch(indexed, (u64)index[k + PREFETCH_DISTANCE] * sizeof(T));               \
                RUN_ONE(job);                                                                   \
            }                                                                                   \
        }                                                                                       \
        while (k < end)                                                                         \
            RUN_ONE(job);                                                                       \
        return end;                                                                             \
    }
FUSED_LOOPS(LOOP)

/* An owner picks its elements out of a batch with no branch, and prefetches each, then updates them. */
enum { BATCH = 1024 };

#define OWNED_LOOP(job, index_slot, Index, element_slot, T)                                      \
    static int64_t owned_##job##_##Index##_##T(const Fused *fused, int64_t begin, int64_t end) { \
        T *indexed = (T *)fused->indexed, *dense __attribute__((unused)) = (T *)fused->dense;    \
        const Index *index = (const Index *)fused->index;                                        \
        u64 base = fused->base, extent = fused->extent;                                          \
        u64 lowest = (u64)fused->owned.lowest, length = (u64)fused->owned.length;                \
        T scalar;                                                                                \
        memcpy(&scalar, &fused->scalar, sizeof scalar);                                          \
        u64 last = 0;                                                                            \
        int64_t picked[BATCH], k = begin;                                                        \
        for (bool good = true; good && k < end;) {                                               \
            int count = 0;                                                                       \
            for (int64_t stop = end - k < BATCH ? end : k + BATCH; k < stop; k++) {              \
                u64 position = (u64)index[k] - base;                                             \
                if (position >= extent) {                                                        \
                    good = false;                                                                \
                    break;                                                                       \
                }                                                                                \
                u64 owns = position - lowest < length;                                           \
                prefetch(indexed, (last = owns ? position : last) * sizeof(T));                  \
                picked[count] = k;                                                               \
                count += (int)owns;                                                              \
            }                                                                                    \
            for (int n = 0; n < count; n++)                                                      \
                DO_##job(indexed[(u64)index[picked[n]] - base], picked[n]);                      \
        }                                                                                        \
        return k;                                                                                \
    }
FUSED_UPDATES(OWNED_LOOP)
/* NOLINTEND(bugprone-macro-parentheses) */

#define ENTRY(job, index_slot, Index, element_slot, T) [job][index_slot][element_slot] = job##_##Index##_##T,
#define OWNED_ENTRY(job, index_slot, Index, element_slot, T) \
    [job][index_slot][element_slot] = owned_##job##_##Index##_##T,
static const FusedLoop fused_loops[JOB_LIMIT][3][4] = {FUSED_LOOPS(ENTRY)};
static const FusedLoop owned_loops[JOB_LIMIT][3][4] = {FUSED_UPDATES(OWNED_ENTRY)};

static char *first_element(const Address *address) {
    return address->data + address->start * dtype_size(address->dtype);
}

static bool is_dense(const Address *address) {
    return address->term_count == 0 && address->strides[0] == 1;
}

/* Whether step 1's register, alone, is the offset. */
static bool is_indexed(const Address *address) {
    return address->term_count == 1 && address->terms[0] == 1 && address->term_strides[0] == 1 &&
           address->strides[0] == 0;
}

/* Every loop here starts by loading a dense index and taking its position. */
static bool match_index(const Plan *plan, Fused *fused) {
    const StepCode *load = &plan->steps[0].code, *index = &plan->steps[1].code;
    if (load->kind != STEP_LOAD || !is_dense(&plan->addresses[load->address]) || index->kind != STEP_INDEX ||
        dtype_size(load->dtype) < 4)
        return false;
    fused->index = first_element(&plan->addresses[load->address]);
    fused->base = index->site.rule & INDEX_ONE_BASED;
    fused->extent = (u64)plan->steps[1].extent;
    return fused->extent > 0;
}

/* Matches the steps after the index's, and the store. */
static Job match_job(const Plan *plan, const Loops *loops, Fused *fused) {
    const Address *store = &plan->addresses[plan->stores[0].address];
    const Step *source = &plan->steps[2], *last = &plan->steps[plan->step_count - 1];
    if (plan->stores[0].value != plan->step_count - 1 || last->code.dtype != store->dtype)
        return JOB_LIMIT;
    bool adds = plan->stores[0].op == IXV_ADD && is_indexed(store);
    if (adds && source->code.kind == STEP_SCALAR && (last == source || last->code.kind == STEP_CONVERT)) {
        loops->convert[source->code.dtype][store->dtype](&fused->scalar, &source->value, 1);
        fused->indexed = first_element(store);
        return ADD_SCALAR;
    }
    if (last != source || source->code.kind != STEP_LOAD)
        return JOB_LIMIT;
    const Address *load = &plan->addresses[source->code.address];
    if (!(adds ? is_dense(load) : !plan->stores[0].op && is_dense(store) && is_indexed(load)))
        return JOB_LIMIT;
    fused->indexed = first_element(adds ? store : load);
    fused->dense = first_element(adds ? load : store);
    return adds ? ADD_DENSE : GATHER;
}

bool fused_find(const Plan *plan, const Loops *loops, Fused *fused) {
    *fused = (Fused){0};
    if (plan->loop.ndim != 1 || plan->store_count != 1 || plan->step_count < 3 || plan->step_count > 4)
        return false;
    int dtype = plan->stores[0].dtype, size = dtype_size(dtype);
    if (size < 4 || dtype_family(dtype) == FAMILY_COMPLEX || !match_index(plan, fused))
        return false;
    Job job = match_job(plan, loops, fused);
    if (job == JOB_LIMIT)
        return false;
    int index_dtype = plan->steps[0].code.dtype,
        index_slot = index_dtype == IXV_U32 ? 2 : index_dtype != IXV_I32;
    int element_slot = 2 * dtype_is_integer(dtype) + (size == 8);
    fused->run = fused_loops[job][index_slot][element_slot];
    fused->run_owned = owned_loops[job][index_slot][element_slot];
    return true;
}

void fused_restrict(Fused *fused, const Plan *plan, Span owned) {
    fused->run = fused->run_owned;
    fused->owned = (Span){owned.lowest - plan->addresses[plan->stores[0].address].start, owned.length};
}

void fused_redirect(Fused *fused, const Plan *plan, char *target) {
    fused->indexed =
        target + plan->addresses[plan->stores[0].address].start * dtype_size(plan->stores[0].dtype);
}
