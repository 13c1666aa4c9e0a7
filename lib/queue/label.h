/* The text by which a fault names where an operation was queued. */
#ifndef QUEUE_LABEL_H
#define QUEUE_LABEL_H

#include "base/handle.h"

typedef struct Label {
    Handle handle;
    uint64_t last_batch; /* that took it */
    char text[];
} Label;

/* NULL if memory runs out. */
Label *label_new(const char *text);

#endif
