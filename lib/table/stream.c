/* Tables to and from Arrow's streams, chunk for chunk. */
#include <errno.h>

#include "base/memory.h"
#include "table/chunks.h"
#include "table/operations.h"

typedef struct Reader {
    Table *table;
    int64_t next;
} Reader;

/* On the host, only memory can be lacking. */
static int code_of(Error *error) {
    handle_release(error);
    return error ? ENOMEM : 0;
}

static int get_schema(ForeignStream *stream, ForeignSchema *out) {
    return code_of(table_export(NULL, ((Reader *)stream->private_data)->table, false, out, NULL));
}

static int get_next(ForeignStream *stream, ForeignArray *out) {
    Reader *reader = stream->private_data;
    *out = (ForeignArray){0};
    if (reader->next == table_chunk_count(reader->table))
        return 0;
    int code = code_of(table_export(NULL, table_chunk(reader->table, reader->next), false, NULL, out));
    reader->next += !code;
    return code;
}

static const char *get_last_error(ForeignStream *stream) {
    (void)stream;
    return error_no_memory()->message;
}

static void release(ForeignStream *stream) {
    handle_release(((Reader *)stream->private_data)->table);
    memory_free(stream->private_data);
    stream->release = NULL;
}

Error *table_export_stream(Table *table, ForeignStream *stream) {
    if (table->device.type != IXV_CPU)
        return error_new(IXV_ERROR_DEVICE,
                         "`table` is on %s, which an ArrowArrayStream cannot say. Bring it to the host.",
                         DEVICE_TEXT(table->device));
    Reader *reader = memory_allocate(sizeof *reader);
    if (!reader)
        return error_no_memory();
    *reader = (Reader){table_retained(table), 0};
    *stream = (ForeignStream){get_schema, get_next, get_last_error, release, reader};
    return NULL;
}

static Error *check_answer(ForeignStream *stream, int code) {
    const char *reason = code ? stream->get_last_error(stream) : NULL;
    return code ? error_new(IXV_ERROR_ARGUMENT, "the Arrow stream failed (%s): %s", strerror(code),
                            reason ? reason : "it gave no reason")
                : NULL;
}

/* A stream with no chunks gives one that is empty. */
static Error *read_chunks(ForeignStream *stream, const ForeignSchema *schema, Table ***chunks,
                          int64_t *count) {
    for (bool more = true; more; ++*count) {
        if (!(*count & (*count - 1))) {
            Table **room =
                (Table **)memory_resize((void *)*chunks, (2 * (size_t)*count + 1) * sizeof(Table *));
            if (!room)
                return error_no_memory();
            *chunks = room;
        }
        ForeignArray array = {0};
        TRY(check_answer(stream, stream->get_next(stream, &array)));
        if (!(more = array.release) && *count)
            return NULL;
        Error *error = table_import_chunk(schema, more ? &array : NULL, *count ? (*chunks)[*count - 1] : NULL,
                                          &(*chunks)[*count]);
        if (array.release)
            array.release(&array);
        TRY(error);
    }
    return NULL;
}

Error *table_import_stream(ForeignStream *stream, Table **out) {
    if (!stream->release)
        return error_new(IXV_ERROR_ARGUMENT, "`stream` has been released or moved");
    ForeignSchema schema = {0};
    Table **chunks = NULL;
    int64_t count = 0;
    TRY(check_answer(stream, stream->get_schema(stream, &schema)));
    Error *error = read_chunks(stream, &schema, &chunks, &count);
    if (schema.release)
        schema.release(&schema);
    return chunks_finish(error, chunks, count, out);
}
