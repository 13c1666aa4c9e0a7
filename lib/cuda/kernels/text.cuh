/* Tallies and moves the selected rows of text or of a list. VALUE_SIZE is that of an offset or a view. A
 * block has a tile. */
#include "cuda/kernels/selected.cuh"

constexpr int THREAD_ROWS = 4, BATCH_ROWS = THREAD_ROWS * BLOCK_THREADS;
constexpr int COUNT_SHIFT = 52; /* one sum has the bytes, and above those the rows that have any */
constexpr u64 WORD = sizeof(u64), WINDOW = 2 * WORD;

/* Tells the compiler which kind it is. */
DEVICE Part part_of(const PartJob &job) {
    Part part = job.part;
    part.kind = VALUE_SIZE == sizeof(View) ? PART_VIEWS : PART_TEXT;
    part.width = VALUE_SIZE;
    return part;
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_tally_text(const PartJob job) {
    const Selection selection = selection_of(job);
    const Part part = part_of(job);
    i64 limit = text_limit(&part);
    u64 sum = 0, total;
#pragma unroll 8
    for (u32 k = 0; k < SPAN_TILE; k += BLOCK_THREADS) {
        u64 at = (u64)blockIdx.x * SPAN_TILE + k + threadIdx.x;
        if (KEY_SIZE ? at < selection.count : selection.chunks[at / CHUNK_ROWS] >> at % CHUNK_ROWS & 1)
            sum += tally_text(&part, KEY_SIZE ? row_of_key(selection.keys, at) : at, limit);
    }
    block_sum_before(sum, total);
    if (threadIdx.x == 0) {
        part.tallies[blockIdx.x] = total;
        atomicAdd(job.total, total);
    }
}

/* The rows of a batch that have bytes, in order. Output byte k of one is read from its shift plus k. */
__shared__ u64 ends[BATCH_ROWS], shifts[BATCH_ROWS];

DEVICE u32 owner_of(u64 byte, u32 count) {
    u32 owner = 0;
#pragma unroll
    for (u32 step = BATCH_ROWS / 2; step; step /= 2)
        owner += owner + step < count && ends[owner + step - 1] <= byte ? step : 0;
    return owner;
}

struct Addresses {
    u64 begin, end;
};

/* An aligned word, of which the bytes in `wanted` are right. Only those in `readable` are touched. */
DEVICE u64 load_word(u64 address, Addresses wanted, Addresses readable) {
    if (address >= wanted.end || address + WORD <= wanted.begin)
        return 0;
    if (address >= readable.begin && address + WORD <= readable.end)
        return __ldg(global<const u64>(address));
    u64 word = 0;
#pragma unroll 1
    for (u64 at = max(address, wanted.begin); at < min(address + WORD, wanted.end); at++)
        word |= (u64)__ldg(global<const u8>(at)) << 8 * (at - address);
    return word;
}

/* Likewise a window at any address. */
DEVICE ulonglong2 load_window(u64 address, Addresses wanted, Addresses readable) {
    u32 shift = 8 * (u32)(address % WORD);
    u64 words[3];
#pragma unroll
    for (int k = 0; k < 3; k++)
        words[k] = load_word(address / WORD * WORD + k * WORD, wanted, readable);
    return {words[0] >> shift | words[1] << 1 << (63 - shift),
            words[1] >> shift | words[2] << 1 << (63 - shift)};
}

/* `below`, up to that byte of the word, and then `above`. */
DEVICE u64 splice(u64 below, u64 above, int byte) {
    u64 mask = byte <= 0 ? ~0ULL : byte >= (int)WORD ? 0 : ~0ULL << 8 * byte;
    return (below & ~mask) | (above & mask);
}

/* Each thread puts an aligned window of the output together from the rows that it shows, so that long and
 * short strings are written alike. */
DEVICE void move_bytes(const Part &part, u64 begin, u64 end, u32 count) {
    const Addresses all = {(u64)part.bytes, (u64)part.bytes + text_limit(&part)};
    for (u64 first = begin / WINDOW * WINDOW + threadIdx.x * WINDOW; first < end;
         first += BLOCK_THREADS * WINDOW) {
        u64 from = max(first, begin), to = min(first + WINDOW, end);
        ulonglong2 window = {0, 0};
        u32 owner = owner_of(from, count);
        for (u64 at = from; at < to; at = ends[owner++]) {
            u64 shift = shifts[owner];
            Addresses wanted = {shift + at, shift + min(ends[owner], to)};
            Addresses own = {shift + (owner ? ends[owner - 1] : begin), shift + ends[owner]};
            ulonglong2 piece = load_window(shift + first, wanted, part.kind == PART_TEXT ? all : own);
            window = {splice(window.x, piece.x, (int)(at - first)),
                      splice(window.y, piece.y, (int)(at - first - WORD))};
        }
        if (to - from == WINDOW) {
            *(ulonglong2 *)(part.bytes_out + first) = window;
            continue;
        }
#pragma unroll 1
        for (u64 at = from; at < to; at++)
            part.bytes_out[at] = (char)((at - first < WORD ? window.x : window.y) >> 8 * (at % WORD));
    }
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_move_text(const PartJob job) {
    SelectedRows selected(selection_of(job));
    const Part part = part_of(job);
    if (!gate_is_open(job.launch))
        return;
    u64 begin = part.tallies[blockIdx.x];
    for (u32 first = 0; first < selected.count; first += BATCH_ROWS) {
        u32 number = first + threadIdx.x * THREAD_ROWS;
        u64 rows[THREAD_ROWS], addresses[THREAD_ROWS], lengths[THREAD_ROWS], sum = 0, total;
#pragma unroll
        for (int k = 0; k < THREAD_ROWS; k++) {
            rows[k] = number + k < selected.count ? selected.row(number + k) : NO_ROW;
            addresses[k] = moved_text_at(&part, rows[k], &lengths[k]);
            sum += lengths[k] + ((u64)(lengths[k] != 0) << COUNT_SHIFT);
        }
        sum = block_sum_before(sum, total);
        u64 at = begin + sum % (1ULL << COUNT_SHIFT), end = begin + total % (1ULL << COUNT_SHIFT);
        u32 place = (u32)(sum >> COUNT_SHIFT), count = (u32)(total >> COUNT_SHIFT);
#pragma unroll
        for (int k = 0; k < THREAD_ROWS; k++) {
            if (number + k < selected.count)
                put_text(&part, selected.start + number + k, rows[k], at, lengths[k]);
            if (lengths[k]) {
                shifts[place] = addresses[k] - at;
                ends[place++] = at += lengths[k];
            }
        }
        __syncthreads();
        if (!part.key_size && count)
            move_bytes(part, begin, end, count);
        for (at = begin + threadIdx.x; part.key_size && at < end; at += BLOCK_THREADS)
            put_key(&part, at, shifts[owner_of(at, count)] + at);
        begin = end;
    }
}
