#include "command/toolkit.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command/command.h"
#include "runtime/backends.h"

const char *toolkit_home(void)
{
    static char *home;
    char *above = home ? NULL : fh_path_beside_library("..");
    if (above)
        home = realpath(above, NULL);
    free(above);
    return home;
}

/* With `extends`, the variable is a list, and keeps its other items. */
static void point_at(const char *variable, const char *folder, bool extends)
{
    const char *others = extends ? getenv(variable) : NULL;
    others = others ? others : "";
    char *text;
    if (asprintf(&text, "%s%s%s%s", toolkit_home(), folder, *others ? ":" : "", others) < 0)
        return;
    setenv(variable, text, 1);
    free(text);
}

void choose_this_toolkit(void)
{
    if (!toolkit_home())
        return;
    point_at("ASCEND_HOME_PATH", "", false);
    point_at("ASCEND_TOOLKIT_HOME", "", false);
    point_at("ASCEND_OPP_PATH", "/opp", false);
    point_at("LD_LIBRARY_PATH", "/lib64", true);
    point_at("PYTHONPATH", "/python/site-packages", true);
    if (getenv("PATH")) {
        point_at("PATH", "/tools/profiler/bin", true);
        point_at("PATH", "/bin", true);
    }
    unsetenv("FOOTHILL_ENABLE");
    /* With 2 the torch-npu wheel calls operators on a thread that has no lines of Python. */
    const char *queue = getenv("TASK_QUEUE_ENABLE");
    if (!queue || strcmp(queue, "1") != 0)
        setenv("TASK_QUEUE_ENABLE", "0", 1);
}

int show_home(const struct options *options)
{
    (void)options;
    return toolkit_home() && puts(toolkit_home()) >= 0 ? 0 : EXIT_FAILURE;
}

/* Escaped for a shell, as pkg-config does. */
static void print_flag(const char *flag, const char *folder)
{
    fputs(flag, stdout);
    for (const char *letter = toolkit_home(); *letter; letter++) {
        if (isascii(*letter) && !isalnum(*letter) && !strchr("/._-+@=:,", *letter))
            putchar('\\');
        putchar(*letter);
    }
    printf("%s ", folder);
}

int show_flags(const struct options *options)
{
    if (!toolkit_home())
        return EXIT_FAILURE;
    if (options->wants_cflags || !options->wants_libs) {
        print_flag("-I", "/include");
        print_flag("-I", "/include/aclnn");
    }
    if (options->wants_libs || !options->wants_cflags) {
        print_flag("-L", "/lib64");
        print_flag("-Xlinker -rpath -Xlinker ", "/lib64");
        fputs("-lhccl -lacl_op_compiler -lopapi -lnnopbase -lascendcl", stdout);
    }
    putchar('\n');
    return 0;
}
