/* The CPU benchmarks that run from C. Their peers are compiled with -O3 and OpenMP. */
#include <stdio.h>

#include "cpu.h"

ixv_queue *queue;

void on_one_and_all_threads(void (*measure)(const char *threads)) {
    int all = ixv_threads();
    bench_check(ixv_set_threads(1));
    measure("1 thread");
    bench_check(ixv_set_threads(all));
    char threads[32];
    (void)snprintf(threads, sizeof threads, "%d threads", all);
    if (all > 1)
        measure(threads);
}

int main(int argc, char **argv) {
    bench_check(ixv_queue_create(IXV_CPU, 0, NULL, &queue));
    const Group groups[] = {{"cpu-increment", measure_increments},
                            {"cpu-functors", measure_functors},
                            {"cpu-repeats", measure_repeats},
                            {"cpu-planning", measure_planning}};
    bench_run(groups, sizeof groups / sizeof *groups, argc, argv);
    ixv_release(queue);
    return 0;
}
