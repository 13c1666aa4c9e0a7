#include "codegen/source.h"

#include <inttypes.h>

#include "array/fold.h"
#include "codegen/functor.h"
#include "codegen/source_rows.h"
#include "codegen/staging.h"
#include "scalar/bounds.h"
#include "scalar/op.h"

static void write_number(const Signature *signature, int address, Text *text) {
    text_add(text, "WORD(%d) + ", signature->addresses[address].word);
    signature_write_offset(signature, address, text);
}

static void write_place(const Signature *signature, int address, Text *text) {
    const AddressCode *code = &signature->addresses[address];
    text_add(text, "%d, %d, WORD(%d), ", code->reach, code->streamed, code->word);
    signature_write_offset(signature, address, text);
}

static void write_call(const Signature *signature, int k, Text *text) {
    const StepCode *code = &signature->steps[k].code;
    const DtypeInfo *type = signature_type(signature, k),
                    *stored = &dtype_table[signature->head.stores[0].dtype];
    text_add(text, "%s(r%d, %s, %#xu, %#xu, CALL_%d", code->kind == STEP_CALL ? "CALL" : "CHANGE", k,
             type->type_text, code->bit, code->needs, code->op);
    for (int operand = 0; operand < code->operand_count; operand++)
        text_add(text, ", LANE(r%d)", code->operands[operand]);
    if (code->kind == STEP_CALL)
        return;
    text_add(text, ", %s, %s, %s, %s, %s, ", type->real_text, type->family_text, stored->type_text,
             stored->real_text, stored->family_text);
    write_place(signature, code->address, text);
}

static void write_step(const Signature *signature, int k, Text *text) {
    const StepCode *code = &signature->steps[k].code;
    const DtypeInfo *type = signature_type(signature, k),
                    *operand = signature_type(signature, code->operands[0]);
    const uint16_t *in = code->operands;
    unsigned word = signature->steps[k].word;
    switch (code->kind) {
    case STEP_SCALAR:
        text_add(text, "SCALAR(r%d, %s, %u", k, type->type_text, word);
        break;
    case STEP_LOAD:
        text_add(text, "LOAD(r%d, %s, %d, %#xu, ", k, type->type_text,
                 signature->addresses[code->address].indexed, code->needs);
        write_place(signature, code->address, text);
        break;
    case STEP_INDEX:
        text_add(text, "INDEX(r%d, r%d, %#xu, %#xu, %d, WORD(%u)", k, in[0], code->bit, code->needs,
                 code->site.rule, word);
        break;
    case STEP_NUMBER:
        text_add(text, "NUMBER(r%d, ", k);
        write_number(signature, code->address, text);
        break;
    case STEP_COORDINATE:
        text_add(text, "COORDINATE(r%d, WORD(%u), WORD(%u), ", k, word, word + 1);
        write_number(signature, code->address, text);
        break;
    case STEP_GUARD:
        text_add(text, "GUARD(r%d, %s, r%d, %#xu, %#xu, ", k, type->type_text, in[0], code->bit, code->needs);
        signature_write_guard(code, "a", text);
        break;
    case STEP_CALL:
    case STEP_CHANGE:
        write_call(signature, k, text);
        break;
    case STEP_CONVERT:
        text_add(text, "CAST(r%d, %s, %s, %s, r%d, %s", k, type->type_text, type->real_text,
                 type->family_text, in[0], operand->family_text);
        break;
    case STEP_REINTERPRET:
        text_add(text, "REINTERPRET(r%d, %s, r%d, %s", k, type->type_text, in[0], operand->type_text);
        break;
    case STEP_COMPUTE:
        text_add(text, "COMPUTE(r%d, %s, r%d, r%d, %s, %s, %s", k, type->type_text, in[0], in[1],
                 operand->type_text, operand->unsigned_text,
                 op_expression(code->op, signature->steps[in[0]].code.dtype));
        break;
    default:
        text_add(text, "SELECT(r%d, %s, r%d, r%d, r%d", k, type->type_text, in[0], in[1], in[2]);
    }
    text_add(text, ")");
}

static void write_store(const Signature *signature, const Store *store, Text *text) {
    uint32_t tests = signature_obeyed(signature, store);
    int number = (int)(store - signature->head.stores);
    if (store->reduces) {
        text_add(text, "TOTAL(r%d, %#xu, Rule%d)", store->value, tests, number);
        return;
    }
    if (store->packs)
        text_add(text, "PACK(r%d, ", store->value);
    else if (store->combining == COMBINE_NOT)
        text_add(text, "ASSIGN(r%d, %s, %d, %#xu, ", store->value, dtype_table[store->dtype].type_text,
                 store->zeroes, tests);
    else if (signature->head.schedule.fused)
        text_add(text, "UPDATE_BY(r%d, Rule%d, %#xu, ", store->value, store->lead, tests);
    else
        text_add(text, "UPDATE(r%d, ", store->value);
    write_place(signature, store->address, text);
    text_add(text, ")");
}

