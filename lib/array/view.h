/* Views, as the functions of ixview.h with the same names describe them. */
#ifndef ARRAY_VIEW_H
#define ARRAY_VIEW_H

#include "array/array.h"

Error *view_describe(Array *node, Array *parent, int count, const int32_t *axes, Array *const *indices,
                     uint32_t flags);
Error *masked_describe(Array *node, Array *parent, Array *mask);
Error *slice_describe(Array *node, Array *parent, int axis, int64_t start, int64_t count, int64_t step);

/* Keeps one position on each of `count` adjacent axes, from `axis` on. */
Error *select_describe(Array *node, Array *parent, int axis, int count, const int64_t *positions);

/* `axes` has an entry for each axis of the parent. */
Error *permute_describe(Array *node, Array *parent, const int32_t *axes);
Error *reshape_describe(Array *node, Array *parent, const Shape *shape);
Error *broadcast_describe(Array *node, Array *parent, const Shape *shape);

/* Gives a NODE_MASKED whose `indexed` has the axes that the mask covers. That of any other covers none. */
Error *mask_cover_axes(Array *parent, int axis, Array *mask, Array **out);
bool mask_aligns(const Array *dst, const Array *src);

/* Checks that axes exist and differ, and returns them as bits. */
Error *view_collect_axes(const Array *parent, int count, const int32_t *axes, unsigned *chosen);

/* Refuses a mask that is not of bools. */
Error *view_check_mask(const Array *mask);

/* Finds the memory beneath a destination, or says why the array cannot be one. `*repeats` is whether one
 * element may be selected twice. */
Error *view_find_target(const Array *destination, const Array **memory, bool *repeats);

#endif
