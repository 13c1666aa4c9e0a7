#include "base/error.h"

#include "base/memory.h"

Error error_of_no_memory = {
    .handle = {.kind = HANDLE_ERROR}, .code = IXV_ERROR_MEMORY, .message = (char[]){"out of host memory"}};

static void destroy(Handle *handle) {
    Error *error = (Error *)handle;
    handle->kind = 0;
    memory_free(error->message);
    memory_free(error->operation);
    memory_free(error->label);
    memory_free(error);
}

Error *error_from_text(int32_t code, Text *message) {
    char *text = text_finish(message);
    Error *error = text ? memory_zeroed(sizeof *error) : NULL;
    if (!error) {
        memory_free(text);
        return error_no_memory();
    }
    handle_init(&error->handle, HANDLE_ERROR, destroy);
    error->code = code;
    error->message = text;
    return error;
}

Error *error_format(int32_t code, const char *format, ...) {
    Text message = {0};
    va_list values;
    va_start(values, format);
    text_add_list(&message, format, values);
    va_end(values);
    return error_from_text(code, &message);
}
