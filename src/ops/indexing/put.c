#include "ops/core/declare.h"

FH_OPERATOR(aclnnInplacePut, ("aclnn_put.h", FH_COMMON), FH_INOUT(selfRef), FH_IN(index),
            FH_IN(source), FH_PLAIN(bool, accumulate))
{
    FH_TRY(fh_check_listed(call, selfRef));
    FH_TRY(fh_check_case(call, "ACL_BF16 when accumulate is true",
                         accumulate && selfRef->view.dtype == ACL_BF16, selfRef));
    FH_TRY(fh_check_index_dtype(call, index));
    FH_TRY(fh_check_same_dtype(source, selfRef));
    if (source->view.count != index->view.count)
        return FH_REFUSE("source has %" PRId64 " elements; it must have as many as index, %" PRId64,
                         source->view.count, index->view.count);
    if (selfRef->view.count == 0 && index->view.count > 0)
        return FH_REFUSE("index has %" PRId64 " elements; it must be empty, since selfRef is",
                         index->view.count);

    fh_store_put(call, selfRef, index, source, accumulate);
    return 0;
}
