/* Brings one row of a table to the host. The kernel reads the lookups from page-locked host memory and writes
 * the values there, so nothing is copied. With unified addressing, such memory has the same address on the
 * device. */
#include "cuda/kernels/row_jobs.h"
#include "cuda/primitives.h"
#include "cuda/staging.h"

enum { SLOT_ALIGNMENT = 64 };

static const Skeleton skeleton = {"lookup", {"ixview_look_up"}};

typedef struct Reading {
    LookupJob job;
    Found *found;
    Error *(*use)(void *context);
    void *context;
} Reading;

/* The slots come first in `room`, and then the lookups. */
static Error *run(const CudaStream *self, const Reading *request, char *room) {
    LookupJob job = request->job;
    job.slots = room;
    job.lookups = memcpy(room + job.count * job.slot_size, job.lookups, job.count * sizeof(Lookup));
    TRY(primitive_launch(&self->stream, &skeleton, (Variant){0}, 0, spans_of(job.count, BLOCK_WARPS), &job));
    Error *error = CU_ERROR(cuStreamSynchronize, stream_handle(self));
    if (error) { /* the room must not be given back under the kernel */
        (void)CU(cuStreamSynchronize, stream_handle(self));
        return error;
    }
    for (u32 k = 0; k < job.count; k++) {
        const Found *slot = (const Found *)(job.slots + k * job.slot_size);
        request->found[k] = *slot;
        if (slot->on_host)
            request->found[k].data = (const char *)(slot + 1);
    }
    return request->use(request->context);
}

static Error *run_with_room(const CudaStream *self, const Reading *request) {
    size_t size = request->job.count * (request->job.slot_size + sizeof(Lookup));
    if (size > STAGING_LARGEST) {
        void *room;
        CU_TRY(cuMemHostAlloc, &room, size, 0);
        Error *error = run(self, request, room);
        (void)CU(cuMemFreeHost, room);
        return error;
    }
    Chunk *chunk;
    TRY(staging_take(self->gpu, STAGING_LARGEST, self->id, &chunk));
    Error *error = run(self, request, chunk->data);
    staging_return(self->gpu, chunk);
    return error;
}

Error *cuda_look_up(Stream *stream, const Lookup *lookups, int count, u64 row, Found *found,
                    Error *(*use)(void *context), void *context) {
    const CudaStream *self = (CudaStream *)stream;
    int64_t lines = (STAGING_LARGEST / count - (int64_t)sizeof(Lookup)) / SLOT_ALIGNMENT;
    Reading request = {
        {self->slot->record, lookups, NULL, row, (u64)(lines < 1 ? 1 : lines) * SLOT_ALIGNMENT, (u32)count},
        found,
        use,
        context};
    Scope scope;
    TRY(gpu_enter(self->gpu, true, &scope));
    return gpu_leave(&scope, run_with_room(self, &request));
}
