/* The single-operator API that came before aclnn. PyTorch turns to it when an aclnn operator is
 * missing, and checks only the last call, so the others refuse without hiding that one's message.
 *
 * No header declares these. Each lists only the parameters that it reads. */
#include "base/error.h"

#define NOT_SUPPORTED "the single-operator API is not supported"

/* A run of refusals on the way to an operator leaves one message, the last. */
static void begin_refusal(const char *call)
{
    fh_enter(call);
    fh_drop_latest_message_with(NOT_SUPPORTED);
}

static aclError refuse(const char *call)
{
    begin_refusal(call);
    return FH_FAIL(ACL_ERROR_API_NOT_SUPPORT, NOT_SUPPORTED "; use the aclnn operators");
}

static aclError refuse_operator(const char *call, const char *name)
{
    begin_refusal(call);
    return FH_FAIL(ACL_ERROR_OP_NOT_FOUND,
                   "Foothill has no operator %.100s, nor any on the single-operator path"
                   ", which PyTorch takes "
                   "when an aclnn operator is missing; `foothill ops` lists those that exist",
                   name ? name : "(NULL)");
}

ACL_FUNC_VISIBILITY aclError aclopCompileAndExecute(const char *opType)
{
    return refuse_operator(__func__, opType);
}

ACL_FUNC_VISIBILITY aclError aclopCompileAndExecuteV2(const char *opType)
{
    return refuse_operator(__func__, opType);
}

/* PyTorch sets these on its way to a missing operator, and would stop short of naming it. They
 * tune a compiler that never runs. */
ACL_FUNC_VISIBILITY aclError aclSetCompileopt(int opt, const char *value)
{
    (void)opt;
    FH_TRY(fh_enter(__func__));
    return fh_require(value, "value");
}

/* Nothing can be created, so NULL is the only thing to destroy. */
#define DESTROYER(name)                                                                            \
    ACL_FUNC_VISIBILITY aclError name(const void *object)                                          \
    {                                                                                              \
        return object ? refuse(#name) : 0;                                                         \
    }
#define REFUSER(type, name, answer)                                                                \
    ACL_FUNC_VISIBILITY type name(void)                                                            \
    {                                                                                              \
        refuse(#name);                                                                             \
        return answer;                                                                             \
    }
#define SETTER(name) REFUSER(aclError, name, ACL_ERROR_API_NOT_SUPPORT)

DESTROYER(aclDestroyDataBuffer)
DESTROYER(aclDestroyTensorDesc)
DESTROYER(aclopDestroyAttr)
REFUSER(void *, aclCreateDataBuffer, NULL)
REFUSER(void *, aclCreateTensorDesc, NULL)
REFUSER(void *, aclopCreateAttr, NULL)
REFUSER(aclDataType, aclGetTensorDescType, ACL_DT_UNDEFINED)
REFUSER(aclFormat, aclGetTensorDescFormat, ACL_FORMAT_UNDEFINED)
REFUSER(size_t, aclGetTensorDescNumDims, 0)
REFUSER(aclError, aclGetTensorDescDimV2, ACL_ERROR_API_NOT_SUPPORT)
SETTER(aclSetTensorDescName)
SETTER(aclSetTensorFormat)
SETTER(aclSetTensorPlaceMent)
SETTER(aclSetTensorShape)
SETTER(aclopSetAttrBool)
SETTER(aclopSetAttrDataType)
SETTER(aclopSetAttrFloat)
SETTER(aclopSetAttrInt)
SETTER(aclopSetAttrListBool)
SETTER(aclopSetAttrListFloat)
SETTER(aclopSetAttrListInt)
SETTER(aclopSetAttrListListInt)
SETTER(aclopSetAttrString)
