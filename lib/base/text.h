/* A string that grows. Running out of memory is remembered, so it is tested once, at the end. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at, values_at) __attribute__((format(printf, format_at, values_at)))

/* Starts as {0}. */
typedef struct Text {
    char *data;
    size_t length, capacity;
    bool failed;
} Text;

void text_add(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_add_list(Text *text, const char *format, va_list values) PRINTF_LIKE(2, 0);

/* Hands over the string, for memory_free, or NULL if memory ran out. */
char *text_finish(Text *text);

/* Frees the string, and starts again. */
void text_clear(Text *text);

/* A new formatted string, for memory_free, or NULL. */
char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);

/* How many letters, digits and underscores the text starts with. */
size_t text_identifier_length(const char *text);

#endif
