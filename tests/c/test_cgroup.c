/* Finding the limits of control groups, in trees that are laid out as the kernel's are. */
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cpu/machine/cgroup.h"
#include "support.h"

static const int64_t NONE = INT64_MAX;
static const char VERSION_2[] = "24 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                                "30 24 0:26 / v2 rw shared:4 master:1 - cgroup2 cgroup2 rw\n";

static char tree[64];

static int enter_tree(void **state)
{
    strcpy(tree, "/tmp/foothill-cgroup-XXXXXX");
    return mkdtemp(tree) ? chdir(tree) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    return remove(path);
}

static int remove_tree(void **state)
{
    return chdir("/") || nftw(tree, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *path, const char *text)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        char directory[256];
        snprintf(directory, sizeof directory, "%.*s", (int)(slash - path), path);
        mkdir(directory, 0700);
    }
    FILE *file = fopen(path, "w");
    OK(!file || fputs(text, file) < 0 || fclose(file));
}

#define EXPECT(groups, expected_cores, expected_bytes)                                             \
    do {                                                                                           \
        put("groups", groups);                                                                     \
        struct fh_cgroup_limits limits = fh_read_cgroup_limits("groups", "mounts");                \
        assert_int_equal(limits.cores, expected_cores);                                            \
        assert_int_equal(limits.memory_bytes, expected_bytes);                                     \
    } while (0)

static void the_tightest_on_the_way_up_holds(void **state)
{
    put("mounts", VERSION_2);
    put("v2/a/cpu.max", "250000 100000\n");
    put("v2/a/memory.max", "8589934592\n");
    put("v2/a/b/cpu.max", "max 100000\n");
    put("v2/a/b/memory.max", "max\n");
    put("v2/a/b/c:d/cpu.max", "400000 50000\n");
    put("v2/a/b/c:d/memory.max", "4096\n");
    put("v2/a/other/cpu.max", "1000 100000\n");
    EXPECT("0::/\n", NONE, NONE);
    EXPECT("0::/a/b\n", 3, 8589934592);
    EXPECT("0::/a/b/c:d\n", 3, 4096);
    EXPECT("0::/a/other\n", 1, 8589934592);
}

static void a_namespace_has_its_limits_at_the_root(void **state)
{
    put("mounts", VERSION_2);
    put("v2/cpu.max", "200000 100000\n");
    put("v2/memory.max", "8192\n");
    put("memory.max", "4096\n");
    EXPECT("0::/\n", 2, 8192);
    EXPECT("0::/init.scope\n", 2, 8192);
    EXPECT("0::/../outside\n", NONE, NONE);
}

static void version_1_has_a_place_for_each_controller(void **state)
{
    put("mounts", "31 24 0:27 / cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
                  "32 24 0:28 / memory rw - cgroup cgroup rw,memory\n"
                  "33 24 0:29 / unified rw - cgroup2 cgroup2 rw\n");
    put("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    put("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put("cpu,cpuacct/a/cpu.cfs_quota_us", "150000\n");
    put("cpu,cpuacct/a/cpu.cfs_period_us", "50000\n");
    put("memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("memory/a/memory.limit_in_bytes", "4096\n");
    put("memory/b/memory.limit_in_bytes", "8192\n");
    EXPECT("4:memory:/b/c\n3:cpuset:/\n2:cpu,cpuacct:/a\n0::/a\n", 3, 8192);
    EXPECT("4:memory:/a\n3:cpuset:/a\n2:cpu,cpuacct:/\n0::/a\n", NONE, 4096);
}

static void a_container_mounts_only_its_own_part(void **state)
{
    put("mounts", "32 24 0:28 /pods/a\\134x2db my\\040memory ro - cgroup cgroup rw,memory\n");
    put("my memory/memory.limit_in_bytes", "8192\n");
    put("my memory/job/memory.limit_in_bytes", "4096\n");
    EXPECT("4:memory:/pods/a\\x2db\n", NONE, 8192);
    EXPECT("4:memory:/pods/a\\x2db/job\n", NONE, 4096);
    EXPECT("4:memory:/pods/a\\x2dbc\n", NONE, NONE);
}

static void what_cannot_be_read_sets_no_limit(void **state)
{
    assert_int_equal(fh_read_cgroup_limits("groups", "mounts").cores, NONE);
    EXPECT("0::/\n", NONE, NONE);
    put("mounts", "\n - \n1 2 - cgroup2\n30 24 0:26 / v2 rw - cgroup2 cgroup2 rw");
    put("v2/cpu.max", "100000\n");
    put("v2/memory.max", "");
    put("v2/a/memory.max", "4096");
    EXPECT("\n0\n0:\n0::/\n", NONE, NONE);
    EXPECT("\n0::/a", NONE, 4096);
}

#define TREE_TEST(test) cmocka_unit_test_setup_teardown(test, enter_tree, remove_tree)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TREE_TEST(the_tightest_on_the_way_up_holds),
        TREE_TEST(a_namespace_has_its_limits_at_the_root),
        TREE_TEST(version_1_has_a_place_for_each_controller),
        TREE_TEST(a_container_mounts_only_its_own_part),
        TREE_TEST(what_cannot_be_read_sets_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
