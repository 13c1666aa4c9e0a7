#include "cpu/rows.h"

#include "cpu/prefetch.h"
#include "cpu/spans.h"

enum {
    ROWS_AHEAD = 32, /* that a gather prefetches */
    SHORT_TEXT = 32, /* bytes, which are copied as one block whatever their number */
};

static void pack_tile(const void *job, u64 tile, u64 begin, u64 end) {
    (void)begin;
    (void)end;
    const Packing packing = *(const Packing *)job;
    u64 count = 0;
    for (u64 group = tile * TILE_GROUPS; group < (tile + 1) * TILE_GROUPS; group++) {
        u32 word = pack_group(&packing, group);
        packing.groups[group] = (u16)word;
        count += (u64)COUNT_ONES(word);
    }
    packing.counts[tile] = count;
}

Error *cpu_pack_mask(Stream *stream, const Packing *packing) {
    (void)stream;
    return for_each_span(pack_tile, packing, packing->count, SPAN_TILE);
}

/* The rows that a tile gives, and where they go. Those past the last are there for prefetching. */
typedef struct Picks {
    u64 start, count;
    bool scattered;
    u64 rows[SPAN_TILE + GROUP_ROWS + ROWS_AHEAD];
} Picks;

/* Has no branch on the mask, which would be a guess for each row. */
static u64 list_kept(const u16 *groups, u64 begin, u64 *rows) {
    u64 count = 0;
    for (u32 group = 0; group < TILE_GROUPS; group++, begin += GROUP_ROWS) {
        u32 word = groups[group];
        if (!word)
            continue;
#pragma GCC unroll 16
        for (u32 k = 0; k < GROUP_ROWS; k++) {
            rows[count] = begin + k;
            count += word >> k & 1;
        }
    }
    return count;
}

static void pick(const Selection *selection, u64 tile, u64 begin, u64 end, Picks *picks) {
    picks->scattered = !selection->groups;
    picks->start = selection->groups ? selection->starts[tile] : begin;
    picks->count = end - begin;
    if (selection->groups)
        picks->count = list_kept(selection->groups + tile * TILE_GROUPS, begin, picks->rows);
    else
        for (u64 k = 0; k < picks->count; k++)
            picks->rows[k] = row_of_key(selection->keys, begin + k);
    memset(picks->rows + picks->count, 0, ROWS_AHEAD * sizeof(u64));
    if (picks->start + picks->count > selection->room)
        picks->count = picks->start < selection->room ? selection->room - picks->start : 0;
}

typedef struct Job {
    const Selection *selection;
    const Part *parts;
    int64_t count;
    u64 *total;
} Job;

static u64 tally_text(const Part part, const Picks *picks) {
    u64 sum = 0, length;
    for (u64 k = 0; k < picks->count; k++) {
        prefetch(part.in, picks->rows[k + ROWS_AHEAD] * part.width);
        text_at(&part, picks->rows[k], &length);
        sum += length;
    }
    return sum;
}

static void tally_tile(const void *argument, u64 tile, u64 begin, u64 end) {
    const Job *job = argument;
    const Selection selection = *job->selection;
    const Part part = *job->parts;
    u64 sum = 0;
    if (part.kind == PART_TEXT) {
        Picks picks;
        pick(&selection, tile, begin, end, &picks);
        sum = part.tallies[tile] = tally_text(part, &picks);
    } else {
        for (u64 group = tile * TILE_GROUPS; group * GROUP_ROWS < end; group++)
            sum += tally_group(&selection, &part, group);
    }
    __atomic_fetch_add(job->total, sum, __ATOMIC_RELAXED);
}

Error *cpu_tally(Stream *stream, const Selection *selection, const Part *part, u64 *total) {
    (void)stream;
    return for_each_span(tally_tile, &(Job){selection, part, 1, total}, selection->count, SPAN_TILE);
}

