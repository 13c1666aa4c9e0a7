#include "codegen/c_steps.h"

#include <inttypes.h>
#include <stdio.h>

#include "array/fold.h"
#include "scalar/bounds.h"
#include "scalar/op.h"

static void write_element(const Signature *signature, int address, Text *text) {
    const AddressCode *code = &signature->addresses[address];
    text_add(text, "((%s *)w%d)[(i64)(", dtype_table[code->dtype].type_text, code->word);
    signature_write_offset(signature, address, text);
    text_add(text, ")]");
}

void c_write_bytes(const Signature *signature, int address, Text *text) {
    const AddressCode *code = &signature->addresses[address];
    text_add(text, "w%d + %d * (u64)(", code->word, code->dtype ? dtype_size(code->dtype) : 1);
    signature_write_offset(signature, address, text);
    text_add(text, ")");
}

static void write_test(const Signature *signature, int step, Text *text) {
    const StepSignature *test = &signature->steps[step];
    char operand[16];
    (void)snprintf(operand, sizeof operand, "r%d", test->code.operands[0]);
    text_add(text, "(");
    if (test->code.kind == STEP_INDEX)
        text_add(text, "(u64)r%d < w%d", step, test->word);
    else
        signature_write_guard(&test->code, operand, text);
    text_add(text, ")");
}

void c_write_passed(const Stages *stages, uint32_t tests, Text *text) {
    text_add(text, "(1");
    for (tests &= ~stages->faulting; tests; tests &= tests - 1) {
        text_add(text, " & ");
        write_test(stages->signature, stages->tests[__builtin_ctz(tests)], text);
    }
    text_add(text, ")");
}

static void write_conversion(const DtypeInfo *from, const DtypeInfo *to, const char *name, int number,
                             Text *text) {
    if (from == to)
        text_add(text, "%s%d", name, number);
    else
        text_add(text, "CONVERT(%s, %s, %s, %s, %s%d)", from->family_text, to->family_text, to->type_text,
                 to->real_text, name, number);
}

static void write_types(const DtypeInfo *type, Text *text) {
    text_add(text, "TYPES(%s, %s, %s)", type->type_text, type->real_text, type->unsigned_text);
}

static bool converts(const Signature *signature, int step, bool to_integer) {
    const StepCode *code = &signature->steps[step].code;
    if (code->kind != STEP_CONVERT)
        return false;
    int from = signature->steps[code->operands[0]].code.dtype;
    return dtype_is_integer(to_integer ? code->dtype : from) &&
           dtype_category(to_integer ? from : code->dtype) >= CATEGORY_FLOAT;
}

/* GCC 12 turns (float)(int)x into a rounding, which gives -0 for -0.5, unless it cannot see through the
 * integer. */
static bool may_return_to_float(const Signature *signature, int step) {
    for (int k = step + 1; converts(signature, step, true) && k < signature->head.step_count; k++)
        if (converts(signature, k, false))
            return true;
    return false;
}

/* Outside a vectorised loop, GCC selects floats with no branch only by a comparison of their own type. */
static void write_select(const Stages *stages, int select, Text *text) {
    const StepSignature *steps = stages->signature->steps;
    const StepCode *code = &steps[select].code, *condition = &steps[code->operands[0]].code;
    const uint16_t *in = code->operands;
    int stage = stages->steps[select].stage;
    if (stages->is_plain || stage_is_vectorised(stages, stage) || dtype_size(code->dtype) > 8) {
        text_add(text, "r%d ? r%d : r%d", in[0], in[1], in[2]);
        return;
    }
    bool is_alike = condition->kind == STEP_COMPUTE && op_info(condition->op)->typing == TYPING_COMPARE &&
                    steps[condition->operands[0]].code.dtype == code->dtype &&
                    dtype_family(code->dtype) == FAMILY_REAL && stages->steps[in[0]].stage == stage;
    text_add(text, "%s(%s, r%d, r%d, r%d)", is_alike ? "BLEND_FLOATS" : "BLEND",
             dtype_table[code->dtype].type_text, in[0], in[1], in[2]);
}

