#include ISA_HEADER

#include "cpu/kernels/resample.h"
#include "cpu/kernels/reals.h"

enum { VECTORS = 4 };

#define REAL_BITS 32
#include "cpu/kernels/typed_resample.h"
#define REAL_BITS 64
#include "cpu/kernels/typed_resample.h"

const struct fh_resample_kernels OF_ISA(resampling) = {{add_rows_f32, add_rows_f64}};
