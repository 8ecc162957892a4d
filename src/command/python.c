#include "command/python.h"

#include <stdio.h>
#include <stdlib.h>

char *ask_python(const char *script)
{
    char *command, *answer = NULL;
    if (asprintf(&command, "python3 -c '%s' 2>/dev/null", script) < 0)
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
