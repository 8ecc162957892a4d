/* Right-looking blocked factorisations, by tiles of whole columns. LAPACK factors one tile, the
 * panel, and threads share the updates of the tiles after it. The shape alone decides the tiles, so
 * the number of threads changes no bit. */
#pragma once

#include "cpu/linalg/columns.h"
#include "cpu/linalg/lapack.h"

/* A number for Fortran. */
#define FH_REF(number) (&(const int){(int)(number)})

struct fh_factors {
    const struct fh_lapack *lapack;
    struct fh_columns a;
    int width, threads;
    int *pivots; /* of an LU */
    /* Of a QR: the T of each panel's block reflector, and width * width elements for each thread.
     */
    struct fh_columns t;
    double *work;
};

/* Gets `count` columns from `first` on, and a number below `threads` that no other has now. */
typedef void (*fh_tile_work)(const void *job, int thread, int first, int count);
void fh_share_tiles(const struct fh_factors *factors, int begin, int end, fh_tile_work work,
                    const void *job);

/* As getrf. A pivot that is less than its own rounding error becomes 0. */
void fh_factor_lu(const struct fh_factors *factors);
/* As potrf of the lower triangle. False unless the matrix is positive definite. */
bool fh_factor_cholesky(const struct fh_factors *factors);
/* As geqrt. */
void fh_factor_qr(const struct fh_factors *factors);

/* Multiplies a tile by the product of the first `reflectors` of a QR. */
void fh_apply_q(const struct fh_factors *factors, int thread, int reflectors,
                struct fh_columns tile);
/* `uplo` and `diag` are as in trsm. */
void fh_solve_triangle(const struct fh_lapack *lapack, const char *uplo, const char *diag,
                       struct fh_columns triangle, struct fh_columns tile);
