/* No rank leaves a function here unless agree() has told all of them to, so all make the same MPI calls. */
#include "halo.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda_aware.h"

/* One end of the exchange: this rank's ghosts, or its rows that have ghosts. */
typedef struct Side {
    int total;             /* rows */
    int *counts, *offsets; /* of the rows, for each neighbour */
    ixv_array *index;      /* where they are in a field, prepared */
    ixv_array *buffer;     /* the rows, packed: on the device if the halo is direct, else on the host */
} Side;

/* What a rank's fields are like, in a form that MPI can gather. */
typedef struct Layout {
    int64_t dtype, ndim, shape[IXV_MAX_AXES];
} Layout;

struct Halo {
    MPI_Comm graph; /* ranks are neighbours if either has a ghost of the other's */
    MPI_Datatype row;
    ixv_queue *queue;
    Layout layout;
    bool direct;
    Side ghosts, owned;
};

/* ---- Errors ---- */

static void fail(HaloError *error, int32_t code, const char *format, ...) {
    if (error->code)
        return;
    *error = (HaloError){.code = code};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void halo_note(HaloError *error, ixv_error *failure) {
    if (failure)
        fail(error, ixv_error_code(failure), "%s", ixv_error_message(failure));
    ixv_release(failure);
}

/* Gives every rank the error of the lowest that has one. Returns true if none has. */
static bool agree(MPI_Comm comm, HaloError *error) {
    struct {
        int origin, holder;
    } first;
    MPI_Comm_rank(comm, &first.holder);
    if (error->code && !error->shared)
        error->rank = first.holder;
    bool failed = error->code != 0;
    first.origin = failed ? error->rank : INT_MAX;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_2INT, MPI_MINLOC, comm);
    if (!failed && first.origin == INT_MAX)
        return true;
    error->shared = true;
    MPI_Bcast(error, sizeof *error, MPI_BYTE, first.holder, comm);
    return false;
}

/* It waits even after an error, so that no fault stays behind to drop the work of a later step. */
static bool sync_and_agree(MPI_Comm comm, ixv_queue *queue, HaloError *error) {
    halo_note(error, ixv_sync(queue));
    return agree(comm, error);
}

/* Zeroed, and NULL only on failure. */
static void *allocate(size_t count, size_t size, HaloError *error) {
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        fail(error, IXV_ERROR_MEMORY, "out of host memory for %zu items of %zu bytes", count, size);
    return memory;
}

/* ---- Checking the arguments ---- */

static Layout layout_of(const ixv_array *field) {
    Layout layout = {.dtype = ixv_array_dtype(field), .ndim = ixv_array_ndim(field)};
    for (int axis = 0; axis < layout.ndim; axis++)
        layout.shape[axis] = ixv_array_shape(field)[axis];
    return layout;
}

static int64_t row_bytes(const Layout *layout) {
    int64_t bytes = ixv_dtype_size((int32_t)layout->dtype);
    for (int axis = 1; axis < layout->ndim; axis++)
        bytes *= layout->shape[axis];
    return bytes;
}

/* `layouts` has every rank's. */
static void check_layout(Layout layout, const Layout *layouts, HaloError *error) {
    layout.shape[0] = layouts[0].shape[0];
    if (layout.ndim == 0)
        fail(error, IXV_ERROR_SHAPE, "a field must be an array with at least one axis");
    else if (memcmp(&layout, &layouts[0], sizeof layout) != 0)
        fail(error, IXV_ERROR_SHAPE, "the field's rows differ in type or shape from those of rank 0");
    else if (row_bytes(&layout) > INT_MAX)
        fail(error, IXV_ERROR_LIMIT, "a row of %" PRId64 " bytes is too long for MPI", row_bytes(&layout));
}

/* Adds up the ghosts of each owner. Their own rows are left for ixv_prepare to test. */
static void count_ghosts(HaloGhosts ghosts, int ranks, const Layout *layouts, int *counts, HaloError *error) {
    if (ghosts.count < 0 || (ghosts.count > 0 && !(ghosts.rows && ghosts.owners && ghosts.owner_rows))) {
        fail(error, IXV_ERROR_ARGUMENT, "the ghosts' count, %d, is negative or a list is NULL", ghosts.count);
        return;
    }
    for (int k = 0; k < ghosts.count && !error->code; k++) {
        int owner = ghosts.owners[k];
        int64_t row = ghosts.owner_rows[k];
        if (owner < 0 || owner >= ranks)
            fail(error, IXV_FAULT_BOUNDS, "ghost %d has the owner %d, but there are %d ranks", k, owner,
                 ranks);
        else if (k > 0 && owner < ghosts.owners[k - 1])
            fail(error, IXV_ERROR_ARGUMENT, "ghost %d is out of order: sort the ghosts by owner", k);
        else if (row < 0 || row >= layouts[owner].shape[0])
            fail(error, IXV_FAULT_BOUNDS,
                 "ghost %d stands for row %" PRId64 " of rank %d, which has %" PRId64 " rows", k, row, owner,
                 layouts[owner].shape[0]);
        else
            counts[owner]++;
    }
}

