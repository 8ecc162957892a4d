#include "ops/core/operator.h"

#include <stdlib.h>

/* The linker gathers what FH_OPERATOR puts in this section, and names its ends. */
#define HIDDEN __attribute__((visibility("hidden")))
extern const struct fh_operator *const first_operator[] __asm__("__start_fh_operators") HIDDEN;
extern const struct fh_operator *const end_of_operators[] __asm__("__stop_fh_operators") HIDDEN;

int fh_list_operators(const struct fh_operator *const **operators)
{
    *operators = first_operator;
    return (int)(((uintptr_t)end_of_operators - (uintptr_t)first_operator) / sizeof(void *));
}

static FH_OFF_PATH const struct fh_operator_rules *look_up(const struct fh_operator *op)
{
    struct fh_operator_rules *own = fh_look_up_rules(op->name, op->parameters), *others = NULL;
    if (atomic_compare_exchange_strong(op->rules, &others, own))
        return own;
    free(own);
    return others;
}

const struct fh_operator_rules *fh_rules_of(const struct fh_operator *op)
{
    const struct fh_operator_rules *rules = atomic_load_explicit(op->rules, memory_order_acquire);
    return rules ? rules : look_up(op);
}
