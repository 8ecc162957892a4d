/* The functions of every formula, for one type. Every back end compiles these same ones.
 *
 * The including file defines T; TYPED(name), which adds the type's suffix; and IS_FLOAT, IS_INTEGER
 * or IS_COMPLEX. It has the functions of <tgmath.h> under their plain names, and what library.h or
 * complex.h asks for. The 16-bit floats compute in float, and bool in uint8_t. Integers wrap. */

#define LIBRARY struct TYPED(library)
LIBRARY;

#define IS_SINGLE (sizeof(T) == 4)

#if defined(IS_FLOAT)
#define FOR_FLOATS
#define WITH_LIBRARY(...) library, __VA_ARGS__
#elif defined(IS_INTEGER)
#define FOR_INTEGERS
#define WITH_LIBRARY(...) __VA_ARGS__
#else
#define FOR_COMPLEX
#define WITH_LIBRARY(...) __VA_ARGS__
#endif

#include "math/formulas/families.h"

#undef FOR_FLOATS
#undef FOR_INTEGERS
#undef FOR_COMPLEX

/* Back ends reach each function through TYPED(apply_NAME), which has one signature for all. */
#define INPUTS_1 x[0]
#define INPUTS_2 INPUTS_1, x[1]
#define INPUTS_3 INPUTS_2, x[2]
#define INPUTS_4 INPUTS_3, x[3]
#define INPUTS_5 INPUTS_4, x[4]
#define INPUTS_6 INPUTS_5, x[5]
#define AS_PLAIN(...) __VA_ARGS__
#define AS_CHEAP(...) __VA_ARGS__
#define AS_EXACT(...) __VA_ARGS__
#define AS_TEST(...) __VA_ARGS__
#define AS_CALLS(...) WITH_LIBRARY(__VA_ARGS__)
#define AS_INLINE(...) WITH_LIBRARY(__VA_ARGS__)

#define ROW(name, function, inputs, form)                                                          \
    FH_ELEMENT T TYPED(apply_##name)(LIBRARY * library, const T *x)                                \
    {                                                                                              \
        (void)library;                                                                             \
        return (T)TYPED(function)(AS_##form(INPUTS_##inputs));                                     \
    }
#include "math/formulas/table.h"

#undef WITH_LIBRARY
