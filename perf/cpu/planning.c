/* What a large expression costs before any work is done: it is assigned to four elements, so that planning is
 * nearly all of the time. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cpu.h"

enum { ELEMENTS = 4, ROUNDS = 201, FEW = 400, MANY = 4000 };

static double input[ELEMENTS] = {1, 2, 3, 4}, output[ELEMENTS];
static ixv_array *x, *out, *expression;
static int nodes;

/* -x + 1 + 2 + ..., in which each term is two nodes and no two nodes are equal. */
static ixv_error *build(void) {
    ixv_release(expression);
    ixv_error *error = ixv_unary(IXV_NEGATE, x, &expression);
    for (int k = 1; k < nodes / 2 && !error; k++) {
        ixv_array *term, *before = expression;
        bench_check(ixv_scalar(IXV_F64, &(double){k}, &term));
        expression = NULL;
        error = ixv_binary(IXV_ADD, before, term, &expression);
        ixv_release(before);
        ixv_release(term);
    }
    return error;
}

static void run_building(void) {
    bench_check(build());
}

static void run_assigning(void) {
    bench_check(ixv_assign(queue, out, expression, 0));
    bench_check(ixv_sync(queue));
}

/* After a fork, each page faults when it is first written, be it of the heap or of the stack. */
static void report_memory(void) {
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        struct rusage before, after;
        getrusage(RUSAGE_SELF, &before);
        run_assigning();
        getrusage(RUSAGE_SELF, &after);
        double bytes = (double)((after.ru_minflt - before.ru_minflt) * sysconf(_SC_PAGESIZE));
        bench_report_memory(bench_name("Memory touched by planning and running %d nodes", nodes),
                            bytes / 1024, "KiB", 0);
        _exit(0);
    }
    bench_require(child > 0 && waitpid(child, &status, 0) == child && status == 0, "measuring memory failed");
}

void measure_planning(void) {
    bench_check(ixv_wrap(IXV_CPU, 0, input, IXV_F64, 1, &(int64_t){ELEMENTS}, NULL, 0, &x));
    bench_check(ixv_wrap(IXV_CPU, 0, output, IXV_F64, 1, &(int64_t){ELEMENTS}, NULL, 0, &out));
    Contender linear[2] = {0};
    for (nodes = FEW; nodes <= MANY; nodes *= MANY / FEW) {
        ixv_error *error = build();
        error = error ? error : ixv_assign(queue, out, expression, 0);
        if (error && ixv_error_code(error) == IXV_ERROR_LIMIT) {
            (void)fprintf(stderr, "Skipping %d nodes: %s\n", nodes, ixv_error_message(error));
            ixv_release(error);
            return;
        }
        bench_check(error);
        int terms = nodes / 2 - 1;
        for (int k = 0; k < ELEMENTS; k++)
            bench_require(output[k] == terms * (terms + 1) / 2.0 - input[k],
                          "the expression's value is wrong");
        Contender c[] = {{.name = "Building", .run = run_building},
                         {.name = "Planning and running", .run = run_assigning}};
        for (int k = 0; k < 2; k++) {
            bench_time(&c[k], 1, ROUNDS);
            bench_report(bench_name("%s an expression of %d nodes", c[k].name, nodes), 0, &c[k],
                         nodes == FEW ? NULL : &linear[k], nodes == FEW ? 0 : 0.67);
            linear[k].name = "our time for 400 nodes, times 10";
            linear[k].time.microseconds = c[k].time.microseconds * MANY / FEW;
        }
        report_memory();
    }
}
