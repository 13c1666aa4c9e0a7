/* An operation as data: for each element of a loop, a graph of steps and then a list of stores.
 *
 * Step k computes one value, called register k, from earlier registers, which any number of steps may read.
 * A test is a step that can fail; each has a bit. A step whose `needs` has the bit of a test that failed
 * touches no memory and cannot fail itself. A store is made only if none of the tests that it obeys failed,
 * and the element is a fault if one in `faulting` did. Bits rise in the order in which ties between faults
 * are settled: the destination's first, then the operands' from left to right. */
#ifndef IR_PLAN_H
#define IR_PLAN_H

#include "ir/call.h"
#include "scalar/fault.h"

enum {
    MAX_STEPS = 4 * IXV_MAX_NODES,
    FEW_STEPS = 64,   /* need no allocation */
    SPARE_STEPS = 16, /* that a lowered plan has room for, and a pass may add */
    MAX_FUSED_STORES = 64,
    MAX_STORES = 2 * MAX_FUSED_STORES, /* once they are spilled */
    MAX_ADDRESSES = 250,
    FEW_ADDRESSES = 32, /* need no allocation */
    MAX_FUSED = 32,     /* statements in one plan */
    MAX_TESTS = 32,
    MAX_PREPARED_SOURCES = 4,
    MAX_TERMS = MAX_AXES,
    NO_ADDRESS = MAX_ADDRESSES,
};

/* The most elements in one operation: one GPU grid holds them. */
#define MAX_LOOP ((int64_t)1 << 40)

/* start + the sum of strides * the loop's coordinates + the sum of term_strides * the registers in `terms`.
 * It counts elements of `dtype` from `data`, or if dtype is 0 it is a plain number. */
typedef struct Address {
    int dtype;
    char *data;          /* on the queue's device; NULL until host memory or a snapshot has been put there */
    const Array *memory; /* the caller's array, if it is one */
    int64_t start;
    int64_t strides[MAX_AXES];
    int term_count;
    uint16_t terms[MAX_TERMS];
    int64_t term_strides[MAX_TERMS];
} Address;

typedef enum StepKind {
    STEP_SCALAR, /* `value` */
    STEP_LOAD,   /* the element at `address` */
    STEP_INDEX,  /* the position on an axis of `extent` that an operand selects; `address` is its own place */
    STEP_NUMBER, /* `address`, which is below `extent` */
    STEP_COORDINATE, /* address / divisor % extent */
    STEP_BIT, /* number `address` of `bits`, which nothing writes; only on the CPU, which unpacks them in bulk
               */
    STEP_GUARD, /* the operand, or 1 if it would raise the fault in `site` */
    STEP_CONVERT,
    STEP_REINTERPRET, /* the operand's bits, as a type of the same size */
    STEP_COMPUTE,     /* `op` of one operand, given twice, or two; both have one type */
    STEP_SELECT,      /* the second operand if the first, else the third */
    STEP_CALL,        /* of call number `op`, with the operands */
    STEP_CHANGE, /* likewise with the element at `address`, which it stores to itself, one repeat at a time */
} StepKind;

/* What a compiled kernel depends on. It has no padding, so it can be compared and hashed as bytes. */
typedef struct StepCode {
    uint32_t needs, bit;
    uint16_t operands[MAX_OPERANDS];
    uint8_t kind, dtype, op, operand_count, address, unused[3];
    FaultSite site;
} StepCode;
_Static_assert(sizeof(StepCode) == 40 && offsetof(FaultSite, operand) + 2 == sizeof(FaultSite),
               "StepCode has padding");

typedef struct Step {
    StepCode code;
    uint8_t varies; /* a bit for each axis of the loop that the value depends on */

    /* These three are emit.c's. */
    bool constant;
    uint16_t twin, next; /* the first step that has its value; and one more than the next in its bucket */

    union {
        Value value;
        const u8 *bits;
        struct {
            int64_t extent, divisor;
        };
    };
} Step;

#define ORDER_FLAGS (IXV_ORDERED | IXV_REPRODUCIBLE)

/* How the stores to one element are combined. */
typedef enum Order {
    ORDER_ANY,
    ORDER_FIXED, /* in a grouping that is the same on every run */
    ORDER_LOOP,  /* in row-major order, with no atomic's rounding */
} Order;

