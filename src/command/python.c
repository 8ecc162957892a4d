#include "command/python.h"

#include <stdio.h>
#include <stdlib.h>

#include "command/toolkit.h"

char *ask_python(const char *question)
{
    char *command, *answer = NULL;
    choose_this_toolkit();
    if (asprintf(
            &command,
            "\"${FOOTHILL_PYTHON:-python3}\" \"$ASCEND_HOME_PATH/share/foothill/environment.py\" "
            "%s 2>/dev/null",
            question) < 0)
        return NULL;
    FILE *output = popen(command, "re"); // NOLINT(cert-env33-c): the text is this program's own
    free(command);
    if (!output)
        return NULL;
    ssize_t length = getdelim(&answer, &(size_t){0}, '\0', output);
    if (pclose(output) != 0 || length <= 0) {
        free(answer);
        return NULL;
    }
    answer[length - (answer[length - 1] == '\n')] = '\0';
    return answer;
}
