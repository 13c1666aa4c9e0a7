#include "cpu/access.h"

#include "array/fold.h"
#include "cpu/update_loops.h"
#include "device/rows.h"

/* Shorter rows are not worth a call each, and go through offsets. */
enum { MIN_ROW = 8 };

static int64_t column_stride(const Block *block, const Address *address) {
    return address->strides[block->plan->loop.ndim - 1];
}

static int64_t row_stride(const Block *block, const Address *address) {
    return block->plan->loop.ndim > 1 ? address->strides[block->plan->loop.ndim - 2] : 0;
}

static unsigned spread_of_terms(const Block *block, const Address *address) {
    unsigned spread = 0;
    for (int k = 0; k < address->term_count; k++)
        spread |= block->registers[address->terms[k]].spread;
    return spread;
}

unsigned access_spread_of(const Block *block, const Address *address) {
    if (block->careful)
        return SPREAD_ALL;
    return spread_of_terms(block, address) | (row_stride(block, address) ? SPREAD_ROWS : 0) |
           (column_stride(block, address) ? SPREAD_COLUMNS : 0);
}

const char *access_spread(const Block *block, int step, unsigned spread, char *room) {
    const Values *values = &block->registers[step];
    int64_t rows = block_rows(block, spread), columns = block_columns(block, spread);
    int64_t held = block_count(block, values->spread), size = dtype_size(block->plan->steps[step].code.dtype);
    if (held == rows * columns)
        return values->data;
    const MoveLoops *move = &block->loops->move[size];
    if (held == 1) {
        move->copy(room, 1, values->data, 0, rows * columns);
    } else if (values->spread & SPREAD_ROWS) {
        move->stretch(room, values->data, rows, columns);
    } else { /* one row, which is doubled until there are enough */
        memcpy(room, values->data, (size_t)(columns * size));
        for (int64_t done = 1; done < rows; done *= 2)
            memcpy(room + done * columns * size, room, (size_t)(lesser(done, rows - done) * columns * size));
    }
    return room;
}

static int64_t origin(const Block *block, const Address *address) {
    int64_t offset = address->start;
    for (int axis = 0; axis < block->plan->loop.ndim; axis++)
        offset += block->at[axis] * address->strides[axis];
    return offset;
}

/* From the last row to the first, since they take the place of the rows' own. */
static void offsets_by_rows(Block *block, const Address *address, unsigned spread) {
    int64_t *offsets = block->offsets, columns = block->columns, across = column_stride(block, address);
    access_offsets(block, address, spread & SPREAD_ROWS);
    for (int64_t row = block_rows(block, spread); row--;)
        for (int64_t column = 0, first = offsets[row]; column < columns; column++)
            offsets[row * columns + column] = (int64_t)((u64)first + (u64)(column * across));
}

void access_offsets(Block *block, const Address *address, unsigned spread) {
    if (spread & SPREAD_COLUMNS && address->term_count &&
        !(spread_of_terms(block, address) & SPREAD_COLUMNS)) {
        offsets_by_rows(block, address, spread);
        return;
    }
    int64_t rows = block_rows(block, spread), columns = block_columns(block, spread);
    int64_t first = origin(block, address), down = row_stride(block, address),
            across = column_stride(block, address);
    int64_t *out = block->offsets;
    if (columns == 1) { /* one long loop, and not many short ones */
        columns = rows;
        across = down;
        rows = 1;
    }
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column++)
            *out++ = first + row * down + column * across;
    for (int k = 0; k < address->term_count; k++)
        block->loops->add_term(
            block->offsets, (const int64_t *)access_spread(block, address->terms[k], spread, block->spare[2]),
            address->term_strides[k], rows * columns);
}

/* Whether each row is a strided run that is worth a call. */
static bool goes_by_rows(const Block *block, const Address *address, unsigned spread) {
    return !block->careful && !(spread_of_terms(block, address) & SPREAD_COLUMNS) &&
           (block_columns(block, spread) >= MIN_ROW || block_rows(block, spread) == 1);
}

