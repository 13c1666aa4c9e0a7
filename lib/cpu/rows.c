/* Selects rows on the CPU. */
#include "cpu/compress.h"
#include "cpu/masked_bits.h"
#include "cpu/prefetch.h"
#include "cpu/primitives.h"
#include "cpu/spans.h"

enum {
    ROWS_AHEAD = 32,            /* that a gather prefetches */
    SHORT_TEXT = 32,            /* bytes, which are copied as one block whatever their number */
    DENSE_TILE = SPAN_TILE / 8, /* kept rows, from which vectors over all rows beat a list of those */
};

typedef struct PackJob {
    Packing packing;
    bool quick;
} PackJob;

static void pack_tile(const void *argument, u64 tile, u64 begin, u64 end) {
    (void)end;
    const PackJob job = *(const PackJob *)argument;
    u64 count = job.packing.truths ? 0 : masked_bits_pack(&job.packing, begin, job.quick);
    for (u64 chunk = tile * TILE_CHUNKS; job.packing.truths && chunk < (tile + 1) * TILE_CHUNKS; chunk++) {
        u32 word = pack_chunk(&job.packing, chunk);
        job.packing.chunks[chunk] = (u16)word;
        count += (u64)COUNT_ONES(word);
    }
    job.packing.counts[tile] = count;
}

Error *cpu_pack_mask(Stream *stream, const Packing *packing) {
    (void)stream;
    return for_each_span(pack_tile, &(PackJob){*packing, compress_is_available()}, packing->count, SPAN_TILE);
}

/* The rows that a tile gives, and where they go. Those past the last are there for prefetching. */
typedef struct SelectedRows {
    u64 start, count;
    bool scattered;
    u64 rows[SPAN_TILE + CHUNK_ROWS + ROWS_AHEAD];
} SelectedRows;

/* Has no branch on the mask, which would be a guess for each row. */
static u64 list_kept(const u16 *chunks, u64 begin, u64 *rows) {
    u64 count = 0;
    for (u32 chunk = 0; chunk < TILE_CHUNKS; chunk++, begin += CHUNK_ROWS) {
        u32 word = chunks[chunk];
        if (!word)
            continue;
#pragma GCC unroll 16
        for (u32 k = 0; k < CHUNK_ROWS; k++) {
            rows[count] = begin + k;
            count += word >> k & 1;
        }
    }
    return count;
}

static void select_rows(const Selection *selection, u64 tile, u64 begin, u64 end, SelectedRows *selected) {
    selected->scattered = !selection->chunks;
    selected->start = selection->chunks ? selection->starts[tile] : begin;
    selected->count = end - begin;
    if (selection->chunks)
        selected->count = list_kept(selection->chunks + tile * TILE_CHUNKS, begin, selected->rows);
    else
        for (u64 k = 0; k < selected->count; k++)
            selected->rows[k] = row_of_key(selection->keys, begin + k);
    memset(selected->rows + selected->count, 0, ROWS_AHEAD * sizeof(u64));
    if (selected->start + selected->count > selection->room)
        selected->count = selected->start < selection->room ? selection->room - selected->start : 0;
}

typedef struct Job {
    const Selection *selection;
    const Part *parts;
    int64_t count;
    u64 *total;
    bool quick;
} Job;

static u64 tally_bytes(const Part part, const SelectedRows *selected) {
    u64 sum = 0;
    i64 limit = text_limit(&part);
    for (u64 k = 0; k < selected->count; k++) {
        prefetch(part.in, selected->rows[k + ROWS_AHEAD] * part.width);
        sum += tally_text(&part, selected->rows[k], limit);
    }
    return sum;
}

static void tally_tile(const void *argument, u64 tile, u64 begin, u64 end) {
    const Job *job = argument;
    const Selection selection = *job->selection;
    const Part part = *job->parts;
    u64 sum = 0;
    if (part.kind != PART_BITS) {
        SelectedRows selected;
        select_rows(&selection, tile, begin, end, &selected);
        sum = part.tallies[tile] = tally_bytes(part, &selected);
    } else if (selection.chunks) {
        sum = masked_bits_tally(&selection, part.bits, begin, end, job->quick);
    } else {
        for (u64 chunk = tile * TILE_CHUNKS; chunk * CHUNK_ROWS < end; chunk++)
            sum += tally_bits(&selection, part.bits, chunk);
    }
    __atomic_fetch_add(job->total, sum, __ATOMIC_RELAXED);
}

Error *cpu_tally(Stream *stream, const Selection *selection, const Part *part, u64 *total) {
    (void)stream;
    return for_each_span(tally_tile, &(Job){selection, part, 1, total, compress_is_available()},
                         selection->count, SPAN_TILE);
}

ALWAYS_INLINE void move_values(const char *in, char *out, u64 width, const SelectedRows *selected) {
    u64 count = selected->count;
    out += selected->start * width;
    if (!selected->scattered) {
#pragma GCC unroll 8
        for (u64 k = 0; k < count; k++)
            memcpy(out + k * width, in + selected->rows[k] * width, width);
        return;
    }
    for (u64 k = 0; k < count; k++) {
        prefetch(in, selected->rows[k + ROWS_AHEAD] * width);
        if (selected->rows[k] == NO_ROW)
            memset(out + k * width, 0, width);
        else
            memcpy(out + k * width, in + selected->rows[k] * width, width);
    }
}

