/* A quick 64-bit hash, for tables and checksums. It does not resist an adversary. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A bijection of either argument, so a change to one word always changes the hash. */
static inline uint64_t hash_word(uint64_t state, uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15ULL;
    return state ^ (state >> 29);
}

static inline uint64_t hash_bytes(uint64_t seed, const void *data, size_t size) {
    const unsigned char *bytes = data;
    uint64_t state = hash_word(seed, size);
    for (; size >= sizeof(uint64_t); size -= sizeof(uint64_t), bytes += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes, sizeof word);
        state = hash_word(state, word);
    }
    uint64_t tail = 0;
    while (size--)
        tail = tail << 8 | bytes[size];
    return hash_word(state, tail);
}

#endif
