#include "cpu/linalg/columns.h"

#include "base/integers.h"
#include "math/number.h"

/* A copy that transposes takes this many columns at a time, whose lines then stay in the cache. */
enum { STRIP = 16 };

FH_TEMPLATE void copy_element(aclDataType dtype, bool stores, double *own, char *other)
{
    aclDataType wide = fh_dtype_in(dtype, FH_CPLX) ? ACL_COMPLEX128 : ACL_DOUBLE;
    if (stores)
        fh_store_number(dtype, other, fh_load_number(wide, own));
    else
        fh_store_number(wide, own, fh_load_number(dtype, other));
}

FH_TEMPLATE void copy_of(aclDataType dtype, bool stores, struct fh_columns own,
                         struct fh_strided_matrix other)
{
    if (other.row_stride <= other.column_stride) {
        for (int column = 0; column < own.count; column++)
            for (int row = 0; row < own.rows; row++)
                copy_element(dtype, stores, fh_element_at(own, row, column),
                             other.data + row * other.row_stride + column * other.column_stride);
        return;
    }
    for (int first = 0; first < own.count; first += STRIP)
        for (int row = 0; row < own.rows; row++)
            for (int64_t column = first; column < fh_min(first + STRIP, own.count); column++)
                copy_element(dtype, stores, fh_element_at(own, row, column),
                             other.data + row * other.row_stride + column * other.column_stride);
}

FH_TEMPLATE void copy(bool stores, struct fh_columns own, struct fh_strided_matrix other)
{
    if (other.dtype == ACL_FLOAT)
        copy_of(ACL_FLOAT, stores, own, other);
    else if (other.dtype == ACL_DOUBLE)
        copy_of(ACL_DOUBLE, stores, own, other);
    else
        copy_of(other.dtype, stores, own, other);
}

void fh_load_columns(struct fh_columns to, struct fh_strided_matrix from)
{
    copy(false, to, from);
}

void fh_store_columns(struct fh_strided_matrix to, struct fh_columns from)
{
    copy(true, from, to);
}

void fh_narrow_columns(struct fh_columns columns)
{
    for (int64_t column = 0; column < columns.count; column++)
        for (int64_t i = column * columns.lead, end = i + columns.rows; i < end; i++)
            memcpy((char *)columns.data + i * sizeof(float), &(float){(float)columns.data[i]},
                   sizeof(float));
}

void fh_widen_columns(struct fh_columns columns)
{
    for (int64_t column = columns.count - 1; column >= 0; column--)
        for (int64_t first = column * columns.lead, i = first + columns.rows - 1; i >= first; i--) {
            float element;
            memcpy(&element, (char *)columns.data + i * sizeof element, sizeof element);
            columns.data[i] = element;
        }
}

static void clear_rows(struct fh_columns columns, int column, int64_t begin, int64_t end)
{
    if (begin < end)
        memset(fh_element_at(columns, begin, column), 0,
               (size_t)((end - begin) * columns.parts) * sizeof(double));
}

void fh_set_identity(struct fh_columns columns, int first)
{
    for (int column = 0; column < columns.count; column++) {
        clear_rows(columns, column, 0, columns.rows);
        *fh_element_at(columns, first + column, column) = 1;
    }
}

void fh_clear_above_diagonal(struct fh_columns columns, int first)
{
    for (int column = 0; column < columns.count; column++)
        clear_rows(columns, column, 0, first + column);
}

void fh_clear_below_diagonal(struct fh_columns columns, int first)
{
    for (int column = 0; column < columns.count; column++)
        clear_rows(columns, column, first + column + 1, columns.rows);
}
