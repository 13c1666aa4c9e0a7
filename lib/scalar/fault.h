/* What a fault is, and the tests of arithmetic that raise one, for host and device. */
#ifndef SCALAR_FAULT_H
#define SCALAR_FAULT_H

#include "scalar/failure.h"
#include "scalar/types.h"

typedef enum FaultKind {
    FAULT_NONE,
    FAULT_BOUNDS,
    FAULT_DIVISION,
    FAULT_POWER,
    FAULT_CAST,
    FAULT_FUNCTOR, /* `rule` is the kind of failure, and `dtype` the number of the array */
    FAULT_CAPACITY,
    FAULT_ASSERTION,
    FAULT_NULL,
} FaultKind;

/* The part of a fault that depends only on which test failed. */
typedef struct FaultSite {
    u8 kind;
    u8 rule;      /* of the index */
    u8 axis;      /* of the indexed array, */
    u8 ndim;      /* which has this many */
    u8 dtype;     /* the target of the cast */
    u8 statement; /* among those of a fused kernel */
    u16 operand;  /* that the index belongs to: 0 for the destination, n for the n-th indexed source */
} FaultSite;

/* The first bad element of an operation. */
typedef struct Culprit {
    u64 element; /* its row-major place in the destination */
    u64 value;   /* the index, exponent or code; for a cast, the bits of an f64 */
    u64 position, extent;
    FaultSite site;
} Culprit;

/* Where no one element is to blame, a culprit has this position, and an element from AFTER_ELEMENTS on. */
#define NO_POSITION (~0ULL)
#define AFTER_ELEMENTS (1ULL << 62)

/* All but the element, the position and the statement. */
SHARED void culprit_take_failure(Culprit *culprit, ixv_failure failure) {
    FaultSite site = {FAULT_FUNCTOR,
                      (u8)failure.kind,
                      failure.axis,
                      failure.ndim,
                      (u8)failure.array,
                      culprit->site.statement,
                      0};
    culprit->value = (u64)failure.value;
    culprit->extent = (u64)failure.extent;
    culprit->site = site;
}

typedef enum Verb {
    VERB_ASSIGN,
    VERB_UPDATE,
    VERB_COPY,
    VERB_READ,
    VERB_PREPARE,
    VERB_FOR_EACH,
    VERB_BULK,
    VERB_REDUCE,
    VERB_SORT,
    VERB_COMPACT,
    VERB_FILTER,
    VERB_FILTER_ROWS, /* a filter's source, whose fault comes after its result */
    VERB_TAKE,
    VERB_SCAN,
    VERB_ARGREDUCE,
    VERB_SEARCH,
    VERB_UNIQUE,
} Verb;

/* One run of one plan. An operation has one or more. */
typedef struct Pass {
    u64 serial;        /* never 0. It is dropped by the fault of a pass with another one, */
    u64 since;         /* unless that is below this */
    const void *label; /* the queue's own, and only passed along */
    u8 verb, op;
    bool survives; /* the faults of earlier operations do not drop it: `since` is its operation's first serial
                    */
    bool counts;   /* if it is dropped, it adds one to the operations dropped */
    bool strict;   /* if it faults, nothing of the operation is written */
    bool trap;
    bool captured; /* in a graph, which may be replayed on any stream */
    bool joined;   /* it has the serial of the pass before, whose fault does not drop it, */
    u8 phase;      /* and whose culprit comes before its own: this many passes before it have that serial */
} Pass;

typedef struct Fault {
    Pass pass;
    Culprit culprit;
    u64 count, dropped;
    u64 later_count; /* of bad elements in the passes that survived it */
} Fault;

/* Whether a float becomes an integer of the range [lowest, above). NaN does not. */
SHARED bool cast_is_possible(f64 value, f64 lowest, f64 above) {
    return ((value > lowest - 1) | (value == lowest)) & (value < above);
}

#endif