static void write_value(const Stages *stages, int k, Text *text) {
    const Signature *signature = stages->signature;
    const StepCode *code = &signature->steps[k].code;
    const DtypeInfo *type = signature_type(signature, k),
                    *operand = signature_type(signature, code->operands[0]);
    const uint16_t *in = code->operands;
    int word = signature->steps[k].word;
    switch (code->kind) {
    case STEP_SCALAR:
        text_add(text, "BITS(%s, w%d, w%d)", type->type_text, word, word + (type->size > 8));
        break;
    case STEP_LOAD:
        c_write_passed(stages, code->needs, text);
        text_add(text, " ? ");
        write_element(signature, code->address, text);
        text_add(text, " : (%s){0}", type->type_text);
        break;
    case STEP_INDEX:
        text_add(text, "(i64)index_position((u64)r%d, %d, w%d)", in[0], code->site.rule, word);
        break;
    case STEP_NUMBER:
    case STEP_COORDINATE:
        text_add(text, "(i64)((");
        c_write_bytes(signature, code->address, text);
        if (code->kind == STEP_COORDINATE)
            text_add(text, ") / w%d %% (w%d", word + 1, word);
        text_add(text, "))");
        break;
    case STEP_GUARD:
        write_test(signature, k, text);
        text_add(text, " ? r%d : 1", in[0]);
        break;
    case STEP_CONVERT:
        write_conversion(operand, type, "r", in[0], text);
        text_add(text, "%s", may_return_to_float(signature, k) ? " ^ hidden_zero" : "");
        break;
    case STEP_REINTERPRET:
        text_add(text, "((union { %s from; %s to; }){r%d}).to", operand->type_text, type->type_text, in[0]);
        break;
    case STEP_COMPUTE:
        text_add(text, "({ ");
        write_types(operand, text);
        text_add(text, " T a = r%d, b = r%d; %s; })", in[0], in[1],
                 op_expression(code->op, signature->steps[in[0]].code.dtype));
        break;
    default:
        write_select(stages, k, text);
    }
}

/* Such a test may also hand over at a few values that are good, and need not give a safe value if it fails.
 */
static bool always_hands_over(const Stages *stages, const StepCode *code) {
    return code->bit & stages->faulting && !(code->needs & ~stages->faulting);
}

/* Twice as many positions fit in a vector if they have 32 bits. */
static bool is_narrow_index(const Stages *stages, int step) {
    const StepCode *code = &stages->signature->steps[step].code;
    return code->kind == STEP_INDEX && always_hands_over(stages, code) &&
           stage_is_vectorised(stages, stages->steps[step].stage) &&
           signature_type(stages->signature, code->operands[0])->size <= 4;
}

const char *c_register_type(const Stages *stages, int step) {
    return is_narrow_index(stages, step) ? "u32" : signature_type(stages->signature, step)->type_text;
}

static void write_quick_test(const Stages *stages, int step, Text *text) {
    const StepSignature *own = &stages->signature->steps[step];
    FaultSite site = own->code.site;
    if (is_narrow_index(stages, step))
        text_add(text, "(r%d < narrow_extent(w%d))", step, own->word);
    else if (site.kind == FAULT_CAST && (site.dtype == IXV_I32 || site.dtype == IXV_I64))
        text_add(text, "(%s(r%d) < 0x1p%dF)", own->code.dtype == IXV_F32 ? "fabsf" : "fabs",
                 own->code.operands[0], 8 * dtype_size(site.dtype) - 1);
    else
        write_test(stages->signature, step, text);
}

void c_write_step(const Stages *stages, int step, const char *on_fault, Text *text) {
    const StepSignature *own = &stages->signature->steps[step];
    const StepCode *code = &own->code;
    text_add(text, "const %s r%d = ", c_register_type(stages, step), step);
    if (is_narrow_index(stages, step))
        text_add(text, "narrow_position((u32)r%d, %d, w%d)", code->operands[0], code->site.rule, own->word);
    else if (code->kind == STEP_GUARD && always_hands_over(stages, code))
        text_add(text, "r%d", code->operands[0]);
    else
        write_value(stages, step, text);
    text_add(text, ";\n");
    if (!(code->bit & stages->faulting))
        return;
    text_add(text, on_fault ? "if (__builtin_expect(!" : "bad |= !");
    write_quick_test(stages, step, text);
    text_add(text, " & ");
    c_write_passed(stages, code->needs, text);
    text_add(text, "%s%s;\n", on_fault ? ", 0)) " : "", on_fault ? on_fault : "");
}

