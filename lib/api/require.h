/* Checks of a caller's arguments. Each error names the argument. */
#ifndef API_REQUIRE_H
#define API_REQUIRE_H

#include "array/array.h"
#include "queue/queue.h"

enum { VIEW_FLAGS = IXV_MODE_MASK | IXV_ONE_BASED | IXV_NEGATIVE | IXV_UNIQUE };

/* Whether it is of a kind that callers hold. */
bool is_public_handle(const void *handle);

Error *require_pointer(const void *pointer, const char *name);

/* Checks an argument such as `out`, and clears it so that it is NULL or 0 on failure. */
#define REQUIRE_OUT(out)                 \
    do {                                 \
        TRY(require_pointer(out, #out)); \
        *(out) = 0;                      \
    } while (0)

Error *require_queue(const Queue *queue);
Error *require_array(const Array *array, const char *name); /* of any kind but a prepared index */
Error *require_index(const Array *index, const char *name); /* of any kind */
Error *require_functor(const Functor *functor, const char *name);
Error *require_table(const ixv_table *table, const char *name);
Error *require_fused(const ixv_fused *fused);
Error *require_scope(const ixv_scope *scope);
Error *require_error_or_null(const Error *error);
Error *require_update(int32_t op);
Error *require_dtype(int32_t dtype, const char *name);
Error *require_op(int32_t op, int arity);
Error *require_flags(uint32_t flags, uint32_t allowed);
Error *require_device(int32_t type, int32_t id, Device *device);

/* Checks the variable, if there is one, whose handle a scope is to take over. */
Error *require_handle_at(const void *address, const ixv_scope *scope);

/* Checks a number of axes, and the list that has an entry for each. */
Error *require_axes(int32_t count, const char *count_name, const void *list, const char *list_name);

/* Checks a number of elements, rows or bytes. */
Error *require_count(int64_t count, const char *name);

/* Checks a number of elements or bytes, and their address, which may be NULL if there are none. */
Error *require_elements(int64_t count, const char *count_name, const void *data, const char *data_name);

/* Gives the axes of a reduction as bits. */
Error *require_reduced_axes(const Array *src, int32_t count, const int32_t *axes, unsigned *bits);

Error *require_shape(int32_t ndim, const int64_t *sizes, Shape *shape);

#endif
