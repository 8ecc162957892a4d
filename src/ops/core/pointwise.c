#include "ops/core/pointwise.h"

int fh_compute(struct fh_call *call, enum fh_formula formula, aclDataType dtype,
               struct fh_list inputs, fh_value out)
{
    FH_TRY(fh_check_result(call, out, fh_gives_bool(formula) ? ACL_BOOL : dtype));
    FH_TRY(fh_check_broadcast(inputs, out));
    fh_store_map(call, out, formula, dtype, inputs);
    return 0;
}

int fh_compute_promoted(struct fh_call *call, enum fh_formula formula, struct fh_list inputs,
                        fh_value out)
{
    aclDataType dtype;
    FH_TRY(fh_promote(call, inputs, &dtype));
    return fh_compute(call, formula, dtype, inputs, out);
}

int fh_compute_floating(struct fh_call *call, enum fh_formula formula, struct fh_list inputs,
                        fh_value out)
{
    aclDataType dtype;
    FH_TRY(fh_promote(call, inputs, &dtype));
    return fh_compute(call, formula, fh_floating_dtype(dtype), inputs, out);
}

int fh_compute_kept(struct fh_call *call, enum fh_formula formula, fh_value input, fh_value out)
{
    FH_TRY(fh_check_kept_dtype(call, input, out));
    return fh_compute(call, formula, input->view.dtype, FH_VALUES(input), out);
}

int fh_check_real_scalars(const struct fh_call *call, struct fh_list inputs)
{
    for (int i = 0; i < inputs.size; i++)
        if (inputs.items[i] && fh_is_scalar(inputs.items[i]))
            FH_TRY(fh_check_dtype(call, inputs.items[i], FH_ALL & ~FH_CPLX));
    return 0;
}
