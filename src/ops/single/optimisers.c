/* Single operators of training's own state. */
#include "ops/single/table.h"

static const aclDataType dtype = ACL_FLOAT;

/* The first three inputs and outputs are the parameter and its two moments. */
static int check_state(struct fh_call *call, int gradient)
{
    for (int i = 0; i < 3; i++) {
        fh_value input = IN(i), out = OUT(i), grad = IN(gradient);
        FH_TRY(call->status);
        FH_TRY(fh_check_dtype(call, input, FH_FLT));
        FH_TRY(fh_check_same_dtype(out, input));
        FH_TRY(fh_check_dtype(call, grad, FH_FLT));
        FH_TRY(fh_check_same_shape(input, grad));
        FH_TRY(fh_check_same_shape(out, grad));
    }
    return 0;
}

/* Stores the new moments. */
static void update_moments(struct fh_call *call, fh_value gradient, double beta1, double beta2,
                           fh_value *first, fh_value *second)
{
    *first = fh_materialise(call, FH_OF(LERP, IN(1), gradient, FH_NUMBER(1 - beta1)));
    *second =
        fh_materialise(call, FH_OF(LERP, IN(2), FH_OF(SQUARE, gradient), FH_NUMBER(1 - beta2)));
    fh_store(call, OUT(1), *first);
    fh_store(call, OUT(2), *second);
}

/* Adam as in its paper's faster form, with the corrections folded into the rate. */
FH_SINGLE(ApplyAdamD)
{
    enum { BETA1_POWER = 3, BETA2_POWER, RATE, BETA1, BETA2, EPSILON, GRADIENT };
    fh_value first, second;
    FH_TRY(check_state(call, GRADIENT));
    double rate = HOST_REAL(RATE) * sqrt(1 - HOST_REAL(BETA2_POWER)) / (1 - HOST_REAL(BETA1_POWER));
    update_moments(call, IN(GRADIENT), HOST_REAL(BETA1), HOST_REAL(BETA2), &first, &second);
    if (INTEGER("use_nesterov", 0))
        first = FH_OF(LERP, first, IN(GRADIENT), FH_NUMBER(1 - HOST_REAL(BETA1)));
    fh_store(call, OUT(0),
             FH_OF(ADD_QUOTIENT, IN(0), first,
                   FH_OF(ADD, FH_OF(SQRT, second), HOST_SCALAR(EPSILON)), FH_NUMBER(-rate)));
    return 0;
}

/* The powers are those of the step before. */
FH_SINGLE(ApplyAdamW)
{
    enum { BETA1_POWER = 3, BETA2_POWER, RATE, DECAY, BETA1, BETA2, EPSILON, GRADIENT, MOST };
    fh_value first, second;
    FH_TRY(check_state(call, GRADIENT));
    double beta1 = HOST_REAL(BETA1), beta2 = HOST_REAL(BETA2), rate = HOST_REAL(RATE);
    update_moments(call, INTEGER("maximize", 0) ? FH_OF(NEG, IN(GRADIENT)) : IN(GRADIENT), beta1,
                   beta2, &first, &second);
    if (INTEGER("amsgrad", 0)) {
        FH_TRY(fh_check_dtype(call, IN(MOST), FH_FLT));
        FH_TRY(fh_check_same_shape(IN(MOST), IN(0)));
        second = FH_OF(MAXIMUM, second, IN(MOST));
    }
    fh_value root = FH_OF(SQRT, FH_OF(DIV, second, FH_NUMBER(1 - HOST_REAL(BETA2_POWER) * beta2)));
    fh_store(call, OUT(0),
             FH_OF(ADD_QUOTIENT, FH_OF(MUL, IN(0), FH_NUMBER(1 - rate * HOST_REAL(DECAY))), first,
                   FH_OF(ADD, root, HOST_SCALAR(EPSILON)),
                   FH_NUMBER(-rate / (1 - HOST_REAL(BETA1_POWER) * beta1))));
    return 0;
}
