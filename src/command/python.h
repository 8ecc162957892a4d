#pragma once

/* What the Python of the user's environment prints for a script, less its last newline, or NULL if
 * it fails. The script has no single quote. The caller frees the result. */
char *ask_python(const char *script);
