/* The first call of a process in which CUDA is already up: making the queue, data[index] += 1, and the wait.
 */
#include <dirent.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gpu.h"

enum { ROUNDS = 3 };

static double elapsed;

static void run_first_call(void) {
    double start = bench_now();
    bench_check(ixv_queue_create(IXV_CUDA, 0, job.stream, &job.queue));
    job_add(job.index, INDEX_COUNT, 0);
    bench_check(ixv_sync(job.queue));
    elapsed = bench_now() - start;
}

void report_own_first_call(void) {
    job_verify(&(Contender){.name = "first call", .run = run_first_call}, INDEX_COUNT, 1);
    bench_require(write(STDOUT_FILENO, &elapsed, sizeof elapsed) == sizeof elapsed, "write");
}

static double time_new_process(void) {
    int ends[2] = {0}, status = -1;
    pid_t child = 0;
    posix_spawn_file_actions_t actions;
    char *arguments[] = {"/proc/self/exe", FIRST_CALL_ARGUMENT, NULL};
    bench_require(!pipe(ends) && !posix_spawn_file_actions_init(&actions) &&
                      !posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) &&
                      !posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ),
                  "cannot start a process");
    close(ends[1]);
    double microseconds = 0;
    bench_require(read(ends[0], &microseconds, sizeof microseconds) == sizeof microseconds &&
                      waitpid(child, &status, 0) == child && status == 0,
                  "the first call failed");
    close(ends[0]);
    posix_spawn_file_actions_destroy(&actions);
    return microseconds;
}

static void remove_folder(const char *path) {
    DIR *folder = opendir(path);
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(path);
}

void measure_first_call(void) {
    double compiled[ROUNDS], cached[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        char cache[] = "/tmp/ixview-perf-XXXXXX";
        bench_require(mkdtemp(cache) && !setenv("IXVIEW_CACHE_DIR", cache, 1), "cannot make a cache folder");
        compiled[round] = time_new_process();
        cached[round] = time_new_process();
        remove_folder(cache);
    }
    bench_report("First call of a process, compiling", 0,
                 &(Contender){.time = bench_summarize(compiled, ROUNDS)}, NULL, 200e3);
    bench_report("First call of a process, from the disk cache", 0,
                 &(Contender){.time = bench_summarize(cached, ROUNDS)}, NULL, 10e3);
}
