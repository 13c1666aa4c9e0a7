#include "mock_driver/objects.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An address of device memory is DEVICE_BASE, the object's number, and OFFSET_BITS of offset. */
enum { MAX_OBJECTS = 1 << 14, OFFSET_BITS = 32 };
static const CUdeviceptr DEVICE_BASE = 0x5aULL << 48;

Mock mock = {.version = 13000, .devices = 1, .architecture = 90};

static Object objects[MAX_OBJECTS];
static size_t object_count;

const char *mock_kind_name(Kind kind) {
    static const char *const names[] = {"device allocation",
                                        "pinned allocation",
                                        "event",
                                        "module",
                                        "user object",
                                        "stream",
                                        "pool",
                                        "context",
                                        "graph",
                                        "NVRTC program",
                                        "function"};
    return names[kind];
}

void misuse(const char *format, ...) {
    va_list values;
    va_start(values, format);
    (void)fputs("misuse of CUDA: ", stderr);
    (void)vfprintf(stderr, format, values);
    (void)fputc('\n', stderr);
    va_end(values);
    abort();
}

void *object_new(Kind kind, const void *bytes, size_t size) {
    char *own = calloc(size + 1, 1);
    if (!own || object_count == MAX_OBJECTS || size >> OFFSET_BITS)
        misuse("the mock has no room for another %s, of %zu bytes", mock_kind_name(kind), size);
    if (bytes)
        memcpy(own, bytes, size);
    if (kind != FUNCTION)
        mock.live[kind]++;
    objects[object_count] = (Object){.kind = kind, .live = true, .bytes = own, .size = size};
    return &objects[object_count++];
}

Object *object_of(const void *handle, Kind kind) {
    size_t number = ((uintptr_t)handle - (uintptr_t)objects) / sizeof(Object);
    if (number >= object_count || objects[number].kind != kind)
        misuse("%p is no %s", handle, mock_kind_name(kind));
    if (!objects[number].live)
        misuse("the %s is already gone", mock_kind_name(kind));
    return &objects[number];
}

void object_end(Object *object) {
    object->live = false;
    mock.live[object->kind]--;
    if (!object->is_registered)
        free(object->bytes);
    object->bytes = NULL;
}

Object *object_after(Object *object, Kind kind) {
    for (object = object ? object + 1 : objects; object < objects + object_count; object++)
        if (object->live && object->kind == kind)
            return object;
    return NULL;
}

CUdeviceptr address_of(const Object *memory) {
    return DEVICE_BASE + ((CUdeviceptr)(memory - objects) << OFFSET_BITS);
}

Object *memory_at(CUdeviceptr address) {
    size_t number = (address - DEVICE_BASE) >> OFFSET_BITS;
    if (number < object_count && objects[number].kind == DEVICE_MEMORY)
        return &objects[number];
    for (Object *pinned = NULL; (pinned = object_after(pinned, PINNED_MEMORY));)
        if (address - (uintptr_t)pinned->bytes < pinned->size)
            return pinned;
    return NULL;
}

void *device_bytes(CUdeviceptr address, size_t size) {
    Object *memory = object_of(memory_at(address), DEVICE_MEMORY);
    size_t offset = address - address_of(memory);
    if (offset + size > memory->size)
        misuse("%zu bytes at offset %zu overrun an allocation of %zu", size, offset, memory->size);
    return memory->bytes + offset;
}
