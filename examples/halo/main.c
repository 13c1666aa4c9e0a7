/* Heat spreads over a mesh that is split over the ranks. Halfway, one rank gives a bad index.
 *
 *     mpirun -n 3 halo cpu|gpu [5 0 2]
 *
 * The numbers are the ranks' shares of the nodes, which are otherwise equal.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "halo.h"
#include "mesh.h"

enum { STEPS = 20, HEATER = NODES - WIDTH / 2, MOST_RANKS = 1024 };
static const double RATE = 0.1, HEAT = 1.0, ZERO = 0.0, TOLERANCE = 1e-12;

typedef struct Solver {
    ixv_queue *queue;
    Halo *halo;
    ixv_array *u, *change;             /* fields */
    ixv_array *zero, *flux;            /* flux is RATE * (u[to] - u[from]), computed at each use */
    ixv_array *at_from, *at_to;        /* change[from] and change[to] */
    int64_t rows, heaters, heater_row; /* a rank has one heater or none */
} Solver;

static double initial(int64_t node) {
    return 2 + sin((double)node);
}

static bool step(Solver *s, HaloError *error) {
    halo_update(s->halo, s->u, error);
    HALO_TRY(error, ixv_assign(s->queue, s->change, s->zero, 0));
    HALO_TRY(error, ixv_update(s->queue, s->at_from, IXV_ADD, s->flux, IXV_ORDERED));
    HALO_TRY(error, ixv_update(s->queue, s->at_to, IXV_SUBTRACT, s->flux, IXV_ORDERED));
    HALO_TRY(error, ixv_add_scalar_at(s->queue, IXV_F64, ixv_array_data(s->change), s->rows, IXV_I64,
                                      &s->heater_row, s->heaters, &HEAT, IXV_HOST_INDEX));
    bool ok = halo_accumulate(s->halo, s->change, error);
    HALO_TRY(error, ixv_update(s->queue, s->u, IXV_ADD, s->change, 0));
    return ok;
}

/* Shares a machine's GPUs out among its ranks. */
static void open_queue(bool gpu, ixv_queue **out, HaloError *error) {
    MPI_Comm machine;
    int place;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &place);
    MPI_Comm_free(&machine);
    int32_t device_type = gpu ? IXV_CUDA : IXV_CPU, count = 0;
    HALO_TRY(error, ixv_device_count(device_type, &count));
    HALO_TRY(error, ixv_queue_create(device_type, count ? place % count : 0, NULL, out));
}

/* Views both fields through one end of each edge. */
static void view_ends(Solver *s, int64_t *ends, int64_t count, ixv_array **u, ixv_array **change,
                      HaloError *error) {
    ixv_array *index = NULL, *prepared = NULL;
    HALO_TRY(error, ixv_wrap(IXV_CPU, 0, ends, IXV_I64, 1, &count, NULL, IXV_READ_ONLY, &index));
    HALO_TRY(error, ixv_prepare(s->queue, index, s->rows, IXV_CHECKED, &prepared));
    HALO_TRY(error, ixv_view(s->u, 0, prepared, 0, u));
    HALO_TRY(error, ixv_view(s->change, 0, prepared, 0, change));
    ixv_release(index);
    ixv_release(prepared);
}

static bool set_up(Solver *s, Part *part, bool gpu, HaloError *error) {
    *s = (Solver){.rows = part->rows, .heater_row = HEATER - part->first};
    s->heaters = s->heater_row >= 0 && s->heater_row < part->owned;
    double start[NODES] = {0};
    for (int64_t row = 0; row < part->owned; row++)
        start[row] = initial(part->first + row);

    ixv_array *host = NULL, *rate = NULL, *u_from = NULL, *u_to = NULL, *difference = NULL;
    open_queue(gpu, &s->queue, error);
    HALO_TRY(error, ixv_wrap(IXV_CPU, 0, start, IXV_F64, 1, &s->rows, NULL, IXV_READ_ONLY, &host));
    HALO_TRY(error, ixv_copy(s->queue, host, &s->u));
    HALO_TRY(error, ixv_empty(s->queue, IXV_F64, 1, &s->rows, &s->change));
    view_ends(s, part->from, part->edges, &u_from, &s->at_from, error);
    view_ends(s, part->to, part->edges, &u_to, &s->at_to, error);
    HALO_TRY(error, ixv_scalar(IXV_F64, &ZERO, &s->zero));
    HALO_TRY(error, ixv_scalar(IXV_F64, &RATE, &rate));
    HALO_TRY(error, ixv_binary(IXV_SUBTRACT, u_to, u_from, &difference));
    HALO_TRY(error, ixv_binary(IXV_MULTIPLY, rate, difference, &s->flux));
    void *handles[] = {host, rate, u_from, u_to, difference};
    for (size_t k = 0; k < sizeof handles / sizeof *handles; k++)
        ixv_release(handles[k]);

    HaloGhosts ghosts = {part->ghosts, part->ghost_rows, part->owners, part->owner_rows};
    return halo_create(MPI_COMM_WORLD, s->queue, s->u, ghosts, &s->halo, error);
}

