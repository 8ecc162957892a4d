"""The checker follows the lengths and the block table to the keys that attention reads."""

import sys

import pytest
import torch

import acl
from calls import Out, Rng, call
from programs import foothill, with_binding


def attend(length):
    """Only the first three keys of the cache's second block have been written."""
    query, table = torch.ones(2, 1, 1, 8).half(), torch.tensor([[1, 0], [1, 0]]).int()
    memory = acl.Memory(2 * 16 * query[0].nbytes)
    memory.write(torch.ones(3, 8).half(), 16 * query[0].nbytes)
    layout = acl.Layout.dense(2, 16, 8)
    key, value = ((acl.Tensor(memory.address, torch.half, layout),) for _ in range(2))
    tensors = [query, key, value, None, None, [1, length], *[None] * 7, table, None]
    call(Rng(), "IncreFlashAttentionV4", *tensors, 1, 1.0, "BNSD", 1, 16, 1, Out.like(query))


@pytest.mark.parametrize("length", [3, 4])
def test_only_the_keys_in_use_must_be_written(length):
    done = foothill("check", *with_binding(__file__, str(length)))
    assert "Traceback" not in done.stderr
    assert ("uninitialised-read" if length > 3 else "foothill: 0 errors") in done.stderr


if __name__ == "__main__":
    with acl.started({}):
        attend(int(sys.argv[1]))