/* The rule of a fused kernel's store has its number. */
static void write_rule(const Signature *signature, const Store *store, Text *text) {
    int dtype = signature->steps[store->value].code.dtype, combining = store->combining;
    int aggregator = store->reduces ? store->op
                     : store->op    ? op_aggregator(store->op, store->dtype, dtype)
                                    : 0;
    bool scales = aggregator == IXV_MULTIPLY && !dtype_is_integer(dtype) &&
                  (combining == COMBINE_MULTIPLY || combining == COMBINE_EXCHANGE);
    Value identity = store->reduces ? fold_initial(store->op, dtype)
                     : aggregator   ? op_identity(aggregator, dtype)
                                    : (Value){.words = {0, 0}};
    const DtypeInfo *type = &dtype_table[store->dtype], *value = &dtype_table[dtype];
    text_add(text, " \\\n    RULE(Rule");
    if (signature->head.schedule.fused)
        text_add(text, "%d", (int)(store - signature->head.stores));
    text_add(text, ", (%s), (%s), %#" PRIx64 "u, %#" PRIx64 "u, ",
             store->op ? op_expression(store->op, dtype) : "b",
             aggregator ? op_expression(aggregator, dtype) : "b", identity.words[0], identity.words[1]);
    text_add(text, "%d, %d, %d, %d, %d, %s, %s, %s, %s, %s, %s, %s)", combining, aggregator == IXV_ADD,
             store->op == IXV_SUBTRACT, !store->op, scales, type->type_text, type->real_text,
             type->family_text, value->type_text, value->real_text, value->family_text, value->unsigned_text);
}

static void write_rules(const Signature *signature, Text *text) {
    const SignatureHead *head = &signature->head;
    if (!head->schedule.fused && head->schedule.combining == COMBINE_NOT)
        return;
    text_add(text, "#define RULES");
    for (int k = 0; k < head->store_count; k++)
        if (head->stores[k].combining != COMBINE_NOT ? head->stores[k].lead == k : head->stores[k].reduces)
            write_rule(signature, &head->stores[k], text);
    text_add(text, "\n");
}

static void write_reduction(const Signature *signature, Text *text) {
    const SignatureHead *head = &signature->head;
    int dtype = signature->steps[head->reduction_value].code.dtype;
    const DtypeInfo *type = &dtype_table[dtype], *stored = &dtype_table[head->reduction_dtype];
    text_add(text, "#define BY_COLUMNS %d\n#define REDUCTION_TYPES TYPES(%s, %s, %s, %s, %s, %s)\n",
             head->schedule.by_columns, type->type_text, type->unsigned_text, type->family_text,
             stored->type_text, stored->real_text, stored->family_text);
    text_add(text, "#define INTO_EXISTING %d\n", head->into_existing);
    if (head->reduction_op)
        text_add(text, "#define COMBINED %s\n", op_expression(head->reduction_op, dtype));
    else
        text_add(text, "#define COMBINING_CALL CALL_%d\n", head->reduction_call);
}

static void write_strategy(const Signature *signature, Text *text) {
    const SignatureHead *head = &signature->head;
    const Schedule *schedule = &head->schedule;
    if (schedule->reduces)
        write_reduction(signature, text);
    if (schedule->strategy == STRATEGY_AGGREGATED)
        text_add(text, "#define AGGREGATES\n#define HOT_LINES %d\n", schedule->hot_lines);
    if (schedule->fused)
        source_write_teams(signature, text);
    if (schedule->strategy == STRATEGY_BINNED || schedule->strategy == STRATEGY_PARTITIONED)
        text_add(text, "#define ONE_VALUE %d\n", schedule->one_value);
    if (schedule_follows_keys(schedule))
        text_add(text, "#define KEY u%d\n#define KEY_AXIS %d\n", 8 * schedule->key_size, schedule->key_axis);
}

static void write_segmented_programs(const Signature *signature, Text *text) {
    const SignatureHead *head = &signature->head;
    const Store *store = head->stores;
    uint8_t places[MAX_STEPS];
    staging_place_steps(signature, places);
    text_add(text, "#define LANES %d\n#define CHUNK %d\n#define OVERWRITES %d\n#define IS_LONG %d\n",
             head->schedule.lanes, head->schedule.chunk, head->schedule.overwrites, head->schedule.is_long);
    text_add(text, "#define TARGET_ROW r%d\n#define TARGET(USE) USE(",
             signature->addresses[store->address].terms[0]);
    write_place(signature, store->address, text);
    text_add(text, ")\n#define STAGED_REGISTERS");
    for (int k = 0; k < head->step_count; k++)
        if (places[k] & STAGED)
            text_add(text, " STAGED(r%d, %s)", k, dtype_table[staging_dtype(signature, k)].type_text);
    text_add(text, "\n#define EDGE_PROGRAM");
    for (int k = 0; k < head->step_count; k++) {
        if (!(places[k] & FOR_EDGES))
            continue;
        text_add(text, " \\\n    ");
        write_step(signature, k, text);
        if (places[k] & STAGED)
            text_add(text, " STAGE(r%d)", k);
    }
    text_add(text, "\n#define PROGRAM");
    for (int k = 0; k < head->step_count; k++) {
        text_add(text, "%s", places[k] == FOR_EDGES ? "" : " \\\n    ");
        if (places[k] & STAGED)
            text_add(text, "UNSTAGE(r%d, %s)", k, signature_type(signature, k)->type_text);
        else if (places[k] & FOR_ROWS)
            write_step(signature, k, text);
    }
    if (staging_reads_target(signature)) {
        text_add(text, " \\\n    KEEP_SIGNS(r%d, ", store->value);
        write_place(signature, store->address, text);
        text_add(text, ")");
    }
    text_add(text, " \\\n    FOLD(r%d)", store->value);
}

