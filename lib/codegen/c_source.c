#include "codegen/c_source.h"

#include "base/embedded.h"
#include "base/memory.h"
#include "codegen/block_job.h"
#include "codegen/c_steps.h"

/* A loop this short takes 40% longer unless it is unrolled. A longer one without tiles loses more by the
 * ends of strips than their prefetches gain. */
static bool is_short(const Stages *stages) {
    enum { MAX_UNROLLED_STEPS = 8 };
    return !stages->is_plain && !stages_are_tiled(stages) &&
           stages->signature->head.step_count <= MAX_UNROLLED_STEPS;
}

/* Writes one of our files with those that it includes in their places, since the compiler cannot find them.
 */
static void write_file(const char *name, bool *written, Text *text) {
    static const char include[] = "#include \"";
    const EmbeddedFile *file = embedded_files;
    while (strncmp(file->name, name, strlen(file->name)) != 0)
        file++;
    if (written[file - embedded_files] && strstr(file->text, "#ifndef SCALAR_"))
        return;
    written[file - embedded_files] = true;
    const char *at = file->text;
    for (const char *next; (next = strstr(at, include)); at = strchr(next, '\n')) {
        text_add(text, "%.*s", (int)(next - at), at);
        write_file(next + sizeof include - 1, written, text);
    }
    text_add(text, "%s", at);
}

static bool is_in_tile(const StagedStep *step) {
    return step->stage >= STAGE_FIRST && step->last_use > step->stage;
}

static bool is_kept(const StagedStep *step) {
    return step->stage >= STAGE_FIRST && step->deferred;
}

/* A deferred register's array is a little longer than a block, so that they do not all fall in one set of the
 * cache. */
static void write_room(const Stages *stages, Text *text) {
    text_add(text, "typedef struct Room {\ni64 places[%s];\n",
             stages->signature->head.pacing.defers ? "MAX_BLOCK + 8" : "8");
    for (int k = 0; k < stages->signature->head.step_count; k++) {
        const char *type = c_register_type(stages, k);
        if (is_in_tile(&stages->steps[k]))
            text_add(text, "%s tile%d[STAGE_TILE];\n", type, k);
        if (is_kept(&stages->steps[k]))
            text_add(text, "%s kept%d[MAX_BLOCK + 64 / sizeof(%s)];\n", type, k, type);
    }
    text_add(text, "} Room;\nEXPORTED i64 ixv_room(void) { return sizeof(Room); }\n");
}

static void write_steps(const Stages *stages, int stage, const char *on_fault, Text *text) {
    for (int k = 0; k < stages->signature->head.step_count; k++) {
        if (stages->steps[k].stage != stage)
            continue;
        c_write_step(stages, k, on_fault, text);
        if (is_in_tile(&stages->steps[k]))
            text_add(text, "room->tile%d[k] = r%d;\n", k, k);
    }
}

static void take_from_tiles(const Stages *stages, int stage, const uint16_t *uses, int count, Text *text) {
    while (count--) {
        StagedStep *step = &stages->steps[uses[count]];
        if (step->stage >= STAGE_FIRST && step->stage < stage && step->loaded_in != stage)
            text_add(text, "const %s r%d = room->tile%d[k];\n", c_register_type(stages, uses[count]),
                     uses[count], uses[count]);
        step->loaded_in = stage;
    }
}

static void write_inputs(const Stages *stages, int stage, Text *text) {
    const SignatureHead *head = &stages->signature->head;
    uint16_t uses[MAX_USES];
    for (int k = 0; k < head->step_count; k++)
        if (stages->steps[k].stage == stage)
            take_from_tiles(stages, stage, uses, stages_step_uses(stages, k, uses), text);
    if (stage != stages->stores)
        return;
    for (int k = 0; k < head->store_count; k++)
        take_from_tiles(stages, stage, uses, stages_store_uses(stages, &head->stores[k], uses), text);
    take_from_tiles(stages, stage, &head->reduction_value, head->reduction_dtype != 0, text);
}

