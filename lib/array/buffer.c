#include "array/buffer.h"

#include "base/memory.h"
#include "base/spares.h"

atomic_uint_least64_t buffer_orphans, buffer_large_orphans;

static void destroy(Handle *handle) {
    Buffer *buffer = (Buffer *)handle;
    if (buffer->release)
        buffer->release(buffer->context);
    memory_free(buffer);
}

Error *buffer_new(void *data, ixv_release_callback release, void *context, Buffer **out) {
    Buffer *buffer = memory_allocate(sizeof *buffer);
    if (!buffer)
        return error_no_memory();
    *buffer = (Buffer){.owners = 1, .data = data, .release = release, .context = context};
    handle_init(&buffer->handle, HANDLE_BUFFER, destroy);
    *out = buffer;
    return NULL;
}

Error *buffer_allocate(size_t size, Buffer **out) {
    bool is_large = size >= SMALLEST_SPARE;
    void *data = is_large ? spares_take(size) : memory_allocate_data(size);
    if (!data)
        return error_new(IXV_ERROR_MEMORY, "out of host memory: cannot allocate %zu bytes", size);
    Error *error = buffer_new(data, is_large ? spares_give : memory_free, data, out);
    if (error)
        memory_free(data);
    return error;
}

void buffer_own(Buffer *buffer) {
    if (buffer)
        buffer->owners++;
}

void buffer_disown(Buffer *buffer) {
    if (!buffer || --buffer->owners > 0)
        return;
    bool held = buffer->handle.references > 1, large = buffer_is_large(buffer);
    handle_release(buffer);
    if (held)
        buffer_orphans++;
    if (held && large)
        buffer_large_orphans++;
}