/* It has no padding, so it can be compared and hashed as bytes. */
typedef struct Store {
    uint32_t needs; /* those of the plan's optional tests that it obeys */
    uint16_t value;
    uint8_t address, dtype;
    uint8_t
        op; /* 0 to assign. Else the element is converted to the value's type, combined, and converted back */
    bool repeats; /* one element may be stored to several times */
    bool zeroes;  /* what is skipped or dropped becomes zero; the destination is then dense */
    bool by_step; /* a STEP_CHANGE makes it */
    bool packs;   /* bools become bits, in whole words of 32; the loop has one axis, and `zeroes` is set */

    /* The rest is for fused plans. */
    bool reduces; /* `op` combines the whole loop's values, and that total is assigned after all else */
    uint8_t statement;
    uint8_t lead;      /* the first store of its team: those that repeat in one array, by one `op` and type */
    uint8_t strategy;  /* of its team */
    uint8_t order;     /* an Order; likewise */
    uint8_t combining; /* set only in a GPU kernel's signature */
    uint8_t unused;
} Store;
_Static_assert(sizeof(Store) == 20, "Store has padding");

/* What a plan does with its value in place of a store. Once the plan is arranged, its loop has the kept axes
 * first, in order, and then the reduced ones; or the reduced ones first, which is called "by columns". See
 * also plan_arrange_for_blocks. */
typedef struct Reduction {
    char *out;          /* dense, of `dtype`; NULL if the plan reduces nothing */
    bool into_existing; /* so a pass that is dropped leaves it as it is, and not zero */
    uint16_t value;
    uint8_t dtype;
    uint8_t place;    /* the address of an element's place in it: its strides are 0 along the reduced axes */
    uint8_t op, call; /* if `op` is 0, the number of the call that combines */
    Value initial;    /* of the value's type: the result of no elements, which a call also combines with any
                         other */
} Reduction;

/* How a store through an index deals with repeats. IXVIEW_PATH and a plan's text use these names. */
#define STRATEGIES(X)                                                                            \
    X(FASTEST, "fastest")         /* only asked for: whichever is expected to be */              \
    X(PLAIN, "plain")             /* each update goes straight to its target */                  \
    X(AGGREGATED, "aggregated")   /* a warp first combines those with one target */              \
    X(BINNED, "binned")           /* a block or thread updates its own copy of a small target */ \
    X(PARTITIONED, "partitioned") /* updates are sorted by region of the target, then applied */ \
    X(OWNED, "owned")             /* each thread makes the updates of its range of the target */ \
    X(GROUPED, "grouped")         /* the loop follows the targets in sorted order: see group.h */

#define STRATEGY_CONSTANT(name, text) STRATEGY_##name,
typedef enum Strategy { STRATEGIES(STRATEGY_CONSTANT) STRATEGY_LIMIT } Strategy;

extern const char *const strategy_names[STRATEGY_LIMIT];

typedef struct Choice {
    Strategy strategy;
    const char *reason; /* static; NULL where there was nothing to choose */
} Choice;

