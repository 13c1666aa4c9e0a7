#include "codegen/functor.h"

#include "base/embedded.h"
#include "codegen/launch.h"

_Static_assert(MAX_STATE_BY_VALUE / 8 + MAX_ARRAY_WORDS <= MAX_CALL_WORDS, "a call's words must fit");

static int state_words(const CallCode *code) {
    return code->value_words ? code->value_words : code->has_state;
}

u64 *functor_put_words(const Call *call, u64 *words) {
    int count = state_words(&call->code);
    if (call->code.value_words) {
        words[count - 1] = 0;
        memcpy(words, call->state, (size_t)call->functor->routine->state_size);
    } else if (count) {
        *words = (uintptr_t)call->state;
    }
    return call_put_arrays(call, words + count);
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
    text_add(text, "typedef %s ixv_result;\nIXV_INLINE IXV_FLATTEN ixv_result ixv_call(",
             stored_type(code->dtype));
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

/* Writes the functor's source, to follow scalar/prelude.h, then these, and leaves no macro of its own
 * defined:
 *
 *   ixv_operand_0, ixv_operand_1, ... and ixv_result, the types as they are stored
 *   ixv_result ixv_call(ixv_operand_0, ..., const void *state, const int64_t *array_words) */
static void write_functor(const CallCode *code, const Routine *routine, Text *text) {
    if (code->can_fail)
        text_add(text, "#define fail(code) ixv_note(IXV_FAILURE_CODE, (int32_t)(code), 0, 0, 0, 0)\n");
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

void functor_write_for_cpu(const CallCode *code, const Routine *routine, Text *text) {
    text_add(text, "#define IXV_DEFERS %d\n%s%s%s", routine->calls_updates && use_has_effects(code->use),
             embedded_text("scalar/failure.h"), embedded_text("scalar/prelude.h"),
             embedded_text("cpu/functor_updates.h"));
    write_functor(code, routine, text);
    bool compares = code->use == USE_VALUE && code->dtype == IXV_BOOL && code->operand_count == 2 &&
                    code->operand_dtypes[0] == code->operand_dtypes[1];
    text_add(text, "#define IXV_CAN_FAIL %d\n#define IXV_HAS_RESULT %d\n#define IXV_CHANGES %d\n",
             code->can_fail, code->use != USE_VISIT, code->use == USE_CHANGE);
    text_add(text, "#define IXV_KEEPS_TYPE %d\n#define IXV_COMPARES %d\n#define IXV_OTHERS(X)",
             code->use != USE_VISIT && code->dtype == code->operand_dtypes[0], compares);
    for (int k = 1; k < code->operand_count; k++)
        text_add(text, " X(%d)", k);
    const char *merge = embedded_text("cpu/merge_template.h");
    text_add(text, "\n%s%s%s", merge, embedded_text("cpu/functor_loops.h"), merge);
}

void functor_write_prelude(int most_threads, Text *text) {
    text_add(text,
             "#define IXV_MOST_THREADS %d\n#include \"cuda/kernels/c_library.cuh\"\n#include "
             "\"scalar/failure.h\"\n#include \"scalar/prelude.h\"\n",
             most_threads);
}

void functor_write_for_gpu(int number, const CallCode *code, const Routine *routine, int word, Text *text) {
    text_add(text, "namespace ixv_c::ixv_functor_%d {\n", number);
    write_functor(code, routine, text);
    text_add(text, "}\n#define CALL_%d CALLER(ixv_c::ixv_functor_%d, %d, ", number, number, code->can_fail);
    if (code->has_state)
        text_add(text, code->value_words ? "&WORD(%d)" : "global<const char>(WORD(%d))", word);
    else
        text_add(text, "nullptr");
    if (code->array_count)
        text_add(text, ", &WORD(%d))\n", word + state_words(code));
    else
        text_add(text, ", nullptr)\n");
}
