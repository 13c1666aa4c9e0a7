/* The segmented update, for a grouped plan. Its work is divided by edges, which are the places along
 * KEY_AXIS, so its speed does not depend on how often a key repeats. It uses no atomics, and its grouping
 * follows from the sizes and the keys alone, so every run gives the same bits.
 *
 * A block has a share of the edges and a tile of the columns, and takes SPAN edges in each round. First its
 * threads run EDGE_PROGRAM, the steps that are the same along a row, for one edge each, and stage the results
 * in shared memory. Then each crew walks CHUNK edges with PROGRAM, and writes the runs that lie within those.
 * The runs that cross chunks are joined in shared memory, and those that cross shares by the second kernel.
 */
#define STAGE(r) writer.stage(writer.staged.r, r);
#define UNSTAGE(r, Type) \
    Lanes<Type> r;       \
    writer.unstage(r, writer.staged.r);

#include "cuda/kernels/join_shares.cuh"

constexpr u32 CREWS = SEGMENT_THREADS / LANES, SPAN = CREWS * CHUNK, PITCH = CHUNK + CHUNK_PADDING,
              SLOTS = CREWS * PITCH;

/* An edge's mark says whether it failed a test, and below that how far it is to the next key. */
constexpr u32 FAILED = MAX_KEY_STEP + 1;

#define STAGED(r, Type) alignas(16) Type r[SLOTS];
struct Staged {
    STAGED(keys, KEY) STAGED(marks, u8) STAGED_REGISTERS
};

/* Runs the edge program for VECTORS edges of a round. */
struct Stager {
    Staged &staged;
    u32 first;

    DEVICE u32 edge(int g) const {
        return (first + g) * SEGMENT_THREADS + threadIdx.x;
    }
    DEVICE bool has(int g) const {
        return (first + g) * SEGMENT_THREADS < SPAN && (SPAN % SEGMENT_THREADS == 0 || edge(g) < SPAN);
    }
    DEVICE u32 slot(int g) const {
        return edge(g) + edge(g) / CHUNK * CHUNK_PADDING;
    }

    template <class To, class T> DEVICE void stage(To *to, const Lanes<T> &values) const {
        EACH_VECTOR (g)
            if (has(g))
                to[slot(g)] = (To)values.at[g][0];
    }

    DEVICE void run(const Columns &columns, Count start, Count left, bool is_open) {
        const Arguments &arguments = columns.arguments;
        KEY limit = (KEY)JOB_WORD(SEGMENT_LIMIT);
        Thread thread = {};
        thread.open = is_open;
        Lanes<KEY> keys;
        Lanes<u8> marks;
        EACH_VECTOR (g) {
            bool exists = has(g) && edge(g) < left, is_last = edge(g) + 1 >= left;
            KEY key = exists ? columns.key(start + edge(g)) : 0;
            KEY next = has(g) && !is_last ? columns.key(start + edge(g) + 1) : (KEY)(limit + 1);
            keys.at[g][0] = key;
            marks.at[g][0] = !exists ? 0 : OVERWRITES && limit ? (u8)(next - key) : is_last || next != key;
            /* Past the end the last edge is repeated, in a run that never ends, so that no load needs a test.
             */
            columns.place(thread, g, start + (exists ? edge(g) : left - 1));
            thread.inside[g] = has(g) ? WIDTH : 0;
        }
        Stager &writer = *this;
        EDGE_PROGRAM
        EACH_VECTOR (g)
            marks.at[g][0] |= thread.failed<OBEYED>(g, 0) ? FAILED : 0;
        stage(staged.keys, keys);
        stage(staged.marks, marks);
    }
};

struct Head {
    Partial &run;
    KEY &key;
};

/* Walks a crew's chunk. */
struct Walker {
    const Columns &columns;
    const Staged &staged;
    Partial open;       /* the run that it is in */
    Head head;          /* the first that ended, which may have begun before the chunk */
    u32 closed = false; /* whether one has */

    u32 slot; /* of the VECTORS edges in hand */
    Lanes<u32> marks;
    Elements olds[VECTORS];

