#include "ir/print.h"

#include <inttypes.h>

#include "scalar/bounds.h"
#include "scalar/op.h"

static void print_term(int64_t stride, char letter, int number, bool *started, Text *text) {
    if (!stride)
        return;
    text_add(text, "%s", stride < 0 ? (*started ? " - " : "-") : *started ? " + " : "");
    if (magnitude(stride) != 1 || !letter)
        text_add(text, "%" PRId64 "%s", magnitude(stride), letter ? "*" : "");
    if (letter)
        text_add(text, "%c%d", letter, number);
    *started = true;
}

static void print_sum(const Plan *plan, const Address *address, Text *text) {
    bool started = false;
    for (int k = 0; k < address->term_count; k++)
        print_term(address->term_strides[k], 'r', address->terms[k], &started, text);
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        print_term(address->strides[axis], 'i', axis, &started, text);
    print_term(address->start, 0, 0, &started, text);
    text_add(text, "%s", started ? "" : "0");
}

/* Arrays are numbered as they first appear. */
typedef struct Names {
    const char *data[MAX_ADDRESSES];
    int count;
} Names;

static void print_element(const Plan *plan, int address, Names *names, Text *text) {
    const char *data = plan->addresses[address].data;
    int number = 0;
    while (number < names->count && names->data[number] != data)
        number++;
    if (number == names->count)
        names->data[names->count++] = data;
    text_add(text, "a%d[", number);
    print_sum(plan, &plan->addresses[address], text);
    text_add(text, "]");
}

static void print_scalar(Value value, int dtype, Text *text) {
    if (dtype_category(dtype) <= CATEGORY_INTEGER) {
        Value wide = value_convert(value, dtype, IXV_I64);
        if (dtype == IXV_U64)
            text_add(text, "%" PRIu64, (uint64_t)value.words[0]);
        else
            text_add(text, "%" PRId64, (int64_t)wide.as_i64);
        return;
    }
    f64 parts[2];
    memcpy(parts, value_convert(value, dtype, IXV_COMPLEX128).words, sizeof parts);
    text_add(text, "%g", parts[0]);
    if (dtype_family(dtype) == FAMILY_COMPLEX)
        text_add(text, "%+gi", parts[1]);
}

static void print_operands(const char *name, const StepCode *code, int count, Text *text) {
    text_add(text, "%s(", name);
    for (int k = 0; k < count; k++)
        text_add(text, "%sr%d", k ? ", " : "", code->operands[k]);
    text_add(text, ")");
}

static void print_index(const Step *step, Text *text) {
    int rule = step->code.site.rule;
    text_add(text, "index r%d of %" PRId64 "%s%s%s", step->code.operands[0], step->extent,
             rule & INDEX_ONE_BASED ? " from 1" : "", rule & INDEX_FROM_END ? " from either end" : "",
             rule & INDEX_CLIP   ? " clipped"
             : rule & INDEX_WRAP ? " wrapped"
                                 : "");
}

static void print_value(const Plan *plan, const Step *step, Names *names, Text *text) {
    const StepCode *code = &step->code;
    switch (code->kind) {
    case STEP_SCALAR:
        print_scalar(step->value, code->dtype, text);
        break;
    case STEP_LOAD:
        print_element(plan, code->address, names, text);
        break;
    case STEP_INDEX:
        print_index(step, text);
        break;
    case STEP_NUMBER:
        print_sum(plan, &plan->addresses[code->address], text);
        break;
    case STEP_BIT:
        text_add(text, "bit(");
        print_sum(plan, &plan->addresses[code->address], text);
        text_add(text, ")");
        break;
    case STEP_COORDINATE:
        text_add(text, "(");
        print_sum(plan, &plan->addresses[code->address], text);
        text_add(text, ") / %" PRId64 " %% %" PRId64, step->divisor, step->extent);
        break;
    case STEP_GUARD:
        print_operands(code->site.kind == FAULT_CAST       ? "castable"
                       : code->site.kind == FAULT_DIVISION ? "not_zero"
                       : code->site.kind == FAULT_POWER    ? "not_negative"
                                                           : "zero",
                       code, 1, text);
        break;
    case STEP_CONVERT:
        print_operands("convert", code, 1, text);
        break;
    case STEP_REINTERPRET:
        print_operands("reinterpret", code, 1, text);
        break;
    case STEP_COMPUTE:
        print_operands(op_info(code->op)->name, code, op_info(code->op)->arity, text);
        break;
    case STEP_SELECT:
        print_operands("where", code, 3, text);
        break;
    default:
        print_operands(plan->calls[code->op].functor->routine->host
                           ? "host_function"
                           : plan->calls[code->op].functor->routine->name,
                       code, code->operand_count, text);
        if (code->kind == STEP_CHANGE) {
            text_add(text, " on ");
            print_element(plan, code->address, names, text);
        }
    }
}

static void print_store(const Plan *plan, const Store *store, Names *names, Text *text) {
    text_add(text, "  ");
    print_element(plan, store->address, names, text);
    const char *op = store->op ? op_info(store->op)->name : "";
    if (store->reduces)
        text_add(text, " = r%d reduced by %s", store->value, op);
    else
        text_add(text, " %s= r%d%s%s", op, store->value, store->repeats ? ", may repeat" : "",
                 store->packs ? ", as bits" : "");
    if (plan->fused && store->repeats)
        text_add(text, ", %s", strategy_names[store->strategy]);
    const char *word = ", unless skipped by";
    for (int k = 0; store->needs && k < plan->step_count; k++)
        if (plan->steps[k].code.bit & store->needs) {
            text_add(text, "%s r%d", word, k);
            word = " or";
        }
    text_add(text, "\n");
}

void plan_print(const Plan *plan, Choice choice, Text *text) {
    Names names = {.count = 0};
    bool regrouped = plan->keys != NO_ADDRESS && choice.strategy != STRATEGY_GROUPED;
    if (choice.reason)
        text_add(text, "  strategy %s%s, because %s\n", regrouped ? "grouped and " : "",
                 strategy_names[choice.strategy], choice.reason);
    for (int k = 0; k < plan->step_count; k++) {
        const StepCode *code = &plan->steps[k].code;
        text_add(text, "  r%d: %s = ", k, dtype_name(code->dtype));
        print_value(plan, &plan->steps[k], &names, text);
        text_add(text, "%s\n", code->bit & plan->faulting ? ", else fault" : code->bit ? ", else skip" : "");
    }
    for (int k = plan->stores[0].by_step; k < plan->store_count; k++)
        print_store(plan, &plan->stores[k], &names, text);
    if (plan->reduction.out) {
        text_add(text, "  result[");
        print_sum(plan, &plan->addresses[plan->reduction.place], text);
        text_add(text, "] %s= r%d\n", plan->reduction.op ? op_info(plan->reduction.op)->name : "functor",
                 plan->reduction.value);
    }
}
