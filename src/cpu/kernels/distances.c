/* Each distance has a lane of its own, so the width of a vector changes no bit. */
#include ISA_HEADER

#include "cpu/kernels/distances.h"
#include "cpu/kernels/reals.h"

enum norm { NONZEROS, SIZES, SQUARES, GREATEST };
enum { ROWS = 4, VECTORS = VECTOR_REGISTERS == 32 ? 4 : 2 };

#define REAL_BITS 32
#include "cpu/kernels/typed_distances.h"
#define REAL_BITS 64
#include "cpu/kernels/typed_distances.h"

const struct fh_distance_kernels OF_ISA(distances) = {{add_f32, add_f64}};
