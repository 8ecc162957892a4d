/* The elementwise parts of the norms' gradients. */

#ifdef FOR_FLOATS
FH_ELEMENT T TYPED(norm_terms)(T gradient, T weight, T x, T mean, T rstd, T *normalised)
{
    bool halves = TYPED(is_inf)(x - mean);
    T factor = halves ? (T)0.5 : 1;
    *normalised = (x * factor - mean * factor) * rstd * (halves ? (T)2 : 1);
    return gradient * weight;
}
#endif

#ifdef FOR_ROWS
FLOATS(NORM_TERMS, norm_terms, 5, PAIR)
#endif
