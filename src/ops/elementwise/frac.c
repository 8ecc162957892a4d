#include "ops/core/declare.h"

FH_OPERATOR(aclnnFrac, ("aclnn_frac.h", FH_FLT | FH_F64 | FH_INT), FH_IN(input), FH_OUT(out))
{
    FH_TRY(fh_check_kept_dtype(call, input, out));
    FH_TRY(fh_check_same_shape(out, input));

    if (!fh_dtype_in(input->view.dtype, FH_INT)) {
        fh_store_map(call, out, FH_FRAC, input->view.dtype, FH_VALUES(input));
        return 0;
    }
    /* The result is 0, but a card would still read the input. */
    struct fh_step *step = fh_begin_step(call, FH_STEP_FILL);
    step->value = (union fh_element){.x64 = {0, 0}};
    fh_add_operand(step, out, FH_WRITE);
    fh_add_operand(step, input, FH_READ | FH_ONLY_CHECKED);
    fh_end_step(call, step);
    return 0;
}
FH_IN_PLACE(aclnnInplaceFrac, aclnnFrac, FH_INOUT(inputRef))
