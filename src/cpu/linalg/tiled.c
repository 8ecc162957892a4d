#include "cpu/linalg/tiled.h"

#include <math.h>
#include <stdatomic.h>

#include "base/integers.h"
#include "cpu/machine/parallel.h"

/* Real or complex. */
static const double ONE[2] = {1, 0}, MINUS_ONE[2] = {-1, 0};

struct tiles {
    fh_tile_work work;
    const void *job;
    int width, end;
    atomic_int next;
};

/* Tiles differ in cost, so each thread takes the next when it is free. */
static void take_tiles(void *data, int64_t thread, int64_t end)
{
    (void)end;
    struct tiles *tiles = data;
    for (int first; (first = atomic_fetch_add(&tiles->next, tiles->width)) < tiles->end;)
        tiles->work(tiles->job, (int)thread, first, (int)fh_min(tiles->width, tiles->end - first));
}

void fh_share_tiles(const struct fh_factors *factors, int begin, int end, fh_tile_work work,
                    const void *job)
{
    if (end - begin > factors->width) {
        int threads = (int)fh_min(factors->threads, fh_divide_up(end - begin, factors->width));
        fh_parallel_for(threads, threads, take_tiles,
                        &(struct tiles){work, job, factors->width, end, begin});
    } else if (end > begin) {
        work(job, 0, begin, end - begin);
    }
}

/* A panel starts on the diagonal, at `first`. The tile that it updates has the same rows. */
struct algorithm {
    void (*factor)(const struct fh_factors *own, int thread, int first, struct fh_columns panel);
    void (*update)(const struct fh_factors *own, int thread, int first, struct fh_columns panel,
                   int column, struct fh_columns tile);
};

struct stage {
    const struct fh_factors *factors;
    struct algorithm algorithm;
    int first;
};

static struct fh_columns panel_at(const struct fh_factors *own, int first)
{
    return fh_block_of(own->a, first, first, own->a.rows - first,
                       (int)fh_min(own->width, own->a.count - first));
}

/* With look-ahead: the next panel is factored while other threads still update their tiles. */
static void update_tile(const void *job, int thread, int column, int count)
{
    const struct stage *stage = job;
    const struct fh_factors *own = stage->factors;
    struct fh_columns panel = panel_at(own, stage->first);
    stage->algorithm.update(own, thread, stage->first, panel, column,
                            fh_block_of(own->a, stage->first, column, panel.rows, count));
    if (column == stage->first + own->width && column < own->a.rows)
        stage->algorithm.factor(own, thread, column, panel_at(own, column));
}

static void factor_by_panels(const struct fh_factors *own, struct algorithm algorithm)
{
    algorithm.factor(own, 0, 0, panel_at(own, 0));
    for (int first = 0; first < fh_min(own->a.rows, own->a.count); first += own->width)
        fh_share_tiles(own, first + own->width, own->a.count, update_tile,
                       &(struct stage){own, algorithm, first});
}

void fh_solve_triangle(const struct fh_lapack *lapack, const char *uplo, const char *diag,
                       struct fh_columns triangle, struct fh_columns tile)
{
    lapack->trsm("L", uplo, "N", diag, &tile.rows, &tile.count, ONE, triangle.data, &triangle.lead,
                 tile.data, &tile.lead, 1, 1, 1, 1);
}

/* The pivots count from the panel's first row until the end of the factorisation. */
static void factor_lu_panel(const struct fh_factors *own, int thread, int first,
                            struct fh_columns panel)
{
    (void)thread;
    own->lapack->getrf(&panel.rows, &panel.count, panel.data, &panel.lead, own->pivots + first,
                       &(int){0});
}

static void update_lu(const struct fh_factors *own, int thread, int first, struct fh_columns panel,
                      int column, struct fh_columns tile)
{
    (void)thread, (void)column;
    int width = panel.count;
    own->lapack->laswp(&tile.count, tile.data, &tile.lead, FH_REF(1), &width, own->pivots + first,
                       FH_REF(1));
    fh_solve_triangle(own->lapack, "L", "U", panel, fh_block_of(tile, 0, 0, width, tile.count));
    own->lapack->gemm("N", "N", FH_REF(tile.rows - width), &tile.count, &width, MINUS_ONE,
                      fh_element_at(panel, width, 0), &panel.lead, tile.data, &tile.lead, ONE,
                      fh_element_at(tile, width, 0), &tile.lead, 1, 1);
}

static void swap_as_later_panels(const void *job, int thread, int first, int count)
{
    (void)thread;
    const struct fh_factors *own = job;
    if (first + count < own->a.rows)
        own->lapack->laswp(&count, fh_element_at(own->a, 0, first), &own->a.lead,
                           FH_REF(first + count + 1), &own->a.rows, own->pivots, FH_REF(1));
}

static double size_at(struct fh_columns matrix, int row, int column)
{
    const double *element = fh_element_at(matrix, row, column);
    return matrix.parts == 1 ? fabs(element[0]) : fabs(element[0]) + fabs(element[1]);
}

/* As fh_rounding_error, with a margin, since getrf also rounds the reciprocals of pivots. */
static void clear_lost_pivots(const void *job, int thread, int first, int count)
{
    (void)thread;
    struct fh_columns lu = ((const struct fh_factors *)job)->a;
    for (int stage = first; stage < first + count; stage++) {
        double error = 0;
        for (int earlier = 0; earlier < stage; earlier++)
            error += 0x1p-50 * size_at(lu, stage, earlier) * size_at(lu, earlier, stage);
        if (size_at(lu, stage, stage) < error)
            for (int part = 0; part < lu.parts; part++)
                fh_element_at(lu, stage, stage)[part] = 0;
    }
}

