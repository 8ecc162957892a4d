"""Lines that reach the operators of several steps, on npu and on cpu. Run by test_wheel.py."""

import torch

torch.manual_seed(0)


def compare(function, *inputs):
    results = [function(*(x.detach().to(device) for x in inputs)) for device in ("npu", "cpu")]
    torch.testing.assert_close(*results, check_device=False)


def gradients_of(function):
    def gradients(weights, *inputs):
        inputs = [x.requires_grad_() for x in inputs]
        return torch.autograd.grad(function(*inputs), inputs, weights)

    return gradients


X, WEIGHTS, ROW = torch.randn(5, 7, 33), torch.randn(5, 7, 33), torch.randn(33)

# aclnnAddmm
compare(torch.nn.functional.linear, X, torch.randn(33, 33), ROW)

# aclnnSoftmaxBackward
compare(gradients_of(lambda x: x.softmax(1)), WEIGHTS, X)

# aclnnLayerNormBackward
compare(gradients_of(lambda x, w, b: torch.layer_norm(x, [33], w, b)), WEIGHTS, X, ROW, -ROW)

# aclnnForeachMulScalarV2
compare(lambda *members: torch._foreach_mul(members, 2.5), X, WEIGHTS, ROW)
compare(lambda *members: (torch._foreach_mul_(members, 2.5), members)[1], X.clone(), ROW.clone())

# aclnnInplaceUniform
first, second = (torch.rand(1000, device="npu").cpu() for _ in range(2))
torch.manual_seed(0)
assert torch.equal(torch.rand(1000, device="npu").cpu(), first)
assert abs(first.mean() - 0.5) < 0.05 and torch.isin(second, first).sum() < 3

# aclnnNonzero
compare(lambda x: x.relu().nonzero(), X)