static bool choose_direct(const ixv_array *like, HaloError *error) {
    const char *choice = getenv("HALO_TRANSPORT");
    if (!choice || !*choice)
        return ixv_array_device_type(like) == IXV_CPU || cuda_aware_mpi();
    if (strcmp(choice, "direct") != 0 && strcmp(choice, "staged") != 0)
        fail(error, IXV_ERROR_ARGUMENT, "HALO_TRANSPORT is \"%s\", but must be direct or staged", choice);
    return strcmp(choice, "direct") == 0;
}

/* ---- Making a halo ---- */

static void add_neighbour(Side *side, int neighbour, int count, HaloError *error) {
    side->counts[neighbour] = count;
    side->offsets[neighbour] = side->total;
    if (count > INT_MAX - side->total)
        fail(error, IXV_ERROR_LIMIT, "the halo has more rows than MPI can count");
    else
        side->total += count;
}

/* Turns the sides' counts for each rank into counts for each neighbour, and makes the graph of those. */
static void connect_neighbours(Halo *halo, MPI_Comm comm, int ranks, int *neighbours, HaloError *error) {
    MPI_Alltoall(halo->ghosts.counts, 1, MPI_INT, halo->owned.counts, 1, MPI_INT, comm);
    int degree = 0;
    for (int rank = 0; rank < ranks; rank++) {
        if (!halo->ghosts.counts[rank] && !halo->owned.counts[rank])
            continue;
        add_neighbour(&halo->ghosts, degree, halo->ghosts.counts[rank], error);
        add_neighbour(&halo->owned, degree, halo->owned.counts[rank], error);
        neighbours[degree++] = rank;
    }
    /* The counts are the edges' weights. Ranks are not reordered. */
    MPI_Dist_graph_create_adjacent(comm, degree, neighbours, halo->owned.counts, degree, neighbours,
                                   halo->ghosts.counts, MPI_INFO_NULL, 0, &halo->graph);
    MPI_Comm_set_errhandler(halo->graph, MPI_ERRORS_ARE_FATAL);
}

static void make_index(Halo *halo, Side *side, const int64_t *rows, HaloError *error) {
    ixv_array *index = NULL;
    int64_t count = side->total;
    HALO_TRY(error, ixv_wrap(IXV_CPU, 0, (void *)rows, IXV_I64, 1, &count, NULL, IXV_READ_ONLY, &index));
    HALO_TRY(error, ixv_prepare(halo->queue, index, halo->layout.shape[0], IXV_CHECKED, &side->index));
    ixv_release(index);
}

static void make_buffer(Halo *halo, Side *side, const ixv_array *like, HaloError *error) {
    if (error->code)
        return;
    Layout packed = halo->layout;
    packed.shape[0] = side->total;
    size_t size = (size_t)(side->total * row_bytes(&packed));
    bool on_gpu = halo->direct && ixv_array_device_type(like) == IXV_CUDA;
    int32_t device_id = on_gpu ? ixv_array_device_id(like) : 0;
    void *data = on_gpu ? NULL : allocate(size, 1, error);
    int result = on_gpu ? cuda_aware_allocate(device_id, size ? size : 1, &data) : 0;
    if (result)
        fail(error, IXV_ERROR_DRIVER, "cannot allocate %zu bytes for MPI: CUDA error %d", size, result);
    ixv_release_callback release = on_gpu ? cuda_aware_free : free;
    HALO_TRY(error,
             ixv_wrap_owned(on_gpu ? IXV_CUDA : IXV_CPU, device_id, data, (int32_t)packed.dtype,
                            (int32_t)packed.ndim, packed.shape, NULL, 0, release, data, &side->buffer));
    if (error->code && data)
        release(data);
}

/* Tells each owner which of its rows have ghosts here, and prepares both sides. */
static bool prepare_sides(Halo *halo, const ixv_array *like, HaloGhosts ghosts, HaloError *error) {
    int64_t *owned_rows = allocate((size_t)halo->owned.total, sizeof *owned_rows, error);
    if (agree(halo->graph, error)) {
        MPI_Neighbor_alltoallv(ghosts.owner_rows, halo->ghosts.counts, halo->ghosts.offsets, MPI_INT64_T,
                               owned_rows, halo->owned.counts, halo->owned.offsets, MPI_INT64_T, halo->graph);
        MPI_Type_contiguous((int)row_bytes(&halo->layout), MPI_BYTE, &halo->row);
        MPI_Type_commit(&halo->row);
    }
    make_index(halo, &halo->ghosts, ghosts.rows, error);
    if (ixv_prepared_most_repeats(halo->ghosts.index) > 1)
        fail(error, IXV_ERROR_ARGUMENT, "a row is listed twice among the ghosts");
    make_index(halo, &halo->owned, owned_rows, error);
    make_buffer(halo, &halo->ghosts, like, error);
    make_buffer(halo, &halo->owned, like, error);
    free(owned_rows);
    return agree(halo->graph, error);
}

