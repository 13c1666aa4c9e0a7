/* Packs host memory into row-major order for a copy to a device. A broadcast axis is packed once. */
#ifndef ARRAY_PACK_H
#define ARRAY_PACK_H

#include "array/array.h"

/* The strides of the packed copy. Returns how many elements it has. */
int64_t pack_layout(const Array *memory, int64_t *strides);

/* Writes `count` elements of the packed copy to `out`, from the one at `first` on, on several threads if
 * they are many. With `narrow`, 64-bit integers become 32-bit ones, and false says that one did not fit. */
bool pack_elements(const Array *memory, int64_t first, int64_t count, bool narrow, void *out);

#endif
