#include "ops/core/declare.h"

FH_OPERATOR(aclnnFrac, ("aclnn_frac.h", FH_FLT | FH_INT, .missing_families = FH_ATLAS_INFERENCE),
            FH_IN(input), FH_OUT(out))
{
    FH_TRY(fh_check_kept_dtype(call, input, out));
    FH_TRY(fh_check_same_shape(out, input));

    bool is_zero = fh_dtype_in(input->view.dtype, FH_INT);
    struct fh_step *step = fh_begin_step(call, is_zero ? FH_STEP_FILL : FH_STEP_FRAC);
    step->value = (union fh_element){.x64 = {0, 0}};
    fh_add_operand(step, out, input == out ? FH_READ | FH_WRITE : FH_WRITE);
    if (input != out)
        fh_add_operand(step, input, FH_READ | (is_zero ? FH_ONLY_CHECKED : FH_MAY_BE_OUTPUT));
    fh_end_step(call, step);
    return 0;
}
FH_IN_PLACE(aclnnInplaceFrac, aclnnFrac, FH_INOUT(inputRef))
