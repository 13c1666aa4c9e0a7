#include "mesh.h"

static void add_edge(Part *part, int64_t from, int64_t to) {
    part->from[part->edges] = from;
    part->to[part->edges++] = to;
    if (to >= part->rows)
        part->rows = to + 1;
}

void mesh_part(const int64_t *starts, int rank, Part *part) {
    part->first = starts[rank];
    part->rows = part->owned = starts[rank + 1] - starts[rank];
    part->edges = part->ghosts = 0;
    for (int64_t row = 0; row < part->owned; row++) {
        int64_t x = (part->first + row) % WIDTH, y = (part->first + row) / WIDTH;
        if (x + 1 < WIDTH)
            add_edge(part, row, row + 1);
        if (y + 1 < HEIGHT)
            add_edge(part, row, row + WIDTH);
        if (x + 1 < WIDTH && y + 1 < HEIGHT)
            add_edge(part, row, row + WIDTH + 1);
    }
    int owner = rank;
    for (int64_t row = part->owned; row < part->rows; row++, part->ghosts++) {
        while (part->first + row >= starts[owner + 1])
            owner++;
        part->ghost_rows[part->ghosts] = row;
        part->owners[part->ghosts] = owner;
        part->owner_rows[part->ghosts] = part->first + row - starts[owner];
    }
}
