/* One call of an operator's first phase: the plan that it builds, and the memory for its values. */
#pragma once

#include <stdalign.h>

#include "base/error.h"
#include "meta/executor.h"
#include "ops/core/operator.h"
#include "runtime/config.h"

/* Each refusal says whose it is. These are for arguments that do not fit the operator's definition,
 * and for what only Foothill lacks. ops/core/card.h makes the refusals of a card's rules. */
#define FH_REFUSE(format, ...)                                                                     \
    FH_FAIL(ACLNN_ERR_PARAM_INVALID, format ". No card is known to take this call", ##__VA_ARGS__)
#define FH_REFUSE_AS_GAP(format, ...)                                                              \
    FH_FAIL(ACLNN_ERR_PARAM_INVALID, format FH_OUR_GAP, ##__VA_ARGS__)

/* Where a value is from, besides the sources of an operand. */
enum { FH_FROM_SCALAR = -4, FH_FROM_LAZY = -5 };

/* A tensor, a scalar or the result of a builder, which lasts until the call ends. A tensor's value
 * is what it held when the launch began, whatever is stored over it. A temporary is different: it
 * may be stored into again, and a step reads what it holds by then. */
typedef const struct fh_value_data *fh_value;

struct fh_value_data {
    const char *name;
    struct fh_view view; /* of a scalar or a lazy value, only the dtype, the shape and the count */
    int source;
    int version; /* as an operand's */
    aclFormat format;
    bool is_random;
    union {
        union fh_element element; /* a scalar's, or the seed and sequence of a random iota */
        struct fh_lazy *lazy;
    };
};

/* Tensors or scalars. One that is absent is NULL. */
struct fh_list {
    const char *name;
    int64_t size;
    const fh_value *items;
};

#define FH_VALUES(...)                                                                             \
    ((struct fh_list){"", sizeof((fh_value[]){__VA_ARGS__}) / sizeof(fh_value),                    \
                      (fh_value[]){__VA_ARGS__}})

struct fh_call {
    const struct fh_op_info *info;
    const struct fh_config *config;
    const struct fh_chip *chip;
    const struct fh_operator_rules *rules;
    const char *name;
    struct fh_executor *executor;
    struct fh_plan *plan;

    /* The first failure in reading an argument or building a step. From then on builders do
     * nothing and return `spare`, so an operator need not check each of them. */
    int status;
    struct fh_value_data spare;

    int tensor_parameters, temporaries;
    fh_value invalid_argument;         /* the first tensor whose rank or format is wrong */
    struct fh_blocked_tensor *blocked; /* see blocked_formats.h */
    bool met_dead_handle;
    fh_dtype_set given_dtypes; /* of all the tensors, and of `rare_scalar` */
    fh_value rare_scalar;      /* one whose dtype some chips lack altogether */
    /* The families of chips on which the call has broken a confirmed rule, and a rule of any kind.
     */
    unsigned refusing, doubting;

    struct fh_step step; /* the one that is being built */

    struct fh_arena arena; /* for what lasts until the call ends */
    alignas(int64_t) char inline_arena[4096];
};

int fh_begin_call(struct fh_call *call, const char *name, const struct fh_operator *op,
                  const uint64_t *workspace_bytes, aclOpExecutor *const *executor);

/* Keeps a failure, unless there was an earlier one. True if the call has not failed. */
bool fh_succeeds(struct fh_call *call, int status);

/* Memory that lasts until the call ends, and as long as its executor. NULL if the call has failed.
 */
void *fh_call_memory(struct fh_call *call, size_t bytes);
void *fh_plan_memory(struct fh_call *call, size_t bytes);
/* Passes on what an arena gave, and fails the call if that is NULL. */
void *fh_expect_memory(struct fh_call *call, void *memory);

/* A value of rank 0, for the caller to fill in. */
struct fh_value_data *fh_new_value(struct fh_call *call, const char *name, int source,
                                   aclDataType dtype);
