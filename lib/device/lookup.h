/* Finds one row's value in each field of a table, for host and device. */
#ifndef DEVICE_LOOKUP_H
#define DEVICE_LOOKUP_H

#include "device/rows.h"

/* A field. One in a dictionary has the row that the value of another lookup, its owner, names. */
typedef struct Lookup {
    Bits validity;      /* its offset also serves values that are bits */
    const char *values; /* row 0's value or offset, or the bits */
    const char *bytes;
    TextEnd end;
    u64 rows;
    u32 width, owner;
    u16 kind, owners; /* a PartKind, and how long the chain of owners is */
} Lookup;

typedef enum Finding { FOUND_NULL, FOUND_VALUE, FOUND_NO_ROW, FOUND_BAD_OFFSETS } Finding;

typedef struct Found {
    const char *data; /* of a bit, its byte */
    u64 size, row;
    u32 finding, on_host;
} Found;

SHARED Found lookup_at(Lookup lookup, u64 row) {
    Found found = {0, 0, row, FOUND_NO_ROW, 0};
    if (row >= lookup.rows)
        return found;
    found.finding = bit_at(lookup.validity, row) ? FOUND_VALUE : FOUND_NULL;
    if (lookup.kind == PART_TEXT) {
        Part text = {PART_TEXT, lookup.width, lookup.values, 0, 0, lookup.validity, 0, 0, 0, lookup.end, 0};
        if (has_text(&text, row) &&
            !offsets_are_sound(offset_at(&text, row), offset_at(&text, row + 1), text_limit(&text))) {
            found.finding = FOUND_BAD_OFFSETS;
            return found;
        }
        u64 begin = text_at(&text, row, &found.size);
        found.data = found.size && lookup.bytes ? lookup.bytes + begin : 0;
    } else if (lookup.kind == PART_BITS) {
        found.data = lookup.values + (lookup.validity.offset + row) / 8;
        found.size = 1;
    } else if (lookup.width) {
        found.data = lookup.values + row * lookup.width;
        found.size = lookup.width;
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
        Found index = lookup_at(lookups[owner], row);
        Keys key = {(char *)index.data, 1, (int)index.size};
        row = index.finding == FOUND_VALUE && index.data ? key_at(key, 0) : NO_ROW;
    }
    return lookup_at(lookup, row);
}

#endif