void fh_factor_lu(const struct fh_factors *factors)
{
    int size = factors->a.rows;
    factor_by_panels(factors, (struct algorithm){factor_lu_panel, update_lu});
    for (int row = factors->width; row < size; row++)
        factors->pivots[row] += row - row % factors->width;
    fh_share_tiles(factors, 0, size, swap_as_later_panels, factors);
    fh_share_tiles(factors, 0, size, clear_lost_pivots, factors);
}

static void factor_cholesky_panel(const struct fh_factors *own, int thread, int first,
                                  struct fh_columns panel)
{
    (void)thread, (void)first;
    int info = 0;
    own->lapack->potrf("L", &panel.count, panel.data, &panel.lead, &info, 1);
    if (info != 0)
        *panel.data = NAN; /* which the check of the diagonal finds */
    else if (panel.rows > panel.count)
        own->lapack->trsm("R", "L", "T", "N", FH_REF(panel.rows - panel.count), &panel.count, ONE,
                          panel.data, &panel.lead, fh_element_at(panel, panel.count, 0),
                          &panel.lead, 1, 1, 1, 1);
}

static void update_cholesky(const struct fh_factors *own, int thread, int first,
                            struct fh_columns panel, int column, struct fh_columns tile)
{
    (void)thread;
    int above = column - first;
    const double *rows = fh_element_at(panel, above, 0);
    own->lapack->gemm("N", "T", FH_REF(tile.rows - above), &tile.count, &panel.count, MINUS_ONE,
                      rows, &panel.lead, rows, &panel.lead, ONE, fh_element_at(tile, above, 0),
                      &tile.lead, 1, 1);
}

/* A call of potrf takes a lock, which is most of its time on a tiny matrix. */
static void factor_tiny_cholesky(struct fh_columns a)
{
    for (int column = 0; column < a.count; column++) {
        double *own = fh_element_at(a, 0, column);
        for (int earlier = 0; earlier < column; earlier++) {
            const double *other = fh_element_at(a, 0, earlier);
            for (int row = column; row < a.rows; row++)
                own[row] -= other[row] * other[column];
        }
        own[column] = sqrt(own[column]);
        for (int row = column + 1; row < a.rows; row++)
            own[row] /= own[column];
    }
}

bool fh_factor_cholesky(const struct fh_factors *factors)
{
    if (factors->a.rows < 12)
        factor_tiny_cholesky(factors->a);
    else
        factor_by_panels(factors, (struct algorithm){factor_cholesky_panel, update_cholesky});
    /* OpenBLAS's potrf lets a NaN pass. */
    for (int i = 0; i < factors->a.rows; i++)
        if (!(*fh_element_at(factors->a, i, i) > 0))
            return false;
    return true;
}

static double *work_of(const struct fh_factors *own, int thread)
{
    return own->work + (int64_t)thread * own->width * own->width * own->a.parts;
}

static void factor_qr_panel(const struct fh_factors *own, int thread, int first,
                            struct fh_columns panel)
{
    own->lapack->geqrt(&panel.rows, &panel.count, FH_REF(fh_min(panel.rows, panel.count)),
                       panel.data, &panel.lead, fh_element_at(own->t, 0, first), &own->t.lead,
                       work_of(own, thread), &(int){0});
}

static void reflect(const struct fh_factors *own, int thread, const char *trans, int first,
                    int reflectors, struct fh_columns tile)
{
    own->lapack->gemqrt("L", trans, &tile.rows, &tile.count, &reflectors,
                        FH_REF(fh_min(reflectors, own->width)), fh_element_at(own->a, first, first),
                        &own->a.lead, fh_element_at(own->t, 0, first), &own->t.lead, tile.data,
                        &tile.lead, work_of(own, thread), &(int){0}, 1, 1);
}

static void update_qr(const struct fh_factors *own, int thread, int first, struct fh_columns panel,
                      int column, struct fh_columns tile)
{
    (void)column;
    reflect(own, thread, panel.parts == 1 ? "T" : "C", first, (int)fh_min(panel.rows, panel.count),
            tile);
}

/* A small matrix does not repay the many calls that build a block reflector. Its `t` is tau. Its Q
 * must be one tile too, since orm2r changes the reflectors as it works. */
static bool is_unblocked(const struct fh_factors *own)
{
    return fh_max(own->a.rows, own->a.count) <= fh_min(own->width, 32);
}

void fh_factor_qr(const struct fh_factors *factors)
{
    struct fh_columns a = factors->a;
    if (is_unblocked(factors))
        factors->lapack->geqr2(&a.rows, &a.count, a.data, &a.lead, factors->t.data, factors->work,
                               &(int){0});
    else
        factor_by_panels(factors, (struct algorithm){factor_qr_panel, update_qr});
}

void fh_apply_q(const struct fh_factors *factors, int thread, int reflectors,
                struct fh_columns tile)
{
    if (is_unblocked(factors))
        factors->lapack->orm2r("L", "N", &tile.rows, &tile.count, &reflectors, factors->a.data,
                               &factors->a.lead, factors->t.data, tile.data, &tile.lead,
                               work_of(factors, thread), &(int){0}, 1, 1);
    else
        reflect(factors, thread, "N", 0, reflectors, tile);
}
