/* One formula on each member of a list. */
#include "ops/elementwise/rules.h"

FH_OPERATOR(aclnnForeachMulScalarV2,
            ("aclnn_foreach_mul_scalar_v2.h", FH_COMMON, .follows_pytorch = true), FH_LIST_IN(x),
            FH_SCALAR(scalar), FH_LIST_OUT(out))
{
    FH_TRY(fh_check_same_size(out, x));
    for (int64_t i = 0; i < x.size; i++)
        FH_TRY(fh_compute_promoted(call, FH_MUL, FH_VALUES(x.items[i], scalar), out.items[i]));
    return 0;
}
