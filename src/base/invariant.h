/* Foothill's own invariants. Bad input never breaks one: it gets a status instead. Builds with a
 * sanitizer, and debug builds, check them; a release never ends its host's process. */
#pragma once

#include <assert.h>

#ifdef NDEBUG
#define FH_ASSERT(condition) ((void)sizeof(condition))
#else
#define FH_ASSERT assert
#endif
