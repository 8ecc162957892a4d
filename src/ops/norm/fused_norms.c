/* Norms that a card fuses with the addition before them, or has a second kernel for. */
#include "ops/core/expressions.h"
#include "ops/core/reshape.h"

static const aclDataType dtype = ACL_FLOAT;

FH_OPERATOR(aclnnFastLayerNorm, ("aclnn_fast_layer_norm.h", FH_FLT), FH_IN(input),
            FH_INTEGERS(normalizedShape), FH_OPTIONAL_IN(weightOptional),
            FH_OPTIONAL_IN(biasOptional), FH_PLAIN(double, eps), FH_OUT(out),
            FH_OPTIONAL_OUT(meanOutOptional), FH_OPTIONAL_OUT(rstdOutOptional))
{
    FH_TRY(fh_check_listed(call, input));
    return aclnnLayerNorm_steps(call, input, normalizedShape, weightOptional, biasOptional, eps,
                                out, meanOutOptional, rstdOutOptional);
}

/* The weight is 1 + gamma. */
FH_OPERATOR(aclnnGemmaRmsNorm, ("aclnn_gemma_rms_norm.h", FH_FLT), FH_IN(x), FH_IN(gamma),
            FH_PLAIN(double, epsilon), FH_OUT(yOut), FH_OUT(rstdOut))
{
    FH_TRY(fh_check_kept_dtype(call, x, gamma));
    struct fh_value_data *weight = fh_derive(call, FH_OF(ADD, gamma, FH_NUMBER(1)));
    weight->name = gamma->name;
    return aclnnRmsNorm_steps(call, x, weight, epsilon, yOut, rstdOut);
}

/* x1Ref gets the norm, and x2Ref the sum. */
FH_OPERATOR(aclnnInplaceAddRmsNorm, ("aclnn_inplace_add_rms_norm.h", FH_FLT), FH_INOUT(x1Ref),
            FH_INOUT(x2Ref), FH_IN(gamma), FH_PLAIN(double, epsilon), FH_OUT(rstdOut))
{
    return aclnnAddRmsNorm_steps(call, x1Ref, x2Ref, gamma, epsilon, x1Ref, rstdOut, x2Ref);
}

static struct fh_items shape_of(fh_value gamma)
{
    return (struct fh_items){"the shape of gamma", gamma->view.rank, {gamma->view.dims}};
}

static int check_like(const struct fh_call *call, fh_value model, struct fh_list tensors)
{
    FH_TRY(fh_check_listed(call, model));
    for (int i = 0; i < tensors.size; i++) {
        FH_TRY(fh_check_dtype(call, tensors.items[i], FH_DTYPE(model->view.dtype)));
        FH_TRY(fh_check_same_shape(tensors.items[i], model));
    }
    return 0;
}

/* xOut gets the sum, whether or not `additionalOutput` asks for it. */
FH_OPERATOR(aclnnAddLayerNorm, ("aclnn_add_layer_norm.h", FH_FLT), FH_IN(x1), FH_IN(x2),
            FH_IN(gamma), FH_IN(beta), FH_OPTIONAL_IN(biasOptional), FH_PLAIN(double, epsilon),
            FH_PLAIN(bool, additionalOutput), FH_OUT(yOut), FH_OUT(meanOut), FH_OUT(rstdOut),
            FH_OUT(xOut))
{
    (void)additionalOutput;
    FH_TRY(fh_check_listed(call, x1));
    FH_TRY(fh_check_listed(call, x2));
    FH_TRY(fh_check_same_shape(x2, x1));
    FH_TRY(check_like(call, x2->view.dtype == ACL_FLOAT ? x2 : x1, FH_VALUES(xOut)));
    FH_TRY(fh_check_listed(call, biasOptional));
    FH_TRY(fh_check_outputs_apart(xOut, yOut));
    fh_value sum = FH_OF(ADD, x1, x2);
    if (biasOptional) {
        FH_TRY(fh_check_broadcasts_to(biasOptional, x1->name, x1->view.rank, x1->view.dims));
        sum = FH_OF(ADD, sum, biasOptional);
    }
    return aclnnLayerNorm_steps(call, fh_store(call, xOut, sum), shape_of(gamma), gamma, beta,
                                epsilon, yOut, meanOut, rstdOut);
}

FH_OPERATOR(aclnnAddLayerNormGrad, ("aclnn_add_layer_norm_grad.h", FH_FLT), FH_IN(dy), FH_IN(x1),
            FH_IN(x2), FH_IN(rstd), FH_IN(mean), FH_IN(gamma), FH_OPTIONAL_IN(dsumOptional),
            FH_OUT(dxOut), FH_OUT(dgammaOut), FH_OUT(dbetaOut))
{
    FH_TRY(check_like(call, dy, FH_VALUES(x1, x2, dsumOptional, dxOut)));
    fh_value sum = fh_materialise(call, fh_map(call, FH_ADD, x1->view.dtype, x1, x2)),
             gradient = dsumOptional ? fh_temporary_like(call, dy, dy->view.dtype) : dxOut;
    FH_TRY(aclnnLayerNormBackward_steps(
        call, dy, sum, shape_of(gamma), mean, rstd, gamma, NULL,
        (struct fh_items){"the mask", 3, .bools = (bool[]){true, true, true}}, gradient, dgammaOut,
        dbetaOut));
    if (dsumOptional)
        fh_store(call, dxOut, FH_OF(ADD, gradient, dsumOptional));
    return 0;
}
