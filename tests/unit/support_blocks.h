/* Short ways to make and run fused blocks. */
#ifndef TESTS_SUPPORT_BLOCKS_H
#define TESTS_SUPPORT_BLOCKS_H

#include "support.h"

/* Each is the ixv_ function of its name, and must succeed. */
ixv_fused *new_block(void);
int32_t kernels_of(ixv_fused *block);
const char *description_of(ixv_fused *block);
ixv_array *stack(int32_t axis, int32_t count, ixv_array *const *parts);
ixv_array *lazy_sum(ixv_array *src, int32_t axis);
ixv_array *component(ixv_array *matrix, int64_t column);

/* Statements of `block`, which must be accepted. */
#define THEN_ASSIGN(dst, src) OK(ixv_fused_assign(block, dst, src, 0))
#define THEN_UPDATE(dst, op, src) OK(ixv_fused_update(block, dst, op, src, 0))
#define THEN_SUM(dst, src) OK(ixv_fused_reduce(block, dst, src, IXV_ADD, -1, NULL, 0))

/* Faces between cells of four components. Face k leaves cell k % cells, and enters cell 7 * k % cells. */
typedef struct Mesh {
    ixv_array *state, *residual, *left, *right;
} Mesh;

Mesh new_mesh(int64_t cells, int64_t faces);

/* residual[left] -= flux; residual[right] += flux, where the flux is state[left] - state[right]. */
ixv_fused *flux_block(Mesh mesh);

#endif
