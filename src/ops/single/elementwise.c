#include <float.h>

#include "ops/single/table.h"

FH_ROW(Abs, aclnnAbs, IN(0), OUT(0))
FH_ROW(Acos, aclnnAcos, IN(0), OUT(0))
FH_ROW(Acosh, aclnnAcosh, IN(0), OUT(0))
FH_ROW(Asin, aclnnAsin, IN(0), OUT(0))
FH_ROW(Asinh, aclnnAsinh, IN(0), OUT(0))
FH_ROW(Atan, aclnnAtan, IN(0), OUT(0))
FH_ROW(Atanh, aclnnAtanh, IN(0), OUT(0))
FH_ROW(Ceil, aclnnCeil, IN(0), OUT(0))
FH_ROW(Cos, aclnnCos, IN(0), OUT(0))
FH_ROW(Cosh, aclnnCosh, IN(0), OUT(0))
FH_ROW(Erf, aclnnErf, IN(0), OUT(0))
FH_ROW(Erfc, aclnnErfc, IN(0), OUT(0))
FH_ROW(Erfinv, aclnnErfinv, IN(0), OUT(0))
FH_ROW(Expm1, aclnnExpm1, IN(0), OUT(0))
FH_ROW(Floor, aclnnFloor, IN(0), OUT(0))
FH_ROW(Invert, aclnnBitwiseNot, IN(0), OUT(0))
FH_ROW(IsFinite, aclnnIsFinite, IN(0), OUT(0))
FH_ROW(Log1p, aclnnLog1p, IN(0), OUT(0))
FH_ROW(LogicalNot, aclnnLogicalNot, IN(0), OUT(0))
FH_ROW(Neg, aclnnNeg, IN(0), OUT(0))
FH_ROW(Reciprocal, aclnnReciprocal, IN(0), OUT(0))
FH_ROW(Rsqrt, aclnnRsqrt, IN(0), OUT(0))
FH_ROW(Sign, aclnnSign, IN(0), OUT(0))
FH_ROW(Sin, aclnnSin, IN(0), OUT(0))
FH_ROW(Sinh, aclnnSinh, IN(0), OUT(0))
FH_ROW(Sqrt, aclnnSqrt, IN(0), OUT(0))
FH_ROW(Tan, aclnnTan, IN(0), OUT(0))
FH_ROW(Tanh, aclnnTanh, IN(0), OUT(0))
FH_ROW(Trunc, aclnnTrunc, IN(0), OUT(0))

FH_ROW(Atan2, aclnnAtan2, IN(0), IN(1), OUT(0))
FH_ROW(BitwiseAnd, aclnnBitwiseAndTensor, IN(0), IN(1), OUT(0))
FH_ROW(BitwiseOr, aclnnBitwiseOrTensor, IN(0), IN(1), OUT(0))
FH_ROW(BitwiseXor, aclnnBitwiseXorTensor, IN(0), IN(1), OUT(0))
FH_ROW(Equal, aclnnEqTensor, IN(0), IN(1), OUT(0))
FH_ROW(FloorDiv, aclnnFloorDivide, IN(0), IN(1), OUT(0))
FH_ROW(FloorMod, aclnnRemainderTensorTensor, IN(0), IN(1), OUT(0))
FH_ROW(Greater, aclnnGtTensor, IN(0), IN(1), OUT(0))
FH_ROW(GreaterEqual, aclnnGeTensor, IN(0), IN(1), OUT(0))
FH_ROW(LeftShift, aclnnLeftShift, IN(0), IN(1), OUT(0))
FH_ROW(Less, aclnnLtTensor, IN(0), IN(1), OUT(0))
FH_ROW(LessEqual, aclnnLeTensor, IN(0), IN(1), OUT(0))
FH_ROW(LogicalAnd, aclnnLogicalAnd, IN(0), IN(1), OUT(0))
FH_ROW(LogicalOr, aclnnLogicalOr, IN(0), IN(1), OUT(0))
FH_ROW(Maximum, aclnnMaximum, IN(0), IN(1), OUT(0))
FH_ROW(Minimum, aclnnMinimum, IN(0), IN(1), OUT(0))
FH_ROW(Mod, aclnnFmodTensor, IN(0), IN(1), OUT(0))
FH_ROW(Mul, aclnnMul, IN(0), IN(1), OUT(0))
FH_ROW(NotEqual, aclnnNeTensor, IN(0), IN(1), OUT(0))
FH_ROW(Pow, aclnnPowTensorTensor, IN(0), IN(1), OUT(0))
FH_ROW(RightShift, aclnnRightShift, IN(0), IN(1), OUT(0))
FH_ROW(Xlogy, aclnnXLogYTensor, IN(0), IN(1), OUT(0))

