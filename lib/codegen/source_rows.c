#include "codegen/source_rows.h"

enum { MAX_PIECE = 8 };

static bool has_rows(const Signature *signature) {
    return signature->head.schedule.fused && signature->head.schedule.width == 1;
}

static void write_bytes(const Signature *signature, int address, Text *text) {
    const AddressCode *code = &signature->addresses[address];
    text_add(text, "WORD(%d) + %d * (u64)(", code->word, dtype_size(code->dtype));
    signature_write_offset(signature, address, text);
    text_add(text, ")");
}

/* How many of `count` elements from an address on can be moved at a time. */
static int vector_length(const AddressCode *first, int count) {
    int length = first->alignment / dtype_size(first->dtype);
    while (length > 1 && count % length)
        length /= 2;
    return length ? length : 1;
}

/* The address so far along the row, if that is yet to be loaded, under the same tests; else -1. */
static int find_neighbour(const Signature *signature, const LoadedRows *rows, const StepCode *load,
                          int distance) {
    const AddressCode *own = &signature->addresses[load->address];
    for (int k = 0; distance && k < signature->head.address_count; k++) {
        const AddressCode *other = &signature->addresses[k];
        if (other->leader == own->leader && other->displacement == own->displacement + distance &&
            rows->at[k].step >= 0 && rows->at[k].part < 0 &&
            signature->steps[rows->at[k].step].code.needs == load->needs)
            return k;
    }
    return distance ? -1 : load->address;
}

/* Loads the piece of a row that has the step's element. A long row is cut into whole sectors, so that a
 * thread need not hold it all. */
static void write_row(const Signature *signature, int step, LoadedRows *rows, Text *text) {
    const StepCode *load = &signature->steps[step].code;
    int most = 2 * DIRECT_BYTES / dtype_size(load->dtype), before = 0, count = 0, first = 0;
    while (find_neighbour(signature, rows, load, -before - 1) >= 0)
        before++;
    before %= most;
    for (int address;
         count < most && (address = find_neighbour(signature, rows, load, count - before)) >= 0;) {
        first = count ? first : address;
        rows->at[address].first = (uint8_t)first;
        rows->at[address].part = count++;
    }
    const AddressCode *code = &signature->addresses[first];
    int length = rows->at[first].length = vector_length(code, count);
    text_add(text, "LOAD_ROW(row%d, %s, %d, %d, %d, %d, %#xu, ", first,
             signature_type(signature, step)->type_text, count, length, code->streamed, code->indexed,
             load->needs);
    write_bytes(signature, first, text);
    text_add(text, ") ");
}

void source_start_rows(const Signature *signature, LoadedRows *rows) {
    for (int k = 0; k < signature->head.address_count; k++)
        rows->at[k] = (LoadedElement){.step = -1, .part = -1};
    for (int k = signature->head.step_count; k--;)
        if (signature->steps[k].code.kind == STEP_LOAD)
            rows->at[signature->steps[k].code.address].step = k;
}

bool source_write_row_load(const Signature *signature, int step, LoadedRows *rows, Text *text) {
    const StepCode *code = &signature->steps[step].code;
    if (!has_rows(signature) || code->kind != STEP_LOAD || !signature->addresses[code->address].row ||
        rows->at[code->address].step != step)
        return false;
    const LoadedElement *own = &rows->at[code->address];
    if (own->part < 0)
        write_row(signature, step, rows, text);
    int length = rows->at[own->first].length;
    text_add(text, "PART(r%d, %s, row%d, %d, %d)", step, signature_type(signature, step)->type_text,
             own->first, own->part / length, own->part % length);
    return true;
}

static bool are_alike(const Store *a, const Store *b) {
    return !b->reduces && a->repeats == b->repeats && a->zeroes == b->zeroes &&
           (!a->repeats || a->lead == b->lead);
}

