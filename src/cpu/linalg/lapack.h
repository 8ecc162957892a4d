/* A private copy of OpenBLAS, which has LAPACK and BLAS. Each call runs on its caller's thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/text.h"

/* The routines of DOUBLE or of COMPLEX128. Fortran takes every argument by address, and then the
 * length of each string. Matrices are column-major. */
struct fh_lapack {
    void (*gemm)(const char *trans_a, const char *trans_b, const int *m, const int *n, const int *k,
                 const double *alpha, const double *a, const int *lda, const double *b,
                 const int *ldb, const double *beta, double *c, const int *ldc, size_t, size_t);
    void (*trsm)(const char *side, const char *uplo, const char *trans, const char *diag,
                 const int *m, const int *n, const double *alpha, const double *a, const int *lda,
                 double *b, const int *ldb, size_t, size_t, size_t, size_t);
    void (*getrf)(const int *m, const int *n, double *a, const int *lda, int *pivots, int *info);
    void (*laswp)(const int *n, double *a, const int *lda, const int *first, const int *last,
                  const int *pivots, const int *step);
    void (*potrf)(const char *uplo, const int *n, double *a, const int *lda, int *info, size_t);
    void (*geqr2)(const int *m, const int *n, double *a, const int *lda, double *tau, double *work,
                  int *info);
    /* unm2r, if complex. */
    void (*orm2r)(const char *side, const char *trans, const int *m, const int *n, const int *k,
                  double *a, const int *lda, const double *tau, double *c, const int *ldc,
                  double *work, int *info, size_t, size_t);
    void (*geqrt)(const int *m, const int *n, const int *nb, double *a, const int *lda, double *t,
                  const int *ldt, double *work, int *info);
    void (*gemqrt)(const char *side, const char *trans, const int *m, const int *n, const int *k,
                   const int *nb, const double *v, const int *ldv, const double *t, const int *ldt,
                   double *c, const int *ldc, double *work, int *info, size_t, size_t);
    /* Only among the real routines: for DOUBLE, then for FLOAT. */
    void (*gesdd[2])(const char *job, const int *m, const int *n, void *a, const int *lda, void *s,
                     void *u, const int *ldu, void *vt, const int *ldvt, void *work,
                     const int *lwork, int *iwork, int *info, size_t);
};

/* Loads the library at the first call. Returns how many threads may be in it at once, which is 0
 * if it is missing. */
int fh_open_lapack(void);
const struct fh_lapack *fh_lapack_for(bool is_complex);

/* Streams take turns, so that their threads together stay within that number. */
void fh_lock_lapack(void);
void fh_unlock_lapack(void);

void fh_describe_lapack(struct fh_text *text);
