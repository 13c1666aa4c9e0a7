/* A halo exchange for ixview arrays over MPI.
 *
 * A field is an array whose first axis has one row for each of a rank's nodes. Some of those rows are ghosts:
 * copies of rows that a rank, perhaps the same one, owns.
 *
 * Errors.  A rank notes its own error in a HaloError with HALO_TRY, which then skips its further work, and it
 *          goes on to the next collective call. That call spreads the error and returns false on every rank.
 *          So branch on what those calls return, never on the HaloError, and no rank is left waiting. Zero
 *          the HaloError to carry on. A failure of MPI itself ends the job, as is MPI's default.
 */
#ifndef HALO_H
#define HALO_H

#include <stdbool.h>
#include <stdint.h>

#include <ixview.h>
#include <mpi.h>

typedef struct Halo Halo;

/* All zero means no error. */
typedef struct HaloError {
    int32_t code;      /* one of IXV_ERROR_* and IXV_FAULT_* */
    bool shared;       /* a collective call has given it to every rank */
    int rank;          /* the lowest rank that failed, once it is shared */
    char message[500]; /* that rank's */
} HaloError;

/* A rank's ghosts. Ghost k is its row rows[k], and stands for row owner_rows[k] of rank owners[k]. */
typedef struct HaloGhosts {
    int count;
    const int64_t *rows;       /* no row twice */
    const int *owners;         /* none below the one before it */
    const int64_t *owner_rows; /* any order, and repeats are allowed */
} HaloGhosts;

/* Makes an ixview call and notes its error, unless there is an error already. */
#define HALO_TRY(error, call) ((error)->code ? (void)0 : halo_note((error), (call)))

/* Notes `failure`, unless it is NULL or there is an error already, and releases it. */
void halo_note(HaloError *error, ixv_error *failure);

/* Collective. Makes a halo for fields of the type, shape and device of `like`, which is on the queue's
 * device. Ranks differ only in their number of rows, which may be 0. The ghosts are copied. On failure `*out`
 * is NULL.
 *
 * MPI gets the device's own buffers on the CPU, and on a GPU if MPI says that it is CUDA-aware. Else they are
 * staged through the host. HALO_TRANSPORT=direct or HALO_TRANSPORT=staged overrides that. A direct halo on a
 * GPU makes that GPU's primary context current on this thread, as cudaSetDevice does, since MPI needs it. */
bool halo_create(MPI_Comm comm, ixv_queue *queue, const ixv_array *like, HaloGhosts ghosts, Halo **out,
                 HaloError *error);

/* Collective. Takes NULL. */
void halo_destroy(Halo *halo);

/* Whether MPI gets the device's own buffers. */
bool halo_is_direct(const Halo *halo);

/* Collective. Copies each owner's row to its ghosts. It waits for the queue, so it finds a fault in earlier
 * work, and then no rank's field changes. Only if a rank cannot store what it received have the others'. */
bool halo_update(Halo *halo, ixv_array *field, HaloError *error);

/* Collective. Likewise adds each ghost's row to its owner's: by rank, then in the order of that rank's
 * ghosts, so the bits are the same on every run and device. The ghosts keep their values. */
bool halo_accumulate(Halo *halo, ixv_array *field, HaloError *error);

/* Collective. Waits for the queue, and says whether every rank is free of errors and faults. */
bool halo_sync(Halo *halo, HaloError *error);

#endif
