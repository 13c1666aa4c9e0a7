/* Scans along an axis. A thread takes strips of neighbouring columns from end to end. If there are too few
 * for the threads, these first find the total of each span, and then take the spans apart. The bits are the
 * same either way. */
#include "base/float_mode.h"
#include "base/pool.h"
#include "cpu/loops.h"
#include "cpu/primitives.h"
#include "cpu/spans.h"
#include "scalar/arithmetic.h"
#include "scalar/functions.h"

enum {
    SPAN = 1 << 14,
    WIDEST = 512, /* columns in a strip; their running values stay in the first-level cache */
    NARROWEST = 32,
    SHARE = 1 << 16, /* elements that a thread claims at a time */
};
_Static_assert((int)SPAN >= SHORTEST_SCAN_SPAN, "the scratch must hold a value for each span");

/* One span of `width` columns. It counts in elements. */
typedef struct Strip {
    u64 start, rows, width;
    bool stores;
    const void *carry; /* the last results of the span before, or NULL */
    void *last;        /* takes this one's, unless it is NULL */
} Strip;

typedef void (*StripLoop)(const Scan *scan, const Strip *strip);

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-branch-clone): the arguments are types, and some
 * operations on bools are alike */

#define COMBINE_CASE(unused, op, Result, expression) \
    case op:                                         \
        return (Result)(expression);
#define COMBINE_PAIR_CASE(unused, op, Result, expression) \
    case op:                                              \
        return expression;

/* A scan of `Stored` elements that is computed in `Type`. */
#define STRIP_LOOP(Stored, StoredPart, stored_family, Type, Real, Unsigned, family, CASE)                 \
    ALWAYS_INLINE Type combine_##Stored(int op, Type a, Type b) {                                         \
        typedef Type T;                                                                                   \
        typedef Real P __attribute__((unused));                                                           \
        typedef Unsigned U __attribute__((unused));                                                       \
        switch (op) { family##_UPDATES(CASE, 0) default : return a; }                                     \
    }                                                                                                     \
    ALWAYS_INLINE void columns_##Stored(int op, const Scan scan, const Strip strip, u64 width, Type *own, \
                                        Type *last) {                                                     \
        const Type *carry = strip.carry;                                                                  \
        for (u64 k = 0; k < width; k++)                                                                   \
            memcpy(&last[k], carry ? (const void *)&carry[k] : scan.initial, sizeof(Type));               \
        for (u64 row = 0, at = strip.start; row < strip.rows; row++, at += scan.inner)                    \
            for (u64 k = 0; k < width; k++) {                                                             \
                Stored element = ((const Stored *)scan.in)[at + k];                                       \
                Type value = CONVERT(stored_family, family, Type, Real, element);                         \
                own[k] = value = row ? combine_##Stored(op, own[k], value) : value;                       \
                value = carry ? combine_##Stored(op, carry[k], value) : value;                            \
                Type result = scan.exclusive ? last[k] : value;                                           \
                if (strip.stores)                                                                         \
                    ((Stored *)scan.out)[at + k] =                                                        \
                        CONVERT(family, stored_family, Stored, StoredPart, result);                       \
                last[k] = value;                                                                          \
            }                                                                                             \
        if (strip.last)                                                                                   \
            memcpy(strip.last, last, width * sizeof(Type));                                               \
    }                                                                                                     \
    ALWAYS_INLINE void strip_by_##Stored(int op, const Scan *scan, const Strip *strip) {                  \
        Type own[WIDEST], last[WIDEST], own_alone, last_alone;                                            \
        if (strip->width == 1) /* its running value then stays in a register */                           \
            columns_##Stored(op, *scan, *strip, 1, &own_alone, &last_alone);                              \
        else                                                                                              \
            columns_##Stored(op, *scan, *strip, strip->width, own, last);                                 \
    }                                                                                                     \
    static void strip_##Stored(const Scan *scan, const Strip *strip) {                                    \
        if (scan->op == IXV_ADD)                                                                          \
            strip_by_##Stored(IXV_ADD, scan, strip);                                                      \
        else if (scan->op == IXV_MULTIPLY)                                                                \
            strip_by_##Stored(IXV_MULTIPLY, scan, strip);                                                 \
        else if (scan->op == IXV_MINIMUM)                                                                 \
            strip_by_##Stored(IXV_MINIMUM, scan, strip);                                                  \
        else                                                                                              \
            strip_by_##Stored(IXV_MAXIMUM, scan, strip);                                                  \
    }

#define LOOP_BOOL(T, P, U) STRIP_LOOP(T, P, BOOL, T, P, U, BOOL, COMBINE_CASE)
#define LOOP_SIGNED(T, P, U) STRIP_LOOP(T, P, SIGNED, T, P, U, SIGNED, COMBINE_CASE)
#define LOOP_UNSIGNED(T, P, U) STRIP_LOOP(T, P, UNSIGNED, T, P, U, UNSIGNED, COMBINE_CASE)
#define LOOP_HALF(T, P, U) STRIP_LOOP(T, P, HALF, f32, f32, U, REAL, COMBINE_CASE)
#define LOOP_BRAIN(T, P, U) STRIP_LOOP(T, P, BRAIN, f32, f32, U, REAL, COMBINE_CASE)
#define LOOP_REAL(T, P, U) STRIP_LOOP(T, P, REAL, T, P, U, REAL, COMBINE_CASE)
#define LOOP_COMPLEX(T, P, U) STRIP_LOOP(T, P, COMPLEX, T, P, U, COMPLEX, COMBINE_PAIR_CASE)
#define LOOP_OF(unused, dtype, Type, name, family, Real, Unsigned) LOOP_##family(Type, Real, Unsigned)
DTYPES(LOOP_OF, 0)