/* Whether all the elements of the block follow its first in order. */
static bool is_contiguous(const Block *block, const Address *address, unsigned spread) {
    int64_t columns = block_columns(block, spread);
    return !address->term_count && (columns <= 1 || column_stride(block, address) == 1) &&
           (block_rows(block, spread) <= 1 || row_stride(block, address) == columns);
}

/* That element if they do, and else NULL. */
static char *contiguous(const Block *block, const Address *address, unsigned spread) {
    return is_contiguous(block, address, spread)
               ? address->data + origin(block, address) * dtype_size(address->dtype)
               : NULL;
}

/* The start of a row, after `offsets` has been filled for the rows. Prefetches a later row, which the
 * processor cannot foresee if it is indexed. */
static char *row_start(const Block *block, const Address *address, int64_t row, int64_t rows) {
    int64_t size = dtype_size(address->dtype);
    if (address->term_count && row + ROWS_AHEAD < rows && column_stride(block, address) == 1)
        prefetch_row((uintptr_t)address->data + (u64)(block->offsets[row + ROWS_AHEAD] * size),
                     (u64)(block->columns * size));
    return address->data + block->offsets[row] * size;
}

char *access_window(const Block *block, const Store *store) {
    if (block->careful || store->op || store->by_step || store->packs)
        return NULL;
    return contiguous(block, &block->plan->addresses[store->address], SPREAD_ALL);
}

static void load_with_care(Block *block, const Address *address, uint32_t needs, char *room) {
    int64_t size = dtype_size(address->dtype), count = block_count(block, SPREAD_ALL);
    for (int64_t begin = 0, end = 0; begin < count; begin = end + 1) {
        for (end = begin; end < count && !(block->failed[end] & needs);)
            end++;
        if (end > begin)
            block->loops->move[size].gather(room + begin * size, address->data, block->offsets + begin,
                                            end - begin);
        if (end < count)
            memset(room + end * size, 0, (size_t)size);
    }
}

void access_load(Block *block, int step) {
    const StepCode *code = &block->plan->steps[step].code;
    const Address *address = &block->plan->addresses[code->address];
    Values *values = &block->registers[step];
    unsigned spread = values->spread = access_spread_of(block, address);
    /* One store could overwrite what the next is to take. */
    values->data = block->plan->store_count > 1 ? NULL : contiguous(block, address, spread);
    if (values->data)
        return;
    char *room = values->room;
    values->data = room;
    int64_t size = dtype_size(code->dtype), rows = block_rows(block, spread),
            columns = block_columns(block, spread);
    const MoveLoops *move = &block->loops->move[size];
    if (goes_by_rows(block, address, spread)) {
        access_offsets(block, address, spread & SPREAD_ROWS);
        for (int64_t row = 0; row < rows; row++)
            move->copy(room + row * columns * size, 1, row_start(block, address, row, rows),
                       column_stride(block, address), columns);
        return;
    }
    access_offsets(block, address, spread);
    if (block->careful)
        load_with_care(block, address, code->needs, room);
    else
        move->gather(room, address->data, block->offsets, rows * columns);
}

/* The product copies a byte to all eight, each of which keeps its own bit and carries that to its top. */
static u64 unpack_eight(u64 byte) {
    return (((byte * 0x0101010101010101ULL & 0x8040201008040201ULL) + 0x7f7f7f7f7f7f7f7fULL) >> 7) &
           0x0101010101010101ULL;
}

void access_bits(Block *block, int step) {
    const Step *own = &block->plan->steps[step];
    const Address *address = &block->plan->addresses[own->code.address];
    Values *values = &block->registers[step];
    unsigned spread = values->spread = access_spread_of(block, address);
    int64_t count = block_count(block, spread), k = 0;
    b8 *out = (b8 *)values->room;
    values->data = values->room;
    if (!is_contiguous(block, address, spread)) {
        access_offsets(block, address, spread);
        for (; k < count; k++)
            out[k] = bit_at((Bits){own->bits, 0}, (u64)block->offsets[k]);
        return;
    }
    Bits bits = {own->bits, (u64)origin(block, address)};
    for (; k < count && (bits.offset + (u64)k) % 8; k++)
        out[k] = bit_at(bits, (u64)k);
    for (u64 byte = (bits.offset + (u64)k) / 8; bits.data && k + 8 <= count; k += 8)
        memcpy(out + k, &(u64){unpack_eight(bits.data[byte++])}, 8);
    for (; k < count; k++)
        out[k] = bit_at(bits, (u64)k);
}