static void write_update(const Stages *stages, const Store *store, Text *text) {
    const Signature *signature = stages->signature;
    const DtypeInfo *stored = &dtype_table[store->dtype], *type = signature_type(signature, store->value);
    text_add(text, "{ ");
    write_types(type, text);
    text_add(text, " %s *at = &", stored->type_text);
    write_element(signature, store->address, text);
    text_add(text, ", v0 = *at; T a = ");
    write_conversion(stored, type, "v", 0, text);
    text_add(text, ", b = r%d, v1 = %s; *at = ", stages_stored_value(stages, store),
             op_expression(stages_subtract(stages, store) ? IXV_SUBTRACT : store->op,
                           signature->steps[store->value].code.dtype));
    write_conversion(type, stored, "v", 1, text);
    text_add(text, "; }\n");
}

void c_write_store(const Stages *stages, const Store *store, Text *text) {
    const Signature *signature = stages->signature;
    int dtype = signature->steps[store->value].code.dtype;
    if (store->reduces || store->zeroes) {
        Value other = store->reduces ? fold_initial(store->op, dtype) : (Value){.words = {0, 0}};
        if (store->reduces)
            text_add(text, "total%d[place]", (int)(store - signature->head.stores));
        else
            write_element(signature, store->address, text);
        text_add(text, " = ");
        c_write_passed(stages, signature_obeyed(signature, store), text);
        text_add(text, " ? r%d : BITS(%s, %#" PRIx64 "u, %#" PRIx64 "u);\n", store->value,
                 dtype_table[dtype].type_text, other.words[0], other.words[1]);
        return;
    }
    text_add(text, "if ");
    c_write_passed(stages, signature_obeyed(signature, store), text);
    if (store->op) {
        write_update(stages, store, text);
        return;
    }
    write_element(signature, store->address, text);
    text_add(text, " = r%d;\n", store->value);
}

/* Whether a register is loaded from where the loop will be, or is the position of what is. */
static bool can_foresee(const Signature *signature, int step) {
    const StepCode *code = &signature->steps[step].code;
    if (code->kind == STEP_INDEX || code->kind == STEP_CONVERT)
        return !(code->site.rule & (INDEX_CLIP | INDEX_WRAP)) && can_foresee(signature, code->operands[0]);
    return code->kind == STEP_LOAD && dtype_is_integer(code->dtype) &&
           !signature->addresses[code->address].indexed;
}

/* Whether the address leads a row, and moves by indices that differ along the axis but no later one. */
static bool is_prefetched(const Signature *signature, int address, int axis) {
    const AddressCode *code = &signature->addresses[address];
    unsigned varies = 0;
    for (int k = 0; k < MAX_TERMS; k++) {
        if (!(code->present >> (MAX_AXES + k) & 1))
            continue;
        if (!can_foresee(signature, code->terms[k]))
            return false;
        varies |= signature->steps[code->terms[k]].varies;
    }
    return code->dtype && code->leader == address && varies >> axis == 1;
}

static void write_foreseen(const Stages *stages, int step, Text *text) {
    const StepCode *code = &stages->signature->steps[step].code;
    if (code->kind == STEP_LOAD)
        write_element(stages->signature, code->address, text);
    else
        write_foreseen(stages, code->operands[0], text);
    if (code->kind == STEP_INDEX && code->site.rule & INDEX_ONE_BASED)
        text_add(text, " - 1");
}

/* An expression for where the address will be once the axis has the coordinate `at`. */
static void write_ahead(const Stages *stages, int address, int axis, const char *at, Text *text) {
    const AddressCode *code = &stages->signature->addresses[address];
    text_add(text, "({ const i64 i%d = %s;", axis, at);
    for (int later = axis + 1; later < stages->signature->head.rank; later++)
        text_add(text, " const i64 i%d = job->at[%d];", later, later);
    for (int k = 0; k < MAX_TERMS; k++) {
        if (!(code->present >> (MAX_AXES + k) & 1))
            continue;
        text_add(text, " ({ const u64 r%d = (u64)", code->terms[k]);
        write_foreseen(stages, code->terms[k], text);
        text_add(text, ";");
    }
    text_add(text, " ");
    c_write_bytes(stages->signature, address, text);
    for (int k = __builtin_popcount(code->present >> MAX_AXES); k >= 0; k--)
        text_add(text, "; })");
}

