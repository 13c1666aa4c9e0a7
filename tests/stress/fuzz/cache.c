/* A libFuzzer target: the disk cache's reader, on an entry that has been edited or replaced.
 *
 * The reader may accept only a file that the writer would have written. That needs no knowledge of the
 * format. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/disk_cache.h"
#include "base/memory.h"
#include "stress/fuzz/input.h"

static const char KEY[] = "a key";

typedef struct Contents {
    uint8_t bytes[4096];
    size_t size;
} Contents;

static char *folder, *entry;

static void remove_cache(void) {
    (void)unlink(entry);
    (void)rmdir(folder);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc;
    (void)argv;
    const char *temporary = getenv("TMPDIR");
    char *pattern;
    REQUIRE(asprintf(&folder, "%s/ixview-fuzz-XXXXXX", temporary ? temporary : "/tmp") > 0 &&
            mkdtemp(folder));
    REQUIRE(!setenv("IXVIEW_CACHE_DIR", folder, 1) && !unsetenv("IXVIEW_CACHE_MB"));
    disk_cache_store(KEY, "", 0);
    glob_t found;
    REQUIRE(asprintf(&pattern, "%s/*", folder) > 0 && !glob(pattern, 0, NULL, &found) && found.gl_pathc == 1);
    entry = strdup(found.gl_pathv[0]);
    globfree(&found);
    free(pattern);
    REQUIRE(entry && !atexit(remove_cache));
    return 0;
}

static void store_and_read(const void *data, size_t size, Contents *contents) {
    REQUIRE(!unlink(entry));
    disk_cache_store(KEY, data, size);
    FILE *file = fopen(entry, "rb");
    REQUIRE(file);
    contents->size = fread(contents->bytes, 1, sizeof contents->bytes, file);
    REQUIRE(!fclose(file));
}

/* The file keeps the owner and mode that the writer gave it. */
static void overwrite(const Contents *contents) {
    FILE *file = fopen(entry, "r+b");
    REQUIRE(file && fwrite(contents->bytes, 1, contents->size, file) == contents->size && !fclose(file));
    REQUIRE(!truncate(entry, (off_t)contents->size));
}

static bool same(const Contents *a, const Contents *b) {
    return a->size == b->size && !memcmp(a->bytes, b->bytes, a->size);
}

/* Replaces a run of bytes, counted from the end, by drawn ones: as many, or another number. */
static void edit(Contents *contents) {
    size_t back = (size_t)draw_below(256) % (contents->size + 1), at = contents->size - back;
    size_t removed = (size_t)draw_below(256) % (back + 1),
           added = draw_one_in(2) ? (size_t)draw_below(256) : removed;
    if (contents->size + added >= sizeof contents->bytes)
        return;
    memmove(contents->bytes + at + added, contents->bytes + at + removed, back - removed);
    draw_bytes(contents->bytes + at, added);
    contents->size += added - removed;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Contents written, edited, rewritten;
    int64_t blocks = memory_live_blocks();
    input_start(data, size);
    uint8_t code[128];
    size_t code_size = (size_t)draw_below(sizeof code), loaded_size;
    bool replaces = draw_one_in(4);
    draw_bytes(code, code_size);
    store_and_read(code, code_size, &written);
    edited = written;
    if (replaces) {
        edited.size = input_left() < sizeof edited.bytes ? input_left() : sizeof edited.bytes;
        draw_bytes(edited.bytes, edited.size);
    }
    while (!replaces && input_left())
        edit(&edited);
    overwrite(&edited);

    void *loaded = disk_cache_load(KEY, &loaded_size);
    if (same(&edited, &written))
        REQUIRE(loaded && loaded_size == code_size && !memcmp(loaded, code, code_size));
    if (loaded) {
        store_and_read(loaded, loaded_size, &rewritten);
        REQUIRE(same(&rewritten, &edited));
    }
    memory_free(loaded);
    REQUIRE(memory_live_blocks() == blocks);
    return 0;
}
