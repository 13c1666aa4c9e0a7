#include "queue/label.h"

#include <string.h>

#include "base/memory.h"

static void destroy(Handle *handle) {
    memory_free(handle);
}

Label *label_new(const char *text) {
    size_t size = strlen(text) + 1;
    Label *label = memory_allocate(sizeof *label + size);
    if (!label)
        return NULL;
    handle_init(&label->handle, HANDLE_LABEL, destroy);
    label->last_batch = 0;
    memcpy(label->text, text, size);
    return label;
}