/* An owner keeps its own elements with no branch, which would be a guess for each. */
static void write_deferral(const Stages *stages, Text *text) {
    const Signature *signature = stages->signature;
    for (int k = 0; k < signature->head.step_count; k++)
        if (is_kept(&stages->steps[k]))
            text_add(text, "room->kept%d[kept] = r%d;\n", k, k);
    if (!signature->head.pacing.owns) {
        text_add(text, "kept++;\n");
        return;
    }
    text_add(text, "const u64 address = ");
    c_write_bytes(signature, signature->head.stores[0].address, text);
    text_add(text,
             ", owns = address - lowest < length;\nprefetch_bytes(latest = owns ? address : latest, 1);\n"
             "room->places[kept] = i0;\nkept += owns;\n");
}

static void write_stores(const Stages *stages, Text *text) {
    const SignatureHead *head = &stages->signature->head;
    text_add(text, "const i64 place = row * columns + column + k;\n");
    for (const Store *store = head->stores; store < head->stores + head->store_count; store++)
        if (!stages_defer(stages, store))
            c_write_store(stages, store, text);
    if (head->reduction_dtype)
        text_add(text, "total0[place] = r%d;\n", head->reduction_value);
    if (head->pacing.defers)
        write_deferral(stages, text);
}

/* Whether no two elements of a row can be stored to one place. */
static bool columns_are_independent(const Stages *stages) {
    const Signature *signature = stages->signature;
    const SignatureHead *head = &signature->head;
    for (const Store *store = head->stores; store < head->stores + head->store_count; store++) {
        const AddressCode *address = &signature->addresses[store->address];
        bool moves = address->present >> (head->rank - 1) & 1;
        for (int k = 0; k < MAX_TERMS; k++)
            if (address->present >> (MAX_AXES + k) & 1)
                moves &= !(signature->steps[address->terms[k]].varies >> (head->rank - 1));
        if (store->repeats && (head->store_count > 1 || !moves))
            return false;
    }
    return true;
}

static void write_stage(const Stages *stages, int stage, Text *text) {
    const SignatureHead *head = &stages->signature->head;
    int last = head->rank - 1;
    bool vectorised = stage_is_vectorised(stages, stage);
    bool takes_vectors = vectorised || (stages->is_plain && columns_are_independent(stages));
    bool unrolls = stages_unroll_rows(stages) && !(takes_vectors && head->pacing.columns % 4 == 0);
    if (unrolls || is_short(stages))
        text_add(text, "#pragma GCC unroll %d\n", unrolls ? head->pacing.columns : STRIP);
    else if (takes_vectors)
        text_add(text, "INDEPENDENT\n");
    text_add(text, "for (i64 k = 0; k < count; k++) {\nconst i64 i%d = first + column + k;\n", last);
    if (stage == STAGE_FIRST && !head->pacing.owns)
        c_write_prefetches(stages, last, text);
    write_inputs(stages, stage, text);
    write_steps(stages, stage,
                vectorised               ? NULL
                : stage < stages->stores ? "STOP_AT(column)"
                                         : "STOP_AT(column + k)",
                text);
    if (stage == stages->stores)
        write_stores(stages, text);
    text_add(text, "}\n%s", vectorised ? "if (bad) STOP_AT(column);\n" : "");
}

/* The tests of a whole row that leave nothing to do for it. */
static uint32_t find_row_skips(const Stages *stages) {
    const Signature *signature = stages->signature;
    const SignatureHead *head = &signature->head;
    uint32_t skips = head->tests & ~stages->faulting;
    for (const Store *store = head->stores; store < head->stores + head->store_count; store++)
        skips &= store->zeroes || store->reduces ? 0 : signature_obeyed(signature, store);
    for (int k = 0; k < head->step_count; k++) {
        const StepCode *code = &signature->steps[k].code;
        if (stages->steps[k].stage >= STAGE_FIRST)
            skips &= code->bit & stages->faulting ? code->needs : ~code->bit;
    }
    return skips;
}

static void write_rows(const Stages *stages, Text *text) {
    int last = stages->signature->head.rank - 1;
    text_add(text, "for (i64 row = 0; row < rows; row++) {\n");
    if (last) {
        text_add(text, "const i64 i%d = first_row + row;\n", last - 1);
        c_write_prefetches(stages, last - 1, text);
    }
    write_steps(stages, STAGE_ROW, "STOP_AT(0)", text);
    text_add(text, "if (!");
    c_write_passed(stages, find_row_skips(stages), text);
    text_add(text, ") continue;\n");
    if (stages->is_plain || stages_unroll_rows(stages) || !(stages_are_tiled(stages) || is_short(stages))) {
        text_add(text, "{\nconst i64 column = 0, count = columns;\n");
    } else {
        const char *strip = stages_are_tiled(stages) ? "STAGE_TILE" : "STRIP";
        text_add(text, "for (i64 column = 0; column < columns; column += %s) {\n", strip);
        text_add(text, "const i64 count = columns - column < %s ? columns - column : %s;\nint bad = 0;\n",
                 strip, strip);
        c_write_streams(stages, strip, text);
    }
    for (int stage = STAGE_FIRST; stage <= stages->stores; stage++)
        write_stage(stages, stage, text);
    text_add(text, "}\n}\n");
}

