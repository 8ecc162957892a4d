"""What the wheel could lose on the way to an operator: lazy conjugation, masks and matrices."""

import json

from sourced import output_of_lines

# PyTorch resolves a lazy conjugation before these, or they are made of real products.
RIGHT = [
    "torch.addmv(v.conj(), a.mH, v)",
    "torch.addbmm(a.conj(), t.mH, t)",
    "torch.addr(a, v.conj(), v)",
    "torch.outer(v.conj(), v)",
    "torch.linalg.cross(a.conj(), a)",
    "torch.conv1d(t.conj(), t)",
    "torch.fft.fft(v.conj())",
    "torch.triangular_solve(a.conj(), a.mH)[0]",
    "torch.linalg.solve_triangular(a.mH.resolve_conj(), a, upper=True)",
    "a.conj().imag @ a.real",
]
REFUSED = [
    "torch.mv(a.mH, v.conj())",
    "torch.bmm(t.mH, t)",
    "torch.einsum('bij,bjk->bik', t.conj(), t)",
    "torch.nn.functional.linear(a.conj(), a, v)",
    "torch.addmm(a, a.mH, a)",
    "a.clone().addmm_(a.mH, a)",
    "torch.baddbmm(t, t.mH, t)",
    "t.clone().baddbmm_(t.mH, t)",
    "torch.mm(a.mH, a)",
    "t.mH @ t",
    "torch.dot(v.conj(), v)",
    "torch.vdot(v, v)",
    "a.conj().repeat_interleave(2)",
    "a.conj().repeat_interleave(2, 0)",
    "v.conj().repeat_interleave(torch.tensor([1, 2, 1], device=v.device))",
    "a.conj().repeat_interleave(torch.tensor([1, 2, 1], device=a.device), 0)",
]


def test_a_conjugation_is_kept_or_the_call_is_refused():
    lines = f"""
        import json
        torch.manual_seed(0)
        shapes = dict(v=(3,), a=(3, 3), t=(2, 3, 3))
        on_cpu = dict((name, torch.randn(shapes[name], dtype=torch.cfloat)) for name in shapes)
        on_npu = dict((name, on_cpu[name].npu()) for name in shapes)
        for expression in {RIGHT + REFUSED}:
            try:
                actual = eval(expression, globals(), on_npu).cpu()
            except RuntimeError as error:
                print(json.dumps(str(error)))
            else:
                torch.testing.assert_close(actual, eval(expression, globals(), on_cpu))
                print(json.dumps("right"))
    """
    outcomes = map(json.loads, output_of_lines(lines, TASK_QUEUE_ENABLE="0").splitlines())
    for expression, outcome in zip(RIGHT + REFUSED, outcomes, strict=True):
        expected = "right" if expression in RIGHT else "has dtype ACL_COMPLEX64"
        assert expected in outcome, expression


def test_rotary_embedding_uses_its_matrix():
    lines = """
        import torch_npu
        torch.manual_seed(0)
        x, (cos, sin) = torch.randn(2, 5, 3, 16), torch.rand(2, 1, 5, 1, 16)
        halves = torch.tensor([[0.0, 1], [-1, 0]]).kron(torch.eye(4))
        matrix = torch.block_diag(halves, halves)
        inputs = x.npu(), cos.npu(), sin.npu()
        for mode in "half", "interleave":
            actual = torch_npu.npu_rotary_mul(*inputs, mode, matrix.bfloat16().npu())
            torch.testing.assert_close(actual.cpu(), x * cos + x @ matrix * sin)
        turned = torch.cat([-x[..., 8:], x[..., :8]], -1)
        torch.testing.assert_close(torch_npu.npu_rotary_mul(*inputs).cpu(), x * cos + turned * sin)
    """
    output_of_lines(lines)


def test_causal_attention_never_attends_to_padding():
    lines = """
        import torch_npu
        torch.manual_seed(0)
        x = torch.randn(2, 2, 8, 16)
        triangle = torch.ones(2048, 2048, dtype=torch.bool).triu(1)
        padded = triangle.clone()
        padded[:, 1:4] = True
        small = padded[:8, :8].repeat(2, 1, 1, 1)

        def attend(mask, mode):
            options = dict(atten_mask=mask.npu(), scale=0.25, sparse_mode=mode)
            return torch_npu.npu_fusion_attention(*[x.npu()] * 3, 2, "BNSD", **options)[0].cpu()

        reference = torch.nn.functional.scaled_dot_product_attention
        torch.testing.assert_close(attend(triangle, 2), reference(x, x, x, is_causal=True))
        torch.testing.assert_close(attend(small, 1), reference(x, x, x, ~small))
        for mask in small, padded:
            try:
                attend(mask, 2)
            except RuntimeError as error:
                print(error)
    """
    printed = output_of_lines(lines, TASK_QUEUE_ENABLE="0")
    assert "attenMaskOptional has shape [2, 1, 8, 8]" in printed
    assert "attenMaskOptional is not the triangle" in printed
