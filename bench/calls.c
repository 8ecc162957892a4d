/* Whole calls as a C program makes them: both phases, and the synchronise. */
#include "acl/acl.h"
#include "aclnnop/aclnn_fill_scalar.h"
#include "aclnnop/aclnn_frac.h"
#include "aclnnop/aclnn_put.h"

/* In the order of OPERATORS in python/acl.py. */
enum operator_id { FILL, FRAC, INPLACE_FRAC, PUT };

static int launch(enum operator_id id, void *const *arguments, void *workspace, aclrtStream stream)
{
    uint64_t size;
    aclOpExecutor *executor;
    switch (id) {
    case FILL:
        return aclnnInplaceFillScalarGetWorkspaceSize(arguments[0], arguments[1], &size,
                                                      &executor) ||
               aclnnInplaceFillScalar(workspace, size, executor, stream);
    case FRAC:
        return aclnnFracGetWorkspaceSize(arguments[0], arguments[1], &size, &executor) ||
               aclnnFrac(workspace, size, executor, stream);
    case INPLACE_FRAC:
        return aclnnInplaceFracGetWorkspaceSize(arguments[0], &size, &executor) ||
               aclnnInplaceFrac(workspace, size, executor, stream);
    default:
        return aclnnInplacePutGetWorkspaceSize(arguments[0], arguments[1], arguments[2],
                                               arguments[3] != NULL, &size, &executor) ||
               aclnnInplacePut(workspace, size, executor, stream);
    }
}

/* Non-zero after a failure. */
int repeat_call(enum operator_id id, void *const *arguments, void *workspace, aclrtStream stream,
                int times, bool waits_each_time)
{
    for (int i = 0; i < times; i++)
        if (launch(id, arguments, workspace, stream) ||
            (waits_each_time && aclrtSynchronizeStream(stream)))
            return 1;
    return waits_each_time ? 0 : aclrtSynchronizeStream(stream);
}
