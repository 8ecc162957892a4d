"""Convolutional networks, on the device and on the CPU."""

from sourced import output_of_lines


def test_a_residual_network_trains_and_classifies_as_on_the_cpu():
    lines = """
        from torch import nn

        def unit(inputs, outputs, *window, **options):
            convolution = nn.Conv2d(inputs, outputs, *window, bias=False, **options)
            return nn.Sequential(convolution, nn.BatchNorm2d(outputs))

        def trained(device):
            torch.manual_seed(0)
            stem = nn.Sequential(unit(3, 16, 7, 2, 3), nn.ReLU(True), nn.MaxPool2d(3, 2, 1))
            body = nn.Sequential(unit(16, 24, 3, 2, 1), nn.SiLU(), unit(24, 24, 3, 1, 1, groups=24))
            shortcut = unit(16, 24, 1, 2)
            head = nn.Sequential(nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(24, 5))
            parts = nn.ModuleList([stem, body, shortcut, head]).to(device)
            images, labels = torch.randn(6, 3, 33, 32).to(device), torch.randint(5, (6,)).to(device)

            def scores():
                x = stem(images)
                return head(body(x) + shortcut(x))

            optimiser = torch.optim.SGD(parts.parameters(), 0.1)
            for _ in range(5):
                optimiser.zero_grad()
                nn.functional.cross_entropy(scores(), labels).backward()
                optimiser.step()
            parts.eval()
            return [each.cpu() for each in (scores(), *parts.state_dict().values())]

        torch.testing.assert_close(trained("npu"), trained("cpu"), rtol=1e-4, atol=1e-4)
    """
    output_of_lines(lines)


def test_the_compatible_mode_has_the_exact_gelu_and_real_indices():
    lines = """
        def results(device):
            torch.manual_seed(0)
            x = torch.randn(2, 3, 6, 6).to(device).requires_grad_()
            functions = torch.nn.functional
            values, indices = functions.max_pool2d(functions.gelu(x), 2, return_indices=True)
            values.sum().backward()
            return values.cpu(), indices.cpu().long(), x.grad.cpu()

        torch.testing.assert_close(results("npu"), results("cpu"))
    """
    output_of_lines(lines, TORCH_NPU_USE_COMPATIBLE_IMPL="1")
