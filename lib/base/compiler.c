#include "base/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/os.h"

enum { MAX_ARGUMENTS = 32 };

const char *compiler_name(void) {
    const char *named = os_setting("IXVIEW_CC");
    return named ? named : "cc";
}

static const char *text_if(int failed, const char *room) {
    return failed ? "unknown error" : room;
}

static const char *text_itself(const char *text, const char *room) {
    (void)room;
    return text;
}

/* glibc's strerror_r returns the text. POSIX's, which musl has, fills the room and returns a status. */
#define ERROR_TEXT(result, room) _Generic(result, int : text_if, char * : text_itself)(result, room)

static Error *system_error(const char *what, const char *name, int number) {
    char room[128];
    return error_new(IXV_ERROR_COMPILE, "cannot %s %s, to compile a functor: %s", what, name,
                     ERROR_TEXT(strerror_r(number, room, sizeof room), room));
}

/* Gives a file in memory that holds the bytes, to be read from its start. */
static Error *open_in_memory(const void *bytes, size_t size, int *file) {
    if (!os_can_write(size))
        return system_error("write", "a file in memory", EFBIG);
    *file = memfd_create("ixview", MFD_CLOEXEC);
    if (*file < 0)
        return system_error("create", "a file in memory", errno);
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(*file, (const char *)bytes + done, size - done, (off_t)done);
        if (written < 0 && errno != EINTR)
            return system_error("write", "a file in memory", errno);
        done += written > 0 ? (size_t)written : 0;
    }
    return NULL;
}

static void close_if_open(int file) {
    if (file >= 0)
        close(file);
}

/* A zero follows the bytes. NULL if they cannot be had. */
static char *read_whole(int file, size_t *size) {
    struct stat status;
    char *bytes = fstat(file, &status) ? NULL : memory_zeroed((size_t)status.st_size + 1);
    if (bytes && pread(file, bytes, (size_t)status.st_size, 0) == status.st_size) {
        *size = (size_t)status.st_size;
        return bytes;
    }
    memory_free(bytes);
    return NULL;
}

/* The child gets no blocked or ignored signals, which a host language may have set up for itself. */
static int spawn(const char *const *arguments, int input, int messages, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    bool ready = !posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) &&
                 !posix_spawn_file_actions_adddup2(&actions, messages, STDOUT_FILENO) &&
                 !posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
    int number =
        ready ? posix_spawnp(child, arguments[0], &actions, &attributes, (char *const *)arguments, environ)
              : ENOMEM;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return number;
}

static Error *report_failure(int messages) {
    size_t size;
    char *text = read_whole(messages, &size);
    Error *error = error_new(IXV_ERROR_COMPILE, "%s could not compile the functor:\n%s", compiler_name(),
                             text ? text : "");
    memory_free(text);
    return error;
}

static Error *run(int input, int messages, const char *const *options, const char *output, void **image,
                  size_t *size) {
    const char *arguments[MAX_ARGUMENTS] = {compiler_name(), "-shared", "-fPIC", "-o",
                                            output,          "-x",      "c",     "-"};
    int count = 0;
    while (arguments[count])
        count++;
    while (*options)
        arguments[count++] = *options++;
    pid_t child = 0;
    int number = spawn(arguments, input, messages, &child), status = 0;
    if (number == ENOENT)
        return error_new(
            IXV_ERROR_COMPILE,
            "no C compiler: %s was not found, and a functor's source needs one on the CPU. Install GCC "
            "or Clang, or set IXVIEW_CC to the path of one.",
            compiler_name());
    if (number)
        return system_error("start", compiler_name(), number);
    /* If the process reaps its children elsewhere the status is lost, and only the output tells. */
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    int file = status ? -1 : open(output, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return report_failure(messages);
    /* Where others can write to the temporary folder's parent, they could have put another in its place. */
    struct stat output_status;
    bool is_ours = !fstat(file, &output_status) && output_status.st_uid == geteuid();
    *image = is_ours ? read_whole(file, size) : NULL;
    close(file);
    if (!is_ours)
        return system_error("trust", output, EPERM);
    return *image ? NULL : error_no_memory();
}

Error *compiler_build(const char *source, const char *const *options, void **image, size_t *size) {
    const char *temporary = os_setting("TMPDIR");
    temporary = temporary ? temporary : "/tmp";
    char folder[PATH_MAX], output[PATH_MAX + 16];
    (void)snprintf(folder, sizeof folder, "%s/ixview-XXXXXX", temporary);
    if (!mkdtemp(folder))
        return system_error("make a folder in", temporary, errno);
    (void)snprintf(output, sizeof output, "%s/functor.so", folder);
    int input = -1, messages = -1;
    Error *error = open_in_memory(source, strlen(source), &input);
    error = error ? error : open_in_memory(NULL, 0, &messages);
    error = error ? error : run(input, messages, options, output, image, size);
    close_if_open(input);
    close_if_open(messages);
    unlink(output);
    rmdir(folder);
    return error;
}

/* The loader takes a path that it has seen before for the same library, and descriptors are reused. So each
 * path spells a number of its own, with "./" for a 1 and "/" for a 0. */
static char *new_path_of(int file) {
    static atomic_uint_least64_t paths;
    Text path = {0};
    text_add(&path, "/proc/self/fd/");
    for (uint64_t number = ++paths; number; number /= 2)
        text_add(&path, "%s", number % 2 ? "./" : "/");
    text_add(&path, "%d", file);
    return text_finish(&path);
}

static Error *load_file(int file, void **library) {
    char *path = new_path_of(file);
    if (!path)
        return error_no_memory();
    const char *why;
    *library = os_open_library(path, &why);
    memory_free(path);
    return *library ? NULL : error_new(IXV_ERROR_COMPILE, "cannot load the compiled functor: %s", why);
}

Error *compiler_load(const void *image, size_t size, void **library) {
    int file = -1;
    Error *error = open_in_memory(image, size, &file);
    error = error ? error : load_file(file, library);
    close_if_open(file);
    return error;
}
