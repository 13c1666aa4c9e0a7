#include "base/text.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"

static bool reserve(Text *text, size_t extra) {
    size_t needed = text->length + extra + 1;
    if (needed <= text->capacity)
        return true;
    char *data = memory_resize(text->data, 2 * needed);
    if (!data)
        return false;
    text->data = data;
    text->capacity = 2 * needed;
    return true;
}

void text_add_list(Text *text, const char *format, va_list values) {
    va_list measured;
    va_copy(measured, values);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    text->failed = text->failed || length < 0 || !reserve(text, (size_t)length);
    if (text->failed)
        return;
    (void)vsnprintf(text->data + text->length, (size_t)length + 1, format, values);
    text->length += (size_t)length;
}

void text_add(Text *text, const char *format, ...) {
    va_list values;
    va_start(values, format);
    text_add_list(text, format, values);
    va_end(values);
}

char *text_finish(Text *text) {
    char *data = text->data;
    if (text->failed) {
        memory_free(data);
        data = NULL;
    }
    *text = (Text){0};
    return data;
}

void text_clear(Text *text) {
    memory_free(text->data);
    *text = (Text){0};
}

char *text_format(const char *format, ...) {
    Text text = {0};
    va_list values;
    va_start(values, format);
    text_add_list(&text, format, values);
    va_end(values);
    return text_finish(&text);
}

size_t text_identifier_length(const char *text) {
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
}