typedef struct Plan {
    Shape loop;

    /* It has several statements, or takes a whole row of one for each element of its loop: see fuse.h. */
    bool fused;
    bool unrolled;    /* it reaches the elements of short rows one by one, so their places are compiled in */
    bool independent; /* it is known that no load could see a store of another element */

    int store_count;
    Choice choice;
    uint32_t faulting;
    uint32_t indices;  /* the faulting tests that are of an index */
    uint32_t optional; /* the tests that skip only the stores that need them */
    bool strict;
    bool seeks_hot_lines; /* if it is aggregated */
    bool segmented;       /* the operation counts on a GPU's segmented kernel: see strategy_segments */
    bool transposed;      /* some load runs along the last axis but one, so tiles beat rows */
    uint8_t position;     /* the address of an element's row-major place; NO_ADDRESS if nothing can fault */
    int64_t weight;       /* how many elements of the destination each element of the loop stands for */
    Order order;          /* of a fused plan, ORDER_LOOP if any statement is ordered */
    uint8_t keys; /* the address of the sorted keys that the stores follow (see group.h), or NO_ADDRESS */
    const Array *prepared;    /* an index of the destination that is prepared, or NULL */
    const Array *overwritten; /* the destination, if the old values of its memory are not used; else NULL */
    int64_t cleared_keys;     /* a grouped plan that overwrites zeroes the rows of the keys up to this that it
                                 lacks */
    const Array
        *sources[MAX_PREPARED_SOURCES]; /* the first prepared indices that are not the destination's */
    int source_count;
    char *scratch;  /* what the back end asked for, or NULL */
    int block_size; /* the threads in a GPU's block that the caller asked for, or 0 */
    Reduction reduction;

    /* If the plan will run again just as it is, a place where the back end may leave what it has worked out
     * for it, once. A pass that gives the plan other memory sets this to NULL. */
    Handle *_Atomic *memo;

    int step_count, address_count, call_count;
    Call calls[MAX_CALLS];

    /* Other owners of the addresses' memory on a GPU, as when a caller wraps one array anew for each use. */
    Buffer **aliases;
    int alias_count;

    /* A derived plan copies all that comes before these. */
    Step *steps;
    Address *addresses;
    int step_capacity;
    Step *allocated_steps;        /* or NULL */
    Address *allocated_addresses; /* likewise; there is then room for MAX_ADDRESSES */

    /* An element's stores are made in order, after all its steps. The first is all zeros if there is none.
     * Unless the plan is fused, the loop and the strategy follow the first, and any others are plain
     * assignments. */
    Store stores[MAX_STORES];
    Step few_steps[FEW_STEPS];
    Address few_addresses[FEW_ADDRESSES];
} Plan;

/* Declares a plan that is yet to be lowered, and is freed at the end of its scope. */
#define PLAN(name)                                 \
    __attribute__((cleanup(plan_free))) Plan name; \
    plan_init(&(name))

static inline void plan_init(Plan *plan) {
    plan->allocated_steps = NULL;
    plan->allocated_addresses = NULL;
    plan->aliases = NULL;
}

void plan_free(Plan *plan);

/* Empties a plan, and gives it a loop. */
void plan_start(Plan *plan, const Shape *loop);

/* Makes room for `count` steps in all. */
Error *plan_reserve(Plan *plan, int count);

/* Makes room for one more address, unless there are MAX_ADDRESSES. */
Error *plan_reserve_address(Plan *plan);

/* Replaces `copy`, which can then be run or changed with no effect on the plan. */
Error *plan_copy(const Plan *plan, Plan *copy);

/* A plan, for memory_free, with room for any that is derived from this one. NULL if memory is short. */
Plan *plan_new_derived(const Plan *plan);

/* Gives the memo a reference, unless it has one. */
static inline void plan_remember(const Plan *plan, Handle *memo) {
    Handle *none = NULL;
    handle_retain(memo);
    if (!plan->memo || !atomic_compare_exchange_strong(plan->memo, &none, memo))
        handle_release(memo);
}

/* The tests that a store obeys. */
static inline uint32_t plan_obeyed(const Plan *plan, const Store *store) {
    return ~plan->optional | store->needs;
}

static inline int plan_value_dtype(const Plan *plan, const Store *store) {
    return plan->steps[store->value].code.dtype;
}

/* Where its `start` lies. */
static inline char *address_origin(const Address *address) {
    return address->data + address->start * dtype_size(address->dtype);
}

/* The axes of the loop that an address depends on, as bits. */
static inline unsigned plan_address_varies(const Plan *plan, const Address *address) {
    unsigned varies = 0;
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        varies |= (unsigned)(address->strides[axis] != 0) << axis;
    for (int k = 0; k < address->term_count; k++)
        varies |= plan->steps[address->terms[k]].varies;
    return varies;
}

/* Whether one of the address's terms differs along an axis. */
static inline bool plan_terms_vary(const Plan *plan, const Address *address, int axis) {
    for (int k = 0; k < address->term_count; k++)
        if (plan->steps[address->terms[k]].varies >> axis & 1)
            return true;
    return false;
}

static inline bool plan_is_indexed(const Plan *plan) {
    for (int k = 0; k < plan->address_count; k++)
        if (plan->addresses[k].term_count)
            return true;
    return false;
}

