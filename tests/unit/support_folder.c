#include "support_folder.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

char root[] = P_tmpdir "/ixview-test-XXXXXX";

void make_root(void) {
    cr_assert(mkdtemp(root));
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

void remove_root(void) {
    nftw(root, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

const char *path_of(const char *name) {
    char *path = host_memory(sizeof root + 1 + strlen(name));
    (void)sprintf(path, "%s/%s", root, name);
    return path;
}
