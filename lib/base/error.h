/* Error objects, and the habit of returning them. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "ixview.h"

#include "base/handle.h"
#include "base/text.h"

typedef struct ixv_error Error;

/* What the accessors of a fault return. */
typedef struct ErrorFields {
    int64_t index, position, extent, count, dropped;
    double value;
    int32_t index_dtype, axis, ndim;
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

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

/* If memory runs out, these return error_no_memory() instead. */
Error *error_new(int32_t code, const char *format, ...) PRINTF_LIKE(2, 3) NEVER_NULL;
Error *error_from_text(int32_t code, Text *message) NEVER_NULL;

/* A static error, which needs no memory. */
Error *error_no_memory(void) NEVER_NULL;

#endif
