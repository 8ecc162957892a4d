/* What the formulas on complex numbers share. They all compute in double.
 *
 * The including file defines fh_complex, FH_COMPLEX(real, imaginary), FH_RE and FH_IM. */
#pragma once

#include "math/formula.h"

/* The exponential of this is nearly the largest double. */
#define FH_MOST_EXPONENT 709.0

FH_ELEMENT bool fh_complex_is_true(fh_complex a)
{
    return FH_RE(a) != 0 || FH_IM(a) != 0;
}

FH_ELEMENT bool fh_complex_is_finite(fh_complex a)
{
    return fabs(FH_RE(a)) < INFINITY && fabs(FH_IM(a)) < INFINITY;
}

/* The magnitude of the larger part. */
FH_ELEMENT double fh_complex_size(fh_complex a)
{
    double real = fabs(FH_RE(a)), imaginary = fabs(FH_IM(a));
    return real > imaginary ? real : imaginary;
}

FH_ELEMENT fh_complex fh_complex_scaled(fh_complex a, double factor)
{
    return FH_COMPLEX(FH_RE(a) * factor, FH_IM(a) * factor);
}

/* A factor that leaves room to add the parts, and keeps them clear of the subnormals. */
FH_ELEMENT double fh_complex_moderator(fh_complex a)
{
    double size = fh_complex_size(a);
    return size > 0x1p1021 ? 0.25 : size < 0x1p-900 ? 0x1p200 : 1;
}

/*
 * A retry on a smaller scale loses the tiny terms, so it replaces only the parts that overflowed.
 */
FH_ELEMENT double fh_mended_part(double first, double retry)
{
    return fabs(first) < INFINITY || FH_IS_NAN(retry) ? first : retry;
}

FH_ELEMENT fh_complex fh_complex_mended(fh_complex first, fh_complex retry)
{
    return FH_COMPLEX(fh_mended_part(FH_RE(first), FH_RE(retry)),
                      fh_mended_part(FH_IM(first), FH_IM(retry)));
}

FH_ELEMENT fh_complex fh_plain_product(fh_complex a, fh_complex b)
{
    return FH_COMPLEX(FH_RE(a) * FH_RE(b) - FH_IM(a) * FH_IM(b),
                      FH_RE(a) * FH_IM(b) + FH_IM(a) * FH_RE(b));
}

FH_ELEMENT fh_complex fh_complex_product(fh_complex a, fh_complex b)
{
    fh_complex product = fh_plain_product(a, b);
    if (fh_complex_is_finite(product))
        return product;
    fh_complex small =
        fh_plain_product(fh_complex_scaled(a, 0x1p-514), fh_complex_scaled(b, 0x1p-514));
    return fh_complex_mended(product,
                             fh_complex_scaled(fh_complex_scaled(small, 0x1p514), 0x1p514));
}
