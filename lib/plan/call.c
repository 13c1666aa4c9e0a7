#include "plan/call.h"

#include "base/embedded.h"

Call call_describe(const Functor *functor, Use use, int dtype, int operand_count,
                   const uint8_t *operand_dtypes) {
    const Routine *routine = functor->routine;
    CallCode code = {.hashes = {routine->hashes[0], routine->hashes[1]},
                     .value_words = (uint16_t)(routine->by_value ? (routine->state_size + 7) / 8 : 0),
                     .use = (uint8_t)use,
                     .dtype = (uint8_t)dtype,
                     .operand_count = (uint8_t)operand_count,
                     .array_count = (uint8_t)functor->array_count,
                     .has_state = routine->state_size > 0,
                     .can_fail = routine->calls_fail || functor->array_count};
    memcpy(code.operand_dtypes, operand_dtypes, (size_t)operand_count);
    for (int k = 0; k < functor->array_count; k++) {
        code.array_dtypes[k] = (uint8_t)functor->arrays[k]->dtype;
        code.array_axes[k] = (uint8_t)functor->arrays[k]->shape.ndim;
    }
    return (Call){.code = code, .functor = functor};
}

u64 *call_put_arrays(const Call *call, u64 *words) {
    for (int k = 0; k < call->code.array_count; k++) {
        const Array *array = call->functor->arrays[k];
        *words++ = (uintptr_t)array->memory.data;
        *words++ = use_has_effects(call->code.use) && !array->memory.read_only;
        for (int axis = 0; axis < array->shape.ndim; axis++)
            *words++ = (u64)array->shape.sizes[axis];
        for (int axis = 0; axis < array->shape.ndim; axis++)
            *words++ = (u64)array->memory.strides[axis];
    }
    return words;
}

/* The type that the user's function sees. The halves have become f32 by now. */
static const char *user_type(int dtype) {
    static const char *const names[DTYPE_LIMIT] = {[IXV_BOOL] = "bool",
                                                   [IXV_I8] = "int8_t",
                                                   [IXV_I16] = "int16_t",
                                                   [IXV_I32] = "int32_t",
                                                   [IXV_I64] = "int64_t",
                                                   [IXV_U8] = "uint8_t",
                                                   [IXV_U16] = "uint16_t",
                                                   [IXV_U32] = "uint32_t",
                                                   [IXV_U64] = "uint64_t",
                                                   [IXV_F32] = "float",
                                                   [IXV_F64] = "double",
                                                   [IXV_COMPLEX64] = "ixv_complex64",
                                                   [IXV_COMPLEX128] = "ixv_complex128"};
    return names[dtype];
}

static const char *stored_type(int dtype) {
    return user_type(dtype == IXV_BOOL ? IXV_U8 : dtype);
}

/* What makes a compile error of a conversion that may lose something. */
static const char *exact(int dtype) {
    return dtype_family(dtype) == FAMILY_COMPLEX ? "" : "ixv_exact";
}

static void write_arrays(const CallCode *code, Text *text) {
    for (int k = 0, word = 0; k < code->array_count; word += 2 + 2 * code->array_axes[k++]) {
        int axes = code->array_axes[k];
        text_add(text, "    ixv_%s_%dd ixv_array_%d = {(%s *)ixv_words[%d]",
                 dtype_name(code->array_dtypes[k]), axes, k, stored_type(code->array_dtypes[k]), word);
        for (int at = 0; at < 2 * axes; at++)
            text_add(text, ", %sixv_words[%d]%s", at % axes ? "" : "{", word + 2 + at,
                     (at + 1) % axes ? "" : "}");
        text_add(text, ", %d, (int)ixv_words[%d], 0};\n", k, word + 1);
    }
}

static void write_invocation(const CallCode *code, const char *name, const char *state, Text *text) {
    text_add(text, "%s(", name);
    for (int k = 0; k < code->operand_count; k++)
        text_add(text, "%s%s(ixv_element_%d)", k ? ", " : "",
                 code->use == USE_CHANGE ? "&" : exact(code->operand_dtypes[k]), k);
    if (code->has_state)
        text_add(text, ", IXV_STATE(%s)", state);
    for (int k = 0; k < code->array_count; k++)
        text_add(text, ", ixv_array_%d", k);
    text_add(text, ")");
}

