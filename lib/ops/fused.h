/* A block of statements, which is planned once and then run any number of times. */
#ifndef OPS_FUSED_H
#define OPS_FUSED_H

#include "passes/fuse.h"
#include "queue/queue.h"

typedef struct ixv_fused Fused;

/* A kernel, and the label that names its statements. */
typedef struct Stage {
    Fusion fusion;
    Label *label;
    Handle *_Atomic memo; /* of its plan */
    struct Stage *next;
} Stage;

struct ixv_fused {
    Handle handle;
    bool check_always;
    atomic_bool planned; /* from then on only this next one, the memos and `description` change */
    atomic_bool has_run;

    Lock lock; /* guards the rest until then */
    char *label;
    int count;
    Statement *statements; /* with a reference to each array */
    Label **labels;        /* of each */
    Stage *stages;
    int stage_count;
    char *description; /* or NULL */
};

Error *fused_create(Fused **out);
Error *fused_set_label(Fused *fused, const char *label);

/* It fills in the statement's device, `check_always` and `by_row`. */
Error *fused_add(Fused *fused, Statement statement);

Error *fused_plan(Fused *fused);

/* The same, and refuses a queue of another device. */
Error *fused_plan_for(Fused *fused, const Queue *queue);

#endif
