/* Compiles only if the library's own declarations of Arrow's C interfaces agree with the official header. */
#include <arrow/c/abi.h>

#include "ixview.h"
#include "same.h"
#include "table/arrow_types.h"

SAME_VALUE(SCHEMA_ORDERED, ARROW_FLAG_DICTIONARY_ORDERED);
SAME_VALUE(SCHEMA_NULLABLE, ARROW_FLAG_NULLABLE);
SAME_VALUE(IXV_CPU, ARROW_DEVICE_CPU);
SAME_VALUE(IXV_CUDA, ARROW_DEVICE_CUDA);
SAME_VALUE(PLACED_PINNED_HOST, ARROW_DEVICE_CUDA_HOST);
SAME_VALUE(PLACED_MANAGED, ARROW_DEVICE_CUDA_MANAGED);

/* NOLINTBEGIN(bugprone-sizeof-expression): the arguments are types and members */
SAME_FIELD(ForeignSchema, format, struct ArrowSchema, format);
SAME_FIELD(ForeignSchema, name, struct ArrowSchema, name);
SAME_FIELD(ForeignSchema, metadata, struct ArrowSchema, metadata);
SAME_FIELD(ForeignSchema, flags, struct ArrowSchema, flags);
SAME_FIELD(ForeignSchema, n_children, struct ArrowSchema, n_children);
SAME_FIELD(ForeignSchema, children, struct ArrowSchema, children);
SAME_FIELD(ForeignSchema, dictionary, struct ArrowSchema, dictionary);
SAME_FIELD(ForeignSchema, release, struct ArrowSchema, release);
SAME_FIELD(ForeignSchema, private_data, struct ArrowSchema, private_data);
SAME_FIELD(ForeignArray, length, struct ArrowArray, length);
SAME_FIELD(ForeignArray, null_count, struct ArrowArray, null_count);
SAME_FIELD(ForeignArray, offset, struct ArrowArray, offset);
SAME_FIELD(ForeignArray, n_buffers, struct ArrowArray, n_buffers);
SAME_FIELD(ForeignArray, n_children, struct ArrowArray, n_children);
SAME_FIELD(ForeignArray, buffers, struct ArrowArray, buffers);
SAME_FIELD(ForeignArray, children, struct ArrowArray, children);
SAME_FIELD(ForeignArray, dictionary, struct ArrowArray, dictionary);
SAME_FIELD(ForeignArray, release, struct ArrowArray, release);
SAME_FIELD(ForeignArray, private_data, struct ArrowArray, private_data);
SAME_FIELD(PlacedArray, array, struct ArrowDeviceArray, array);
SAME_FIELD(PlacedArray, device_id, struct ArrowDeviceArray, device_id);
SAME_FIELD(PlacedArray, device_type, struct ArrowDeviceArray, device_type);
SAME_FIELD(PlacedArray, sync_event, struct ArrowDeviceArray, sync_event);
SAME_FIELD(PlacedArray, reserved, struct ArrowDeviceArray, reserved);
SAME_FIELD(ForeignStream, get_schema, struct ArrowArrayStream, get_schema);
SAME_FIELD(ForeignStream, get_next, struct ArrowArrayStream, get_next);
SAME_FIELD(ForeignStream, get_last_error, struct ArrowArrayStream, get_last_error);
SAME_FIELD(ForeignStream, release, struct ArrowArrayStream, release);
SAME_FIELD(ForeignStream, private_data, struct ArrowArrayStream, private_data);
/* NOLINTEND(bugprone-sizeof-expression) */

SAME_VALUE(sizeof(ForeignSchema), sizeof(struct ArrowSchema));
SAME_VALUE(sizeof(ForeignArray), sizeof(struct ArrowArray));
SAME_VALUE(sizeof(PlacedArray), sizeof(struct ArrowDeviceArray));
