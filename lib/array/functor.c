#include "array/functor.h"

#include <inttypes.h>

#include "array/layout.h"
#include "base/hash.h"
#include "base/memory.h"

enum {
    MAX_SOURCE_BYTES = 1 << 20,
    LONG_SOURCE = 2000, /* bytes; more is not worth inlining for many elements at once */
    SMALL_STATE =
        32, /* bytes; a table that threads look up apart is 17% faster by value at 32, and 10% slower at 64 */
};

static void destroy_state(Handle *handle) {
    State *state = (State *)handle;
    handle_release(state->bytes);
    for (int k = 0; k < STATE_COPIES; k++)
        handle_release(state->copies[k]);
    memory_free(state);
}

static Error *copy_bytes(const void *bytes, int64_t size, Array **out) {
    Buffer *buffer;
    TRY(buffer_allocate((size_t)size, &buffer));
    Array node;
    Error *error = layout_describe(&node, (Device){IXV_CPU, 0}, memcpy(buffer->data, bytes, (size_t)size),
                                   IXV_U8, &(Shape){1, {size}}, NULL);
    node.memory.buffer = buffer;
    error = error ? error : array_publish(&node, out);
    buffer_disown(buffer);
    return error;
}

Error *functor_set_state(const Functor *functor, const void *bytes, int64_t size) {
    Routine *routine = functor->routine;
    if (size != routine->state_size)
        return error_new(IXV_ERROR_ARGUMENT,
                         "`state_size` is %" PRId64 ", but the functor has %" PRId64 " bytes of state", size,
                         routine->state_size);
    if (!size)
        return NULL;
    State *state = memory_zeroed(sizeof *state);
    if (!state)
        return error_no_memory();
    handle_init(&state->handle, HANDLE_STATE, destroy_state);
    Error *error = copy_bytes(bytes, size, &state->bytes);
    if (!error) {
        lock_take(os_lock(LOCK_STATES));
        State *old = routine->state;
        routine->state = state;
        state = old;
        lock_drop(os_lock(LOCK_STATES));
    }
    handle_release(state);
    return error;
}

State *functor_state(const Functor *functor) {
    lock_take(os_lock(LOCK_STATES));
    State *state = functor->routine->state;
    handle_retain(state);
    lock_drop(os_lock(LOCK_STATES));
    return state;
}

Array *state_find_copy(State *state, uint64_t queue) {
    Array *copy = NULL;
    lock_take(os_lock(LOCK_STATES));
    for (int k = 0; k < STATE_COPIES; k++)
        copy = state->queues[k] == queue ? state->copies[k] : copy;
    handle_retain(copy);
    lock_drop(os_lock(LOCK_STATES));
    return copy;
}

void state_keep_copy(State *state, uint64_t queue, Array *copy) {
    handle_retain(copy);
    lock_take(os_lock(LOCK_STATES));
    Array *old = state->copies[state->oldest];
    state->copies[state->oldest] = copy;
    state->queues[state->oldest] = queue;
    state->oldest = (state->oldest + 1) % STATE_COPIES;
    lock_drop(os_lock(LOCK_STATES));
    handle_release(old);
}

static void destroy_routine(Handle *handle) {
    Routine *routine = (Routine *)handle;
    if (routine->release)
        routine->release(routine->context);
    handle_release(routine->state);
    memory_free(routine->source);
    memory_free(routine->name);
    memory_free(routine);
}

static void destroy(Handle *handle) {
    Functor *functor = (Functor *)handle;
    handle->kind = 0;
    for (int k = 0; k < functor->array_count; k++)
        handle_release(functor->arrays[k]);
    handle_release(functor->routine);
    memory_free(functor);
}

static Error *wrap_routine(Routine *routine, Functor **out) {
    Functor *functor = memory_zeroed(sizeof *functor);
    if (!functor)
        return error_no_memory();
    handle_init(&functor->handle, HANDLE_FUNCTOR, destroy);
    handle_retain(functor->routine = routine);
    *out = functor;
    return NULL;
}

static Error *new_functor(Functor **out) {
    Routine *routine = memory_zeroed(sizeof *routine);
    if (!routine)
        return error_no_memory();
    handle_init(&routine->handle, HANDLE_ROUTINE, destroy_routine);
    Error *error = wrap_routine(routine, out);
    handle_release(routine);
    return error;
}

