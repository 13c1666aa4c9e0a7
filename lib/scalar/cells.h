/* Finds one row's value in each field of a table, for host and device. */
#ifndef SCALAR_CELLS_H
#define SCALAR_CELLS_H

#include "scalar/rows.h"

/* A field. One in a dictionary has the row that the value of another cell, its owner, names. */
typedef struct Cell {
    Bits validity;      /* its offset also serves values that are bits */
    const char *values; /* row 0's value or offset, or the bits */
    const char *bytes;
    u64 rows;
    u32 width, owner;
    u16 kind, owners; /* a PartKind, and how long the chain of owners is */
} Cell;

typedef enum Finding { FOUND_NULL, FOUND_VALUE, FOUND_NO_ROW } Finding;

typedef struct Found {
    const char *data; /* of a bit, its byte */
    u64 size, row;
    u32 finding, on_host;
} Found;

SHARED Found cell_at(Cell cell, u64 row) {
    Found found = {0, 0, row, FOUND_NO_ROW, 0};
    if (row >= cell.rows)
        return found;
    found.finding = bit_at(cell.validity, row) ? FOUND_VALUE : FOUND_NULL;
    if (cell.kind == PART_TEXT) {
        Part text = {PART_TEXT, cell.width, cell.values, 0, 0, cell.validity, 0, 0, 0};
        u64 begin = text_at(&text, row, &found.size);
        found.data = found.size && cell.bytes ? cell.bytes + begin : 0;
    } else if (cell.kind == PART_BITS) {
        found.data = cell.values + (cell.validity.offset + row) / 8;
        found.size = 1;
    } else if (cell.width) {
        found.data = cell.values + row * cell.width;
        found.size = cell.width;
    }
    return found;
}

/* Goes down the chain of owners, from the one that has the table's own row. */
SHARED Found cell_find(const Cell *cells, u32 wanted, u64 row) {
    Cell cell = cells[wanted];
    for (u32 steps = cell.owners; steps; steps--) {
        u32 owner = cell.owner;
        for (u32 step = 1; step < steps; step++)
            owner = cells[owner].owner;
        Found index = cell_at(cells[owner], row);
        Keys key = {(char *)index.data, 1, (int)index.size};
        row = index.finding == FOUND_VALUE && index.data ? key_at(key, 0) : NO_ROW;
    }
    return cell_at(cell, row);
}

#endif
