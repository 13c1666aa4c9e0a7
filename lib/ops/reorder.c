#include "ops/reorder.h"

#include "array/view.h"
#include "base/memory.h"
#include "ops/statement.h"

/* Fewer keys are read out of order in the time that a copy would take to allocate. */
enum { MIN_REORDERED = 1 << 12 };

typedef struct Reordered {
    Handle handle;
    Array *keys;
    uint64_t order; /* the id of the destination's index */
    uint64_t queue; /* that of the only queue whose stream is sure to have written it, or 0 on the CPU */
} Reordered;

static void destroy(Handle *handle) {
    handle_release(((Reordered *)handle)->keys);
    memory_free(handle);
}

/* Leaves `out` NULL if there is no memory for it. */
static Error *permute(Queue *queue, const Array *source, const Array *order, Array **out) {
    Array *permutation = order->inputs[PREPARED_PERMUTATION], flat = *source->inputs[PREPARED_KEYS], view;
    flat.shape = permutation->shape;
    flat.memory.strides[0] = 1;
    TRY(view_describe(&view, &flat, 1, (int32_t[]){0}, &permutation, IXV_INBOUNDS | VIEW_IS_OURS));
    Error *error = queue_new_array(queue, flat.dtype, &flat.shape, out);
    if (error && error->code == IXV_ERROR_MEMORY) {
        handle_release(error);
        return NULL;
    }
    TRY(error);
    return ops_assign(queue, *out, &view, &(Pass){.verb = VERB_UPDATE, .survives = true});
}

static Error *renew(Queue *queue, const Array *source, const Array *order, Reordered *wanted,
                    Reordered **out) {
    Reordered *copy = memory_allocate(sizeof *copy);
    if (!copy)
        return error_no_memory();
    *copy = *wanted;
    handle_init(&copy->handle, HANDLE_MEMO, destroy);
    Error *error = permute(queue, source, order, &copy->keys);
    if (error || !copy->keys)
        handle_release(copy);
    else
        *out = copy;
    return error;
}

/* A thread takes the copy out of the index while it retains it, so another may find none, and make its own.
 */
static Error *find(Queue *queue, const Array *source, const Array *order, char **data) {
    Handle *_Atomic *slot = &((Array *)source)->prepared.reordered;
    Reordered wanted = {.order = order->prepared.id,
                        .queue = machine_is_gpu(queue->stream->machine) ? queue->id : 0};
    Reordered *copy = (Reordered *)atomic_exchange(slot, NULL);
    if (!copy || copy->order != wanted.order || copy->queue != wanted.queue) {
        handle_release(copy);
        copy = NULL;
        TRY(renew(queue, source, order, &wanted, &copy));
        if (!copy)
            return NULL;
    }
    handle_retain(copy);
    handle_release(atomic_exchange(slot, &copy->handle));
    TRY(queue_keep_for_operation(queue, copy));
    *data = copy->keys->memory.data;
    return queue_use(queue, copy->keys->memory.buffer);
}

/* An index holds at most 16 bytes for each entry. */
static bool has_room(const Array *index) {
    int bytes = dtype_size(index->inputs[PREPARED_KEYS]->dtype);
    for (int k = 0; k < index->input_count; k++)
        bytes += dtype_size(index->inputs[k]->dtype);
    return bytes <= PREPARED_BYTES_EACH;
}

Error *reorder_sources(Queue *queue, const Plan *plan, Groups *groups) {
    /* A graph may be replayed on any stream, which the copy's own is not ordered with. */
    if (queue->in_flight.capture || (groups->count < MIN_REORDERED && !queue->stream->asked))
        return NULL;
    for (int k = 0; k < plan->source_count; k++) {
        const Array *source = plan->sources[k];
        SortedCopy copy = {source->inputs[PREPARED_KEYS], NULL};
        if (source == groups->prepared || !device_same(source->device, queue->stream->device) ||
            !has_room(source) || !groups_read_whole(plan, groups, copy.memory))
            continue;
        TRY(find(queue, source, groups->prepared, &copy.data));
        if (copy.data)
            groups->copies[groups->copy_count++] = copy;
    }
    return NULL;
}
