/* The JSON files that programs pass: aclInit's configuration and HCCL's rank table. They are read
 * in a module, so that a program which passes none needs no JSON library. */
#pragma once

#include <jansson.h>

#include "base/compiler.h"

struct fh_json_file {
    const char *path, *role; /* the role is what messages call it */
    int unreadable_code, invalid_code;
};

/* The caller calls json_decref. `root` is NULL for a file that is blank. */
FH_SHARED int fh_load_json(struct fh_json_file file, json_t **root);

/* Leaves `device` alone if the file names no default device. */
FH_SHARED int fh_read_acl_config(const char *path, int *device);

/* A JSON string with its quotes, for the caller to free, or NULL. Bytes that are not UTF-8 are left
 * out. */
FH_SHARED char *fh_quote_as_json(const char *bytes);
