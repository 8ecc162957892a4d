/* Random whole numbers, coin tosses, permutations and weighted choices. */
#include "ops/core/lookups.h"
#include "ops/core/sort_step.h"
#include "ops/random/generator.h"

/* Floats round whole numbers, but must not overflow. */
static bool holds(struct fh_call *call, aclDataType dtype, int64_t number)
{
    struct fh_number held = fh_scalar_number(fh_scalar_as(call, fh_integer(call, number), dtype));
    return fh_is_integer(held) ? held.integer == number : isfinite(held.real);
}

/* Moves `end` towards `other` until rounding no longer takes it outwards, if there is room. */
static bool round_inwards(struct fh_call *call, aclDataType dtype, int64_t *end, int64_t other)
{
    if (!fh_dtype_in(dtype, FH_FLT | FH_F64))
        return true;
    long double start = *end, way = other < *end ? -1 : 1;
    for (int doublings = 0; doublings < 63; doublings++) {
        long double tried = start + way * fminl((1ULL << doublings) - 1, fabsl(other - start));
        long double held =
            fh_scalar_number(fh_scalar_as(call, fh_integer(call, (int64_t)tried), dtype)).real;
        if ((held - start) * way >= 0) {
            if ((held - other) * way > 0)
                return false;
            *end = (int64_t)held;
            return true;
        }
    }
    return false;
}

static int draw_integers(struct fh_call *call, fh_value out, int64_t from, int64_t to,
                         struct fh_generator generator)
{
    aclDataType dtype = out->view.dtype;
    FH_TRY(fh_check_listed(call, out));
    if (from >= to || !holds(call, dtype, from) || !holds(call, dtype, to - 1))
        return FH_REFUSE("from is %" PRId64 " and to is %" PRId64
                         "; there must be a number in [from, to), and %s must hold them all",
                         from, to, fh_dtype_text(dtype).chars);
    int64_t first = from, last = to - 1;
    if (!round_inwards(call, dtype, &first, last) || !round_inwards(call, dtype, &last, first))
        return FH_REFUSE("from is %" PRId64 " and to is %" PRId64
                         "; %s has no number in [from, to)",
                         from, to, fh_dtype_text(dtype).chars);
    fh_store(call, out,
             fh_random_integers(call, generator, fh_positions_in(call, &out->view), first,
                                (uint64_t)last - (uint64_t)first + 1));
    return 0;
}

FH_OPERATOR(aclnnInplaceRandom, ("aclnn_random.h", FH_REAL_OR_BOOL), FH_CONST_INOUT(selfRef),
            FH_PLAIN(int64_t, from), FH_PLAIN(int64_t, to), FH_PLAIN(int64_t, seed),
            FH_PLAIN(int64_t, offset))
{
    return draw_integers(call, selfRef, from, to, fh_generator_of(call, seed, offset));
}

FH_OPERATOR(aclnnInplaceRandomTensor, ("aclnn_random.h", FH_REAL_OR_BOOL), FH_CONST_INOUT(selfRef),
            FH_PLAIN(int64_t, from), FH_PLAIN(int64_t, to), FH_IN(seedTensor), FH_IN(offsetTensor),
            FH_PLAIN(int64_t, offset))
{
    struct fh_generator generator;
    FH_TRY(fh_find_generator(call, seedTensor, offsetTensor, offset, &generator));
    return draw_integers(call, selfRef, from, to, generator);
}

FH_OPERATOR(aclnnRandperm, ("aclnn_randperm.h", FH_FLT | FH_F64 | FH_INT), FH_PLAIN(int64_t, n),
            FH_PLAIN(int64_t, seed), FH_PLAIN(int64_t, offset), FH_OUT(out))
{
    aclDataType dtype = out->view.dtype;
    FH_TRY(fh_check_listed(call, out));
    FH_TRY(fh_check_choice("n", n, 0, INT64_MAX, "0 or more"));
    FH_TRY(fh_check_shape(out, 1, &n));
    /* One of any two neighbours is odd, so it is rounded if any number before it is. */
    for (int64_t last = n - 1; last >= 0 && last >= n - 2; last--)
        if (!fh_scalar_is(fh_scalar_as(call, fh_integer(call, last), dtype), (double)last))
            return FH_REFUSE("n is %" PRId64 "; out's dtype, %s, must hold every number below it",
                             n, fh_dtype_text(dtype).chars);
    fh_value keys = fh_random_integers(call, fh_generator_of(call, seed, offset),
                                       fh_positions_in(call, &out->view), 0, 0);
    fh_store(call, out, fh_sort(call, keys, 0, false, n).positions);
    return 0;
}

/* `self` gives only the shape and the dtype. */
static int toss(struct fh_call *call, fh_value self, fh_value chance, int64_t seed, int64_t offset,
                fh_value out)
{
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_same_shape(out, self));
    fh_value drawn = fh_random_fractions(call, fh_generator_of(call, seed, offset),
                                         fh_positions_in(call, &out->view), ACL_DOUBLE);
    fh_store(call, out, fh_map(call, FH_LT, ACL_DOUBLE, drawn, chance));
    return 0;
}

