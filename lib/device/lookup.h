/* Finds one row's value in each field of a table, for host and device. */
#ifndef DEVICE_LOOKUP_H
#define DEVICE_LOOKUP_H

#include "device/text.h"

/* A field. One in a dictionary has the row that the value of another lookup, its owner, names. */
typedef struct Lookup {
    Part values; /* with no output. Its `bits` are the validity, whose offset also serves values that are
                    bits. */
    u64 rows;
    u32 owner, owners; /* the last is how long the chain of owners is */
} Lookup;

typedef enum Finding { FOUND_NULL, FOUND_VALUE, FOUND_NO_ROW, FOUND_BAD_OFFSETS } Finding;

typedef struct Found {
    const char *data; /* of a bit, its byte */
    u64 size, row;
    u32 finding, on_host;
} Found;

SHARED Found lookup_at(const Lookup *lookup, u64 row) {
    const Part *values = &lookup->values;
    Found found = {0, 0, row, FOUND_NO_ROW, 0};
    if (row >= lookup->rows)
        return found;
    found.finding = bit_at(values->bits, row) ? FOUND_VALUE : FOUND_NULL;
    if (values->kind == PART_TEXT || values->kind == PART_VIEWS) {
        if (found.finding == FOUND_VALUE && !text_is_sound(values, row, text_limit(values)))
            found.finding = FOUND_BAD_OFFSETS;
        u64 address = found.finding == FOUND_VALUE ? text_at(values, row, &found.size) : 0;
        found.data = found.size && (values->bytes || values->kind == PART_VIEWS) ? text_bytes(address) : 0;
    } else if (values->kind == PART_BITS) {
        found.data = values->in + (values->bits.offset + row) / 8;
        found.size = 1;
    } else if (values->width) {
        found.data = values->in + row * values->width;
        found.size = values->width;
    }
    return found;
}

/* Goes down the chain of owners, from the one that has the table's own row. */
SHARED Found lookup_find(const Lookup *lookups, u32 wanted, u64 row) {
    Lookup lookup = lookups[wanted];
    for (u32 steps = lookup.owners; steps; steps--) {
        u32 owner = lookup.owner;
        for (u32 step = 1; step < steps; step++)
            owner = lookups[owner].owner;
        Found index = lookup_at(&lookups[owner], row);
        Keys key = {(char *)index.data, 1, (int)index.size};
        row = index.finding == FOUND_VALUE && index.data ? key_at(key, 0) : NO_ROW;
    }
    return lookup_at(&lookup, row);
}

#endif
