/* Distributions, and dropout. */

#ifdef FOR_FLOATS
/* The Box-Muller transform, from `u` and `v` in [0, 1). Half a turn gives each sine once. */
FH_ELEMENT T TYPED(normal)(LIBRARY *library, T u, T v, T mean, T deviation)
{
    T radius = sqrt(-2 * TYPED(log)(library, 1 - u));
    T angle = v - (T)0.5 + (IS_SINGLE ? (T)0x1p-25 : (T)0x1p-54);
    return mean + deviation * (radius * ((T)M_PI * angle * TYPED(small_sinc)(angle)));
}

FH_ELEMENT T TYPED(scale_if)(T a, T flag, T scale)
{
    return a * (flag != 0 ? scale : 0);
}
#endif

/* These are for INT64 alone. Leaving the narrower types empty saves compiling them. */
#ifdef FOR_INTEGERS
FH_ELEMENT T TYPED(random_integer)(T position, T seed, T sequence, T first, T span)
{
    if (sizeof position < sizeof(int64_t))
        return 0;
    struct fh_random_bits bits = fh_philox((uint64_t)seed, (uint64_t)sequence, (uint64_t)position);
    return (T)((uint64_t)first + fh_random_below(bits, (uint64_t)span));
}

/* A byte, each of whose bits is set with the chance `odds` in 2^32. */
FH_ELEMENT T TYPED(random_flags)(T position, T seed, T sequence, T odds)
{
    if (sizeof position < sizeof(int64_t))
        return 0;
    uint64_t first = 2 * (uint64_t)position;
    return (
        T)(fh_random_flags(fh_philox((uint64_t)seed, (uint64_t)sequence, first), (int64_t)odds) |
           fh_random_flags(fh_philox((uint64_t)seed, (uint64_t)sequence, first + 1), (int64_t)odds)
               << 4);
}

/* Each bit of a byte goes to a byte of its own. */
FH_ELEMENT T TYPED(unpack_bits)(T byte)
{
    return (T)((uint64_t)byte * UINT64_C(0x0101010101010101) & UINT64_C(0x8040201008040201));
}
#endif

#ifdef FOR_ROWS
FLOATS(NORMAL, normal, 4, INLINE)
FLOATS(SCALE_IF, scale_if, 3, CHEAP)
INTEGERS(RANDOM_INTEGER, random_integer, 5, PLAIN)
INTEGERS(RANDOM_FLAGS, random_flags, 4, PLAIN)
INTEGERS(UNPACK_BITS, unpack_bits, 1, PLAIN)
#endif
