/* Rotary embedding, in which each of a pair has a cosine and a sine of its own. */

#ifdef FOR_FLOATS
FH_ELEMENT T TYPED(rotate)(T x, T y, T x_cos, T y_cos, T x_sin, T y_sin, T *turned_y)
{
    *turned_y = y * y_cos + x * y_sin;
    return x * x_cos - y * x_sin;
}
#endif

#ifdef FOR_ROWS
FLOATS(ROTATE, rotate, 6, PAIR)
#endif
