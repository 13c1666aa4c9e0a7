/* Error objects, and the habit of returning them. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "ixview.h"

#include "base/handle.h"
#include "base/text.h"

typedef struct ixv_error Error;

/* What the accessors of a fault return. */
typedef struct ErrorFields {
    int64_t index, position, extent, count, dropped, later_count;
    double value;
    int32_t index_dtype, axis, ndim, functor_code, statement;
    int32_t functor_array, operand; /* each is one more than its accessor gives */
} ErrorFields;

struct ixv_error {
    Handle handle;
    int32_t code;
    char *message;
    char *operation, *label; /* NULL unless it is a fault */
    ErrorFields fields;
};

#define TRY(call)                   \
    do {                            \
        Error *try_error_ = (call); \
        if (try_error_)             \
            return try_error_;      \
    } while (0)

/* Tells compilers and analysers that a failure is never taken for success. */
__attribute__((warn_unused_result)) static inline Error *never_null(Error *error) {
    if (!error)
        __builtin_unreachable();
    return error;
}

/* If memory runs out, these return error_no_memory() instead. */
#define error_new(...) never_null(error_format(__VA_ARGS__))
Error *error_format(int32_t code, const char *format, ...) PRINTF_LIKE(2, 3);
Error *error_from_text(int32_t code, Text *message);

/* A static error, which needs no memory. */
extern Error error_of_no_memory;
static inline Error *error_no_memory(void) {
    return &error_of_no_memory;
}

#endif