static void write_deferred_stores(const Stages *stages, Text *text) {
    const SignatureHead *head = &stages->signature->head;
    text_add(text, "%sfor (i64 k = 0; k < kept; k++) {\nconst i64 i0 = %s;\n",
             head->pacing.owns ? "" : "job->await_turn(job->context);\n",
             head->pacing.owns ? "room->places[k]" : "first + k");
    for (int k = 0; k < head->step_count; k++)
        if (is_kept(&stages->steps[k]))
            text_add(text, "const %s r%d = room->kept%d[k];\n", c_register_type(stages, k), k, k);
    for (const Store *store = head->stores; store < head->stores + head->store_count; store++)
        if (stages_defer(stages, store))
            c_write_store(stages, store, text);
    text_add(text, "}\n");
}

static void write_constants(const Signature *signature, Text *text) {
    const SignatureHead *head = &signature->head;
    int last = head->rank - 1;
    for (int k = 0; k < head->word_count; k++)
        text_add(text, "const u64 w%d = job->words[%d];\n", k, k);
    text_add(text, "const i64 layers = %s;\n", last > 1 ? "job->layers" : "1");
    for (int axis = 0; axis < last - 2; axis++)
        text_add(text, "const i64 i%d = job->at[%d];\n", axis, axis);
    text_add(text, "const i64 first = job->at[%d], first_row = job->at[%d], rows = %s, columns = ", last,
             last ? last - 1 : 0, last ? "job->rows" : "1");
    if (head->pacing.columns)
        text_add(text, "%d;\n", head->pacing.columns);
    else
        text_add(text, "job->columns;\n");
    for (int k = 0; k < head->store_count + (head->reduction_dtype != 0); k++)
        if (head->reduction_dtype || head->stores[k].reduces)
            text_add(text, "%s *restrict total%d = (void *)job->totals[%d];\n",
                     signature_type(signature,
                                    head->reduction_dtype ? head->reduction_value : head->stores[k].value)
                         ->type_text,
                     k, k);
    text_add(text, "Room *restrict room = job->room;\nconst u64 lowest = job->lowest, length = job->length;\n"
                   "i64 done = layers * rows * columns, kept = 0;\nu64 latest = 0;\n");
    text_add(text, "int hidden_zero = 0;\n__asm__(\"\" : \"+r\"(hidden_zero));\n");
}

void c_source_write(const Signature *signature, Text *text) {
    const SignatureHead *head = &signature->head;
    Stages stages = {.signature = signature,
                     .steps = memory_zeroed((head->step_count + 1U) * sizeof(StagedStep))};
    if (!stages.steps) {
        text->failed = true;
        return;
    }
    stages_assign(&stages);
    bool written[MAX_EMBEDDED_FILES] = {0};
    text_add(text, "#define GENERATED\n");
    write_file("codegen/block_job.h", written, text);
    write_room(&stages, text);
    text_add(text, "EXPORTED i64 ixv_run(const BlockJob *job) {\n");
    write_constants(signature, text);
    text_add(text, "for (i64 layer = 0; layer < layers; layer++) {\nbool far0 = false, far1 = false;\n");
    if (head->rank > 2)
        text_add(text, "const i64 i%d = job->at[%d] + layer;\n", head->rank - 3, head->rank - 3);
    c_write_block_prefetches(&stages, text);
    write_steps(&stages, STAGE_BLOCK, "return layer * rows * columns", text);
    for (int axis = head->rank > 1 ? head->rank - 2 : 0; axis < head->rank; axis++)
        c_write_sample(&stages, axis, text);
    write_rows(&stages, text);
    text_add(text, "}\nstop:\n");
    if (head->pacing.defers)
        write_deferred_stores(&stages, text);
    text_add(text, "return done;\n}\n");
    memory_free(stages.steps);
}
