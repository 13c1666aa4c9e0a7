/* The faults that a pass has met so far. */
#ifndef CPU_FAULTS_H
#define CPU_FAULTS_H

#include "scalar/fault.h"

typedef struct Faults {
    u64 count;
    Culprit culprit; /* the first, if there are any */
} Faults;

static inline void faults_add(Faults *faults, const Faults *more) {
    if (more->count && (!faults->count || more->culprit.element < faults->culprit.element))
        faults->culprit = more->culprit;
    faults->count += more->count;
}

/* That of a functor which was combining or comparing, in task number `task`. */
static inline void faults_add_failure(Faults *faults, ixv_failure failure, u64 task) {
    Faults more = {1, {.element = AFTER_ELEMENTS + task, .position = NO_POSITION}};
    culprit_take_failure(&more.culprit, failure);
    faults_add(faults, &more);
}

#endif
