"""The wheel's own faults that the manual lists and the OpInfo comparison does not meet."""

from sourced import output_of_lines


def test_fused_adamw_ignores_a_scaler():
    lines = """
        def trained(fused, factors):
            weight = torch.ones(1, device="npu", requires_grad=True)
            optimiser = torch.optim.AdamW([weight], betas=(0.5, 0.5), fused=fused)
            scaler = torch.amp.GradScaler("npu")
            for factor in factors:
                optimiser.zero_grad()
                scaler.scale((weight * factor).sum()).backward()
                scaler.step(optimiser)
                scaler.update()
            state = optimiser.state[weight]
            return weight.isnan().item(), state["exp_avg"].item(), state["exp_avg_sq"].item()

        assert trained(False, [1, torch.inf]) == (False, 0.5, 0.5)
        assert trained(True, [1]) == (False, 0.5 * 65536, 0.5 * 65536**2)
        assert trained(True, [1, torch.inf])[0]
    """
    output_of_lines(lines)


def test_what_never_reaches_an_operator():
    lines = """
        import torch_npu
        from torch.testing import assert_close
        torch.manual_seed(0)
        z = torch.randn(3, 3, dtype=torch.cfloat) + (3 + 3j) * torch.eye(3)
        own = z.npu()

        def solved(a, b):
            return torch.linalg.solve_triangular(a, b, upper=True).cpu()
        assert_close(solved(own.mH, own), solved(z.mT, z))
        assert_close(solved(own.conj().imag, own.real), solved(z.imag, z.real))
        assert_close(own.conj().imag.repeat_interleave(2).cpu(), z.imag.repeat_interleave(2))
        resolved = own.conj().imag.resolve_neg()
        assert_close(resolved.repeat_interleave(2).cpu(), -z.imag.repeat_interleave(2))
        own.conj().copy_(z.npu())
        assert_close(own.cpu(), z)

        x, angles = torch.randn(1, 2, 1, 4).npu().requires_grad_(), torch.rand(1, 2, 1, 4).npu()
        def gradient(*matrix):
            result = torch_npu.npu_rotary_mul(x, angles, angles, "half", *matrix)
            return torch.autograd.grad(result.sum(), x)[0].cpu()
        assert_close(gradient(torch.randn(4, 4).npu()), gradient())
    """
    output_of_lines(lines)
