/* Each family has its functions, under FOR_FLOATS, FOR_INTEGERS or FOR_COMPLEX, and then its rows.
 * It may use the functions of those above it. */
// clang-format off
#include "plan/formulas/library.h"
#include "plan/formulas/arithmetic.h"
#include "plan/formulas/division.h"
#include "plan/formulas/powers.h"
#include "plan/formulas/rounding.h"
#include "plan/formulas/comparisons.h"
#include "plan/formulas/activations.h"
#include "plan/formulas/gradients.h"
#include "plan/formulas/blends.h"
#include "plan/formulas/ranges.h"
#include "plan/formulas/special.h"
#include "plan/formulas/draws.h"
#include "plan/formulas/norms.h"
#include "plan/formulas/rotation.h"
// clang-format on
