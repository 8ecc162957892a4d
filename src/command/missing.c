/* The operators that the installed torch-npu wheel can call, and Foothill lacks. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command/command.h"
#include "command/python.h"
#include "ops/core/operator.h"

static bool is_present(const char *name)
{
    const struct fh_operator *const *operators;
    for (int i = fh_list_operators(&operators) - 1; i >= 0; i--)
        if (strcmp(operators[i]->name, name) == 0)
            return true;
    return false;
}

int list_missing_operators(void)
{
    char *names = ask_python("operators"), *rest = names;
    if (!names) {
        fputs("foothill: this environment's Python has no torch-npu to read the list from\n",
              stderr);
        return EXIT_FAILURE;
    }
    for (const char *name; (name = strsep(&rest, " "));)
        if (!is_present(name))
            puts(name);
    free(names);
    return 0;
}
