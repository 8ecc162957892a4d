#include "cpu/product/blas.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/settings.h"
#include "plan/number.h"

enum { ROW_MAJOR = 101, PLAIN = 111, TRANSPOSED = 112 };

static struct {
    void (*sgemv)(int, int, int, int, float, const void *, int, const void *, int, float, void *,
                  int);
    void (*sgemm)(int, int, int, int, int, int, float, const void *, int, const void *, int, float,
                  void *, int);
    void (*dgemm)(int, int, int, int, int, int, double, const void *, int, const void *, int,
                  double, void *, int);
    void (*zgemm)(int, int, int, int, int, int, const void *, const void *, int, const void *, int,
                  const void *, void *, int);
    void (*set_threads)(int);
    const char *(*config)(void), *(*kernel)(void);
} blas;

static int find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address ? 0
                   : FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                             "on the cpu back end this operator needs OpenBLAS, and %s", dlerror());
}

static int load(void)
{
    struct fh_setting setting = fh_setting_text("FOOTHILL_OPENBLAS");
    char *path = setting.length > 0 ? strndup(setting.chars, (size_t)setting.length) : NULL;
    void *library = dlopen(path ? path : "libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    free(path);
    if (!library)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "on the cpu back end this operator needs OpenBLAS (%s); on Debian and "
                       "Ubuntu, install libopenblas0",
                       dlerror());
    FH_TRY(find(library, "cblas_sgemv", &blas.sgemv));
    FH_TRY(find(library, "cblas_sgemm", &blas.sgemm));
    FH_TRY(find(library, "cblas_dgemm", &blas.dgemm));
    FH_TRY(find(library, "cblas_zgemm", &blas.zgemm));
    FH_TRY(find(library, "openblas_set_num_threads", &blas.set_threads));
    FH_TRY(find(library, "openblas_get_config", &blas.config));
    FH_TRY(find(library, "openblas_get_corename", &blas.kernel));
    blas.set_threads(1);
    return 0;
}

int fh_open_blas(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static atomic_bool is_open;
    if (is_open)
        return 0;
    pthread_mutex_lock(&lock);
    int status = is_open ? 0 : load();
    is_open = status == 0;
    pthread_mutex_unlock(&lock);
    return status;
}

void fh_describe_blas(struct fh_text *text)
{
    if (fh_open_blas() == 0)
        fh_append(text, "BLAS: %s\nBLAS kernel: %s\n", blas.config(), blas.kernel());
    else
        fh_append(text, "BLAS: missing\n");
}

static uint64_t integer_at(struct fh_blas_matrix matrix, int64_t row, int64_t column)
{
    return ((const fh_x64 *)matrix.data)[matrix.is_transposed ? column * matrix.lead + row
                                                              : row * matrix.lead + column];
}

static void integer_product(struct fh_blas_matrix c, struct fh_blas_matrix a,
                            struct fh_blas_matrix b, int rows, int columns, int inner, bool adds)
{
    for (int64_t row = 0; row < rows; row++) {
        fh_x64 *sums = (fh_x64 *)c.data + row * c.lead;
        if (!adds)
            memset(sums, 0, (size_t)columns * sizeof *sums);
        for (int k = 0; k < inner; k++)
            for (int column = 0; column < columns; column++)
                sums[column] += integer_at(a, row, k) * integer_at(b, k, column);
    }
}

/* y = m x, for a matrix of `rows` rows. */
static void vector_product(char *y, int y_step, struct fh_blas_matrix m, const char *x, int x_step,
                           int rows, int inner, bool adds)
{
    /* Old releases scale y by 0 instead of clearing it, which keeps a NaN. */
    for (int64_t i = 0; !adds && i < rows; i++)
        ((float *)y)[i * y_step] = 0;
    blas.sgemv(ROW_MAJOR, m.is_transposed ? TRANSPOSED : PLAIN, m.is_transposed ? inner : rows,
               m.is_transposed ? rows : inner, 1, m.data, m.lead, x, x_step, 1, y, y_step);
}

void fh_blas_product(aclDataType dtype, struct fh_blas_matrix c, struct fh_blas_matrix a,
                     struct fh_blas_matrix b, int rows, int columns, int inner, bool adds)
{
    int a_form = a.is_transposed ? TRANSPOSED : PLAIN,
        b_form = b.is_transposed ? TRANSPOSED : PLAIN;
    const double one[] = {1, 0}, old[] = {adds, 0};
    if (dtype == ACL_INT64)
        integer_product(c, a, b, rows, columns, inner, adds);
    else if (dtype == ACL_COMPLEX128)
        blas.zgemm(ROW_MAJOR, a_form, b_form, rows, columns, inner, one, a.data, a.lead, b.data,
                   b.lead, old, c.data, c.lead);
    else if (dtype == ACL_DOUBLE)
        blas.dgemm(ROW_MAJOR, a_form, b_form, rows, columns, inner, 1, a.data, a.lead, b.data,
                   b.lead, adds, c.data, c.lead);
    else if (rows == 1)
        vector_product(c.data, 1, (struct fh_blas_matrix){b.data, b.lead, !b.is_transposed}, a.data,
                       a.is_transposed ? a.lead : 1, columns, inner, adds);
    else if (columns == 1)
        vector_product(c.data, c.lead, a, b.data, b.is_transposed ? 1 : b.lead, rows, inner, adds);
    else
        blas.sgemm(ROW_MAJOR, a_form, b_form, rows, columns, inner, 1, a.data, a.lead, b.data,
                   b.lead, adds, c.data, c.lead);
}
