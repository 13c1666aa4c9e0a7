/* The CPU quotas of control groups, read from a folder that stands in for /proc and /sys. */
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/cgroup.h"
#include "mock_driver/check.h"

static char root[] = "/tmp/ixview-test-XXXXXX";

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_the_root(void) {
    CHECK(!nftw(root, remove_one, 8, FTW_DEPTH | FTW_PHYS));
}

static void put(const char *name, const char *text) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && !fclose(file));
}

static void start(const char *groups, const char *mounts) {
    CHECK(mkdtemp(root) && !atexit(remove_the_root));
    CHECK(cgroup_cores(root) == 0);
    put("/proc/self/cgroup", groups);
    put("/proc/self/mountinfo", mounts);
    CHECK(cgroup_cores(root) == 0);
}

TEST(the_strictest_quota_above_a_nested_group_counts) {
    start("0::/jobs/42/step\n", "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                                "30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
    put("/sys/fs/cgroup/jobs/43/cpu.max", "100000 100000\n");
    put("/sys/fs/cgroup/jobs/42/step/cpu.max", "max 100000\n");
    CHECK(cgroup_cores(root) == 0);
    put("/sys/fs/cgroup/jobs/cpu.max", "800000 100000\n");
    CHECK(cgroup_cores(root) == 8);
    put("/sys/fs/cgroup/jobs/42/cpu.max", "125000 50000\n");
    put("/sys/fs/cgroup/jobs/42/step/cpu.max", "600000 100000\n");
    CHECK(cgroup_cores(root) == 3);
}

TEST(a_container_with_its_own_namespace_has_its_quota_at_the_top) {
    start("0::/\n", "30 22 0:26 / /sys/fs/cgroup ro - cgroup2 cgroup rw\n");
    put("/sys/fs/cgroup/cpu.max", "50000 100000\n");
    CHECK(cgroup_cores(root) == 1);
}

TEST(version_1_is_read_from_a_mount_that_starts_at_the_containers_group) {
    start("5:cpuset:/other\n4:cpu,cpuacct:/pods/a b/inner\n0::/\n",
          "31 22 0:27 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
          "32 22 0:28 /pods/a\\040b /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpuacct,cpu\n"
          "33 22 0:28 /pods/a /mnt/neighbour rw - cgroup cgroup rw,cpuacct,cpu\n"
          "34 22 0:29 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n");
    put("/mnt/neighbour/cpu.cfs_period_us", "100000\n");
    put("/mnt/neighbour/cpu.cfs_quota_us", "100000\n");
    put("/sys/fs/cgroup/cpu,cpuacct/inner/cpu.cfs_period_us", "100000\n");
    put("/sys/fs/cgroup/cpu,cpuacct/inner/cpu.cfs_quota_us", "-1\n");
    CHECK(cgroup_cores(root) == 0);
    put("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
    CHECK(cgroup_cores(root) == 4);
    put("/sys/fs/cgroup/cpu,cpuacct/inner/cpu.cfs_quota_us", "150000\n");
    CHECK(cgroup_cores(root) == 2);
}

TEST(lines_that_are_cut_short_give_no_quota) {
    start("\n0\n0:\n", "\n - \n1 2 - cgroup2\n1 2 3 / /x - cgroup\n1 2 3 / /x rw - cgroup2 none rw");
    put("/x/cpu.max", "100000 100000\n");
    CHECK(cgroup_cores(root) == 0);
}
