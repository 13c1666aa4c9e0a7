#include "table/heaps.h"

#include <search.h>

#include "base/memory.h"
#include "table/transfer.h"

/* A result keeps the import that its heaps came with. If another library then hands that result back, the new
 * import would keep it too, and in a loop every earlier one. So a heap on the host is kept by the first
 * import that showed it, for as long as any column has it. */
struct Pin {
    Heap heap;
    Buffer *owner;
    int64_t users;
};

static void *pins; /* a tree, under LOCK_HEAPS */

static int compare_pins(const void *a, const void *b) {
    Heap left = ((const Pin *)a)->heap, right = ((const Pin *)b)->heap;
    if (left.data == right.data)
        return (left.size > right.size) - (left.size < right.size);
    return (uintptr_t)left.data < (uintptr_t)right.data ? -1 : 1;
}

static Error *pin(Heap heap, Buffer *owner, Pin **out) {
    Pin *made = memory_allocate(sizeof *made);
    if (!made)
        return error_no_memory();
    *made = (Pin){heap, owner, 0};
    lock_take(os_lock(LOCK_HEAPS));
    Pin **found = (Pin **)tsearch(made, &pins, compare_pins);
    if (found && !(*out = *found)->users++)
        buffer_own(owner);
    lock_drop(os_lock(LOCK_HEAPS));
    if (*out != made)
        memory_free(made);
    return found ? NULL : error_no_memory();
}

static void unpin(Pin *pin) {
    lock_take(os_lock(LOCK_HEAPS));
    bool is_last = !--pin->users;
    if (is_last)
        tdelete(pin, &pins, compare_pins);
    lock_drop(os_lock(LOCK_HEAPS));
    if (is_last) {
        buffer_disown(pin->owner);
        memory_free(pin);
    }
}

static void destroy(Handle *handle) {
    Heaps *heaps = (Heaps *)handle;
    for (int k = 0; k < heaps->count; k++)
        if (heaps->pins[k])
            unpin(heaps->pins[k]);
    buffer_disown(heaps->owner);
    buffer_disown(heaps->on_device);
    memory_free(heaps);
}

static Error *heaps_new(int count, Heaps **out) {
    Heaps *heaps =
        memory_zeroed(sizeof *heaps + (size_t)count * (sizeof(Heap) + sizeof(int64_t) + sizeof(Pin *)));
    if (!heaps)
        return error_no_memory();
    handle_init(&heaps->handle, HANDLE_HEAPS, destroy);
    heaps->count = count;
    heaps->list = (Heap *)(heaps + 1);
    heaps->sizes = (int64_t *)(heaps->list + count);
    heaps->pins = (Pin **)(heaps->sizes + count);
    *out = heaps;
    return NULL;
}

/* The list is filled in. Releases the heaps if there is an error. */
static Error *finish(Queue *gpu, Error *error, Heaps *heaps, Heaps **out) {
    size_t size = (size_t)heaps->count * sizeof(Heap);
    for (int k = 0; k < heaps->count; k++)
        heaps->sizes[k] = heaps->list[k].size;
    if (!error && gpu && size)
        error = queue_allocate(gpu, size, &heaps->on_device);
    if (!error && heaps->on_device)
        error = transfer_upload(gpu, heaps->on_device->data, heaps->list, size);
    if (error)
        handle_release(heaps);
    else
        *out = heaps;
    return error;
}

Error *heaps_import(Queue *queue, const void *const *data, const int64_t *sizes, int count, Buffer *owner,
                    Heaps **out) {
    Heaps *heaps;
    TRY(heaps_new(count, &heaps));
    buffer_own(heaps->owner = queue ? owner : NULL);
    Error *error = NULL;
    for (int k = 0; !error && k < count; k++) {
        Heap *heap = &heaps->list[k];
        *heap = (Heap){data[k], 0};
        memcpy(&heap->size, sizes + k, sizeof heap->size);
        heap->size = heap->data && heap->size > 0 ? lesser(heap->size, MAX_ELEMENTS) : 0;
        heaps->bytes = lesser(heaps->bytes + heap->size, MAX_ELEMENTS);
        error = queue || !heap->size ? NULL : pin(*heap, owner, &heaps->pins[k]);
    }
    return finish(queue, error, heaps, out);
}

static Error *allocate(Queue *gpu, Heaps *heaps, int64_t bytes) {
    size_t size = (size_t)divide_up(heaps->bytes = bytes, 8) * 8;
    return gpu ? queue_allocate(gpu, size, &heaps->owner) : buffer_allocate(size, &heaps->owner);
}

Error *heaps_allocate(Queue *queue, int64_t bytes, Heaps **out) {
    Heaps *heaps;
    TRY(heaps_new((int)divide_up(bytes, (int64_t)1 << HEAP_BITS), &heaps));
    heaps->packed = true;
    Error *error = allocate(queue, heaps, bytes);
    for (int64_t k = 0; !error && k < heaps->count; k++)
        heaps->list[k] = (Heap){heaps->owner->data + (k << HEAP_BITS), bytes - (k << HEAP_BITS)};
    return finish(queue, error, heaps, out);
}

static Error *copy_heap(Queue *queue, bool download, Heap to, Heap from) {
    size_t size = (size_t)to.size;
    return download ? queue_download(queue, (char *)to.data, from.data, size)
                    : transfer_upload(queue, (char *)to.data, from.data, size);
}

/* Heaps that are not packed are laid end to end. */
Error *heaps_transfer(Queue *queue, const Heaps *heaps, bool download, Heaps **out) {
    Queue *gpu = download ? NULL : queue;
    Heaps *copy;
    TRY(download ? heaps_use(queue, heaps) : NULL);
    TRY(heaps_new(heaps->count, &copy));
    copy->packed = heaps->packed;
    Error *error = allocate(gpu, copy, heaps->bytes);
    for (int64_t k = 0, at = 0; !error && k < heaps->count; k++) {
        Heap from = heaps->list[k];
        copy->list[k] = (Heap){copy->owner->data + at, from.size};
        error = from.size && (!k || !heaps->packed) ? copy_heap(queue, download, copy->list[k], from) : NULL;
        at += heaps->packed ? (int64_t)1 << HEAP_BITS : from.size;
    }
    return finish(gpu, error, copy, out);
}

Error *heaps_use(Queue *queue, const Heaps *heaps) {
    if (!heaps->on_device)
        return NULL;
    for (int k = 0; k < heaps->count; k++)
        TRY(queue_use_data(queue, heaps->list[k].size ? heaps->list[k].data : NULL, heaps->owner));
    return queue_use(queue, heaps->on_device);
}
