/* The kernel of embedding_bag. */
#pragma once

#include "plan/step.h"

/* One bag, whose indices are valid. The pointers are as in plan/embedding_bag.h. */
struct fh_bag {
    char *out, *winners;
    const char *indices, *factors, *table;
    int64_t count, size;   /* of its indices, and of those that are not padding */
    int64_t length, pitch; /* of the table's rows, in elements and in bytes */
    aclDataType dtype;
    struct fh_embedding_bag parameters;
};

struct fh_bag_kernels {
    void (*reduce)(const struct fh_bag *bag);
};
