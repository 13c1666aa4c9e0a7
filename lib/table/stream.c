/* A table as an Arrow stream of one chunk. */
#include <errno.h>

#include "base/memory.h"
#include "table/operations.h"

typedef struct Chunks {
    Table *table;
    bool given;
} Chunks;

/* On the host, only memory can be lacking. */
static int code_of(Error *error) {
    handle_release(error);
    return error ? ENOMEM : 0;
}

static int get_schema(ForeignStream *stream, ForeignSchema *out) {
    return code_of(table_export(NULL, ((Chunks *)stream->private_data)->table, false, out, NULL));
}

static int get_next(ForeignStream *stream, ForeignArray *out) {
    Chunks *chunks = stream->private_data;
    *out = (ForeignArray){0};
    int code = chunks->given ? 0 : code_of(table_export(NULL, chunks->table, false, NULL, out));
    chunks->given = !code;
    return code;
}

static const char *get_last_error(ForeignStream *stream) {
    (void)stream;
    return error_no_memory()->message;
}

static void release(ForeignStream *stream) {
    handle_release(((Chunks *)stream->private_data)->table);
    memory_free(stream->private_data);
    stream->release = NULL;
}

Error *table_export_stream(Table *table, ForeignStream *stream) {
    if (table->device.type != IXV_CPU)
        return error_new(IXV_ERROR_DEVICE,
                         "`table` is on %s, which an ArrowArrayStream cannot say. Bring it to the host.",
                         DEVICE_TEXT(table->device));
    Chunks *chunks = memory_allocate(sizeof *chunks);
    if (!chunks)
        return error_no_memory();
    *chunks = (Chunks){table_retained(table), false};
    *stream = (ForeignStream){get_schema, get_next, get_last_error, release, chunks};
    return NULL;
}
