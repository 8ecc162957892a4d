#include "ops/core/operator.h"

/* The linker gathers what FH_OPERATOR puts in this section, and names its ends. */
#define HIDDEN __attribute__((visibility("hidden")))
extern const struct fh_operator *const first_operator[] __asm__("__start_fh_operators") HIDDEN;
extern const struct fh_operator *const end_of_operators[] __asm__("__stop_fh_operators") HIDDEN;

int fh_list_operators(const struct fh_operator *const **operators)
{
    *operators = first_operator;
    return (int)(((uintptr_t)end_of_operators - (uintptr_t)first_operator) / sizeof(void *));
}
