#include "table/custody.h"

#include "base/memory.h"

static void release_moved(void *context) {
    ForeignArray *array = context;
    if (array->release)
        array->release(array);
    memory_free(array);
}

Error *custody_begin(Custody *custody, int64_t columns) {
    int64_t count = columns ? columns : 1;
    *custody = (Custody){columns > 0, 0, (Buffer **)memory_allocate((size_t)count * sizeof(Buffer *))};
    for (; custody->count < count; custody->count++) {
        ForeignArray *moved = custody->owners ? memory_zeroed(sizeof *moved) : NULL;
        Error *error = moved ? buffer_new(NULL, release_moved, moved, &custody->owners[custody->count])
                             : error_no_memory();
        if (error) {
            memory_free(moved);
            return error;
        }
    }
    return NULL;
}

void custody_end(Custody *custody, ForeignArray *array) {
    for (int64_t k = 0; array && k < custody->count; k++) {
        ForeignArray *part = custody->by_columns ? array->children[k] : array;
        *(ForeignArray *)custody->owners[k]->context = *part;
        part->release = NULL;
    }
    if (array && array->release)
        array->release(array);
    for (int64_t k = 0; k < custody->count; k++)
        buffer_disown(custody->owners[k]);
    memory_free((void *)custody->owners);
}