static inline int plan_operand_dtype(const Plan *plan, const StepCode *code) {
    return plan->steps[code->operands[0]].code.dtype;
}

/* The call that must be made exactly once for each element, if there is one, is the last. */
static inline bool plan_has_effects(const Plan *plan) {
    return plan->call_count && use_has_effects(plan->calls[plan->call_count - 1].code.use);
}

static inline bool plan_calls_host(const Plan *plan) {
    for (int k = 0; k < plan->call_count; k++)
        if (plan->calls[k].functor->routine->host)
            return true;
    return false;
}

static inline bool plan_keeps_axis(const Plan *plan, int axis) {
    return plan->addresses[plan->reduction.place].strides[axis] != 0;
}

static inline bool plan_reduces_by_columns(const Plan *plan) {
    return plan_keeps_axis(plan, plan->loop.ndim - 1);
}

/* How many results a reduction has. */
int64_t plan_count_results(const Plan *plan);

/* The axis of the loop that sorted keys run along, or -1. */
int plan_key_axis(const Plan *plan);

/* Some offsets: `length` of them, from `lowest` on. */
typedef struct Span {
    int64_t lowest, length;
} Span;

/* Adds up to `count` - 1 strides to each. */
static inline void span_extend(Span *span, int64_t count, int64_t stride) {
    int64_t reach = count > 1 ? (count - 1) * stride : 0;
    span->lowest += reach < 0 ? reach : 0;
    span->length += magnitude(reach);
}

/* Those that the stores of a team can have, counted from the `data` of its lead. */
Span plan_team_span(const Plan *plan, const Store *lead);

static inline Span plan_target_span(const Plan *plan) {
    return plan_team_span(plan, plan->stores);
}

static inline int64_t plan_target_bytes(const Plan *plan) {
    return plan_target_span(plan).length * dtype_size(plan->stores[0].dtype);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): each declares its first argument */
/* Runs over the stores of a team, its lead among them. */
#define EACH_IN_TEAM(store, plan, first)                                                      \
    for (const Store *store = (first); store < (plan)->stores + (plan)->store_count; store++) \
        if (store == (first) || (store->repeats && store->lead == (first) - (plan)->stores))

/* Runs over the teams, by their leads. */
#define EACH_TEAM(lead, plan)                                                                     \
    for (const Store *lead = (plan)->stores; lead < (plan)->stores + (plan)->store_count; lead++) \
        if (plan_leads_team(plan, lead))

/* Runs over the numbers of the stores that reduce. */
#define EACH_TOTAL(k, plan)                       \
    for (int k = 0; k < (plan)->store_count; k++) \
        if ((plan)->stores[k].reduces)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool plan_leads_team(const Plan *plan, const Store *store) {
    return store->repeats && store->lead == store - plan->stores;
}

int plan_team_size(const Plan *plan, const Store *lead);

/* Whether the target is aligned to its elements' size, which a complex one need not be. */
static inline bool plan_stores_whole(const Plan *plan, const Store *store) {
    return (uintptr_t)plan->addresses[store->address].data % (uintptr_t)dtype_size(store->dtype) == 0;
}

/* What op_aggregator gives for a store. Factors are aggregated only if an element can be read whole
 * meanwhile. */
int plan_store_aggregator(const Plan *plan, const Store *store);

static inline int plan_aggregator(const Plan *plan) {
    return plan_store_aggregator(plan, plan->stores);
}

/* What a statement's ORDER_FLAGS mean for a store. Integers, minima and maxima are the same in any order. */
Order plan_store_order(const Plan *plan, const Store *store, uint32_t flags);

/* Whether neighbours along the loop's last axis are stored through different indices. */
static inline bool plan_scatters(const Plan *plan) {
    return plan->store_count &&
           plan_terms_vary(plan, &plan->addresses[plan->stores[0].address], plan->loop.ndim - 1);
}

/* Whether two addresses move alike from element to element, wherever they start. */
bool plan_parallel_addresses(const Plan *plan, const Address *a, const Address *b);

/* Whether two addresses are the same bytes, or the same number, at every element. */
bool plan_same_address(const Plan *plan, const Address *a, const Address *b);

/* Sets `varies` of every step. */
void plan_trace(Plan *plan);

#endif
