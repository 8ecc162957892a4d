/* The row of every formula: DOMAIN(NAME, function, inputs, form).
 *
 * The domain is one of the five macros below. The function takes its inputs as T, and by its form:
 *   PLAIN       returns T
 *   CHEAP       the same, and is worth kernels of its own for the 16-bit floats
 *   EXACT       CHEAP, of one input, and with a result that the input's dtype holds exactly
 *   TEST        returns bool
 *   CALLS       for floats, takes `LIBRARY *library` first: see library.h
 *   INLINE      CALLS for double; for float it is CHEAP, and uses only inline_math.h
 *
 * The including file defines DECLARE(dtypes, row...) to get every row, or ROW(row...) to get those
 * of the type that it has chosen for functions.h, or EXACT_ROW(NAME, function) to get the EXACT
 * ones. */

#ifndef DECLARE
#define DECLARE(...)
#endif
#if defined(ROW) && defined(IS_FLOAT)
#define ON_FLOATS ROW
#else
#define ON_FLOATS(...)
#endif
#if defined(ROW) && defined(IS_INTEGER)
#define ON_INTEGERS ROW
#else
#define ON_INTEGERS(...)
#endif
#if defined(ROW) && defined(IS_COMPLEX)
#define ON_COMPLEX ROW
#else
#define ON_COMPLEX(...)
#endif

#ifndef EXACT_ROW
#define EXACT_ROW(...)
#endif

// clang-format off
#define EXACT(DOMAIN, name, function) DOMAIN(name, function, 1, EXACT) EXACT_ROW(name, function)
#define FLOATS(...) DECLARE(FH_FLT | FH_F64, __VA_ARGS__) ON_FLOATS(__VA_ARGS__)
#define INTEGERS(...) DECLARE(FH_ALL & ~FH_INEXACT, __VA_ARGS__) ON_INTEGERS(__VA_ARGS__)
#define REALS(...) DECLARE(FH_ALL & ~FH_CPLX, __VA_ARGS__) ON_FLOATS(__VA_ARGS__) ON_INTEGERS(__VA_ARGS__)
#define INEXACT(...) DECLARE(FH_INEXACT, __VA_ARGS__) ON_FLOATS(__VA_ARGS__) ON_COMPLEX(__VA_ARGS__)
#define NUMBERS(...) DECLARE(FH_ALL, __VA_ARGS__) ON_FLOATS(__VA_ARGS__) ON_INTEGERS(__VA_ARGS__) ON_COMPLEX(__VA_ARGS__)
// clang-format on

#define FOR_ROWS
#include "math/formulas/families.h"
#undef FOR_ROWS

#undef DECLARE
#undef ROW
#undef EXACT
#undef EXACT_ROW
#undef ON_FLOATS
#undef ON_INTEGERS
#undef ON_COMPLEX
#undef FLOATS
#undef INTEGERS
#undef REALS
#undef INEXACT
#undef NUMBERS
