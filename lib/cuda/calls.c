#include "cuda/calls.h"

#include "cuda/kernels/launch.h"

_Static_assert(MAX_STATE_BY_VALUE / 8 + MAX_ARRAY_WORDS <= MAX_CALL_WORDS, "a call's words must fit");

static int state_words(const CallCode *code) {
    return code->value_words ? code->value_words : code->has_state;
}

u64 *calls_put_words(const Call *call, u64 *words) {
    int count = state_words(&call->code);
    if (call->code.value_words) {
        words[count - 1] = 0;
        memcpy(words, call->state, (size_t)call->functor->routine->state_size);
    } else if (count) {
        *words = (uintptr_t)call->state;
    }
    return call_put_arrays(call, words + count);
}

void calls_write_prelude(int most_threads, Text *text) {
    text_add(text,
             "#define IXV_MOST_THREADS %d\n#include \"cuda/kernels/c_library.cuh\"\n#include "
             "\"scalar/trouble.h\"\n#include \"scalar/prelude.h\"\n",
             most_threads);
}

void calls_write_functor(int number, const CallCode *code, const Routine *routine, int word, Text *text) {
    text_add(text, "namespace ixv_c::ixv_functor_%d {\n", number);
    call_write(code, routine, text);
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