/* How many stores from this one on go to neighbouring elements, under the same tests. */
static int row_length(const Signature *signature, const Store *first) {
    const Store *end = signature->head.stores + signature->head.store_count, *store = first + 1;
    const AddressCode *own = &signature->addresses[first->address];
    while (store < end && are_alike(first, store) && store->needs == first->needs &&
           signature->addresses[store->address].leader == own->leader &&
           signature->addresses[store->address].displacement == own->displacement + (store - first))
        store++;
    return (int)(store - first);
}

/* The elements of a row, or else a team's stores up to its next row, cut evenly to fit the shared memory. */
static int piece_length(const Signature *signature, const Store *first, bool is_row) {
    const Store *end = signature->head.stores + signature->head.store_count;
    int count = row_length(signature, first);
    while (!is_row && signature->head.rank == 1 && first + count < end && are_alike(first, first + count) &&
           row_length(signature, first + count) == 1)
        count++;
    int bytes = signature_type(signature, first->value)->size + (is_row ? 0 : (int)sizeof(u64));
    int most = (int)lesser((STAGED_BYTES / bytes - 1) | 1, MAX_PIECE);
    return (int)divide_up(count, divide_up(count, most));
}

/* The first of the words for a team's bins. */
static int bin_word(const Signature *signature, int lead) {
    int word = signature->head.bin_words;
    for (int k = 0; k < lead; k++) {
        const Store *store = &signature->head.stores[k];
        word += store->repeats && store->lead == k && store->strategy == STRATEGY_BINNED ? BIN_WORDS : 0;
    }
    return word;
}

int source_write_row_stores(const Signature *signature, int first, Text *text) {
    const Store *store = &signature->head.stores[first];
    if (!has_rows(signature) || store->reduces)
        return 0;
    bool is_row = row_length(signature, store) > 1, assigns = store->combining == COMBINE_NOT;
    /* Of two assignments to one complex number, neither may be made in parts. */
    if (assigns && (!is_row || (store->repeats && dtype_family(store->dtype) == FAMILY_COMPLEX)))
        return 0;
    int count = piece_length(signature, store, is_row);
    bool transposes = signature->head.schedule.transposes && count > 1 &&
                      store->strategy != STRATEGY_BINNED &&
                      !(assigns && count * dtype_size(store->dtype) <= DIRECT_BYTES);
    if (assigns)
        text_add(text, "ASSIGN_ROW(%s, %d, %d,", dtype_table[store->dtype].type_text,
                 vector_length(&signature->addresses[store->address], count), transposes);
    else
        text_add(text, "SCATTER(Rule%d, %s, %d, %d, %d,", store->lead,
                 store->strategy == STRATEGY_BINNED       ? "TO_BINS"
                 : store->strategy == STRATEGY_AGGREGATED ? "AGGREGATING"
                                                          : "AS_THEY_ARE",
                 bin_word(signature, store->lead), is_row, transposes);
    for (int k = 0; k < count; k++, store++) {
        text_add(text, " ITEM(r%d, %d, %#xu, ", store->value, store->zeroes,
                 signature_obeyed(signature, store));
        write_bytes(signature, store->address, text);
        text_add(text, ")");
    }
    text_add(text, ")");
    return count;
}

void source_write_teams(const Signature *signature, Text *text) {
    const SignatureHead *head = &signature->head;
    text_add(text, "#define RESIDENT %d\n#define IS_LONG %d\n#define BINS(X)", head->schedule.resident,
             head->schedule.is_long);
    for (int k = 0; k < head->store_count; k++)
        if (bin_word(signature, k + 1) > bin_word(signature, k))
            text_add(text, " X(Rule%d, %d)", k, bin_word(signature, k));
    text_add(text, "\n#define TOTALS(X)");
    int count = 0;
    for (int k = 0; k < head->store_count; k++) {
        if (!head->stores[k].reduces)
            continue;
        text_add(text, " X(Rule%d, %d, ", k, count++);
        write_bytes(signature, head->stores[k].address, text);
        text_add(text, ")");
    }
    text_add(text, "\n#define TOTAL_COUNT %d\n", count);
}
