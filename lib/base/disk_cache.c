#include "base/disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/code_cache.h"
#include "base/hash.h"
#include "base/inject.h"
#include "base/memory.h"
#include "base/os.h"

/* An entry is the data, the whole key, then this. The data comes first so that it is loaded in place. */
typedef struct Trailer {
    uint64_t data_size, checksum, format;
} Trailer;

static const uint64_t FORMAT = 0x3165686361637869; /* "ixcache1" */
enum { MAX_ENTRY_SIZE = 256 << 20, NAME_SIZE = 80 };

static char *folder_path(void) {
    const char *folder = os_setting("IXVIEW_CACHE_DIR");
    if (folder)
        return memory_copy_text(folder);
    folder = os_setting("XDG_CACHE_HOME");
    if (folder)
        return text_format("%s/ixview", folder);
    folder = os_setting("HOME");
    return folder ? text_format("%s/.cache/ixview", folder) : NULL;
}

static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
    (void)mkdir(path, S_IRWXU);
}

static bool is_private(int file, struct stat *status) {
    return !fstat(file, status) && status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

/* Returns a descriptor, or -1. */
static int open_folder(bool create) {
    char *path = folder_path();
    if (!path)
        return -1;
    if (create)
        make_folders(path);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    if (folder >= 0 && !is_private(folder, &status)) {
        os_log("not using the cache in %s: other users can write to it", path);
        close(folder);
        folder = -1;
    }
    memory_free(path);
    return folder;
}

static void entry_name(const char *key, char name[NAME_SIZE]) {
    (void)snprintf(name, NAME_SIZE, "%016" PRIx64 ".kernel", hash_bytes(0, key, strlen(key)));
}

static bool is_whole(const char *entry, size_t size, const char *key, size_t *data_size) {
    size_t key_size = strlen(key);
    Trailer trailer;
    if (size < key_size + sizeof trailer)
        return false;
    memcpy(&trailer, entry + size - sizeof trailer, sizeof trailer);
    *data_size = size - sizeof trailer - key_size;
    return trailer.format == FORMAT && trailer.data_size == *data_size &&
           !memcmp(entry + *data_size, key, key_size) && trailer.checksum == hash_bytes(0, entry, *data_size);
}

static void *read_entry(int file, const char *key, size_t *data_size) {
    struct stat status;
    if (!is_private(file, &status) || !S_ISREG(status.st_mode) || status.st_size > MAX_ENTRY_SIZE)
        return NULL;
    size_t size = (size_t)status.st_size;
    char *entry = memory_allocate(size);
    if (entry && read(file, entry, size) == status.st_size && is_whole(entry, size, key, data_size))
        return entry;
    memory_free(entry);
    return NULL;
}

void *disk_cache_load(const char *key, size_t *size) {
    int folder = open_folder(false);
    if (folder < 0)
        return NULL;
    char name[NAME_SIZE];
    entry_name(key, name);
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    close(folder);
    if (file < 0)
        return NULL;
    void *data = read_entry(file, key, size);
    if (data)
        (void)futimens(file, NULL); /* so that it is among the last to be removed */
    close(file);
    return data;
}

static bool write_all(int file, const void *data, size_t size) {
    return !inject_failure("write") && write(file, data, size) == (ssize_t)size;
}

typedef struct Listed {
    char name[NAME_SIZE];
    struct timespec used;
    size_t weight;
} Listed;

/* The folder may be shared with the user's own files, which are never counted or removed. */
static bool is_our_name(const char *name) {
    const char *ending = strrchr(name, '.');
    return strlen(name) < NAME_SIZE && strspn(name, "0123456789abcdef") == 16 && name[16] == '.' &&
           (!strcmp(name + 16, ".kernel") || !strcmp(ending, ".draft"));
}

/* Gives as many entries and drafts as memory allows, and returns how many. */
static size_t list_entries(DIR *folder, Listed **list) {
    size_t count = 0, capacity = 0;
    struct stat status;
    for (const struct dirent *file; (file = readdir(folder));) {
        if (!is_our_name(file->d_name) || fstatat(dirfd(folder), file->d_name, &status, AT_SYMLINK_NOFOLLOW))
            continue;
        Listed *longer =
            count < capacity ? *list : memory_resize(*list, (capacity = 2 * count + 64) * sizeof **list);
        if (!longer)
            break;
        *list = longer;
        longer[count] = (Listed){.used = status.st_mtim, .weight = code_weight((size_t)status.st_size)};
        memcpy(longer[count++].name, file->d_name, strlen(file->d_name));
    }
    return count;
}

static int compare_newest_first(const void *a, const void *b) {
    struct timespec left = ((const Listed *)a)->used, right = ((const Listed *)b)->used;
    if (left.tv_sec != right.tv_sec)
        return left.tv_sec < right.tv_sec ? 1 : -1;
    return (left.tv_nsec < right.tv_nsec) - (left.tv_nsec > right.tv_nsec);
}

/* Removes the least recently used past the limit, and closes the folder. That takes far less than the compile
 * that came before. */
static void trim_and_close(int descriptor) {
    DIR *folder = fdopendir(descriptor);
    if (!folder) {
        close(descriptor);
        return;
    }
    Listed *list = NULL;
    size_t count = list_entries(folder, &list), weight = 0, limit = code_size_limit();
    if (count)
        qsort(list, count, sizeof *list, compare_newest_first);
    for (size_t k = 0; k < count; k++)
        if ((weight += list[k].weight) > limit)
            (void)unlinkat(descriptor, list[k].name, 0);
    memory_free(list);
    closedir(folder);
}

void disk_cache_store(const char *key, const void *data, size_t size) {
    static atomic_uint drafts;
    int folder = os_can_write(size + strlen(key) + sizeof(Trailer)) ? open_folder(true) : -1;
    if (folder < 0)
        return;
    /* An entry appears by rename, so no reader sees half of one. */
    char name[NAME_SIZE], draft[NAME_SIZE];
    entry_name(key, name);
    (void)snprintf(draft, sizeof draft, "%.16s.%ld.%u.draft", name, (long)getpid(), drafts++);
    int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0) {
        Trailer trailer = {size, hash_bytes(0, data, size), FORMAT};
        bool written = write_all(file, data, size) && write_all(file, key, strlen(key)) &&
                       write_all(file, &trailer, sizeof trailer);
        if (close(file) || !written || renameat(folder, draft, folder, name))
            (void)unlinkat(folder, draft, 0);
    }
    trim_and_close(folder);
}