static void write_wrapper(const CallCode *code, const char *name, Text *text) {
    for (int k = 0; k < code->operand_count; k++)
        text_add(text, "typedef %s ixv_operand_%d;\n", stored_type(code->operand_dtypes[k]), k);
    text_add(text, "typedef %s ixv_result;\nIXV_INLINE ixv_result ixv_call(", stored_type(code->dtype));
    for (int k = 0; k < code->operand_count; k++)
        text_add(text, "ixv_operand_%d ixv_stored_%d, ", k, k);
    text_add(text, "const void *ixv_state, const int64_t *ixv_words) {\n");
    for (int k = 0; k < code->operand_count; k++)
        text_add(text, "    %s ixv_element_%d = ixv_stored_%d;\n", user_type(code->operand_dtypes[k]), k, k);
    write_arrays(code, text);
    /* C turns any pointer into a bool, but warns if it is a variable's address. */
    if (code->has_state) {
        text_add(text, "#ifndef __CUDACC__\n    if (0)\n        ");
        write_invocation(code, name, "(const void *)&ixv_state", text);
        text_add(text, ";\n#endif\n");
    }
    if (use_has_effects(code->use)) {
        write_invocation(code, name, "ixv_state", text);
        text_add(text, ";\n    return %s;\n}\n", code->use == USE_CHANGE ? "ixv_element_0" : "0");
        return;
    }
    text_add(text, "    %s ixv_returned = %s(", user_type(code->dtype), exact(code->dtype));
    write_invocation(code, name, "ixv_state", text);
    text_add(text, ");\n    return ixv_returned;\n}\n");
}

/* Whether a name is the compiler's or C's own, which a source would define only where it is missing. */
static bool is_standard(const char *name, int length) {
    for (const char *at = embedded_text("cuda/kernels/c_library.cuh"); (at = strstr(at, "#define ")); at++)
        if ((int)text_identifier_length(at + 8) == length && !strncmp(at + 8, name, (size_t)length))
            return true;
    return !strncmp(name, "__", 2) || (length == 4 && !strncmp(name, "M_PI", 4));
}

/* Ends each macro that the source seems to define, so that none reaches our own code or another functor's.
 * NVRTC has no push_macro. */
static void undefine_macros(const char *source, Text *text) {
    for (const char *at = source; (at = strchr(at, '#'));) {
        at += 1 + strspn(at + 1, " \t");
        if (strncmp(at, "define", 6) != 0 || !strspn(at + 6, " \t"))
            continue;
        at += 6 + strspn(at + 6, " \t");
        int length = (int)text_identifier_length(at);
        if (length && (*at < '0' || *at > '9') && !is_standard(at, length))
            text_add(text, "#undef %.*s\n", length, at);
    }
}

void call_write(const CallCode *code, const Routine *routine, Text *text) {
    if (code->can_fail)
        text_add(text, "#define fail(code) ixv_note(IXV_TROUBLE_CODE, (int32_t)(code), 0, 0, 0, 0)\n");
    text_add(text, "#line 1 \"functor\"\n%s\n\n#line 1 \"ixview's call of %s\"\n", routine->source,
             routine->name);
    text_add(text,
             "#ifndef __CUDACC__\n#pragma GCC diagnostic error \"-Wconversion\"\n"
             "#pragma GCC diagnostic error \"-Wfloat-conversion\"\n"
             "#pragma GCC diagnostic error \"-Wsign-conversion\"\n"
             "#pragma GCC diagnostic error \"-Wpointer-sign\"\n"
             "#pragma GCC diagnostic error \"-Waddress\"\n"
             "#ifndef __clang__\n#pragma GCC diagnostic error \"-Wdiscarded-qualifiers\"\n#endif\n#endif\n");
    write_wrapper(code, routine->name, text);
    undefine_macros(routine->source, text);
    text_add(text, "#undef fail\n");
}
