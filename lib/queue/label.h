/* What a fault names an operation by: the text that says where it was queued, or a fused kernel's statements.
 */
#ifndef QUEUE_LABEL_H
#define QUEUE_LABEL_H

#include "base/handle.h"
#include "base/text.h"
#include "scalar/fault.h"

typedef struct LabelledStatement {
    int number; /* in its block, from 1; or 0 if the label is not a statement's */
    u8 verb, op;
} LabelledStatement;

typedef struct Label {
    Handle handle;
    atomic_uint_least64_t last_batch; /* that took it */
    LabelledStatement statement;
    const char *text;

    /* Of a kernel. */
    int64_t row; /* as in Fusion */
    int part_count;
    struct Label *parts[]; /* its statements' */
} Label;

/* These two give NULL if memory runs out. */
Label *label_new(const char *text);
Label *label_of_kernel(Label *const *parts, int count, int64_t row);

/* Such as "update(add)". */
void label_write_operation(Verb verb, int op, Text *text);

#endif
