/* Tallies and moves the selected rows of text or of a list. VALUE_SIZE is that of an offset or a view. A
 * block has a tile. */
#include "cuda/kernels/selected.cuh"

constexpr int THREAD_ROWS = 2, BATCH_ROWS = THREAD_ROWS * BLOCK_THREADS;
/* Loads wait on one another, so it pays to fill the SM: 8 blocks with 2 rows took a sixth less than 4 with 4.
 */
constexpr int LEAST_BLOCKS = __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 ? 8 : 4;
constexpr int COUNT_SHIFT = 52; /* one sum has the bytes, and above those the rows that have any */
constexpr int WINDOW = sizeof(uint4), MARGIN = 2 * WINDOW; /* the last is read on either side of a string */

#if VALUE_SIZE == 4
typedef u32 Position; /* in the output */
#else
typedef u64 Position;
#endif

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

/* The rows of a batch that have bytes, in order, and then ends that nothing reaches. Byte k of the output is
 * read from its row's shift plus k. */
__shared__ Position ends[BATCH_ROWS];
__shared__ u64 shifts[BATCH_ROWS];

DEVICE u32 owner_of(Position byte) {
    u32 owner = 0;
#pragma unroll
    for (u32 step = BATCH_ROWS / 2; step; step /= 2)
        owner += ends[owner + step - 1] <= byte ? step : 0;
    return owner;
}

/* Whether a row's buffer has a margin on both sides of its bytes. */
DEVICE bool has_margins(const Part &part, u64 row, u64 address, u64 length, i64 limit) {
    Heap buffer = part.kind == PART_TEXT ? Heap{part.bytes, limit} : part.heaps[view_at(&part, row)->heap];
    return address >= (u64)buffer.data + MARGIN &&
           address + length + MARGIN <= (u64)buffer.data + buffer.size;
}

/* Replaces a window's bytes from number `first` on by those of the window at any address. */
DEVICE void splice(u32 (&window)[4], int first, u64 address) {
    const uint2 *aligned = global<const uint2>(address / sizeof(uint2) * sizeof(uint2));
    uint2 a = __ldg(aligned), b = __ldg(aligned + 1), c = __ldg(aligned + 2);
    bool odd = address & sizeof(u32);
    u32 words[] = {odd ? a.y : a.x, odd ? b.x : a.y, odd ? b.y : b.x, odd ? c.x : b.y, odd ? c.y : c.x};
#pragma unroll
    for (int k = 0; k < 4; k++) {
        u32 mask = __funnelshift_lc(0, ~0U, max(8 * first - 32 * k, 0));
        window[k] = (window[k] & ~mask) | (__funnelshift_r(words[k], words[k + 1], 8 * (u32)address) & mask);
    }
}

/* A thread puts an aligned window of the output together from the rows that it shows, so that long and short
 * strings are written alike. */
DEVICE void move_window(char *out, Position first) {
    u32 window[4] = {}, owner = owner_of(first);
    for (Position at = first; at < first + WINDOW; at = ends[owner++])
        splice(window, (int)(at - first), shifts[owner] + first);
    *(uint4 *)(out + first) = uint4{window[0], window[1], window[2], window[3]};
}

DEVICE void move_one(const Part &part, Position at) {
    u64 from = shifts[owner_of(at)] + at;
    if (part.key_size)
        put_key(&part, at, from);
    else
        part.bytes_out[at] = __ldg(text_bytes(from));
}

/* Several blocks may have one tile, if its strings are long. Each then lists the rows, and moves its share.
 */
extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, LEAST_BLOCKS)
    ixview_move_text(const PartJob job) {
    u32 tile = blockIdx.x / job.shares, share = blockIdx.x % job.shares;
    u32 thread = share * BLOCK_THREADS + threadIdx.x, threads = job.shares * BLOCK_THREADS;
    SelectedRows selected(selection_of(job), tile);
    const Part part = part_of(job);
    if (!gate_is_open(job.launch))
        return;
    i64 limit = text_limit(&part);
    Position begin = (Position)part.tallies[tile];
    for (u32 first = 0; first < selected.count; first += BATCH_ROWS) {
        u32 number = first + threadIdx.x * THREAD_ROWS;
        u64 rows[THREAD_ROWS], addresses[THREAD_ROWS], lengths[THREAD_ROWS], sum = 0, total;
        bool by_windows = !part.key_size;
#pragma unroll
        for (int k = 0; k < THREAD_ROWS; k++) {
            rows[k] = number + k < selected.count ? selected.row(number + k) : NO_ROW;
            addresses[k] = moved_text_at(&part, rows[k], &lengths[k]);
        }
#pragma unroll
        for (int k = 0; k < THREAD_ROWS; k++) {
            sum += lengths[k] + ((u64)(lengths[k] != 0) << COUNT_SHIFT);
            by_windows &= !lengths[k] || has_margins(part, rows[k], addresses[k], lengths[k], limit);
        }
        sum = block_sum_before(sum, total);
        Position at = begin + (Position)(sum % (1ULL << COUNT_SHIFT)),
                 end = begin + (Position)(total % (1ULL << COUNT_SHIFT));
        u32 place = (u32)(sum >> COUNT_SHIFT);
#pragma unroll
        for (int k = 0; k < THREAD_ROWS; k++) {
            if (number + k < selected.count && !share)
                put_text(&part, selected.start + number + k, rows[k], at, lengths[k]);
            if (lengths[k]) {
                shifts[place] = addresses[k] - at;
                ends[place++] = at += (Position)lengths[k];
            }
        }
        for (u32 k = (u32)(total >> COUNT_SHIFT) + threadIdx.x; k < BATCH_ROWS; k += BLOCK_THREADS)
            ends[k] = ~(Position)0;
        Position low = __syncthreads_and(by_windows) ? min((begin + WINDOW - 1) / WINDOW * WINDOW, end) : end;
        Position high = max(end / WINDOW * WINDOW, low);
        for (at = low + thread * WINDOW; at < high; at += threads * WINDOW)
            move_window(part.bytes_out, at);
        for (at = begin + thread; at < low + (end - high); at += threads)
            move_one(part, at < low ? at : at + (high - low));
        begin = end;
    }
}