/* The caches know a functor by its text alone, so a change to a header of the user's would go unseen. */
static Error *check_includes(const char *source) {
    for (const char *line = source; line; line = strchr(line, '\n')) {
        line += strspn(line, " \t\r\n");
        const char *word = *line == '#' ? line + 1 + strspn(line + 1, " \t") : "";
        const char *file = strncmp(word, "include", 7) ? "" : word + 7 + strspn(word + 7, " \t");
        if (*file == '"' || (*file == '<' && (file[1] == '/' || file[1] == '.')))
            return error_new(
                IXV_ERROR_ARGUMENT,
                "a functor can include only C's own headers, not %.*s. Put that text in the source.",
                (int)strcspn(file, "\r\n"), file);
    }
    return NULL;
}

static Error *check_text(const char *source, const char *name) {
    if (strnlen(source, MAX_SOURCE_BYTES + 1) > MAX_SOURCE_BYTES)
        return error_new(IXV_ERROR_LIMIT, "`source` is longer than %d bytes", MAX_SOURCE_BYTES);
    if (!*name || (*name >= '0' && *name <= '9') || name[text_identifier_length(name)])
        return error_new(IXV_ERROR_ARGUMENT, "`name` is \"%.100s\", which is not a C identifier", name);
    if (!strstr(source, name))
        return error_new(IXV_ERROR_ARGUMENT, "`name` is \"%.100s\", which does not appear in the source",
                         name);
    return NULL;
}

static Error *check_state(int64_t size, uint32_t flags) {
    if (flags & IXV_STATE_BY_VALUE && flags & IXV_STATE_BY_REFERENCE)
        return error_new(IXV_ERROR_ARGUMENT, "`flags` asks for the state both by value and by reference");
    int64_t limit = flags & IXV_STATE_BY_VALUE ? MAX_STATE_BY_VALUE : INT32_MAX;
    if (size > limit)
        return error_new(IXV_ERROR_LIMIT,
                         "`state_size` is %" PRId64 ", but state%s has at most %" PRId64 " bytes", size,
                         flags & IXV_STATE_BY_VALUE ? " by value" : "", limit);
    return NULL;
}

Error *functor_create(const char *source, const char *name, const void *state, int64_t size, uint32_t flags,
                      Functor **out) {
    Functor *functor;
    TRY(check_text(source, name));
    TRY(check_includes(source));
    TRY(check_state(size, flags));
    TRY(new_functor(&functor));
    Routine *routine = functor->routine;
    routine->source = memory_copy_text(source);
    routine->name = memory_copy_text(name);
    for (uint64_t k = 0; k < 2; k++)
        routine->hashes[k] = hash_bytes(hash_bytes(k, name, strlen(name)), source, strlen(source));
    routine->calls_fail = strstr(source, "fail");
    routine->calls_updates =
        strstr(source, "ixv_add") || strstr(source, "ixv_min") || strstr(source, "ixv_max");
    routine->is_long = strlen(source) > LONG_SOURCE;
    routine->state_size = size;
    routine->by_value = size && (flags ? flags & IXV_STATE_BY_VALUE : size <= SMALL_STATE);
    Error *error =
        routine->source && routine->name ? functor_set_state(functor, state, size) : error_no_memory();
    if (error)
        handle_release(functor);
    else
        *out = functor;
    return error;
}

Error *functor_from_host(ixv_host_function function, void *context, ixv_release_callback release,
                         Functor **out) {
    TRY(new_functor(out));
    Routine *routine = (*out)->routine;
    routine->host = function;
    routine->context = context;
    routine->release = release;
    routine->calls_fail = true;
    return NULL;
}

static Error *check_array(const Array *array, int number) {
    if (array->kind != NODE_MEMORY)
        return error_new(IXV_ERROR_ARGUMENT,
                         "a functor's arrays are memory, but array %d is not. Copy it first.", number);
    if (array->shape.ndim < 1 || array->shape.ndim > MAX_FUNCTOR_ARRAY_AXES)
        return error_new(IXV_ERROR_SHAPE, "a functor's arrays have 1 to %d axes, but array %d has shape %s",
                         MAX_FUNCTOR_ARRAY_AXES, number, SHAPE_TEXT(&array->shape));
    if (dtype_computed(array->dtype) != array->dtype)
        return error_new(IXV_ERROR_TYPE, "array %d is of %s, which C has no type for. Copy it to f32 first.",
                         number, dtype_name(array->dtype));
    return NULL;
}

Error *functor_bind(const Functor *functor, int count, Array *const *arrays, Functor **out) {
    if (functor->routine->host)
        return error_new(IXV_ERROR_ARGUMENT,
                         "a host function cannot be given arrays: put them in its context");
    for (int k = 0; k < count; k++)
        TRY(check_array(arrays[k], k));
    TRY(wrap_routine(functor->routine, out));
    (*out)->array_count = count;
    for (int k = 0; k < count; k++)
        handle_retain((*out)->arrays[k] = arrays[k]);
    return NULL;
}
