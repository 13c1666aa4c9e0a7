/* Reads and writes rows of text, held by offsets or by views, for host and device. A list's offsets are read
 * alike, as text with no bytes. */
#ifndef DEVICE_TEXT_H
#define DEVICE_TEXT_H

#include "device/rows.h"

enum { INLINE_BYTES = 12, HEAP_BITS = 31 };

/* Text of up to INLINE_BYTES takes the place of the last three. */
typedef struct View {
    i32 length;
    u32 prefix;
    i32 heap, offset;
} View;

SHARED i64 offset_at(const Part *part, u64 at) {
    return part->width == 4 ? ((const i32 *)part->in)[at] : ((const i64 *)part->in)[at];
}

SHARED const View *view_at(const Part *part, u64 row) {
    return (const View *)part->in + row;
}

/* Where offsets must end. Text with no rows may have none. */
SHARED i64 text_limit(const Part *part) {
    i64 last = part->in && part->kind == PART_TEXT ? offset_at(part, part->end.last) : 0;
    return last < part->end.size ? last : part->end.size;
}

SHARED bool offsets_are_sound(i64 begin, i64 end, i64 limit) {
    return 0 <= begin && begin <= end && end <= limit;
}

/* A null has no bytes, whatever its offsets say. */
SHARED bool has_text(const Part *part, u64 row) {
    return row != NO_ROW && bit_at(part->bits, row);
}

/* Whether a row lies within its bytes. `limit` is text_limit's. */
SHARED bool text_is_sound(const Part *part, u64 row, i64 limit) {
    if (part->kind == PART_TEXT)
        return offsets_are_sound(offset_at(part, row), offset_at(part, row + 1), limit);
    const View *view = view_at(part, row);
    if (view->length <= INLINE_BYTES)
        return view->length >= 0;
    return (u32)view->heap < part->heap_count &&
           offsets_are_sound(view->offset, (i64)view->offset + view->length, part->heaps[view->heap].size);
}

/* The address of a sound row's bytes, and in `*length` how many there are. Of a list it is the first row. */
SHARED u64 text_at(const Part *part, u64 row, u64 *length) {
    if (part->kind == PART_TEXT) {
        i64 begin = offset_at(part, row);
        *length = (u64)offset_at(part, row + 1) - (u64)begin;
        return (u64)part->bytes + (u64)begin;
    }
    const View *view = view_at(part, row);
    *length = (u64)view->length;
    return view->length <= INLINE_BYTES ? (u64)&view->prefix
                                        : (u64)part->heaps[view->heap].data + (u64)view->offset;
}

SHARED const char *text_bytes(u64 address) {
    return (const char *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* The same for the bytes that are moved: none of a null, a skipped row or an inline view. */
SHARED u64 moved_text_at(const Part *part, u64 row, u64 *length) {
    *length = 0;
    bool moves =
        has_text(part, row) && (part->kind == PART_TEXT || view_at(part, row)->length > INLINE_BYTES);
    return moves ? text_at(part, row, length) : 0;
}

/* How many bytes a row moves. Every row that is moved has been tallied, so it is tested here. */
SHARED u64 tally_text(const Part *part, u64 row, i64 limit) {
    u64 length = 0;
    if (!has_text(part, row))
        return 0;
    if (text_is_sound(part, row, limit))
        moved_text_at(part, row, &length);
    else
        ATOMIC_MAX(part->unsound, ~row);
    return length;
}

SHARED void put_offset(const Part *part, u64 at, u64 offset) {
    if (part->width == 4)
        ((u32 *)part->out)[at] = (u32)offset;
    else
        ((u64 *)part->out)[at] = offset;
}

/* Describes `row` as row `at` of the output, whose `length` moved bytes go to `start`. Views see those bytes
 * as a heap for each 2^HEAP_BITS of them. */
SHARED void put_text(const Part *part, u64 at, u64 row, u64 start, u64 length) {
    if (part->kind == PART_TEXT) {
        put_offset(part, at + 1, start + length);
        return;
    }
    View view = {0, 0, 0, 0};
    if (has_text(part, row))
        view = *view_at(part, row);
    if (length) {
        view.heap = (i32)(start >> HEAP_BITS);
        view.offset = (i32)(start & ((1ULL << HEAP_BITS) - 1));
    }
    ((View *)part->out)[at] = view;
}

/* Of a list: makes entry `at` of its keys select that row of its child. */
SHARED void put_key(const Part *part, u64 at, u64 row) {
    if (part->key_size == 4)
        ((u32 *)part->bytes_out)[at] = (u32)row + 1;
    else
        ((u64 *)part->bytes_out)[at] = row + 1;
}

#endif