static Halo *new_halo(ixv_queue *queue, const ixv_array *like, int ranks, HaloError *error) {
    Halo *halo = allocate(1, sizeof *halo, error);
    if (!halo)
        return NULL;
    *halo =
        (Halo){.graph = MPI_COMM_NULL, .row = MPI_DATATYPE_NULL, .queue = queue, .layout = layout_of(like)};
    ixv_retain(queue);
    halo->direct = choose_direct(like, error);
    halo->ghosts.counts = allocate((size_t)ranks, sizeof(int), error);
    halo->ghosts.offsets = allocate((size_t)ranks, sizeof(int), error);
    halo->owned.counts = allocate((size_t)ranks, sizeof(int), error);
    halo->owned.offsets = allocate((size_t)ranks, sizeof(int), error);
    return halo;
}

bool halo_create(MPI_Comm comm, ixv_queue *queue, const ixv_array *like, HaloGhosts ghosts, Halo **out,
                 HaloError *error) {
    int ranks;
    MPI_Comm_size(comm, &ranks);
    Halo *halo = new_halo(queue, like, ranks, error);
    Layout *layouts = allocate((size_t)ranks, sizeof *layouts, error);
    int *neighbours = allocate((size_t)ranks, sizeof *neighbours, error);
    bool ok = sync_and_agree(comm, queue, error);
    if (ok) {
        MPI_Allgather(&halo->layout, sizeof(Layout), MPI_BYTE, layouts, sizeof(Layout), MPI_BYTE, comm);
        check_layout(halo->layout, layouts, error);
        count_ghosts(ghosts, ranks, layouts, halo->ghosts.counts, error);
        connect_neighbours(halo, comm, ranks, neighbours, error);
        ok = prepare_sides(halo, like, ghosts, error);
    }
    free(layouts);
    free(neighbours);
    if (!ok)
        halo_destroy(halo);
    *out = ok ? halo : NULL;
    return ok;
}

static void release_side(Side *side) {
    free(side->counts);
    free(side->offsets);
    ixv_release(side->index);
    ixv_release(side->buffer);
}

void halo_destroy(Halo *halo) {
    if (!halo)
        return;
    if (halo->graph != MPI_COMM_NULL)
        MPI_Comm_free(&halo->graph);
    if (halo->row != MPI_DATATYPE_NULL)
        MPI_Type_free(&halo->row);
    release_side(&halo->ghosts);
    release_side(&halo->owned);
    ixv_release(halo->queue);
    free(halo);
}

bool halo_is_direct(const Halo *halo) {
    return halo->direct;
}

/* ---- Exchanging ---- */

static void pack(Halo *halo, ixv_array *field, const Side *side, HaloError *error) {
    Layout layout = layout_of(field);
    if (memcmp(&layout, &halo->layout, sizeof layout) != 0)
        fail(error, IXV_ERROR_SHAPE, "the field differs in type or shape from the one that the halo is for");
    ixv_array *rows = NULL;
    HALO_TRY(error, ixv_view(field, 0, side->index, 0, &rows));
    if (halo->direct)
        HALO_TRY(error, ixv_assign(halo->queue, side->buffer, rows, 0));
    else
        HALO_TRY(error,
                 ixv_read(halo->queue, rows, ixv_array_data(side->buffer), side->total * row_bytes(&layout)));
    ixv_release(rows);
}

/* A buffer on the host needs no code of its own: ixview uploads a source that is there. */
static void unpack(Halo *halo, ixv_array *field, const Side *side, bool add, HaloError *error) {
    ixv_array *rows = NULL;
    HALO_TRY(error, ixv_view(field, 0, side->index, 0, &rows));
    if (add)
        HALO_TRY(error, ixv_update(halo->queue, rows, IXV_ADD, side->buffer, IXV_ORDERED));
    else
        HALO_TRY(error, ixv_assign(halo->queue, rows, side->buffer, 0));
    ixv_release(rows);
}

static bool exchange(Halo *halo, ixv_array *field, const Side *from, const Side *to, bool add,
                     HaloError *error) {
    pack(halo, field, from, error);
    /* MPI knows nothing of streams. After this wait one buffer is full, and no kernel still reads the other.
     */
    if (!halo_sync(halo, error))
        return false;
    MPI_Neighbor_alltoallv(ixv_array_data(from->buffer), from->counts, from->offsets, halo->row,
                           ixv_array_data(to->buffer), to->counts, to->offsets, halo->row, halo->graph);
    unpack(halo, field, to, add, error);
    return agree(halo->graph, error);
}

bool halo_update(Halo *halo, ixv_array *field, HaloError *error) {
    return exchange(halo, field, &halo->owned, &halo->ghosts, false, error);
}

bool halo_accumulate(Halo *halo, ixv_array *field, HaloError *error) {
    return exchange(halo, field, &halo->ghosts, &halo->owned, true, error);
}

bool halo_sync(Halo *halo, HaloError *error) {
    return sync_and_agree(halo->graph, halo->queue, error);
}