FH_OPERATOR(aclnnBernoulli, ("aclnn_bernoulli.h", FH_REAL_OR_BOOL), FH_IN(self), FH_SCALAR(prob),
            FH_PLAIN(int64_t, seed), FH_PLAIN(int64_t, offset), FH_OUT(out))
{
    FH_TRY(fh_check_dtype(call, prob, FH_REAL_OR_BOOL));
    double chance = fh_scalar_number(prob).real;
    if (!(chance >= 0 && chance <= 1))
        return FH_REFUSE("prob is %g; it must be in [0, 1]", chance);
    return toss(call, self, prob, seed, offset, out);
}
FH_IN_PLACE(aclnnInplaceBernoulli, aclnnBernoulli, FH_CONST_INOUT(selfRef), FH_SCALAR(prob),
            FH_PLAIN(int64_t, seed), FH_PLAIN(int64_t, offset))

FH_OPERATOR(aclnnBernoulliTensor, ("aclnn_bernoulli.h", FH_REAL_OR_BOOL), FH_IN(self), FH_IN(prob),
            FH_PLAIN(int64_t, seed), FH_PLAIN(int64_t, offset), FH_OUT(out))
{
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_dtype(call, prob, FH_FLT | FH_F64));
    FH_TRY(fh_check_broadcasts_to(prob, self->name, self->view.rank, self->view.dims));
    return toss(call, self, prob, seed, offset, out);
}
FH_IN_PLACE(aclnnInplaceBernoulliTensor, aclnnBernoulliTensor, FH_CONST_INOUT(selfRef), FH_IN(prob),
            FH_PLAIN(int64_t, seed), FH_PLAIN(int64_t, offset))

static void require_weights(struct fh_call *call, fh_value weights, fh_value totals, int axis)
{
    fh_value zero = fh_integer(call, 0);
    fh_value least = fh_reduce(call, FH_MIN, weights->view.dtype, weights, 1U << axis);
    fh_value has_sum =
        fh_map(call, FH_LOGICAL_AND, ACL_BOOL, fh_map(call, FH_GT, ACL_DOUBLE, totals, zero),
               fh_map(call, FH_IS_FINITE, ACL_DOUBLE, totals));
    fh_require_none(
        call, fh_map(call, FH_GE, ACL_BOOL, fh_map(call, FH_LT, ACL_DOUBLE, least, zero), has_sum),
        "the number of rows of self with a negative weight, or no positive and finite sum");
}

static int choose(struct fh_call *call, fh_value weights, int64_t count, bool replaces,
                  struct fh_generator generator, fh_value out)
{
    FH_TRY(fh_check_listed(call, weights));
    FH_TRY(fh_check_dtype(call, out, FH_I64));
    FH_TRY(fh_check_rank(weights, 1, 2));
    struct fh_view shape = weights->view;
    int axis = shape.rank - 1;
    int64_t classes = shape.dims[axis];
    if (count < 1 || classes == 0 || (!replaces && count > classes))
        return FH_REFUSE("numsamples is %" PRId64 " and a row of self has %" PRId64
                         " weights; it must be 1 or more, and they must suffice",
                         count, classes);
    shape.dims[axis] = count;
    FH_TRY(fh_check_shape(out, shape.rank, shape.dims));

    if (replaces || count == 1) {
        fh_value ends = fh_cumulative_sum(call, ACL_DOUBLE, weights, axis);
        fh_value totals = fh_slice(call, ends, axis, classes - 1, 1);
        require_weights(call, weights, totals, axis);
        fh_value drawn =
            fh_random_fractions(call, generator, fh_positions_in(call, &out->view), ACL_DOUBLE);
        fh_store(call, out,
                 fh_count_before(call, ACL_DOUBLE, fh_slice(call, ends, axis, 0, classes - 1),
                                 fh_map(call, FH_MUL, ACL_DOUBLE, drawn, totals), true));
        return 0;
    }
    require_weights(call, weights, fh_reduce(call, FH_SUM, ACL_DOUBLE, weights, 1U << axis), axis);
    /* A race, in which each class arrives after an exponential time over its weight. */
    fh_value drawn =
        fh_random_fractions(call, generator, fh_positions_in(call, &weights->view), ACL_DOUBLE);
    fh_value negated_speeds =
        fh_map(call, FH_DIV, ACL_DOUBLE, weights, fh_map(call, FH_LOG, ACL_DOUBLE, drawn));
    fh_store(call, out, fh_sort(call, negated_speeds, axis, false, count).positions);
    return 0;
}

FH_OPERATOR(aclnnMultinomial, ("aclnn_multinomial.h", FH_FLT | FH_F64), FH_IN(self),
            FH_PLAIN(int64_t, numsamples), FH_PLAIN(bool, replacement), FH_PLAIN(int64_t, seed),
            FH_PLAIN(int64_t, offset), FH_OUT(out))
{
    return choose(call, self, numsamples, replacement, fh_generator_of(call, seed, offset), out);
}

FH_OPERATOR(aclnnMultinomialTensor, ("aclnn_multinomial.h", FH_FLT | FH_F64), FH_IN(self),
            FH_PLAIN(int64_t, numsamples), FH_PLAIN(bool, replacement), FH_IN(seedTensor),
            FH_IN(offsetTensor), FH_PLAIN(int64_t, offset), FH_OUT(out))
{
    struct fh_generator generator;
    FH_TRY(fh_find_generator(call, seedTensor, offsetTensor, offset, &generator));
    return choose(call, self, numsamples, replacement, generator, out);
}
