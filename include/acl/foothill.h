/* The calls that only Foothill has. They are in libascendcl.so. A program that must run on a card
 * too finds them with dlsym, and so learns which of the two it is on. */
#ifndef FOOTHILL_H
#define FOOTHILL_H

#include "acl_base.h"

#ifdef __cplusplus
extern "C" {
#endif

ACL_FUNC_VISIBILITY const char *foothillGetVersion(void);

/* For a test runner under `foothill check`. Copies the first lines of what has failed the check in
 * this process since the last call: the checker's errors, and the chosen chip's refusals and
 * overflows. The text is empty if nothing has, and is cut to fit. */
ACL_FUNC_VISIBILITY aclError foothillTakeFindings(char *text, size_t size);

#ifdef __cplusplus
}
#endif

#endif