/* NOLINTEND(bugprone-macro-parentheses, bugprone-branch-clone) */

#define LOOP_ENTRY(unused, dtype, Type, name, family, Real, Unsigned) [dtype] = strip_##Type,
static const StripLoop strip_loops[DTYPE_LIMIT] = {DTYPES(LOOP_ENTRY, 0)};

typedef enum Stage { STAGE_WHOLE, STAGE_TOTALS, STAGE_SPANS } Stage;

/* An item is a strip, from end to end or for one span. */
typedef struct Scanning {
    Scan scan;
    Stage stage;
    u64 width, strips; /* side by side along the inner axis */
    u64 spans;
    u64 weight; /* an item's elements, at most */
} Scanning;

static u64 least_of(u64 a, u64 b) {
    return a < b ? a : b;
}

/* The scratch has a row of these for each span but the last. */
static char *last_result(const Scan *scan, u64 span, u64 column) {
    return scan->scratch +
           (span * scan->outer * scan->inner + column) * (u64)dtype_size(dtype_computed(scan->dtype));
}

size_t cpu_scan_scratch_size(const Scan *scan) {
    return (spans_of(scan->length, SPAN) - 1) * scan->outer * scan->inner *
           (u64)dtype_size(dtype_computed(scan->dtype));
}

static void run_strip(const Scanning *self, u64 outer, u64 inner, u64 span) {
    const Scan *scan = &self->scan;
    u64 column = outer * scan->inner + inner;
    bool stores = self->stage != STAGE_TOTALS, is_last = span + 1 == self->spans;
    Strip strip = {.start = (outer * scan->length + span * SPAN) * scan->inner + inner,
                   .rows = least_of(SPAN, scan->length - span * SPAN),
                   .width = least_of(self->width, scan->inner - inner),
                   .stores = stores,
                   .carry = span && stores ? last_result(scan, span - 1, column) : NULL,
                   .last = is_last || self->stage == STAGE_SPANS ? NULL : last_result(scan, span, column)};
    if (strip.stores || strip.last)
        strip_loops[scan->dtype](scan, &strip);
}

static void run_items(const void *job, u64 share, u64 begin, u64 end) {
    (void)share;
    const Scanning *self = job;
    u64 all = self->scan.outer * self->strips, item = begin / self->weight;
    u64 first = item / all, outer = item % all / self->strips, strip = item % self->strips;
    FloatMode mode = float_mode_reset();
    for (; begin < end; begin += self->weight) {
        run_strip(self, outer, strip * self->width, first);
        for (u64 span = 1; self->stage == STAGE_WHOLE && span < self->spans && !interrupt_poll(); span++)
            run_strip(self, outer, strip * self->width, span);
        strip = strip + 1 < self->strips ? strip + 1 : 0;
        outer += strip == 0;
        first += outer == self->scan.outer;
        outer = outer < self->scan.outer ? outer : 0;
    }
    float_mode_restore(mode);
}

static Error *run_stage(Scanning *self, Stage stage) {
    self->stage = stage;
    self->weight = self->width * (stage == STAGE_WHOLE ? self->scan.length : SPAN);
    u64 items = self->scan.outer * self->strips * (stage == STAGE_WHOLE ? 1 : self->spans);
    return for_each_span(run_items, self, items * self->weight, spans_of(SHARE, self->weight) * self->weight);
}

static void chain_totals(const Scanning *self) {
    const Scan *scan = &self->scan;
    ComputeLoop combine = loops_select()->compute[dtype_computed(scan->dtype)][scan->op];
    FloatMode mode = float_mode_reset();
    for (u64 span = 1; span + 1 < self->spans; span++)
        combine(last_result(scan, span, 0), last_result(scan, span - 1, 0), last_result(scan, span, 0),
                (int64_t)(scan->outer * scan->inner));
    float_mode_restore(mode);
}

static void widen(const void *job, u64 share, u64 begin, u64 end) {
    (void)share;
    const Scan *scan = job;
    loops_select()->convert[scan->in_dtype][scan->dtype](scan->out + begin * (u64)dtype_size(scan->dtype),
                                                         scan->in + begin * (u64)dtype_size(scan->in_dtype),
                                                         (int64_t)(end - begin));
}

Error *cpu_scan(Stream *stream, const Scan *scan) {
    (void)stream;
    Scanning self = {
        .scan = *scan, .width = least_of(scan->inner, WIDEST), .spans = spans_of(scan->length, SPAN)};
    if (scan->in_dtype != scan->dtype) {
        TRY(for_each_span(widen, scan, scan->outer * scan->length * scan->inner, SHARE));
        self.scan.in = scan->out;
    }
    u64 threads = (u64)pool_size();
    while (self.width >= 2ULL * NARROWEST && scan->outer * spans_of(scan->inner, self.width) < threads)
        self.width = (self.width + 1) / 2;
    self.strips = spans_of(scan->inner, self.width);
    if (self.spans <= 2 || 2 * scan->outer * self.strips > threads)
        return run_stage(&self, STAGE_WHOLE);
    TRY(run_stage(&self, STAGE_TOTALS));
    chain_totals(&self);
    return run_stage(&self, STAGE_SPANS);
}
