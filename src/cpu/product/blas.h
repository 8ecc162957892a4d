/* OpenBLAS, on one thread for each call. It is opened when first needed, as SLEEF is. */
#pragma once

#include "base/dtype.h"

/* Refuses with 161002 if it cannot. */
int fh_open_blas(void);
void fh_describe_blas(struct fh_text *text);

/* As BLAS takes it: rows `lead` elements apart, or columns if it is transposed. */
struct fh_blas_matrix {
    char *data;
    int lead;
    bool is_transposed;
};

/* c = a b, or c += a b, for FLOAT, DOUBLE and COMPLEX128. `c` is not transposed. INT64, which no
 * BLAS has, is a plain loop. */
void fh_blas_product(aclDataType dtype, struct fh_blas_matrix c, struct fh_blas_matrix a,
                     struct fh_blas_matrix b, int rows, int columns, int inner, bool adds);
