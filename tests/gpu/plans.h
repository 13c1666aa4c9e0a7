/* Plans for a GPU that need not exist: their arrays are addresses that are never touched. */
#ifndef TESTS_GPU_PLANS_H
#define TESTS_GPU_PLANS_H

#include "codegen/kernel.h"

/* An array on GPU 0 that overlaps no other, starting `shift` elements past an aligned address. */
ixv_array *phantom(int32_t dtype, int32_t ndim, const int64_t *shape, const int64_t *strides, int64_t shift);
ixv_array *phantom_vector(int32_t dtype, int64_t length);
ixv_array *phantom_matrix(int32_t dtype, int64_t rows, int64_t columns);

ixv_array *node_zero(int32_t dtype);
ixv_array *node_view(ixv_array *parent, ixv_array *index, uint32_t flags);
ixv_array *node_binary(int32_t op, ixv_array *a, ixv_array *b);
ixv_array *node_cast(ixv_array *a, int32_t dtype);

/* Keeps a handle until release_nodes. */
ixv_array *keep_node(ixv_array *array);
void release_nodes(void);

/* Fails the test if there is an error. */
void must(ixv_error *error);

/* The arranged plan of dst = src or dst = op(dst, src). It lasts until the next call. */
Plan *plan_of(ixv_array *dst, int32_t op, ixv_array *src);

/* Room for a plan that is derived from it, until the next call. */
Plan *derived_from(const Plan *plan);

/* The same as plan_of, as a grouped plan, whose keys are phantoms. */
Plan *grouped_plan_of(ixv_array *dst, int32_t op, ixv_array *src, bool ordered);

/* The kinds of fused kernel that differ in their device code. */
typedef enum FusedKind {
    FUSED_ROWS,       /* a flux, whose rows are transposed */
    FUSED_AGGREGATED, /* particles with a mask */
    FUSED_BINNED,     /* the same */
    FUSED_TOTALS,     /* of dense arrays, in several types */
    FUSED_LONG_ROWS,  /* beside short ones, with updates that need a swap */
    FUSED_KINDS,
} FusedKind;

/* Its source, for memory_free. */
char *fused_source_of(FusedKind kind, int architecture);

/* A GPU of the size of an H100. */
const Machine *machine_of(int architecture);

/* What the functions below take IXVIEW_PATH to ask for. */
extern Strategy asked;

/* Also gives it to the plan, as the two after it do. */
Choice choose(Plan *plan, int architecture, unsigned ruled_out);

Schedule schedule_of(Plan *plan, int architecture);

/* The generated source, for memory_free. */
char *source_of(Plan *plan, int architecture);

#endif
