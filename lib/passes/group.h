/* Rewrites an indexed store so that it visits its elements target by target.
 *
 * The loop's axes that the destination's indices span count as one, whose elements each have a key (see
 * device/keys.h). The other axes make up a row. A grouped plan runs along the sorted keys: it stores where a
 * key says, and computes the value at the place that the key came from. A stable sort keeps the elements of
 * one target in row-major order. A grouped plan skips what is bad but never faults: a pass before it does
 * that. */
#ifndef PASSES_GROUP_H
#define PASSES_GROUP_H

#include "ir/plan.h"

/* A copy, in the sorted order, of memory that the plan reads in its own order along the groups' axes. */
typedef struct SortedCopy {
    const Array *memory;
    char *data;
} SortedCopy;

typedef struct Groups {
    unsigned axes;         /* that the indices span, as bits */
    int64_t count, row;    /* the elements along those axes, and along the rest */
    int64_t start, stride; /* key k's row is stored from start + (k - 1) * stride on */
    int64_t limit;         /* the greatest key */
    uint32_t tests;        /* those that a key of 0 stands for */
    bool gathers;          /* the values differ along `axes`, so they would be read out of order */
    bool row_is_strewn;    /* it has an axis with a greater stride than the keys', so rows are interleaved in
                              memory */
    int key_dtype, permutation_dtype;

    char *keys;            /* sorted; NULL until they are */
    char *permutation;     /* the place along `axes` that each came from, or NULL if none moved */
    const Array *prepared; /* the index that those two belong to, or NULL */
    SortedCopy copies[1 + MAX_PREPARED_SOURCES];
    int copy_count;
} Groups;

/* The plan has elements, and one store. */
void groups_find_unsorted(const Plan *plan, Groups *groups);

/* The same, but if its prepared index has the keys on this device, they are filled in. */
void groups_find(const Plan *plan, Device device, Groups *groups);

/* Whether the plan reads all of that dense memory in its own order along the groups' axes. */
bool groups_read_whole(const Plan *plan, const Groups *groups, const Array *memory);

/* Whether what would be read out of order, if anything, is smaller than the target that would be visited in
 * order. */
bool groups_gather_less(const Plan *plan, const Groups *groups);

/* Whether the plans below would stay within the limits. */
bool groups_fit(const Plan *plan);

/* Makes a plan that writes the keys, unsorted, to dense memory. Of its tests, those in `faulting` fault. */
void groups_derive_keys(const Plan *plan, const Groups *groups, uint32_t faulting, char *keys, Plan *derived);

/* Makes the grouped plan. */
void groups_derive_plan(const Plan *plan, const Groups *groups, Plan *grouped);

/* Whether a step of that gathers one value for each key, which serves a row of several of the cache's lines.
 */
bool groups_gather_often(const Plan *grouped, int step);

#endif
