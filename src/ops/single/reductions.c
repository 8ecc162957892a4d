#include "base/integers.h"
#include "ops/single/table.h"

/* The output with an axis of size 1 for each that is reduced, whatever keep_dims says. With no axes
 * it has one element. */
static fh_value reduced(struct fh_call *call, int position, struct fh_items axes)
{
    struct fh_view shape = IN(0)->view;
    unsigned bits = 0;
    if (call->status == 0)
        fh_succeeds(call, fh_find_axes(axes, shape.rank, &bits));
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = axes.size == 0 || bits & 1U << axis ? 1 : shape.dims[axis];
    return fh_reshaped(call, OUT(position), shape.rank, shape.dims);
}

#define AXES HOST_INTEGERS(1)
#define DTYPE OUT(0)->view.dtype
FH_ROW(ReduceAll, aclnnAll, IN(0), AXES, true, reduced(call, 0, AXES))
FH_ROW(ReduceAny, aclnnAny, IN(0), AXES, true, reduced(call, 0, AXES))
FH_ROW(ReduceMax, aclnnAmax, IN(0), AXES, true, reduced(call, 0, AXES))
FH_ROW(ReduceMin, aclnnAmin, IN(0), AXES, true, reduced(call, 0, AXES))
FH_ROW(ReduceLogSumExp, aclnnLogSumExp, IN(0), AXES, true, reduced(call, 0, AXES))
FH_ROW(ReduceSum, aclnnReduceSum, IN(0), AXES, true, DTYPE, reduced(call, 0, AXES))
FH_ROW(ReduceMean, aclnnMean, IN(0), AXES, true, DTYPE, reduced(call, 0, AXES))
FH_ROW(ReduceMeanD, aclnnMean, IN(0), INTEGERS("axes"), true, DTYPE,
       reduced(call, 0, INTEGERS("axes")))
FH_ROW(ArgMaxV2, aclnnArgMax, IN(0), HOST_INTEGER(1), true, reduced(call, 0, AXES))
FH_ROW(ArgMin, aclnnArgMin, IN(0), HOST_INTEGER(1), true, reduced(call, 0, AXES))

#define DIMENSION INTEGER("dimension", 0)
FH_ROW(ArgMaxWithValue, aclnnMaxDim, IN(0), DIMENSION, true, reduced(call, 1, LIST(DIMENSION)),
       reduced(call, 0, LIST(DIMENSION)))
FH_ROW(ArgMinWithValue, aclnnMinDim, IN(0), DIMENSION, true, reduced(call, 1, LIST(DIMENSION)),
       reduced(call, 0, LIST(DIMENSION)))

FH_ROW(Cumsum, aclnnCumsum, IN(0), HOST_INTEGER(1), DTYPE, OUT(0))
FH_ROW(Cumprod, aclnnCumprod, IN(0), HOST_SCALAR(1), DTYPE, fh_shaped_like(call, OUT(0), IN(0)))
FH_ROW(Cummax, aclnnCummax, IN(0), INTEGER("dim", 0), OUT(0), OUT(1))
FH_ROW(Cummin, aclnnCummin, IN(0), INTEGER("axis", 0), OUT(0), OUT(1))
FH_ROW(Trace, aclnnTrace, IN(0), fh_as_one_element(call, OUT(0)))
FH_ROW(Pdist, aclnnPdist, IN(0), (float)REAL("p", 2), OUT(0))

/* The bits of some axes of the first input, or of all if there are none. */
static int find_reduced_axes(struct fh_call *call, struct fh_items axes, fh_dtype_set dtypes,
                             unsigned *bits)
{
    fh_value input = IN(0);
    FH_TRY(call->status);
    FH_TRY(fh_check_dtype(call, input, dtypes));
    FH_TRY(fh_check_dtype(call, OUT(0), dtypes));
    FH_TRY(fh_find_axes(axes, input->view.rank, bits));
    *bits = axes.size > 0 ? *bits : ~0U;
    return call->status;
}

FH_SINGLE(ReduceProd)
{
    unsigned axes;
    FH_TRY(find_reduced_axes(call, AXES, FH_COMMON, &axes));
    return fh_deliver(call, OUT(0),
                      fh_reduce(call, FH_PRODUCT, fh_computing_dtype(DTYPE), IN(0), axes));
}

/* The second input is the mean, in the shape of the first. */
static int deviate(struct fh_call *call, bool takes_root, bool inverts)
{
    unsigned axes;
    FH_TRY(find_reduced_axes(call, INTEGERS("dim"), FH_ON_FLOATS, &axes));
    FH_TRY(fh_check_expression(call, FH_VALUES(IN(0), IN(1)), IN(0), &(aclDataType){0}));
    aclDataType dtype = fh_computing_dtype(DTYPE);
    double count = (double)IN(0)->view.count / (double)fh_max(OUT(0)->view.count, 1),
           correction = INTEGER("unbiased", 1) ? REAL("correction", 1) : 0;
    fh_value variance =
        FH_OF(DIV, fh_reduce(call, FH_SQUARES, dtype, FH_OF(SUB, IN(0), IN(1)), axes),
              FH_NUMBER(fmax(count - correction, 0)));
    return fh_deliver(call, OUT(0),
                      inverts      ? FH_OF(RSQRT, FH_OF(ADD, variance, SCALAR("epsilon", 0.001)))
                      : takes_root ? FH_OF(SQRT, variance)
                                   : variance);
}

