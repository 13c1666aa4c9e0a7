#include "base/cgroup.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* The first number in a file, and the second if that is wanted. What is missing, or is "max", reads as 0. */
static long read_numbers(const char *folder, const char *name, long *second) {
    char line[64] = "", *rest;
    FILE *file = open_in(folder, name);
    if (file) {
        if (!fgets(line, sizeof line, file))
            *line = '\0';
        (void)fclose(file);
    }
    long first = strtol(line, &rest, 10);
    if (second)
        *second = strtol(rest, NULL, 10);
    return first;
}

static long cores_of(const char *folder, int version) {
    long period = version == 1 ? read_numbers(folder, "cpu.cfs_period_us", NULL) : 0;
    long quota = version == 1 ? read_numbers(folder, "cpu.cfs_quota_us", NULL)
                              : read_numbers(folder, "cpu.max", &period);
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

static long stricter(long a, long b) {
    return a && (!b || a < b) ? a : b;
}

/* The list is separated by commas, and is used up. */
static bool lists_cpu(char *list) {
    for (const char *item; (item = strsep(&list, ","));)
        if (!strcmp(item, "cpu"))
            return true;
    return false;
}

/* Each line is "NUMBER:CONTROLLERS:GROUP". Version 2 lists no controllers. */
static bool find_group(const char *root, int version, char group[PATH_MAX]) {
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return false;
    bool found = false;
    for (char line[PATH_MAX]; !found && fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        found = rest && (version == 1 ? lists_cpu(controllers) : !*controllers);
        if (found)
            (void)snprintf(group, PATH_MAX, "%s", strsep(&rest, "\n"));
    }
    (void)fclose(file);
    return found;
}

/* The kernel writes a space or a backslash in a mount's paths as a backslash and three octal digits. */
static char *unescape(char *path) {
    char *to = path;
    for (const char *from = path; *from; to++)
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
            from += 4;
        } else {
            *to = *from++;
        }
    *to = '\0';
    return path;
}

/* A container's mount starts at its own group, `top`, rather than at the root of the hierarchy. */
static long cores_under_mount(const char *root, const char *mount, const char *top, int version) {
    char group[PATH_MAX], folder[PATH_MAX];
    size_t shared = strcmp(top, "/") != 0 ? strlen(top) : 0;
    if (!find_group(root, version, group) || strncmp(group, top, shared) != 0 ||
        (group[shared] && group[shared] != '/') ||
        snprintf(folder, sizeof folder, "%s%s%s", root, mount, group + shared) >= (int)sizeof folder)
        return 0;
    char *below = folder + strlen(root) + strlen(mount);
    long cores = cores_of(folder, version);
    for (char *slash; (slash = strrchr(below, '/'));) {
        *slash = '\0';
        cores = stricter(cores, cores_of(folder, version));
    }
    return cores;
}

/* The line is "ID PARENT DEVICE TOP MOUNT ... - TYPE SOURCE OPTIONS". */
static long cores_of_mount(const char *root, char *line) {
    char *tail = strstr(line, " - ");
    if (!tail)
        return 0;
    *tail = '\0';
    tail += strlen(" - ");
    for (int k = 0; k < 3; k++)
        strsep(&line, " ");
    char *top = strsep(&line, " "), *mount = strsep(&line, " ");
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    int version = !strcmp(type, "cgroup2") ? 2 : !strcmp(type, "cgroup") && lists_cpu(strsep(&tail, "\n"));
    return version && mount ? cores_under_mount(root, unescape(mount), unescape(top), version) : 0;
}

long cgroup_cores(const char *root) {
    FILE *file = open_in(root, "proc/self/mountinfo");
    if (!file)
        return 0;
    long cores = 0;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);)
        cores = stricter(cores, cores_of_mount(root, line));
    (void)fclose(file);
    return cores;
}
