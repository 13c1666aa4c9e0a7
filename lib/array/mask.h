/* A mask as an index, as ixv_view_masked_axes and ixv_masked_aligns describe it. */
#ifndef ARRAY_MASK_H
#define ARRAY_MASK_H

#include "array/array.h"

/* Gives a NODE_MASKED whose `indexed` has the axes that the mask covers. That of any other covers none. */
Error *mask_cover_axes(Array *parent, int axis, Array *mask, Array **out);

bool mask_aligns(const Array *dst, const Array *src);

#endif