FH_SINGLE(ReduceStdWithMean)
{
    return deviate(call, true, INTEGER("invert", 0));
}

FH_SINGLE(ReduceStdV2Update)
{
    return deviate(call, INTEGER("if_std", 0), false);
}

/* A norm is two operators: the sum of powers, and its root. Infinite orders come as the ends of
 * INT32. */
static double order_of(struct fh_call *call)
{
    double order = REAL("p", 2);
    return fabs(order) >= INT32_MAX ? copysign(INFINITY, order) : order;
}

FH_SINGLE(LpNormReduceV2)
{
    double order = order_of(call);
    unsigned axes;
    if (order == 0 || order == 1 || isinf(order))
        return aclnnNorm_steps(call, IN(0), FH_NUMBER(order), INTEGERS("axes"), true,
                               reduced(call, 0, INTEGERS("axes")));
    FH_TRY(find_reduced_axes(call, INTEGERS("axes"), FH_ON_FLOATS, &axes));
    aclDataType dtype = fh_computing_dtype(DTYPE);
    return fh_deliver(call, OUT(0),
                      order == 2
                          ? fh_reduce(call, FH_SQUARES, dtype, IN(0), axes)
                          : fh_reduce(call, FH_SUM, dtype,
                                      FH_OF(POW, FH_OF(ABS, IN(0)), FH_NUMBER(order)), axes));
}

FH_SINGLE(LpNormUpdateV2)
{
    double order = order_of(call);
    return aclnnPowTensorScalar_steps(call, IN(0),
                                      FH_NUMBER(order == 0 || isinf(order) ? 1 : 1 / order),
                                      fh_shaped_like(call, OUT(0), IN(0)));
}

/* The output is only the factor of each slice. */
FH_SINGLE(Renorm)
{
    struct fh_view shape = IN(0)->view;
    int64_t others[FH_MAX_RANK], count = 0;
    int axis;
    FH_TRY(fh_check_rank(IN(0), 2, FH_MAX_RANK));
    FH_TRY(fh_check_dtype(call, OUT(0), FH_ON_FLOATS));
    FH_TRY(fh_find_axis("dim", INTEGER("dim", 0), shape.rank, &axis));
    for (int i = 0; i < shape.rank; i++)
        if (i != axis)
            shape.dims[others[count++] = i] = 1;
    aclDataType dtype = fh_computing_dtype(DTYPE);
    fh_value norms = fh_temporary(call, dtype, shape.rank, shape.dims), most = SCALAR("maxnorm", 0);
    FH_TRY(aclnnNorm_steps(call, fh_converted(call, IN(0), dtype), SCALAR("p", 2),
                           (struct fh_items){"the axes", count, {others}}, true, norms));
    return fh_deliver(call, OUT(0),
                      FH_OF(SELECT, FH_OF(GT, norms, most),
                            FH_OF(DIV, most, FH_OF(ADD, norms, FH_NUMBER(1e-7))), FH_NUMBER(1)));
}

/* The inputs of these two are broadcast to [..., rows, rows, columns]. The order -1 is infinite. */
static double distance_order(struct fh_call *call)
{
    return REAL("p", 2) == -1 ? INFINITY : REAL("p", 2);
}

static fh_value unbroadcast(struct fh_call *call, fh_value value, int from_end)
{
    int axis = value->view.rank - from_end;
    if (call->status == 0 && (axis < 0 || value->view.dims[axis] == 0))
        fh_succeeds(call, FH_REFUSE_AS_GAP("%s has shape %s; it must have pairs of rows",
                                           value->name, fh_shape_text(value).chars));
    return call->status ? value : fh_without_axis(call, fh_slice(call, value, axis, 0, 1), axis);
}

FH_ROW(Cdist, aclnnCdist, unbroadcast(call, IN(0), 2), unbroadcast(call, IN(1), 3),
       (float)distance_order(call), 0, OUT(0))

FH_SINGLE(CdistGrad)
{
    if (IN(1)->view.count == 0) {
        FH_TRY(fh_check_dtype(call, OUT(0), FH_FLT));
        fh_store(call, OUT(0), FH_NUMBER(0));
        return call->status;
    }
    return aclnnCdistBackward_steps(call, unbroadcast(call, IN(0), 1), unbroadcast(call, IN(1), 2),
                                    unbroadcast(call, IN(2), 3), unbroadcast(call, IN(3), 1),
                                    (float)distance_order(call), OUT(0));
}
