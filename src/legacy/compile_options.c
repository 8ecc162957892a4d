/* The options of a compiler that never runs. Programs read back what they set. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl_op_compiler.h"
#include "base/error.h"
#include "runtime/config.h"

/* Later toolkits add options, so there is room beyond those that have a name. */
enum { OPTION_COUNT = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *values[OPTION_COUNT];

static aclError enter(const char *call, aclCompileOpt option)
{
    FH_TRY(fh_enter(call));
    if ((unsigned)option >= OPTION_COUNT)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "opt is %d; it must be an aclCompileOpt",
                       (int)option);
    return 0;
}

/* torch-npu takes the single-operator path for every operator where compiling is on, and the
 * manual has it on by default on the older chips. */
static const char *value_of(aclCompileOpt option)
{
    const struct fh_config *config;
    if (values[option] || option != ACL_OP_JIT_COMPILE || fh_get_config(&config) != 0)
        return values[option];
    return config->chip->family & (FH_ATLAS_TRAINING | FH_ATLAS_INFERENCE) ? "enable" : "disable";
}

aclError aclSetCompileopt(aclCompileOpt opt, const char *value)
{
    FH_TRY(enter(__func__, opt));
    FH_TRY(fh_require(value, "value"));
    char *copy = strdup(value);
    if (!copy)
        return fh_out_of_memory("an option");
    pthread_mutex_lock(&lock);
    free(values[opt]);
    values[opt] = copy;
    pthread_mutex_unlock(&lock);
    return 0;
}

size_t aclGetCompileoptSize(aclCompileOpt opt)
{
    if (enter(__func__, opt) != 0)
        return 0;
    pthread_mutex_lock(&lock);
    const char *value = value_of(opt);
    size_t size = value ? strlen(value) + 1 : 0;
    pthread_mutex_unlock(&lock);
    return size;
}

static aclError copy_value(aclCompileOpt option, char *to, size_t length)
{
    const char *value = value_of(option);
    if (!value)
        return FH_FAIL(ACL_ERROR_API_NOT_SUPPORT, "opt is %d, which has not been set", (int)option);
    size_t size = strlen(value) + 1;
    if (length < size)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "length is %zu; it must be at least %zu", length,
                       size);
    memcpy(to, value, size);
    return 0;
}

aclError aclGetCompileopt(aclCompileOpt opt, char *value, size_t length)
{
    FH_TRY(enter(__func__, opt));
    FH_TRY(fh_require(value, "value"));
    pthread_mutex_lock(&lock);
    aclError status = copy_value(opt, value, length);
    pthread_mutex_unlock(&lock);
    return status;
}
