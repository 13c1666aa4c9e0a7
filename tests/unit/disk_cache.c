/* The cache of compiled code on disk returns what was stored, or nothing. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/disk_cache.h"
#include "base/inject.h"
#include "base/memory.h"
#include "support.h"
#include "support_folder.h"

static const char KEY[] = "the source and its options", CODE[] = "compiled\0code";

static void set_up(void) {
    make_root();
    cr_assert(!setenv("IXVIEW_CACHE_DIR", root, 1));
}

TestSuite(disk_cache, .init = set_up, .fini = remove_root);

/* The one file in the root that matches, or NULL if there is none. */
static const char *find_file(const char *pattern) {
    glob_t found;
    if (glob(path_of(pattern), 0, NULL, &found))
        return NULL;
    const char *path = path_of(found.gl_pathv[0] + strlen(root) + 1);
    size_t count = found.gl_pathc;
    globfree(&found);
    CHECK_INT(count, 1);
    return path;
}

static const char *store(void) {
    disk_cache_store(KEY, CODE, sizeof CODE);
    const char *entry = find_file("*");
    CHECK(entry);
    return entry;
}

static bool loads(const char *key) {
    size_t size;
    void *data = disk_cache_load(key, &size);
    if (!data)
        return false;
    bool same = size == sizeof CODE && !memcmp(data, CODE, size);
    memory_free(data);
    CHECK(same);
    return true;
}

static off_t size_of(const char *path) {
    struct stat status;
    CHECK(!stat(path, &status));
    return status.st_size;
}

CPU_CASE(disk_cache, returns_what_was_last_stored_under_a_key) {
    CHECK(!loads(KEY));
    disk_cache_store(KEY, "older", 5);
    store();
    CHECK(loads(KEY));
    CHECK(!loads("another key"));
}

CPU_CASE(disk_cache, rejects_an_entry_of_any_other_length) {
    for (off_t whole = size_of(store()), length = 0; length <= whole + 1; length++) {
        note("%d bytes", (int)length);
        CHECK(!truncate(store(), length));
        CHECK_INT(loads(KEY), length == whole);
    }
}

CPU_CASE(disk_cache, rejects_an_entry_with_any_byte_altered) {
    for (off_t whole = size_of(store()), at = 0; at < whole; at++) {
        note("byte %d", (int)at);
        int file = open(store(), O_RDWR | O_CLOEXEC);
        CHECK(loads(KEY));
        unsigned char byte;
        CHECK_INT(pread(file, &byte, 1, at), 1);
        byte ^= 1U << at % 8;
        CHECK_INT(pwrite(file, &byte, 1, at), 1);
        close(file);
        CHECK(!loads(KEY));
    }
}

CPU_CASE(disk_cache, rejects_the_entry_of_another_key) {
    const char *other_key = "THE SOURCE AND ITS OPTIONS";
    disk_cache_store(other_key, CODE, sizeof CODE);
    const char *other_entry = find_file("*");
    CHECK(other_entry && !unlink(other_entry) && !rename(store(), other_entry));
    CHECK(!loads(other_key));
}

CPU_CASE(disk_cache, ignores_what_others_can_write) {
    const mode_t others[] = {S_IWGRP, S_IWOTH};
    for (int k = 0; k < 2; k++) {
        const char *entry = store();
        CHECK(!chmod(entry, S_IRUSR | others[k]));
        CHECK(!loads(KEY));
        store();
        CHECK(!chmod(root, S_IRWXU | others[k]));
        CHECK(!loads(KEY));
        CHECK(!unlink(entry));
        disk_cache_store(KEY, CODE, sizeof CODE);
        CHECK(!find_file("*"));
        CHECK(!chmod(root, S_IRWXU));
    }
}

CPU_CASE(disk_cache, makes_a_private_folder_in_the_usual_places) {
    umask(0);
    setenv("HOME", path_of("home"), 1);
    setenv("XDG_CACHE_HOME", path_of("xdg"), 1);
    setenv("IXVIEW_CACHE_DIR", path_of("own/deep"), 1);
    const char *const settings[] = {"IXVIEW_CACHE_DIR", "XDG_CACHE_HOME", "HOME"};
    const char *const entries[] = {"own/deep/*", "xdg/ixview/*", "home/.cache/ixview/*"};
    for (int k = 0; k < 3; k++) {
        note("%s", settings[k]);
        CHECK(!loads(KEY));
        disk_cache_store(KEY, CODE, sizeof CODE);
        CHECK(find_file(entries[k]) && loads(KEY));
        unsetenv(settings[k]);
    }
    disk_cache_store(KEY, CODE, sizeof CODE);
    CHECK(!loads(KEY));
}

CPU_CASE(disk_cache, does_without_a_folder_that_cannot_be_made) {
    setenv("IXVIEW_CACHE_DIR", store(), 1);
    disk_cache_store(KEY, CODE, sizeof CODE);
    CHECK(!loads(KEY));
}

