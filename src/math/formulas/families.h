/* Each family has its functions, under FOR_FLOATS, FOR_INTEGERS or FOR_COMPLEX, and then its rows.
 * It may use the functions of those above it. */
// clang-format off
#include "math/formulas/library.h"
#include "math/formulas/arithmetic.h"
#include "math/formulas/division.h"
#include "math/formulas/powers.h"
#include "math/formulas/rounding.h"
#include "math/formulas/comparisons.h"
#include "math/formulas/activations.h"
#include "math/formulas/gradients.h"
#include "math/formulas/ternary.h"
#include "math/formulas/ranges.h"
#include "math/formulas/special.h"
#include "math/formulas/distributions.h"
// clang-format on