/* An update whose value is of a wider type than the destination: each element is widened, combined and
 * narrowed before the next, which may be the same one. */
static void update_widened(const Block *block, const Store *store, char *base, const int64_t *offsets,
                           const char *values, int64_t count) {
    int wide = block->plan->steps[store->value].code.dtype;
    ConvertLoop widen = block->loops->convert[store->dtype][wide],
                narrow = block->loops->convert[wide][store->dtype];
    ComputeLoop combine = block->loops->compute[wide][store->op];
    for (int64_t k = 0; k < count; k++) {
        char *target = base + offsets[k] * dtype_size(store->dtype);
        widen(block->spare[1], target, 1);
        combine(block->spare[1], block->spare[1], values + k * dtype_size(wide), 1);
        narrow(target, block->spare[1], 1);
    }
}

/* Moves the offsets that have not failed, and are this thread's, to the front, and their values to spare[2].
 * Returns how many. It has no branch, which would be a guess for each element. */
static int64_t keep_stored(const Block *block, uint32_t obeyed, const char *values, int size, int64_t count) {
    u64 lowest = block->owned ? (u64)block->owned->lowest : 0,
        length = block->owned ? (u64)block->owned->length : 0;
    int64_t *offsets = block->offsets, *places = (int64_t *)block->spare[1], kept = 0;
    const uint32_t *failed = block->careful ? block->failed : NULL;
    bool all_owned = !block->owned;
    for (int64_t k = 0; k < count; k++) {
        int64_t offset = offsets[kept] = offsets[k];
        places[kept] = k;
        kept += (all_owned | ((u64)offset - lowest < length)) & !(failed && failed[k] & obeyed);
    }
    block->loops->move[size].gather(block->spare[2], values, places, kept);
    return kept;
}

static void scatter(const Block *block, const Store *store, const int64_t *offsets, const char *values,
                    int64_t count) {
    char *base = block->plan->addresses[store->address].data;
    int dtype = plan_value_dtype(block->plan, store);
    if (!store->op)
        block->loops->move[dtype_size(dtype)].scatter(base, offsets, values, count);
    else if (dtype == store->dtype)
        update_loops[dtype][store->op](base, offsets, values, count);
    else
        update_widened(block, store, base, offsets, values, count);
}

static void store_scattered(const Block *block, const Store *store, const char *values, int64_t count) {
    char *base = block->plan->addresses[store->address].data;
    int size = dtype_size(plan_value_dtype(block->plan, store));
    uint32_t obeyed = plan_obeyed(block->plan, store);
    for (int64_t k = 0; block->careful && store->zeroes && k < count; k++)
        if (block->failed[k] & obeyed) /* NOLINTNEXTLINE(*NonNullParam*): it has elements */
            memset(base + block->offsets[k] * size, 0, (size_t)size);
    if (block->owned || block->careful) {
        count = keep_stored(block, obeyed, values, size, count);
        values = block->spare[2];
    }
    scatter(block, store, block->offsets, values, count);
}

