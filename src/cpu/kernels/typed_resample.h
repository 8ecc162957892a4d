/* See resample.h and reals.h. */

/* `count` columns of one element, from `byte` on. */
FH_TEMPLATE void TYPED(add_taps)(const struct fh_weighted_rows *rows, int64_t element, int64_t byte,
                                 int count)
{
    const aclDataType dtype = REAL_BITS == 32 ? ACL_FLOAT : ACL_DOUBLE;
    const fh_x64 *bounds = (const fh_x64 *)rows->bounds, *sources = (const fh_x64 *)rows->sources;
    REALS sums[VECTORS] = {0};
    for (uint64_t tap = bounds[element]; tap < bounds[element + 1]; tap++) {
        const char *from =
            rows->from + ((int64_t)sources[tap] - rows->first_source) * rows->from_pitch + byte;
        UNROLLED
        for (int part = 0; part < VECTORS; part++)
            sums[part] +=
                ((const STORED_REAL *)rows->weights)[tap] *
                TYPED(load_reals)(dtype, from + part * VECTOR_BYTES, count - part * REAL_LANES);
    }
    char *to = rows->to + (element - rows->elements.begin) * rows->to_pitch + byte;
    UNROLLED
    for (int part = 0; part < VECTORS; part++)
        TYPED(store_reals)(dtype, to + part * VECTOR_BYTES, sums[part], count - part * REAL_LANES);
}

static void TYPED(add_rows)(const struct fh_weighted_rows *given)
{
    const struct fh_weighted_rows rows = *given;
    const int most = VECTORS * REAL_LANES, width = sizeof(REAL);
    for (int64_t element = rows.elements.begin; element < rows.elements.end; element++) {
        int64_t done = 0;
        for (; done + most <= rows.length; done += most)
            TYPED(add_taps)(&rows, element, done * width, most);
        if (done < rows.length)
            TYPED(add_taps)(&rows, element, done * width, (int)(rows.length - done));
    }
}

#undef REAL_BITS
