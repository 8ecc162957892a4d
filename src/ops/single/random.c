/* Random single operators. Each gives the numbers of its aclnn form. */
#include "base/integers.h"
#include "ops/single/table.h"

/* The counter has two words, and the second is the offset. */
#define SEED(position) HOST_INTEGER(position)
#define OFFSET(position) fh_pick_items(call, HOST_INTEGERS(position), 2, 1, 1, 1).integers[0]

FH_ROW(StatelessRandomUniformV2, aclnnInplaceUniform, OUT(0), 0, 1, (uint64_t)SEED(1),
       (uint64_t)OFFSET(2))
FH_ROW(StatelessRandomNormalV2, aclnnInplaceNormal, OUT(0), 0, 1, SEED(1), OFFSET(2))
FH_ROW(StatelessRandperm, aclnnRandperm, HOST_INTEGER(0), SEED(1), HOST_INTEGER(2), OUT(0))
FH_ROW(StatelessBernoulli, aclnnBernoulliTensor, OUT(0), IN(1), SEED(2), HOST_INTEGER(3), OUT(0))
FH_ROW(MultinomialWithReplacement, aclnnMultinomial, IN(0), INTEGER("numsamples", 1),
       INTEGER("replacement", 0), SEED(1), HOST_INTEGER(2), OUT(0))

/* These take the probability of keeping an element. */
FH_ROW(StatelessDropOutGenMask, aclnnDropoutGenMask, HOST_INTEGERS(0), 1 - HOST_REAL(1), SEED(2),
       OFFSET(4), OUT(0))
FH_ROW(DropOutDoMask, aclnnDropoutDoMask, IN(0), IN(1), 1 - HOST_REAL(2), OUT(0))

/* This mask has a byte for each element. */
FH_SINGLE(DropOutGenMaskV3)
{
    return aclnnBernoulli_steps(call, OUT(0), HOST_SCALAR(1), INTEGER("seed", 0),
                                INTEGER("seed2", 0), OUT(0));
}

FH_SINGLE(DropOutDoMaskV3)
{
    fh_value mask = fh_flat(call, IN(1));
    double keeps = HOST_REAL(2);
    mask = fh_slice(call, mask, 0, 0, fh_min(IN(0)->view.count, mask->view.count));
    return aclnnMaskedScale_steps(call, IN(0), fh_shaped_like(call, mask, IN(0)),
                                  keeps > 0 ? (float)(1 / keeps) : 0, OUT(0));
}
