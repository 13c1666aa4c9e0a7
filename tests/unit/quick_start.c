/* Criterion starts libgit2 in each test's process, and that parses every certificate of the system, which
 * takes longer than most tests do. Only the assertions of <criterion/new/assert.h> need libgit2, so these
 * stand in for it. */

int git_libgit2_init(void) {
    return 1;
}

int git_libgit2_shutdown(void) {
    return 0;
}
