"""The blocked formats and the single-operator API, which the wheel takes on the 910 and 310P."""

import pytest
from sourced import output_of_lines


@pytest.mark.parametrize("chip", ["Ascend910B3", "Ascend910_9391", "Ascend910A", "Ascend310P3"])
def test_a_network_with_batch_norm_trains_with_the_defaults_of_the_wheel(chip):
    lines = """
        from torch import nn

        def trained(device):
            torch.manual_seed(0)
            model = nn.Sequential(
                *(nn.Conv2d(3, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2)),
                *(nn.Conv2d(8, 20, 3, groups=2), nn.BatchNorm2d(20), nn.ReLU()),
                *(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(20, 5)),
            ).to(device)
            images, labels = torch.randn(6, 3, 12, 12).to(device), torch.randint(5, (6,)).to(device)
            optimiser = torch.optim.SGD(model.parameters(), 0.1, momentum=0.9)
            for _ in range(4):
                optimiser.zero_grad()
                nn.functional.cross_entropy(model(images), labels).backward()
                optimiser.step()
            return [each.cpu() for each in (model.eval()(images), *model.parameters())]

        torch.testing.assert_close(trained("npu"), trained("cpu"), rtol=1e-4, atol=1e-4)
        print(torch.npu.is_jit_compile_false())
    """
    is_older = chip in ("Ascend910A", "Ascend310P3")
    assert output_of_lines(lines, FOOTHILL_SOC=chip).split()[-1] == str(not is_older)


def test_a_tensor_keeps_its_values_in_each_format():
    lines = """
        import torch_npu
        torch.npu.config.allow_internal_format = True
        formats = {29: (5, 33), 3: (2, 17, 3, 4), 4: (18, 5, 3, 3), 32: (2, 17, 2, 3, 4)}
        for format, shape in formats.items():
            x = torch.randn(shape).half()
            blocked = torch_npu.npu_format_cast(x.npu(), format)
            assert torch_npu.get_npu_format(blocked) == format
            assert torch_npu.get_storage_size(blocked) > x.numel()
            assert blocked.cpu().equal(x) and (blocked + blocked).cpu().equal(x + x)
        x, weight = torch.randn(3, 40), torch.randn(40, 24)
        product = x.npu() @ torch_npu.npu_format_cast(weight.npu(), 29)
        torch.testing.assert_close(product.cpu(), x @ weight)
    """
    output_of_lines(lines)


def test_a_strided_view_is_copied_to_another_device():
    lines = """
        x = torch.randn(6, 5, 4)
        for view in (lambda t: t[1:, ::2], lambda t: t.permute(2, 0, 1), lambda t: t[:, 2, 1:]):
            assert view(x.to("npu:0")).to("npu:1").cpu().equal(view(x))
    """
    output_of_lines(lines, FOOTHILL_CPU_DEVICES="2")