    template <class T, class From> DEVICE void unstage(Lanes<T> &values, const From *from) const {
        constexpr int AT_ONCE = VECTORS < CHUNK_PADDING ? VECTORS : CHUNK_PADDING;
#pragma unroll
        for (int g = 0; g < VECTORS; g += AT_ONCE) {
            Vector<From, AT_ONCE> some = *(const Vector<From, AT_ONCE> *)(from + slot + g);
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++)
                EACH_COLUMN (w)
                    values.at[g + k][w] = (T)some.at[k];
        }
    }

    DEVICE u32 step(int g) const {
        return TESTS ? marks.at[g][0] % FAILED : marks.at[g][0];
    }

    template <class May> DEVICE void fold(const Lanes<Rule::T> &values, May may) {
        EACH_VECTOR (g) {
            EACH_COLUMN (w)
                if (may(g, w))
                    open.add(w, values.at[g][w]);
            if (!step(g))
                continue;
            KEY key = staged.keys[slot + g];
            if (closed) {
                columns.write(key, olds[g], open);
            } else {
                head.run = open;
                head.key = key;
                closed = true;
            }
            columns.clear_after(key, step(g));
            open = Partial::empty();
        }
    }

    DEVICE void run(Count start) {
#pragma unroll 1
        for (u32 done = 0; done < CHUNK; done += VECTORS) {
            slot = columns.crew * PITCH + done;
            unstage(marks, staged.marks);
            Thread thread = {};
            thread.open = true;
            EACH_VECTOR (g) {
                columns.place(thread, g, min(start + columns.crew * CHUNK + done + g, columns.count() - 1));
                thread.inside[g] = TESTS && marks.at[g][0] & FAILED ? 0 : WIDTH;
                /* Asked for now, the old values arrive with the program's loads. */
                KEY key = !OVERWRITES && step(g) ? staged.keys[slot + g] : 0;
                olds[g] = key ? columns.read(key) : Elements{};
            }
            run_program(columns.arguments, thread, *this);
        }
    }
};

/* For each thread, the run that is open at the end of its crew's chunk, and whether one has ended in this
 * round by then. */
struct Boundaries {
    Partial open[SEGMENT_THREADS];
    bool closed[SEGMENT_THREADS];

    /* A segmented scan, which ends at once if a run ends in every chunk. */
    DEVICE void find(const Columns &columns, Partial own, bool has_closed) {
        for (u32 back = 1;; back *= 2) {
            open[threadIdx.x] = own;
            closed[threadIdx.x] = has_closed;
            bool reaches = columns.inside && !has_closed && columns.crew >= back;
            if (!__syncthreads_or(reaches))
                return;
            if (reaches) {
                own.join(open[threadIdx.x - back * LANES]);
                has_closed = closed[threadIdx.x - back * LANES];
            }
            __syncthreads();
        }
    }
};

/* With fewer registers than these leave, the compiler makes a thread's loads wait for each other. */
constexpr int RESIDENT_BLOCKS = WIDTH * VECTORS * sizeof(Rule::T) <= 128 && !IS_LONG ? 8 : 4;

extern "C" __global__ void __launch_bounds__(SEGMENT_THREADS, RESIDENT_BLOCKS)
    ixview_segmented(ARGUMENTS arguments) {
    __shared__ Staged staged;
    __shared__ Boundaries boundaries;
    __shared__ Partial heads[SEGMENT_THREADS];
    __shared__ KEY head_keys[SEGMENT_THREADS];
    let_next_kernel_start();
    bool is_open = gate_is_open(arguments.launch);
    Columns columns(arguments, CREWS, (u32)JOB_WORD(SEGMENT_SHARES));
    Count start = columns.start_of(columns.part), rest = columns.count() - start;
    Count length = min(rest, (Count)JOB_WORD(SEGMENT_SHARE));
    KEY first_key = columns.key(start);
    bool continues = start && columns.key(start - 1) == first_key;
    bool leads = columns.inside && columns.crew == 0;

    Partial carried = Partial::empty();
    for (Count done = 0; done < length; done += SPAN) {
#pragma unroll
        for (u32 first = 0; first * SEGMENT_THREADS < SPAN; first += VECTORS)
            Stager{staged, first}.run(columns, start + done, rest - done, is_open);
        if (!is_open) /* asked late, so that the first loads do not wait for the answer */
            return count_as_dropped(arguments.launch);
        __syncthreads();
        Walker walker = {columns, staged, carried, {heads[threadIdx.x], head_keys[threadIdx.x]}};
        if (columns.inside)
            walker.run(start + done);
        boundaries.find(columns, walker.open, walker.closed);

        if (KEY key = walker.closed ? walker.head.key : 0) {
            Partial head = walker.head.run;
            if (columns.crew)
                head.join(boundaries.open[threadIdx.x - LANES]);
            if (continues && !(columns.crew && boundaries.closed[threadIdx.x - LANES]))
                columns.head_of(columns.part) = head;
            else
                columns.write(key, columns.read(key), head);
        }
        u32 last = (CREWS - 1) * LANES + threadIdx.x % LANES;
        continues &= !boundaries.closed[last];
        carried = leads ? boundaries.open[last] : Partial::empty();
    }
    if (leads && length < rest)
        columns.tail_of(columns.part) = carried;
    if (leads && !start && JOB_WORD(SEGMENT_LIMIT))
        columns.clear_after(0, (u32)first_key);
}
