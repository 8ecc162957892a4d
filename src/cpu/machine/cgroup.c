#include "cpu/machine/cgroup.h"

#include <string.h>

#include "base/integers.h"
#include "cpu/machine/kernel_files.h"

/* The process's place in one hierarchy. Version 2 has only one, which names no controllers. */
struct group {
    const char *controllers, *path;
};

struct mount {
    char *root; /* the group that appears at `point` */
    char *point;
    const char *type, *options;
};

static void limit_cores(struct fh_cgroup_limits *limits, int64_t quota, int64_t period)
{
    if (quota > 0 && period > 0)
        limits->cores = fh_min(limits->cores, (quota - 1) / period + 1);
}

static void limit_memory(struct fh_cgroup_limits *limits, int64_t bytes)
{
    if (bytes > 0)
        limits->memory_bytes = fh_min(limits->memory_bytes, bytes);
}

/* A group has only the files of its own version and controllers. No limit is "max" or -1. */
static void read_limits(struct fh_cgroup_limits *limits, const char *directory)
{
    limit_cores(limits, fh_read_number(directory, "cpu.max", 0),
                fh_read_number(directory, "cpu.max", 1));
    limit_cores(limits, fh_read_number(directory, "cpu.cfs_quota_us", 0),
                fh_read_number(directory, "cpu.cfs_period_us", 0));
    limit_memory(limits, fh_read_number(directory, "memory.max", 0));
    limit_memory(limits, fh_read_number(directory, "memory.limit_in_bytes", 0));
}

static void read_limits_upwards(struct fh_cgroup_limits *limits, const char *top, const char *below)
{
    char directory[PATH_MAX];
    if (snprintf(directory, sizeof directory, "%s%s/", top, below) >= (int)sizeof directory)
        return;
    for (char *slash; (slash = strrchr(directory + strlen(top), '/'));) {
        *slash = '\0';
        read_limits(limits, directory);
    }
}

/* The kernel writes a space or a backslash in a mount's path as \ and three octal digits. */
static void unescape(char *path)
{
    for (; (path = strchr(path, '\\')) && strspn(path + 1, "01234567") >= 3; path++) {
        *path = (char)((path[1] - '0') << 6 | (path[2] - '0') << 3 | (path[3] - '0'));
        memmove(path + 1, path + 4, strlen(path + 4) + 1);
    }
}

/* "ID PARENT DEVICE ROOT POINT FLAGS [TAGS] - TYPE SOURCE OPTIONS"; see proc(5). */
static bool parse_mount(char *line, struct mount *mount)
{
    char *tail = strstr(line, " - ");
    if (!tail)
        return false;
    *tail = '\0';
    tail += strlen(" - ");
    for (int i = 0; i < 3; i++)
        strsep(&line, " ");
    mount->root = strsep(&line, " ");
    mount->point = strsep(&line, " ");
    mount->type = strsep(&tail, " ");
    strsep(&tail, " ");
    mount->options = strsep(&tail, "\n");
    if (!mount->point || !mount->options)
        return false;
    unescape(mount->root);
    unescape(mount->point);
    return true;
}

static bool is_listed(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *at = list; (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ',') && (at[length] == ',' || at[length] == '\0'))
            return true;
    return false;
}

static bool is_hierarchy_of(const struct mount *mount, struct group group)
{
    if (!*group.controllers)
        return strcmp(mount->type, "cgroup2") == 0;
    return strcmp(mount->type, "cgroup") == 0 && is_listed(group.controllers, mount->options);
}

/* The rest of `path`, or NULL if it is not at or below `root`. */
static const char *path_below(const char *root, const char *path)
{
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(path, root, length) != 0)
        return NULL;
    path += length;
    bool leaves_namespace = strncmp(path, "/../", 4) == 0 || strcmp(path, "/..") == 0;
    return (*path == '/' || !*path) && !leaves_namespace ? path : NULL;
}

static void read_group(struct fh_cgroup_limits *limits, struct group group, const char *mounts_file)
{
    FILE *mounts = fopen(mounts_file, "re");
    if (!mounts)
        return;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, mounts) > 0;) {
        struct mount mount;
        if (!parse_mount(line, &mount) || !is_hierarchy_of(&mount, group))
            continue;
        const char *below = path_below(mount.root, group.path);
        if (below)
            read_limits_upwards(limits, mount.point, below);
    }
    free(line);
    fclose(mounts);
}

struct fh_cgroup_limits fh_read_cgroup_limits(const char *groups_file, const char *mounts_file)
{
    struct fh_cgroup_limits limits = {INT64_MAX, INT64_MAX};
    FILE *groups = fopen(groups_file, "re");
    if (!groups)
        return limits;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, groups) > 0;) {
        /* "ID:CONTROLLERS:PATH" */
        char *rest = line;
        struct group group;
        strsep(&rest, ":");
        group.controllers = strsep(&rest, ":");
        group.path = strsep(&rest, "\n");
        if (group.path && (!*group.controllers || is_listed("cpu", group.controllers) ||
                           is_listed("memory", group.controllers)))
            read_group(&limits, group, mounts_file);
    }
    free(line);
    fclose(groups);
    return limits;
}
