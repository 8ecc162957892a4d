/* Starting the checker, and the findings that other layers make. The runtime also tells it of
 * memory.h, streams.h and steps.h. None of that is called unless fh_is_checking. */
#pragma once

#include "base/chip.h"
#include "check/findings.h"

FH_SHARED extern bool fh_is_checking;

/* Reads FOOTHILL_CHECK. Once on, the checker stays on. */
int fh_start_checker(const struct fh_chip *chip);

/* The call under way was refused just now. `subject` is a handle, an address or NULL. */
FH_SHARED void fh_check_refusal(enum fh_finding finding, const void *subject);
FH_SHARED void fh_check_mistake(enum fh_finding finding, const void *subject, const char *text);

/* Passes a status on, and tells the checker of a failure if it is on. */
static inline int fh_as_finding(enum fh_finding finding, const void *subject, int status)
{
    if (status != 0 && fh_is_checking)
        fh_check_refusal(finding, subject);
    return status;
}
