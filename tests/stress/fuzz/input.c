#include "stress/fuzz/input.h"

#include <stdio.h>
#include <stdlib.h>

#include "ixview.h"

static const uint8_t *next, *end;

void give_up(const char *file, int line, const char *condition) {
    (void)fprintf(stderr, "%s:%d: %s is false\n", file, line, condition);
    abort();
}

void input_start(const uint8_t *data, size_t size) {
    next = data;
    end = size ? data + size : data;
}

size_t input_left(void) {
    return (size_t)(end - next);
}

int draw_below(int limit) {
    return next < end ? *next++ % limit : 0;
}

bool draw_one_in(int times) {
    return draw_below(times) == times - 1;
}

void draw_bytes(void *bytes, size_t size) {
    for (size_t k = 0; k < size; k++)
        ((uint8_t *)bytes)[k] = (uint8_t)draw_below(256);
}

int64_t draw_number(int limit) {
    int choice = draw_below(256);
    uint64_t bits;
    if (choice < 240)
        return choice % limit;
    if (choice == 255) {
        draw_bytes(&bits, sizeof bits);
        return (int64_t)bits;
    }
    bits = (UINT64_C(1) << draw_below(64)) + (uint64_t)(choice % 3) - 1;
    return (int64_t)(choice < 250 ? bits : -bits);
}

int32_t draw_int32(int limit) {
    return (int32_t)(uint32_t)draw_number(limit);
}

uint32_t draw_flags(uint32_t usual) {
    uint32_t bits = 0;
    if (draw_one_in(64)) {
        draw_bytes(&bits, sizeof bits);
        return bits;
    }
    if (usual & IXV_MODE_MASK)
        bits = 1U << draw_below(6) >> 1;
    int chosen = usual ? draw_below(256) : 0;
    for (uint32_t bit = IXV_MODE_MASK + 1; bit; bit <<= 1)
        if (usual & bit) {
            bits |= chosen & 1 ? bit : 0;
            chosen >>= 1;
        }
    return bits;
}

/* Indices and masks are needed more often than any other type. */
int32_t draw_dtype(void) {
    int32_t dtype = draw_int32(IXV_COMPLEX128 + 5);
    if (dtype == 0 || dtype == IXV_COMPLEX128 + 2)
        return IXV_I64;
    return dtype == IXV_COMPLEX128 + 3 || dtype == IXV_COMPLEX128 + 4 ? IXV_BOOL : dtype;
}

int32_t draw_reduction(void) {
    static const int32_t ops[] = {IXV_ADD,     IXV_MULTIPLY,   IXV_MINIMUM,
                                  IXV_MAXIMUM, IXV_LOGICAL_OR, IXV_LOGICAL_AND};
    return draw_one_in(16) ? draw_int32(IXV_COMPLEX) : ops[draw_below(COUNT_OF(ops))];
}