FH_ROW(Add, aclnnAdd, IN(0), IN(1), ONE, OUT(0))
FH_ROW(Sub, aclnnSub, IN(0), IN(1), ONE, OUT(0))
FH_ROW(Axpy, aclnnAdd, IN(0), IN(1), SCALAR("alpha", 1), OUT(0))
FH_ROW(AxpyV2, aclnnAdd, IN(0), IN(1), HOST_SCALAR(2), OUT(0))
FH_ROW(Addcdiv, aclnnAddcdiv, IN(0), IN(1), IN(2), HOST_SCALAR(3), OUT(0))
FH_ROW(Addcmul, aclnnAddcmul, IN(0), IN(1), IN(2), HOST_SCALAR(3), OUT(0))
FH_ROW(Square, aclnnMul, IN(0), IN(0), OUT(0))
FH_ROW(ClipByValue, aclnnClampTensor, IN(0), IN(1), IN(2), OUT(0))
FH_ROW(ClipByValueV2, aclnnClampTensor, IN(0), IN(1), IN(2), OUT(0))
FH_ROW(Lerp, aclnnLerp, IN(0), IN(1), IN(2), OUT(0))
FH_ROW(Select, aclnnSWhere, IN(0), IN(1), IN(2), OUT(0))
FH_ROW(SelectV2, aclnnSWhere, IN(0), IN(1), IN(2), OUT(0))
FH_ROW(MaskedFill, aclnnSWhere, IN(1), fh_as_one_element(call, IN(2)), IN(0), OUT(0))
FH_ROW(TensorEqual, aclnnEqual, IN(0), IN(1), OUT(0))
FH_ROW(IsClose, aclnnIsClose, IN(0), IN(1), REAL("rtol", 1e-5), REAL("atol", 1e-8),
       INTEGER("equal_nan", 0), OUT(0))
FH_ROW(NanToNum, aclnnNanToNum, IN(0), (float)REAL("nan", 0), (float)REAL("posinf", FLT_MAX),
       (float)REAL("neginf", -FLT_MAX), OUT(0))
FH_ROW(Cross, aclnnLinalgCross, IN(0), IN(1), INTEGER("dim", -1), OUT(0))

FH_SINGLE(RealDiv)
{
    enum { TRUNCATES = 1 };
    return fh_is_inexact(OUT(0)) ? aclnnDiv_steps(call, IN(0), IN(1), OUT(0))
                                 : aclnnDivMod_steps(call, IN(0), IN(1), TRUNCATES, OUT(0));
}

FH_SINGLE(Round)
{
    int64_t decimals = INTEGER("decimals", 0);
    return decimals ? aclnnRoundDecimals_steps(call, IN(0), decimals, OUT(0))
                    : aclnnRound_steps(call, IN(0), OUT(0));
}

/* Exp and Log work on shift + scale * x. Their base -1 stands for e. */
static int find_argument(struct fh_call *call, fh_value *x, aclDataType *own_dtype)
{
    double scale = REAL("scale", 1), shift = REAL("shift", 0);
    FH_TRY(call->status);
    FH_TRY(fh_check_dtype(call, OUT(0), FH_ON_FLOATS));
    FH_TRY(fh_check_dtype(call, IN(0), FH_REAL_OR_BOOL));
    FH_TRY(fh_check_same_shape(OUT(0), IN(0)));
    aclDataType dtype = *own_dtype = fh_computing_dtype(OUT(0)->view.dtype);
    *x = scale == 1 && shift == 0 ? IN(0)
                                  : FH_OF(ADD_SCALED, FH_NUMBER(shift), IN(0), FH_NUMBER(scale));
    return call->status;
}

FH_SINGLE(Exp)
{
    fh_value x = IN(0);
    aclDataType dtype;
    double base = REAL("base", -1);
    if (base == -1 && fh_dtype_in(x->view.dtype, FH_CPLX))
        return aclnnExp_steps(call, x, OUT(0));
    FH_TRY(find_argument(call, &x, &dtype));
    return fh_deliver(call, OUT(0), base == -1 ? FH_OF(EXP, x) : FH_OF(POW, FH_NUMBER(base), x));
}

FH_SINGLE(Log)
{
    fh_value x = IN(0);
    aclDataType dtype;
    double base = REAL("base", -1);
    FH_TRY(find_argument(call, &x, &dtype));
    return fh_deliver(call, OUT(0),
                      base == -1   ? FH_OF(LOG, x)
                      : base == 2  ? FH_OF(LOG2, x)
                      : base == 10 ? FH_OF(LOG10, x)
                                   : FH_OF(DIV, FH_OF(LOG, x), FH_NUMBER(log(base))));
}

FH_SINGLE(LogAddExp)
{
    double base = REAL("base", -1);
    if ((base != -1 && base != 2) || REAL("scale", 1) != 1 || REAL("shift", 0) != 0)
        return FH_REFUSE_AS_GAP("the attribute base must be -1 or 2, scale 1, and shift 0");
    return (base == 2 ? aclnnLogAddExp2_steps : aclnnLogAddExp_steps)(call, IN(0), IN(1), OUT(0));
}

/* The second input is 0 where the third fills in. */
FH_SINGLE(IndexFillD)
{
    fh_value keeps = fh_shaped_like(call, IN(1), IN(0)), fill = fh_shaped_like(call, IN(2), IN(0));
    return aclnnSWhere_steps(call, fh_converted(call, keeps, ACL_BOOL), IN(0),
                             fh_converted(call, fill, IN(0)->view.dtype), OUT(0));
}
