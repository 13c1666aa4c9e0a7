/* Memory that another library uses on a stream of its own. */
#ifndef QUEUE_LOAN_H
#define QUEUE_LOAN_H

#include "array/array.h"

/* As ixv_lend. */
Error *loan_create(Array *memory, void *stream, Array **out);

#endif
