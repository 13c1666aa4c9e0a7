#include "queue/label.h"

#include "base/memory.h"
#include "scalar/op.h"

static void destroy(Handle *handle) {
    Label *label = (Label *)handle;
    for (int k = 0; k < label->part_count; k++)
        handle_release(label->parts[k]);
    memory_free(label);
}

static Label *allocate(size_t more) {
    Label *label = memory_zeroed(sizeof *label + more);
    if (label)
        handle_init(&label->handle, HANDLE_LABEL, destroy);
    return label;
}

Label *label_new(const char *text) {
    size_t size = strlen(text) + 1;
    Label *label = allocate(size);
    if (label)
        label->text = memcpy(label + 1, text, size);
    return label;
}

Label *label_of_kernel(Label *const *parts, int count, int64_t row) {
    Label *label = allocate((size_t)count * sizeof(Label *));
    if (!label)
        return NULL;
    label->text = "";
    label->row = row;
    for (; label->part_count < count; parts++)
        handle_retain(label->parts[label->part_count++] = *parts);
    return label;
}

void label_write_operation(Verb verb, int op, Text *text) {
    static const char *const verbs[] = {
        [VERB_ASSIGN] = "assign",       [VERB_UPDATE] = "update",   [VERB_COPY] = "copy",
        [VERB_READ] = "read",           [VERB_PREPARE] = "prepare", [VERB_FOR_EACH] = "for_each",
        [VERB_BULK] = "bulk",           [VERB_REDUCE] = "reduce",   [VERB_SORT] = "sort",
        [VERB_COMPACT] = "compact",     [VERB_FILTER] = "filter",   [VERB_FILTER_ROWS] = "filter",
        [VERB_TAKE] = "take",           [VERB_SCAN] = "scan",       [VERB_ARGREDUCE] = "argreduce",
        [VERB_SEARCH] = "searchsorted", [VERB_UNIQUE] = "unique"};
    text_add(text, "%s", verbs[verb]);
    if (op)
        text_add(text, "(%s)", op_info(op)->name);
}
