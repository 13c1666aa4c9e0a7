/* The mock's NVRTC, built once for each major version. */
#include <stdio.h>
#include <string.h>

#include "mock_driver/objects.h"

#ifndef MAJOR
#define MAJOR 13
#endif

static const char log_text[] = "the mock was told to fail";
static const int architectures[] = {70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 120};
enum { ARCHITECTURES = sizeof architectures / sizeof *architectures, NVRTC_ERROR_INVALID_OPTION = 5 };

static Object *program_of(nvrtcProgram program) {
    return object_of(program, NVRTC_PROGRAM);
}

nvrtcResult nvrtcVersion(int *major, int *minor) {
    BEGIN(NEEDS_NOTHING);
    *major = MAJOR;
    *minor = mock.compiler_minor;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
    BEGIN(NEEDS_NOTHING);
    *count = ARCHITECTURES;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *out) {
    BEGIN(NEEDS_NOTHING);
    memcpy(out, architectures, sizeof architectures);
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

static bool knows(int architecture) {
    for (int k = 0; k < ARCHITECTURES; k++)
        if (architectures[k] == architecture)
            return true;
    return false;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char *const *options) {
    static const char option[] = "--gpu-architecture=";
    BEGIN(NEEDS_NOTHING);
    program_of(program);
    for (int k = 0; k < option_count; k++)
        if (!strncmp(options[k], option, strlen(option)))
            (void)snprintf(mock.target, sizeof mock.target, "%s", options[k] + strlen(option));
    if (!knows(architecture_in(mock.target, "sm_") + architecture_in(mock.target, "compute_")))
        return NVRTC_ERROR_INVALID_OPTION;
    mock.compiles++;
    mock.compiler = MAJOR;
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

static size_t code_size(nvrtcProgram program, const char *prefix) {
    if (!architecture_in(mock.target, prefix))
        misuse("the wrong kind of code is asked of a program for %s", mock.target);
    return strlen(mock.target) + sizeof "\n" + program_of(program)->size;
}

static void write_code(nvrtcProgram program, const char *prefix, char *code) {
    (void)snprintf(code, code_size(program, prefix), "%s\n%s", mock.target, program_of(program)->bytes);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size) {
    BEGIN(NEEDS_NOTHING);
    *size = code_size(program, "sm_");
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *code) {
    BEGIN(NEEDS_NOTHING);
    write_code(program, "sm_", code);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size) {
    BEGIN(NEEDS_NOTHING);
    *size = code_size(program, "compute_");
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *code) {
    BEGIN(NEEDS_NOTHING);
    write_code(program, "compute_", code);
    return NVRTC_SUCCESS;
}
