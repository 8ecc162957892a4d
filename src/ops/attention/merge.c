#include <float.h>

#include "ops/core/declare.h"
#include "ops/core/expressions.h"
#include "ops/core/reshape.h"

/* Merges the attention of the same queries over several parts of the keys, by each part's
 * log-sum-exp. A row that has seen no key is 0. */
FH_OPERATOR(aclnnAttentionUpdate, ("aclnn_attention_update.h", FH_FLT), FH_LIST_IN(lse),
            FH_LIST_IN(localOut), FH_PLAIN(int64_t, updateType), FH_OUT(out),
            FH_OPTIONAL_OUT(lseOutOptional))
{
    const aclDataType dtype = ACL_FLOAT;
    FH_TRY(fh_check_choice("updateType", updateType, 0, 1, "0, or 1 to write lseOutOptional"));
    FH_TRY(fh_check_same_size(localOut, lse));
    FH_TRY(fh_check_listed(call, localOut.items[0]));
    FH_TRY(fh_check_rank(localOut.items[0], 2, 2));
    FH_TRY(fh_check_same_dtype(out, localOut.items[0]));
    FH_TRY(fh_check_same_shape(out, localOut.items[0]));
    if (updateType == 1)
        FH_TRY(fh_aclnn_require(lseOutOptional, "lseOutOptional"));
    FH_TRY(fh_check_dtype(call, lseOutOptional, FH_F32));
    FH_TRY(fh_check_shape(lseOutOptional, 1, out->view.dims));
    fh_value most = FH_NUMBER(-FLT_MAX), sum = FH_NUMBER(0), total = sum;
    for (int i = 0; i < lse.size; i++) {
        FH_TRY(fh_check_dtype(call, lse.items[i], FH_F32));
        FH_TRY(fh_check_shape(lse.items[i], 1, out->view.dims));
        FH_TRY(fh_check_same_dtype(localOut.items[i], out));
        FH_TRY(fh_check_same_shape(localOut.items[i], out));
        most = FH_OF(MAXIMUM, most, lse.items[i]);
    }
    for (int i = 0; i < lse.size; i++) {
        fh_value weight = fh_materialise(call, FH_OF(EXP, FH_OF(SUB, lse.items[i], most)));
        sum = FH_OF(ADD, sum, weight);
        total = FH_OF(ADD, total, FH_OF(MUL, localOut.items[i], fh_with_axis_at(call, weight, 1)));
    }
    fh_store(call, out,
             FH_OF(DIV, total, fh_with_axis_at(call, FH_OF(MAXIMUM, sum, FH_NUMBER(1)), 1)));
    if (updateType == 1)
        fh_store(call, lseOutOptional, FH_OF(ADD, most, FH_OF(LOG, sum)));
    return 0;
}
