/* The same bytes as elements of another type. */
#ifndef ARRAY_REINTERPRET_H
#define ARRAY_REINTERPRET_H

#include "array/array.h"

/* A view of memory is made again over the new type, so that it stays a destination. That takes several nodes,
 * so this gives a handle. */
Error *reinterpret_new(Array *array, int dtype, Array **out);

#endif
