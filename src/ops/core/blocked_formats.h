/*
 * Tensors in a card's blocked formats, such as FRACTAL_NZ and NC1HWC0. The plan's argument is the
 * storage, for the checks of bounds and overlap. The operator's body sees a dense tensor, which is
 * unpacked into the workspace before its steps and packed again after them.
 */
#pragma once

#include "meta/descriptors.h"
#include "ops/core/call.h"

/* The storage shape that a plain shape has in a format. False if the format is not blocked, or has
 * no layout for this rank. `block` is the size of the storage's last axis. */
bool fh_find_storage_shape(const struct fh_view *plain, aclFormat format, int64_t block,
                           struct fh_view *storage);

/* The block that torch-npu gives a dtype. */
int64_t fh_usual_block(aclFormat format, aclDataType dtype);

bool fh_is_blocked(aclFormat format);

/* `argument` is the value of the tensor as it was described, and becomes that of its storage.
 * Returns what the body gets. */
fh_value fh_unpack_argument(struct fh_call *call, const struct fh_tensor *tensor,
                            struct fh_value_data *argument, unsigned access);

/* Moves the body's steps onto the unpacked tensors, and packs the outputs. */
void fh_pack_outputs(struct fh_call *call);
