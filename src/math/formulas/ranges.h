/* Points between two ends. Ends whose distance would overflow are halved first. */

#ifdef FOR_FLOATS
/* Point `i` of 0 to `last`. Each half counts from its own end, so both ends are exact. */
FH_ELEMENT T TYPED(linspace)(T i, T from, T to, T last)
{
    bool halves = TYPED(is_inf)(to - from);
    from *= halves ? (T)0.5 : 1;
    to *= halves ? (T)0.5 : 1;
    T step = (to - from) / last;
    T point = 2 * i < last ? from + step * i : to - step * (last - i);
    return point * (halves ? (T)2 : 1);
}

/* For `u` in [0, 1) and from <= to. Rounding can reach `to`, but never passes it. */
FH_ELEMENT T TYPED(uniform)(T u, T from, T to)
{
    bool halves = TYPED(is_inf)(to - from);
    T factor = halves ? (T)0.5 : 1;
    T point = (from * factor + u * (to * factor - from * factor)) * (halves ? (T)2 : 1);
    return point > to ? to : point;
}
#endif

#ifdef FOR_COMPLEX
FH_ELEMENT T TYPED(linspace)(T i, T from, T to, T last)
{
    double factor = fh_complex_is_finite(to - from) ? 1 : 0.5;
    from = fh_complex_scaled(from, factor);
    to = fh_complex_scaled(to, factor);
    T point = 2 * FH_RE(i) < FH_RE(last)
                  ? from + fh_complex_scaled(to - from, FH_RE(i) / FH_RE(last))
                  : to - fh_complex_scaled(to - from, (FH_RE(last) - FH_RE(i)) / FH_RE(last));
    return fh_complex_scaled(point, 1 / factor);
}
#endif

#ifdef FOR_ROWS
INEXACT(LINSPACE, linspace, 4, PLAIN)
FLOATS(UNIFORM, uniform, 3, PLAIN)
#endif
