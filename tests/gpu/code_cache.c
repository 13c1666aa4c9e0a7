/* The caches of loaded code keep to their cap, and what is let go stays loaded while work still needs it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/caller.h"

enum { FITTING = 16, FUNCTORS = FITTING + 4 }; /* in 1 MiB, of which each counts as 64 KiB */

/* With no home there is no cache on disk, where the cap would remove other tests' entries. */
static void shrink_caches(void) {
    setenv("IXVIEW_CACHE_MB", "1", 1);
    unsetenv("IXVIEW_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
}

static void add(ixv_array *data, int number) {
    char source[64];
    (void)sprintf(source, "void f(double *x) { *x += %d; }", number);
    OK(ixv_for_each(queue, data, functor(source), 0, 0));
}

static int count_loaded_functors(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    int count = 0;
    for (char line[512]; fgets(line, sizeof line, maps);)
        count += strstr(line, "r-xp") && strstr(line, "memfd:ixview");
    (void)fclose(maps);
    return count;
}

CPU_CASE(code_cache, functors_past_the_cap_are_unloaded_and_come_back) {
    shrink_caches();
    ixv_array *data = F64(0);
    for (int k = 1; k <= FUNCTORS; k++)
        add(data, k);
    add(data, 1);
    CHECK_INT(count_loaded_functors(), FITTING);
    CHECK_VALUES(data, FUNCTORS * (FUNCTORS + 1) / 2.0 + 1);
}

GPU_TEST(code_cache)

static int unloads;

static bool count_unloads(const char *call) {
    unloads += !strcmp(call, "cuModuleUnload");
    return false;
}

GPU_CASE(code_cache, kernels_past_the_cap_are_unloaded_unless_a_graph_has_them) {
    shrink_caches();
    CUstream stream = use_new_stream();
    ixv_array *data = F64(0);
    begin_capture(stream);
    add(data, 1000);
    Graph graph = end_capture(stream);
    CUstream other = new_stream();
    begin_capture(other); /* which unloading must not break */
    inject_hook = count_unloads;
    for (int k = 1; k <= FUNCTORS; k++) {
        add(data, k);
        OK(ixv_sync(queue));
    }
    inject_hook = NULL;
    destroy_graph(end_capture(other));
    CHECK(unloads >= FUNCTORS - FITTING - 1);
    replay(graph, stream);
    add(data, 1);
    CHECK_VALUES(data, FUNCTORS * (FUNCTORS + 1) / 2.0 + 1001);
    destroy_graph(graph);
}