void c_write_sample(const Stages *stages, int axis, Text *text) {
    const Signature *signature = stages->signature;
    bool is_last = axis == signature->head.rank - 1;
    const char *count = is_last ? "columns" : "rows";
    for (int k = 0; k < signature->head.address_count; k++) {
        if (!is_prefetched(signature, k, axis))
            continue;
        text_add(text,
                 "if (job->at[%d] + %s + %s <= job->sizes[%d]) { const i64 first = job->at[%d], last = first "
                 "+ %s;",
                 axis, count, is_last ? "ELEMENTS_AHEAD" : "ROWS_AHEAD", axis, axis,
                 is_last ? "columns - 1" : "rows");
        if (is_last && axis)
            text_add(text, " const i64 i%d = job->at[%d];", axis - 1, axis - 1);
        text_add(text, " far%d |= lie_apart(", is_last);
        write_ahead(stages, k, axis, "last", text);
        text_add(text, " - ");
        write_ahead(stages, k, axis, "first", text);
        text_add(text, ", %s); }\n", count);
    }
}

void c_write_prefetches(const Stages *stages, int axis, Text *text) {
    const Signature *signature = stages->signature;
    int last = signature->head.rank - 1;
    bool any = false;
    for (int k = 0; k < signature->head.address_count; k++) {
        const AddressCode *code = &signature->addresses[k];
        if (!is_prefetched(signature, k, axis))
            continue;
        if (!any)
            text_add(text, "if (far%d) { const i64 ahead = i%d + %s;\n", axis == last, axis,
                     axis == last ? "ELEMENTS_AHEAD" : "ROWS_AHEAD");
        any = true;
        text_add(text, "prefetch_row(");
        write_ahead(stages, k, axis, "ahead", text);
        text_add(text, ", %s * %d);\n", axis < last && code->unit >> last & 1 ? "columns" : "1",
                 dtype_size(code->dtype));
    }
    text_add(text, "%s", any ? "}\n" : "");
}

void c_write_block_prefetches(const Stages *stages, Text *text) {
    const Signature *signature = stages->signature;
    int last = signature->head.rank - 1, axis = last - 2;
    for (int k = 0; axis >= 0 && k < signature->head.address_count; k++) {
        const AddressCode *code = &signature->addresses[k];
        if (!is_prefetched(signature, k, axis))
            continue;
        text_add(text,
                 "if (i%d + ROWS_AHEAD < job->sizes[%d]) { const i64 ahead = i%d + ROWS_AHEAD; prefetch_row(",
                 axis, axis, axis);
        write_ahead(stages, k, axis, "ahead", text);
        text_add(text, ", %s * %d); }\n", code->unit >> last & 1 ? "rows * columns" : "1",
                 dtype_size(code->dtype));
    }
}

/* The elements that an address moves by along the last axis, if that is compiled in; else 0. An index is
 * taken to ascend by 1. */
static int fixed_stride(const Signature *signature, int address) {
    const AddressCode *code = &signature->addresses[address];
    unsigned along = code->indexed ? ~0U << MAX_AXES : 1U << (signature->head.rank - 1);
    return code->fixed & along ? code->row : (code->unit & along) != 0;
}

void c_write_streams(const Stages *stages, const char *count, Text *text) {
    const Signature *signature = stages->signature;
    int last = signature->head.rank - 1;
    for (int k = 0; k < signature->head.address_count; k++) {
        const AddressCode *code = &signature->addresses[k];
        if (!code->dtype || code->leader != k || !fixed_stride(signature, k) ||
            (code->indexed && !is_prefetched(signature, k, last)))
            continue;
        text_add(text, "%sprefetch_bytes(BYTES_AHEAD + ", code->indexed ? "if (!far1) " : "");
        write_ahead(stages, k, last, "first + column", text);
        text_add(text, ", %s * %d);\n", count, fixed_stride(signature, k) * dtype_size(code->dtype));
    }
}
