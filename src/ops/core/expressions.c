#include "ops/core/expressions.h"

int fh_check_expression(struct fh_call *call, struct fh_list inputs, fh_value out,
                        aclDataType *dtype)
{
    int rank = 0;
    int64_t dims[FH_MAX_RANK];
    *dtype = ACL_FLOAT;
    FH_TRY(fh_check_real_scalars(call, inputs));
    for (int i = 0; i < inputs.size; i++) {
        fh_value input = inputs.items[i];
        if (!input || fh_is_scalar(input))
            continue;
        FH_TRY(fh_check_listed(call, input));
        FH_TRY(fh_broadcast_with(input, &rank, dims));
        if (input->view.dtype == ACL_DOUBLE)
            *dtype = ACL_DOUBLE;
    }
    FH_TRY(fh_check_listed(call, out));
    return fh_check_shape(out, rank, dims);
}

fh_value fh_zeros_like(struct fh_call *call, fh_value model)
{
    fh_value zero = fh_in_memory(call, fh_scalar_as(call, FH_NUMBER(0), model->view.dtype));
    return fh_broadcast(call, zero, model->view.rank, model->view.dims);
}

/* Neither term can overflow. */
fh_value fh_log_sigmoid(struct fh_call *call, aclDataType dtype, fh_value x)
{
    fh_value tail = FH_OF(LOG1P, FH_OF(EXP, FH_OF(NEG, FH_OF(ABS, x))));
    return FH_OF(SUB, FH_OF(MINIMUM, x, FH_NUMBER(0)), tail);
}
