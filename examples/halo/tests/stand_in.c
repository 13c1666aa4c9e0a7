#include "stand_in.h"

#include <stdio.h>
#include <stdlib.h>

#include <ixview.h>
#include <mpi.h>

static int32_t device;
static int exchanges;

void stand_in_take(int32_t device_type) {
    device = device_type;
}

int stand_in_exchanges(void) {
    return exchanges;
}

static void check(ixv_error *error) {
    if (!error)
        return;
    (void)fprintf(stderr, "the stand-in for a CUDA-aware MPI failed: %s\n", ixv_error_message(error));
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/* A halo's rows are packed, and its graph is symmetric. */
static int64_t size_of(const int *counts, MPI_Datatype row, MPI_Comm graph) {
    int degree, weighted, row_bytes;
    MPI_Dist_graph_neighbors_count(graph, &degree, &degree, &weighted);
    MPI_Type_size(row, &row_bytes);
    int64_t size = 0;
    for (int k = 0; k < degree; k++)
        size += (int64_t)counts[k] * row_bytes;
    return size;
}

static ixv_array *wrap_bytes(int32_t device_type, const void *data, int64_t size) {
    ixv_array *bytes;
    check(ixv_wrap(device_type, 0, (void *)data, IXV_U8, 1, &size, NULL, 0, &bytes));
    return bytes;
}

int MPI_Neighbor_alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                           MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[],
                           MPI_Datatype recvtype, MPI_Comm comm) {
    /* halo_create sends row numbers, from the host. */
    if (!device || sendtype == MPI_INT64_T)
        return PMPI_Neighbor_alltoallv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls,
                                       recvtype, comm);
    ixv_queue *queue;
    check(ixv_queue_create(device, 0, NULL, &queue));
    int64_t send_size = size_of(sendcounts, sendtype, comm),
            receive_size = size_of(recvcounts, recvtype, comm);
    char *host = malloc((size_t)(send_size + receive_size) + 1);
    if (!host)
        abort();
    ixv_array *send = wrap_bytes(device, sendbuf, send_size);
    ixv_array *receive = wrap_bytes(device, recvbuf, receive_size);
    ixv_array *received = wrap_bytes(IXV_CPU, host + send_size, receive_size);
    check(ixv_read(queue, send, host, send_size));
    int result = PMPI_Neighbor_alltoallv(host, sendcounts, sdispls, sendtype, host + send_size, recvcounts,
                                         rdispls, recvtype, comm);
    check(ixv_assign(queue, receive, received, 0));
    check(ixv_sync(queue));
    void *handles[] = {send, receive, received, queue};
    for (size_t k = 0; k < sizeof handles / sizeof *handles; k++)
        ixv_release(handles[k]);
    free(host);
    exchanges++;
    return result;
}