CPU_CASE(disk_cache, a_missing_compiler_is_named_and_a_cached_functor_needs_none) {
    ixv_array *data = F64(1);
    const char *source = "void f(double *x, const double *s) { *x += *s; }";
    setenv("IXVIEW_CC", "no such; compiler", 1);
    FAILS(ixv_for_each(queue, data, functor_with(source, &(double){1}, 8, 0), 0, 0), IXV_ERROR_COMPILE,
          "no C compiler: no such; compiler was not found");
    unsetenv("IXVIEW_CC");
    OK(ixv_for_each(queue, data, functor_with(source, &(double){1}, 8, 0), 0, 0));
    /* Passing the state another way makes the same code new to the cache in memory. */
    setenv("PATH", root, 1);
    OK(ixv_for_each(queue, data, functor_with(source, &(double){2}, 8, IXV_STATE_BY_REFERENCE), 0, 0));
    CHECK_VALUES(data, 4);
}

static const char *key_number(int number) {
    char *key = host_memory(32);
    (void)sprintf(key, "key %d", number);
    return key;
}

static size_t count_files(const char *pattern) {
    glob_t found;
    if (glob(path_of(pattern), 0, NULL, &found))
        return 0;
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void touch(const char *name) {
    CHECK(!close(open(path_of(name), O_CREAT | O_WRONLY, S_IRUSR)));
}

/* A small entry counts as 64 KiB, so 16 fit. The times of files may advance only every few milliseconds. */
CPU_CASE(disk_cache, removes_the_least_recently_used_past_its_cap_and_no_other_file) {
    setenv("IXVIEW_CACHE_MB", "1", 1);
    touch("notes.kernel");
    touch("0123456789abcdef.77.0.draft");
    for (int k = 0; k < 24; k++) {
        usleep(12000);
        disk_cache_store(key_number(k), CODE, sizeof CODE);
        CHECK(loads(key_number(0)));
    }
    CHECK(count_files("*") == 17 && find_file("notes.kernel") && !find_file("*.draft"));
    for (int k = 1; k < 24; k++)
        CHECK_INT(loads(key_number(k)), k >= 9);
}

static bool fail_writes(const char *call) {
    return !strcmp(call, "write");
}

CPU_CASE(disk_cache, a_full_disk_leaves_the_old_entry_and_no_draft) {
    store();
    inject_hook = fail_writes;
    disk_cache_store(KEY, "other", 5);
    disk_cache_store("another key", CODE, sizeof CODE);
    inject_hook = NULL;
    CHECK(loads(KEY) && count_files("*") == 1);
    struct rlimit limit;
    CHECK(!getrlimit(RLIMIT_FSIZE, &limit) && !setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, limit.rlim_max}));
    disk_cache_store("another key", CODE, sizeof CODE);
    ixv_error *error = ixv_for_each(queue, F64(1), functor("void f(double *x) { *x = 2; }"), 0, 0);
    CHECK(!setrlimit(RLIMIT_FSIZE, &limit) && count_files("*") == 1);
    FAILS(error, IXV_ERROR_COMPILE, "File too large");
}

/* Permissions do not bind root, who becomes nobody. */
CPU_CASE(disk_cache, a_read_only_folder_is_still_read) {
    enum { NOBODY = 65534 };
    bool is_root = geteuid() == 0;
    CHECK(!is_root || (!chown(root, NOBODY, NOBODY) && !seteuid(NOBODY)));
    store();
    CHECK(!chmod(root, S_IRUSR | S_IXUSR));
    disk_cache_store("another key", CODE, sizeof CODE);
    CHECK(loads(KEY) && !loads("another key"));
    CHECK(!chmod(root, S_IRWXU) && (!is_root || !seteuid(0)));
}

/* Returns whether every entry that it found was whole. Each process stores other bytes under the same keys.
 */
static bool store_and_load(int process) {
    unsigned char bytes[3000];
    char key[32];
    bool whole = true;
    for (int round = 0; round < 100; round++) {
        (void)sprintf(key, "key %d", (round * 7 + process) % 20);
        disk_cache_store(key, memset(bytes, process, sizeof bytes), 1000 + 200 * (size_t)process);
        size_t size;
        unsigned char *found = disk_cache_load(key, &size);
        whole &= !found || (size == 1000 + 200 * (size_t)*found && !memcmp(found, found + 1, size - 1));
        memory_free(found);
    }
    return whole;
}

CPU_CASE(disk_cache, many_processes_store_load_and_remove_at_once) {
    setenv("IXVIEW_CACHE_MB", "1", 1);
    for (int process = 0; process < 8; process++)
        if (fork() == 0)
            _exit(!store_and_load(process));
    for (int process = 0, status; process < 8; process++)
        CHECK(wait(&status) > 0 && status == 0);
    CHECK(count_files("*.kernel") > 0 && count_files("*") <= 16 && !count_files("*.draft"));
}
