/* What lowering remembers of the nodes that it has met, so that it lowers each once for each way in which it
 * is indexed. */
#ifndef PASSES_VISITS_H
#define PASSES_VISITS_H

#include "ir/emit.h"

/* start + step * the source: an axis of the loop, register (source - FIRST_REGISTER), or nothing. */
typedef struct Coordinate {
    int64_t source, start, step;
} Coordinate;

enum { CONSTANT = -1, FIRST_REGISTER = MAX_AXES };

/* An element of one node. */
typedef struct Place {
    const Array *node;
    uint32_t tests; /* of the indices that led here: what lies under a bad one is not tested */
    Coordinate at[MAX_AXES];
} Place;

typedef enum Role {
    ROLE_SOURCE,
    ROLE_OPERAND, /* inside an indexed array of the source, to which any other there belongs */
    ROLE_DESTINATION,
    ROLE_NUMBERING, /* the visit only keeps an indexed array's number, and has no coordinates */
} Role;

typedef struct Visit {
    struct Visit *next;   /* in its bucket */
    struct Visit *waiter; /* that was paused for this one */
    Role role;
    int operand; /* the number of the indexed array that it belongs to */
    bool done;
    Register value;
    uint32_t masks, skips; /* those of the destination's that lie under it: see Lowering */
    Place place;
} Visit;

enum { FEW_VISITS = 16 };

typedef struct Visits {
    Visit *items, **buckets;
    int count, capacity;
    uint16_t *step_buckets; /* for the emitter, unless the statement is small */
    int lowered;            /* those that do more than number */
    Visit few[FEW_VISITS], *few_buckets[FEW_VISITS];
} Visits;

/* `uses` is the sum of the statement's arrays'. If this succeeds, visits_end must follow. */
Error *visits_start(Visits *visits, int uses);
void visits_end(Visits *visits);

/* Such a statement is neither deep nor large enough to gain by visits, but for numbering. */
static inline bool visits_are_few(const Visits *visits) {
    return visits->items == visits->few;
}

/* Adds the visit if it is new. */
Error *visits_find(Visits *visits, const Place *place, Role role, int operand, Visit **out);

#endif
