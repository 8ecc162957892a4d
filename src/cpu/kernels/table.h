/* Builds the table named KERNEL_TABLE from the including file's primitives. */
#pragma once

#include "cpu/kernels/fill.h"
#include "cpu/kernels/index.h"
#include "cpu/kernels/map.h"
#include "cpu/kernels/move.h"
#include "cpu/kernels/put.h"
#include "cpu/kernels/transpose.h"

const struct fh_kernels KERNEL_TABLE = {
    .name = ISA_NAME,
    .fill_run = fill_run,
    .fill = fill_pieces,
    .copy = copy_rows,
    .unary = {FH_UNARY_FORMULAS(UNARY_KERNELS)},
    .prepare_spacing = prepare_spacing,
    .gather = gather,
    .scatter = scatter,
    .gather_listed = gather_listed,
    .scatter_listed = scatter_listed,
    .transpose = {transpose_x8, transpose_x16, transpose_x32, transpose_x64, transpose_x128},
    .index = {{survey_i32, locate_i32}, {survey_i64, locate_i64}},
    .update = {FH_UPDATES(UPDATE_KERNELS)},
};
