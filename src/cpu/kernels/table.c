/* The table of an instruction set, with the kernels of fill, put and copies. */
#include ISA_HEADER

#include "cpu/kernels/fill.h"
#include "cpu/kernels/index.h"
#include "cpu/kernels/map.h"
#include "cpu/kernels/move.h"
#include "cpu/kernels/scatter.h"
#include "cpu/kernels/transpose.h"

static void copy_rows(char *to, const char *from, const struct fh_rows *rows)
{
    map_each_row((struct mapping){NULL, ACL_UINT8, 1}, to, from, *rows);
}

extern const struct fh_exact_kernels OF_ISA(exact)[FH_FORMULA_COUNT];
extern const struct fh_float_kernels OF_ISA(floats);
extern const struct fh_integer_kernels OF_ISA(integers);
extern const struct fh_conversion_kernels OF_ISA(conversions);
extern const struct fh_convolution_kernels OF_ISA(convolutions);
extern const struct fh_patch_kernels OF_ISA(patches);
extern const struct fh_pooling_kernels OF_ISA(pooling);
extern const struct fh_line_kernels OF_ISA(lines);
extern const struct fh_norm_gradient_kernels OF_ISA(norm_gradients);
extern const struct fh_matmul_kernels OF_ISA(matmul);
extern const struct fh_attention_kernels OF_ISA(attention);
extern const struct fh_bag_kernels OF_ISA(bags);
extern const struct fh_distance_kernels OF_ISA(distances);
extern const struct fh_grid_kernels OF_ISA(grids);
extern const struct fh_resample_kernels OF_ISA(resampling);

const struct fh_kernels OF_ISA(kernels) = {
    .name = ISA_NAME,
    .fill_run = fill_run,
    .fill = fill_pieces,
    .copy = copy_rows,
    .exact = OF_ISA(exact),
    .floats = &OF_ISA(floats),
    .integers = &OF_ISA(integers),
    .conversions = &OF_ISA(conversions),
    .convolutions = &OF_ISA(convolutions),
    .patches = &OF_ISA(patches),
    .pooling = &OF_ISA(pooling),
    .lines = &OF_ISA(lines),
    .norm_gradients = &OF_ISA(norm_gradients),
    .matmul = &OF_ISA(matmul),
    .attention = &OF_ISA(attention),
    .bags = &OF_ISA(bags),
    .distances = &OF_ISA(distances),
    .grids = &OF_ISA(grids),
    .resampling = &OF_ISA(resampling),
    .prepare_spacing = prepare_spacing,
    .gather = gather,
    .scatter = scatter,
    .gather_listed = gather_listed,
    .scatter_listed = scatter_listed,
    .pick = {pick_x8, pick_x16, pick_x32, pick_x64, pick_x128},
    .transpose = {transpose_x8, transpose_x16, transpose_x32, transpose_x64, transpose_x128},
    .index = {{check_i32, locate_i32, offsets_i32}, {check_i64, locate_i64, offsets_i64}},
    .update = {FH_UPDATES(UPDATE_KERNELS)},
};
