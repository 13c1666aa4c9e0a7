/* The stand-in's NVRTC, built once for each major version. Its cubin is the source, after a mark. */
#include <stdio.h>
#include <string.h>

#include "stand_in/objects.h"

#ifndef MAJOR
#define MAJOR 13
#endif

static const char log_text[] = "the stand-in was told to fail";

static Object *program_of(nvrtcProgram program) {
    return object_of(program, NVRTC_PROGRAM);
}

nvrtcResult nvrtcVersion(int *major, int *minor) {
    BEGIN(NEEDS_NOTHING);
    *major = MAJOR;
    *minor = 0;
    return NVRTC_SUCCESS;
}

const char *nvrtcGetErrorString(nvrtcResult result) {
    return result ? "NVRTC_ERROR_INTERNAL_ERROR" : "NVRTC_SUCCESS";
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name, int header_count,
                               const char *const *headers, const char *const *header_names) {
    (void)name, (void)header_count, (void)headers, (void)header_names;
    BEGIN(NEEDS_NOTHING);
    *program = object_new(NVRTC_PROGRAM, source, strlen(source));
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
    object_end(program_of(*program));
    *program = NULL;
    return begin_call(__func__, NEEDS_NOTHING);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char *const *options) {
    (void)option_count, (void)options;
    BEGIN(NEEDS_NOTHING);
    program_of(program);
    stand_in.compiles++;
    stand_in.compiler = MAJOR;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size) {
    BEGIN(NEEDS_NOTHING);
    program_of(program);
    *size = sizeof log_text;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *text) {
    BEGIN(NEEDS_NOTHING);
    program_of(program);
    memcpy(text, log_text, sizeof log_text);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size) {
    BEGIN(NEEDS_NOTHING);
    *size = sizeof CUBIN_MARK + program_of(program)->size;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin) {
    BEGIN(NEEDS_NOTHING);
    const Object *compiled = program_of(program);
    (void)snprintf(cubin, sizeof CUBIN_MARK + compiled->size, CUBIN_MARK "%s", compiled->bytes);
    return NVRTC_SUCCESS;
}
