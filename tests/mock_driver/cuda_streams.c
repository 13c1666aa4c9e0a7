/* The mock's streams, events and graphs. */
#include "mock_driver/objects.h"

enum { LAST_BUILT_IN_STREAM = 2 };

Object *capture_of(CUstream stream) {
    return (uintptr_t)stream <= LAST_BUILT_IN_STREAM ? NULL : object_of(stream, STREAM)->graph;
}

CUstream mock_new_stream(void) {
    return object_new(STREAM, NULL, 0);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    BEGIN(NEEDS_CONTEXT);
    if (flags != CU_STREAM_NON_BLOCKING)
        misuse("the mock has no blocking streams");
    *stream = mock_new_stream();
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
    if (capture_of(stream))
        misuse("a stream that is being captured is waited for");
    return begin_call(__func__, NEEDS_NO_CAPTURE);
}

CUresult cuStreamQuery(CUstream stream) {
    if (capture_of(stream))
        misuse("a stream that is being captured is asked about");
    CUresult result = begin_call(__func__, NEEDS_NO_CAPTURE);
    return !result && mock.behind ? CUDA_ERROR_NOT_READY : result;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    BEGIN(NEEDS_CONTEXT);
    if (flags || capture_of(stream) != object_of(event, EVENT)->graph)
        misuse("a stream waits for an event across the edge of a capture");
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    (void)flags;
    BEGIN(NEEDS_CONTEXT);
    *event = object_new(EVENT, NULL, 0);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    BEGIN(NEEDS_CONTEXT);
    object_of(event, EVENT)->graph = capture_of(stream);
    return CUDA_SUCCESS;
}

static CUresult ask_about(const char *call, CUevent event) {
    if (object_of(event, EVENT)->graph)
        misuse("%s of an event that was captured", call);
    return begin_call(call, NEEDS_NO_CAPTURE);
}

CUresult cuEventQuery(CUevent event) {
    CUresult result = ask_about(__func__, event);
    return !result && mock.behind ? CUDA_ERROR_NOT_READY : result;
}

CUresult cuEventSynchronize(CUevent event) {
    return ask_about(__func__, event);
}

CUresult cuEventDestroy_v2(CUevent event) {
    object_end(object_of(event, EVENT));
    return begin_call(__func__, NEEDS_CONTEXT);
}

void mock_begin_capture(CUstream stream) {
    object_of(stream, STREAM)->graph = object_new(GRAPH, NULL, 0);
}

CUgraph mock_end_capture(CUstream stream) {
    Object *graph = capture_of(stream);
    object_of(stream, STREAM)->graph = NULL;
    return (CUgraph)graph;
}

static void end_user_object(Object *object) {
    object_end(object);
    object->destructor(object->argument);
}

void mock_destroy_graph(CUgraph graph) {
    Object *ended = object_of(graph, GRAPH);
    object_end(ended);
    for (Object *object = NULL; (object = object_after(object, USER_OBJECT));)
        if (object->graph == ended)
            end_user_object(object);
}

static CUstreamCaptureStatus status_of(CUstream stream) {
    return capture_of(stream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
    BEGIN(NEEDS_CONTEXT);
    *status = status_of(stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus *status, uint64_t *id,
                                   CUgraph *graph, const CUgraphNode **nodes, size_t *node_count) {
    BEGIN(NEEDS_CONTEXT);
    if (nodes || node_count)
        misuse("the mock's graphs have no nodes");
    *status = status_of(stream);
    *graph = (CUgraph)capture_of(stream);
    *id = (uintptr_t)*graph;
    return CUDA_SUCCESS;
}

static void check_one_reference(unsigned count) {
    if (count != 1)
        misuse("the mock's user objects have one reference");
}

CUresult cuUserObjectCreate(CUuserObject *out, void *argument, CUhostFn destructor, unsigned count,
                            unsigned flags) {
    BEGIN(NEEDS_CONTEXT);
    check_one_reference(count);
    if (flags != CU_USER_OBJECT_NO_DESTRUCTOR_SYNC)
        misuse("a user object needs CU_USER_OBJECT_NO_DESTRUCTOR_SYNC");
    Object *object = object_new(USER_OBJECT, NULL, 0);
    object->destructor = destructor;
    object->argument = argument;
    *out = (CUuserObject)object;
    return CUDA_SUCCESS;
}

CUresult cuUserObjectRelease(CUuserObject handle, unsigned count) {
    check_one_reference(count);
    Object *object = object_of(handle, USER_OBJECT);
    if (object->graph)
        misuse("a user object is released after its reference has moved to a graph");
    end_user_object(object);
    return begin_call(__func__, NEEDS_CONTEXT);
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned count, unsigned flags) {
    BEGIN(NEEDS_CONTEXT);
    check_one_reference(flags == CU_GRAPH_USER_OBJECT_MOVE ? count : count + 1);
    object_of(object, USER_OBJECT)->graph = object_of(graph, GRAPH);
    return CUDA_SUCCESS;
}
