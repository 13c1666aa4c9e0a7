/* A rectangle of triangles, with its nodes numbered line by line. Each rank owns a run of them. */
#ifndef MESH_H
#define MESH_H

#include <stdint.h>

enum { WIDTH = 48, HEIGHT = 32, NODES = WIDTH * HEIGHT, MOST_GHOSTS = WIDTH + 1 };

/* One rank's part. Its rows are its own nodes, then the ghosts that its edges reach. */
typedef struct Part {
    int64_t first, owned, rows; /* row k is node first + k */
    int64_t edges, from[3 * NODES], to[3 * NODES];
    int ghosts, owners[MOST_GHOSTS];
    int64_t ghost_rows[MOST_GHOSTS], owner_rows[MOST_GHOSTS];
} Part;

/* Rank r owns the nodes from starts[r] up to starts[r + 1], and the edges from them. The last start is NODES.
 */
void mesh_part(const int64_t *starts, int rank, Part *part);

#endif