static void tear_down(Solver *s) {
    halo_destroy(s->halo);
    void *handles[] = {s->u, s->change, s->zero, s->flux, s->at_from, s->at_to, s->queue};
    for (size_t k = 0; k < sizeof handles / sizeof *handles; k++)
        ixv_release(handles[k]);
}

/* Tries a step with the heater out of bounds. It fails on every rank, and leaves the temperatures alone. */
static bool bad_step_fails(Solver s, int rank) {
    HaloError error = {0};
    s.heater_row = NODES;
    bool failed = !step(&s, &error);
    if (failed && rank == 0)
        printf("A step failed on rank %d, and the run goes on: %s\n", error.rank, error.message);
    return failed && error.code == IXV_FAULT_BOUNDS;
}

/* Compares this rank's nodes with the same steps on the whole mesh, in plain loops. */
static bool matches_one_process(const Part *part, const double *result) {
    static Part whole;
    mesh_part((int64_t[]){0, NODES}, 0, &whole);
    double u[NODES], before[NODES];
    for (int node = 0; node < NODES; node++)
        u[node] = initial(node);
    for (int done = 0; done < STEPS; done++) {
        memcpy(before, u, sizeof u);
        for (int64_t edge = 0; edge < whole.edges; edge++) {
            double flux = RATE * (before[whole.to[edge]] - before[whole.from[edge]]);
            u[whole.from[edge]] += flux;
            u[whole.to[edge]] -= flux;
        }
        u[HEATER] += HEAT;
    }
    bool matches = true;
    for (int64_t row = 0; row < part->owned; row++)
        matches &= fabs(result[row] - u[part->first + row]) < TOLERANCE;
    return matches;
}

static bool run(Part *part, bool gpu, int rank) {
    Solver solver;
    HaloError error = {0};
    double result[NODES] = {0};
    bool ok = set_up(&solver, part, gpu, &error), right = true;
    for (int done = 0; ok && done < STEPS; done++) {
        ok = step(&solver, &error);
        if (ok && done == STEPS / 2)
            right = bad_step_fails(solver, rank);
    }
    HALO_TRY(&error, ixv_read(solver.queue, solver.u, result, part->rows * (int64_t)sizeof *result));
    ok = ok && halo_sync(solver.halo, &error);
    right = ok && right && matches_one_process(part, result);
    MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_C_BOOL, MPI_LAND, MPI_COMM_WORLD);
    if (rank == 0 && !ok)
        (void)fprintf(stderr, "rank %d failed: %s\n", error.rank, error.message);
    else if (rank == 0)
        printf("%d steps on the %s, %s: the result %s that of one process\n", STEPS, gpu ? "GPU" : "CPU",
               halo_is_direct(solver.halo) ? "direct" : "staged", right ? "matches" : "DIFFERS from");
    tear_down(&solver);
    return right;
}

/* Turns the ranks' shares, or equal ones if there are none, into the first node of each. */
static bool split(int count, char **shares, int ranks, int64_t *starts) {
    if (ranks > MOST_RANKS || (count != 0 && count != ranks))
        return false;
    for (int rank = 0; rank < ranks; rank++) {
        const char *text = count ? shares[rank] : "1";
        char *end;
        long share = strtol(text, &end, 10);
        if (end == text || *end || share < 0 || share > NODES)
            return false;
        starts[rank + 1] = starts[rank] + share;
    }
    int64_t total = starts[ranks];
    for (int rank = 1; rank <= ranks && total > 0; rank++)
        starts[rank] = starts[rank] * NODES / total;
    return total > 0;
}

int main(int argc, char **argv) {
    static int64_t starts[MOST_RANKS + 1];
    static Part part;
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    bool gpu = argc > 1 && strcmp(argv[1], "gpu") == 0, cpu = argc > 1 && strcmp(argv[1], "cpu") == 0;
    bool ok = (gpu || cpu) && split(argc - 2, argv + 2, ranks, starts);
    if (ok) {
        mesh_part(starts, rank, &part);
        ok = run(&part, gpu, rank);
    } else if (rank == 0) {
        (void)fprintf(stderr, "usage: halo cpu|gpu [a share of 0 to %d for each rank], on at most %d ranks\n",
                      NODES, MOST_RANKS);
    }
    MPI_Finalize();
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