/* Makes a team's stores element by element, as compiled code does. */
static void store_team(Block *block, const Store *lead, int64_t count) {
    const Plan *plan = block->plan;
    const int64_t skipped = INT64_MIN;
    int64_t members = plan_team_size(plan, lead), size = dtype_size(plan_value_dtype(plan, lead)), member = 0;
    int64_t *offsets = block->team_offsets, kept = members * count;
    EACH_IN_TEAM (store, plan, lead) {
        const Address *address = &plan->addresses[store->address];
        int64_t shift = (address->data - plan->addresses[lead->address].data) / dtype_size(lead->dtype);
        block->loops->move[size].copy(block->team_values + member * size, members,
                                      access_spread(block, store->value, SPREAD_ALL, block->spare[0]), 1,
                                      count);
        access_offsets(block, address, SPREAD_ALL);
        for (int64_t k = 0; k < count; k++)
            offsets[k * members + member] = block->careful && block->failed[k] & plan_obeyed(plan, store)
                                                ? skipped
                                                : block->offsets[k] + shift;
        member++;
    }
    if (block->careful) {
        kept = 0;
        for (int64_t k = 0; k < members * count; k++)
            if (offsets[k] != skipped) {
                memmove(block->team_values + kept * size, block->team_values + k * size, (size_t)size);
                offsets[kept++] = offsets[k];
            }
    }
    scatter(block, lead, offsets, block->team_values, kept);
}

/* Leaves a reduction's values for cpu/totals.c, with the result of no elements in place of those skipped. */
static void store_terms(const Block *block, const Store *store, int64_t count) {
    int dtype = plan_value_dtype(block->plan, store);
    size_t size = (size_t)dtype_size(dtype);
    char *terms = block->totals[store - block->plan->stores] + (size_t)block->first * size;
    memcpy(terms, access_spread(block, store->value, SPREAD_ALL, block->spare[0]), (size_t)count * size);
    Value initial = fold_initial(store->op, dtype);
    for (int64_t k = 0; block->careful && k < count; k++)
        if (block->failed[k] & plan_obeyed(block->plan, store))
            memcpy(terms + (size_t)k * size, &initial, size);
}

static void store_rows(Block *block, const Store *store, const Address *address, const char *values) {
    int op = store->op;
    int64_t size = dtype_size(address->dtype);
    access_offsets(block, address, SPREAD_ROWS);
    for (int64_t row = 0; row < block->rows; row++, values += block->columns * size) {
        char *target = row_start(block, address, row, block->rows);
        if (op)
            block->loops->compute[address->dtype][op](target, target, values, block->columns);
        else
            block->loops->move[size].copy(target, column_stride(block, address), values, 1, block->columns);
    }
}

/* A block starts at a multiple of 64 elements. */
static void store_bits(const Block *block, const Address *address, const b8 *truths) {
    u64 count = (u64)block->columns;
    if (block->careful) {
        for (u64 k = 0; k < count; k++)
            block->marks[k] = truths[k] && !(block->failed[k] & ~block->plan->optional);
        truths = block->marks;
    }
    pack_all((u16 *)address->data + block->at[0] / CHUNK_ROWS, truths, count);
}

void access_store(Block *block, const Store *store) {
    const Address *address = &block->plan->addresses[store->address];
    const Values *source = &block->registers[store->value];
    int64_t count = block_count(block, SPREAD_ALL);
    if (store->reduces) {
        store_terms(block, store, count);
        return;
    }
    if (block->team_offsets && store->repeats &&
        plan_team_size(block->plan, &block->plan->stores[store->lead]) > 1) {
        if (plan_leads_team(block->plan, store))
            store_team(block, store, count);
        return;
    }
    char *window = access_window(block, store);
    if (window) {
        const char *values = access_spread(block, store->value, SPREAD_ALL, window);
        if (values != window)
            memmove(window, source->data, (size_t)(count * dtype_size(store->dtype)));
        return;
    }
    const char *values = access_spread(block, store->value, SPREAD_ALL, block->spare[0]);
    if (store->packs) {
        store_bits(block, address, (const b8 *)values);
        return;
    }
    bool vectors =
        column_stride(block, address) == 1 && block->plan->steps[store->value].code.dtype == store->dtype;
    if (goes_by_rows(block, address, SPREAD_ALL) && (!store->op || vectors)) {
        store_rows(block, store, address, values);
        return;
    }
    access_offsets(block, address, SPREAD_ALL);
    store_scattered(block, store, values, count);
}
