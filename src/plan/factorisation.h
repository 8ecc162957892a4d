/* A whole factorisation or solve of each matrix in a batch, on the caller's own tensors. */
#pragma once

#include <stdbool.h>

/* The operands are three results, A and B, of which those that a routine lacks are absent. The
 * views' strides express LAPACK's `trans`, and the results' shapes its choices of job. */
enum { FH_MATRIX_A = 3, FH_MATRIX_B };

/* The comments give LAPACK's routines, and the results. */
enum fh_lapack_routine {
    FH_INVERSE,  /* getrf and getri: the inverse */
    FH_SLOGDET,  /* getrf: the determinant's sign, and the logarithm of its magnitude */
    FH_CHOLESKY, /* potrf of the upper triangle: U. It faults unless A is positive definite. */
    FH_QR,       /* geqrf and ungqr: Q, which may be absent, and R */
    FH_SVD,      /* gesvd: the singular values, and U and V or neither */
    FH_TRSM,     /* the X of A X = B, where A is one triangle */
};

struct fh_factorisation {
    enum fh_lapack_routine routine;
    bool is_upper, has_unit_diagonal; /* of FH_TRSM's triangle */
};