static void move_fixed(const Part *part, const SelectedRows *selected) {
    switch (part->width) {
    case 1:
        move_values(part->in, part->out, 1, selected);
        break;
    case 2:
        move_values(part->in, part->out, 2, selected);
        break;
    case 4:
        move_values(part->in, part->out, 4, selected);
        break;
    case 8:
        move_values(part->in, part->out, 8, selected);
        break;
    case 16:
        move_values(part->in, part->out, 16, selected);
        break;
    default:
        move_values(part->in, part->out, part->width, selected);
    }
}

static void move_numbers(const Part part, const SelectedRows *selected) {
    for (u64 k = 0; k < selected->count; k++)
        put_offset(&part, selected->start + k,
                   selected->rows[k] == NO_ROW ? 0 : part.first + selected->rows[k]);
}

/* First the offsets, then the bytes, so that each can be prefetched. A short string is copied with what
 * follows it, as long as that lies within this tile's output, and within the bytes that the offsets have. */
static void move_text(const Part part, u64 tile, const SelectedRows *selected) {
    u64 begins[SPAN_TILE + ROWS_AHEAD], lengths[SPAN_TILE], at = part.tallies[tile], end = at;
    u64 reach = (u64)part.bytes + (u64)text_limit(&part);
    for (u64 k = 0; k < selected->count; end += lengths[k++]) {
        prefetch(part.in, selected->rows[k + ROWS_AHEAD] * part.width);
        begins[k] = moved_text_at(&part, selected->rows[k], &lengths[k]);
        put_text(&part, selected->start + k, selected->rows[k], end, lengths[k]);
    }
    memset(begins + selected->count, 0, ROWS_AHEAD * sizeof(u64));
    for (u64 k = 0; part.key_size && k < selected->count; k++)
        for (u64 row = begins[k]; row < begins[k] + lengths[k]; row++)
            put_key(&part, at++, row);
    for (u64 k = 0; k < selected->count && at < end; at += lengths[k++]) {
        prefetch(NULL, begins[k + ROWS_AHEAD]);
        if (!lengths[k])
            continue;
        if (lengths[k] <= SHORT_TEXT && at + SHORT_TEXT <= end && begins[k] + SHORT_TEXT <= reach)
            memcpy(part.bytes_out + at, text_bytes(begins[k]), SHORT_TEXT);
        else
            memcpy(part.bytes_out + at, text_bytes(begins[k]), lengths[k]);
    }
}

static void test_views(Part part, const SelectedRows *selected) {
    part.kind = PART_VIEWS;
    tally_bytes(part, selected);
}

static void move_listed(const Part *part, u64 tile, const SelectedRows *selected) {
    if (part->kind != PART_FIXED)
        move_text(*part, tile, selected);
    else if (part->in)
        move_fixed(part, selected);
    else
        move_numbers(*part, selected);
}

static void move_tile(const void *argument, u64 tile, u64 begin, u64 end) {
    const Job *job = argument;
    const Selection selection = *job->selection;
    u64 start = selection.chunks ? selection.starts[tile] : begin,
        next = selection.chunks ? selection.starts[tile + 1] : end;
    bool is_dense = job->quick && selection.chunks && end - begin == SPAN_TILE &&
                    next - start >= DENSE_TILE && next <= selection.room;
    bool listed = false;
    SelectedRows selected;
    for (const Part *part = job->parts; start < next && part < job->parts + job->count; part++) {
        if (part->kind == PART_BITS && selection.chunks) {
            masked_bits_move(&selection, part->bits, begin, end, (u64 *)part->out, start, job->quick);
        } else if (part->kind == PART_BITS) {
            move_bits(&selection, part, tile * TILE_CHUNKS, TILE_CHUNKS, start);
        } else {
            bool compresses = is_dense && part->kind == PART_FIXED && part->in && compress_takes(part->width);
            bool is_sound = compresses && compress_tile(&selection, part, tile);
            bool tests = part->kind == PART_FIXED && part->unsound && !is_sound;
            if (!listed && (listed = !compresses || tests))
                select_rows(&selection, tile, begin, end, &selected);
            if (!compresses && selected.count)
                move_listed(part, tile, &selected);
            if (tests)
                test_views(*part, &selected);
        }
    }
}

/* A mask is read in order, so a tile's rows are listed once for all parts. Keys may be scattered, so each
 * part has the caches to itself. */
Error *cpu_move_rows(const Selection *selection, const Part *parts, int64_t count) {
    int64_t each = selection->chunks ? count : 1;
    for (int64_t k = 0; k < count; k += each)
        TRY(for_each_span(move_tile, &(Job){selection, parts + k, each, NULL, compress_is_available()},
                          selection->count, SPAN_TILE));
    return NULL;
}
