/* A libFuzzer target: each input is a sequence of calls on a new CPU queue, and must leave nothing behind. */
#include <stdlib.h>

#include "base/memory.h"
#include "stress/fuzz/pool.h"

enum { MOST_MOVES = 48 };

static const Move *const lists[] = {array_moves,   operation_moves, table_moves,
                                    foreign_moves, row_moves,       scope_moves};
static Move moves[256];
static int move_count;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc;
    (void)argv;
    REQUIRE(!setenv("IXVIEW_CHECK_BOUNDS", "1", 1) && !unsetenv("IXVIEW_TRAP"));
    REQUIRE(!setenv("IXVIEW_COMPILE", "never", 1)); /* or what is known of plans would outlive an input */
    /* Among all the moves, a short run draws too few scopes to have each kind of error meet each ending. */
    bool only_scopes = getenv("IXVIEW_FUZZ_SCOPES");
    for (int k = 0; k < COUNT_OF(lists); k++)
        for (const Move *move = lists[k]; *move; move++)
            if (!only_scopes || lists[k] == scope_moves)
                moves[move_count++] = *move;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int64_t blocks = memory_live_blocks();
    input_start(data, size);
    pool_open();
    for (int k = 0; k < COUNT_OF(lists); k++) {
        pool_begin_move();
        lists[k][0]();
    }
    for (int k = 0; k < MOST_MOVES && input_left(); k++) {
        pool_begin_move();
        moves[draw_below(move_count)]();
    }
    pool_close();
    REQUIRE(memory_live_blocks() == blocks);
    return 0;
}
