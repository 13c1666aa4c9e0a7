/* When the CPU compiles a plan, and that it does without a compiler. The model compares the results. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os.h"
#include "support_blocks.h"
#include "support_folder.h"

static void set_up(void) {
    make_root();
    cr_assert(!unsetenv("IXVIEW_COMPILE") && !unsetenv("IXVIEW_PATH"));
}

TestSuite(compiling, .init = set_up, .fini = remove_root);

/* Gives the case an empty cache, and a compiler that counts its runs and then runs `command`. */
static void use_compiler(const char *command, const char *when) {
    FILE *script = fopen(path_of("compiler"), "w");
    CHECK(script);
    (void)fprintf(script, "#!/bin/sh\necho >>%s\nexec %s \"$@\"\n", path_of("runs"), command);
    CHECK(!fclose(script) && !chmod(path_of("compiler"), S_IRWXU));
    CHECK(!setenv("IXVIEW_CC", path_of("compiler"), 1) && !setenv("IXVIEW_CACHE_DIR", path_of("cache"), 1));
    CHECK(!when || !setenv("IXVIEW_COMPILE", when, 1));
    queue = new_queue(IXV_CPU, NULL);
    CHECK(!unsetenv("IXVIEW_COMPILE")); /* so that the queue which uploads compiles nothing */
}

static int64_t compiler_runs(void) {
    struct stat status;
    return stat(path_of("runs"), &status) ? 0 : status.st_size;
}

/* Whether it ran as compiled code. */
static bool run(ixv_fused *block) {
    const char *text;
    OK(ixv_explain_begin(queue));
    OK(ixv_fused_run(queue, block));
    OK(ixv_explain_end(queue, &text));
    return strstr(text, ", compiled");
}

static bool run_a_small_flux(void) {
    Mesh mesh = new_mesh(5, 3);
    bool compiled = run(flux_block(mesh));
    const double *residual = ixv_array_data(mesh.residual); /* a read would be one more plan */
    CHECK(residual[3] == 0 && residual[7] == 4 && residual[11] == 4 && residual[19] == -8);
    return compiled;
}

CPU_CASE(compiling, a_small_script_never_waits_for_the_compiler) {
    use_compiler("cc", NULL);
    for (int round = 0; round < 20; round++) {
        Mesh mesh = new_mesh(50, 300);
        CHECK(!run(flux_block(mesh)));
        UPDATE(view(mesh.state, 0, mesh.left, 0), IXV_ADD,
               unary(IXV_SIN, view(mesh.residual, 0, mesh.right, 0)));
    }
    CHECK_INT(compiler_runs(), 0);
}

CPU_CASE(compiling, a_hot_plan_is_compiled_once_and_then_serves_every_size) {
    use_compiler("cc", NULL);
    Mesh mesh = new_mesh(5, 50003);
    ixv_fused *block = flux_block(mesh);
    int runs = 1;
    for (; !run(block); runs++)
        CHECK(runs < 100000);
    CHECK(runs > 1);
    /* Five faces give 0, 4, 4, 0, -8 and then two more, from cell 3 to 1 and from 4 to 3. */
    CHECK_VALUES(component(mesh.residual, 0), 0, runs * 120004.0L, runs * 40004.0L, runs * -40000.0L,
                 runs * -120008.0L);
    CHECK(run(flux_block(new_mesh(9, 40000))));
    CHECK_INT(compiler_runs(), 1);
}

CPU_CASE(compiling, never_is_obeyed) {
    use_compiler("cc", "never");
    ixv_fused *block = flux_block(new_mesh(5, 50000));
    for (double start = os_now(); os_now() - start < 0.3;)
        CHECK(!run(block));
    CHECK_INT(compiler_runs(), 0);
}

CPU_CASE(compiling, a_compiler_that_fails_or_makes_nothing_is_tried_once) {
    const char *commands[] = {"false", "true"};
    for (int k = 0; k < COUNT_OF(commands); k++) {
        use_compiler(commands[k], "always");
        ixv_array *x = k ? F64(1, 2) : I64(1, 2);
        UPDATE(view(x, 0, I64(1, 1), 0), IXV_SUBTRACT, I64(-3, -4)); /* a short sum needs no plan */
        UPDATE(view(x, 0, I64(0, 1), 0), IXV_SUBTRACT, I64(-3, -4));
        CHECK(load_number(ixv_array_dtype(x), ixv_array_data(x), 1) == 13);
        CHECK_INT(compiler_runs(), k + 1);
    }
}

CPU_CASE(compiling, a_missing_compiler_leaves_plans_interpreted) {
    use_compiler("cc", "always");
    CHECK(!setenv("IXVIEW_CC", path_of("absent"), 1));
    CHECK(!run_a_small_flux());
}

/* A process keeps what it has loaded, so only a new one looks at the disk. */
static void run_compiled_in_child(void) {
    pid_t child = fork();
    if (!child)
        _exit(!run_a_small_flux());
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

CPU_CASE(compiling, a_later_process_loads_the_code_or_rebuilds_it_if_it_is_damaged) {
    use_compiler("cc", "always");
    run_compiled_in_child();
    run_compiled_in_child();
    CHECK_INT(compiler_runs(), 1);
    glob_t found;
    CHECK(!glob(path_of("cache/*"), 0, NULL, &found) && found.gl_pathc == 1);
    FILE *entry = fopen(found.gl_pathv[0], "r+");
    globfree(&found);
    CHECK(entry && !fseek(entry, 4096, SEEK_SET) && fputs("damage", entry) >= 0 && !fclose(entry));
    run_compiled_in_child();
    run_compiled_in_child();
    CHECK_INT(compiler_runs(), 2);
}
