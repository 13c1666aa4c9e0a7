/* Writes what only a fused kernel has: loads and stores of short rows, its bins and its totals. See
 * kernels/rows.cuh and kernels/fused.cuh. */
#ifndef CODEGEN_SOURCE_ROWS_H
#define CODEGEN_SOURCE_ROWS_H

#include "codegen/signature.h"

typedef struct LoadedElement {
    int step;      /* that loads it, or -1 */
    int part;      /* its place in a piece of its row, or -1 until that is fetched */
    uint8_t first; /* the address of the piece's first element, which has the rest: */
    int length;    /* of a packet */
} LoadedElement;

typedef struct LoadedRows {
    LoadedElement at[MAX_ADDRESSES];
} LoadedRows;

void source_start_rows(const Signature *signature, LoadedRows *rows);

/* False if the step is not a load from a row, and so is yet to be written. */
bool source_write_row_load(const Signature *signature, int step, LoadedRows *rows, Text *text);

/* Writes some stores from number `first` on as one piece, and returns how many; or 0 if that one has no place
 * in a piece. */
int source_write_row_stores(const Signature *signature, int first, Text *text);

void source_write_teams(const Signature *signature, Text *text);

#endif
