#include "cpu/leaders.h"

enum { LOOK_AHEAD = 16 };

static void put(char *data, int size, u64 at, u64 value) {
    if (size == 4)
        ((u32 *)data)[at] = (u32)value;
    else
        ((u64 *)data)[at] = value;
}

static u64 find_leader(Keys keys, Keys table, u64 at) {
    u64 key = key_at(keys, at), slot = first_slot(key, table.count);
    for (u64 seen; (seen = key_at(table, slot)); slot = slot + 1 < table.count ? slot + 1 : 0)
        if (key_at(keys, seen - 1) == key)
            return seen - 1;
    put(table.data, table.size, slot, at + 1);
    return at;
}

Error *cpu_find_leaders(Stream *stream, const Leaders *job) {
    (void)stream;
    Keys keys = job->keys, table = {job->table, SLOTS_FOR_EACH_KEY * keys.count, keys.size};
    for (u64 at = 0; at < keys.count; at++) {
        if (at + LOOK_AHEAD < keys.count)
            __builtin_prefetch(table.data +
                               first_slot(key_at(keys, at + LOOK_AHEAD), table.count) * (u64)table.size);
        u64 leader = key_at(keys, at) ? find_leader(keys, table, at) : at;
        put(job->leaders, keys.size, at, leader);
        if (leader != at)
            put(keys.data, keys.size, at, 0);
    }
    return NULL;
}
