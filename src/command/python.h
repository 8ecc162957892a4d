#pragma once

/* What environment.py prints for a question of one word, under the Python of the user's
 * environment, less its last newline. NULL if it fails. The caller frees the result. */
char *ask_python(const char *question);