ALWAYS_INLINE void move_values(const char *in, char *out, u64 width, const Picks *picks) {
    u64 count = picks->count;
    out += picks->start * width;
    if (!picks->scattered) {
        for (u64 k = 0; k < count; k++)
            memcpy(out + k * width, in + picks->rows[k] * width, width);
        return;
    }
    for (u64 k = 0; k < count; k++) {
        prefetch(in, picks->rows[k + ROWS_AHEAD] * width);
        if (picks->rows[k] == NO_ROW)
            memset(out + k * width, 0, width);
        else
            memcpy(out + k * width, in + picks->rows[k] * width, width);
    }
}

static void move_fixed(const Part *part, const Picks *picks) {
    switch (part->width) {
    case 1:
        move_values(part->in, part->out, 1, picks);
        break;
    case 2:
        move_values(part->in, part->out, 2, picks);
        break;
    case 4:
        move_values(part->in, part->out, 4, picks);
        break;
    case 8:
        move_values(part->in, part->out, 8, picks);
        break;
    case 16:
        move_values(part->in, part->out, 16, picks);
        break;
    default:
        move_values(part->in, part->out, part->width, picks);
    }
}

static void move_numbers(const Part part, const Picks *picks) {
    for (u64 k = 0; k < picks->count; k++)
        put_offset(&part, picks->start + k, picks->rows[k] == NO_ROW ? 0 : part.first + picks->rows[k]);
}

/* First the offsets, then the bytes, so that each can be prefetched. A short string is copied with what
 * follows it, as long as that lies within this tile's output, and before the end of some string that it
 * reads. */
static void move_text(const Part part, u64 tile, const Picks *picks) {
    u64 begins[SPAN_TILE + ROWS_AHEAD], lengths[SPAN_TILE], at = part.tallies[tile], end = at, reach = 0;
    for (u64 k = 0; k < picks->count; k++) {
        prefetch(part.in, picks->rows[k + ROWS_AHEAD] * part.width);
        begins[k] = text_at(&part, picks->rows[k], &lengths[k]);
        reach = begins[k] + lengths[k] > reach ? begins[k] + lengths[k] : reach;
        put_offset(&part, picks->start + k + 1, end += lengths[k]);
    }
    memset(begins + picks->count, 0, ROWS_AHEAD * sizeof(u64));
    for (u64 k = 0; k < picks->count && at < end; at += lengths[k++]) {
        prefetch(part.bytes, begins[k + ROWS_AHEAD]);
        if (!lengths[k])
            continue;
        if (lengths[k] <= SHORT_TEXT && at + SHORT_TEXT <= end && begins[k] + SHORT_TEXT <= reach)
            memcpy(part.bytes_out + at, part.bytes + begins[k], SHORT_TEXT);
        else
            memcpy(part.bytes_out + at, part.bytes + begins[k], lengths[k]);
    }
}

static void move_tile(const void *argument, u64 tile, u64 begin, u64 end) {
    const Job *job = argument;
    const Selection selection = *job->selection;
    Picks picks;
    pick(&selection, tile, begin, end, &picks);
    for (const Part *part = job->parts; picks.count && part < job->parts + job->count; part++) {
        if (part->kind == PART_BITS)
            move_bits(&selection, part, tile * TILE_GROUPS, TILE_GROUPS, picks.start);
        else if (part->kind == PART_TEXT)
            move_text(*part, tile, &picks);
        else if (part->in)
            move_fixed(part, &picks);
        else
            move_numbers(*part, &picks);
    }
}

/* A mask is read in order, so a tile's rows are listed once for all parts. Keys may be scattered, so each
 * part has the caches to itself. */
Error *cpu_move_rows(const Selection *selection, const Part *parts, int64_t count) {
    int64_t each = selection->groups ? count : 1;
    for (int64_t k = 0; k < count; k += each)
        TRY(for_each_span(move_tile, &(Job){selection, parts + k, each, NULL}, selection->count, SPAN_TILE));
    return NULL;
}