static void write_site(const Signature *signature, int k, Text *text) {
    const StepCode *code = &signature->steps[k].code;
    FaultSite site = code->site;
    if (site.kind == FAULT_FUNCTOR) {
        text_add(text, " \\\n    CALL_SITE(%#xu, %d)", code->bit, site.statement);
        return;
    }
    /* See position_of in kernels/steps.cuh. */
    bool keeps_bad_index = signature->head.schedule.vectors == PARTITION_VECTORS &&
                           code->kind == STEP_INDEX && index_is_shifted(site.rule);
    text_add(text, " \\\n    SITE(%#xu, %d, %d, %d, %d, %d, %d, %d, %s(LANE(r%d)), ", code->bit, site.kind,
             site.rule, site.axis, site.ndim, site.dtype, site.statement, site.operand,
             site.kind == FAULT_CAST ? "f64_bits" : "(u64)", keeps_bad_index ? k : code->operands[0]);
    if (code->kind == STEP_INDEX) {
        text_add(text, "WORD(%u), ", signature->steps[k].word);
        write_number(signature, code->address, text);
    } else {
        text_add(text, "0, culprit.element");
    }
    text_add(text, ")");
}

static void write_program(const Signature *signature, Text *text) {
    const SignatureHead *head = &signature->head;
    text_add(text, "#define PROGRAM");
    LoadedRows rows;
    source_start_rows(signature, &rows);
    for (int k = 0; k < head->step_count; k++) {
        text_add(text, " \\\n    ");
        if (!source_write_row_load(signature, k, &rows, text))
            write_step(signature, k, text);
    }
    const char *report = head->faulting ? " \\\n    REPORT_FAULTS" : "";
    text_add(text, "%s", head->schedule.is_long ? report : "");
    if (head->schedule.reduces)
        text_add(text, " \\\n    FOLD(r%d)", head->reduction_value);
    for (int k = head->stores[0].by_step; k < head->store_count;) {
        text_add(text, " \\\n    ");
        int written = source_write_row_stores(signature, k, text);
        if (!written)
            write_store(signature, &head->stores[k], text);
        k += written ? written : 1;
    }
    text_add(text, "%s", head->schedule.is_long ? "" : report);
    if (head->faulting) {
        text_add(text, "\n#define POSITION ");
        write_number(signature, head->position, text);
        text_add(text, "\n#define SITES");
        for (int k = 0; k < head->step_count; k++)
            if (signature->steps[k].code.bit & head->faulting)
                write_site(signature, k, text);
    }
}

static bool has_complex(const Signature *signature) {
    for (int k = 0; k < signature->head.step_count; k++)
        if (signature_type(signature, k)->family == FAMILY_COMPLEX)
            return true;
    return false;
}

void source_write(const Signature *signature, Text *text) {
    const SignatureHead *head = &signature->head;
    if (head->call_count)
        functor_write_prelude(head->schedule.large_blocks ? 1024 : BLOCK_THREADS, text);
    for (int k = 0; k < head->call_count; k++)
        functor_write_for_gpu(k, &signature->calls[k], signature->routines[k], head->call_words[k], text);
    text_add(
        text, "#define RANK %d\n#define WIDTH %d\n#define VECTORS %d\n#define TILED %d\n#define WIDE %d\n",
        head->rank, head->schedule.width, head->schedule.vectors, head->schedule.tiled, head->schedule.wide);
    text_add(text, "#define EVEN %d\n#define WORDS %d\n#define FAULTING %#xu\n", head->schedule.even,
             head->word_count, head->faulting);
    text_add(text, "#define TESTS %#xu\n#define OBEYED %#xu\n#define SPLITTING %#xu\n", head->tests,
             head->tests & ~head->optional, head->splitting);
    text_add(text, "#define MIRRORED %d\n#define CLIMBS %d\n", head->schedule.mirrored,
             head->schedule.climbs);
    if (!has_complex(signature))
        text_add(text, "#define WITHOUT_COMPLEX\n");
    write_rules(signature, text);
    write_strategy(signature, text);
    (schedule_is_segmented(&head->schedule) ? write_segmented_programs : write_program)(signature, text);
    text_add(text, "\n#include \"cuda/kernels/%s.cuh\"\n", schedule_skeleton(&head->schedule)->file);
}
