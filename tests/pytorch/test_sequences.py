"""Recurrent layers, signals and losses over time, on the device and on the CPU."""

import pytest
from sourced import output_of_lines

RECURRENT = """
    from torch import nn

    def results(make, shape, device):
        torch.manual_seed(0)
        layer, x = make().to(device), torch.randn(shape).to(device).requires_grad_()
        y = layer(x)[0]
        (y * torch.randn(y.shape).to(device)).sum().backward()
        with torch.no_grad():
            inferred = layer.eval()(x)[0]
        return [each.cpu() for each in (y, inferred, x.grad, *(p.grad for p in layer.parameters()))]

    for make, shape in [
        (lambda: nn.LSTM(6, 8, 2, bidirectional=True), (5, 3, 6)),
        (lambda: nn.GRU(6, 8, 2, batch_first=True), (3, 5, 6)),
        (lambda: nn.LSTMCell(6, 8), (3, 6)),
    ]:
        found, expected = results(make, shape, "npu"), results(make, shape, "cpu")
        torch.testing.assert_close(found, expected, rtol=1e-4, atol=1e-4)
"""


def test_recurrent_layers_and_their_gradients():
    output_of_lines(RECURRENT)


def test_a_signal_comes_back_from_its_spectrogram():
    lines = """
        x, window = torch.randn(2, 800), torch.hann_window(64)
        on_device = torch.hann_window(64, dtype=torch.float32, device="npu")
        found = torch.stft(x.npu(), 64, 16, window=on_device, return_complex=True)
        expected = torch.stft(x, 64, 16, window=window, return_complex=True)
        torch.testing.assert_close(found.cpu(), expected, rtol=1e-4, atol=1e-4)
        again = torch.istft(found, 64, 16, window=on_device)
        torch.testing.assert_close(again.cpu(), x, rtol=1e-4, atol=1e-4)
    """
    output_of_lines(lines)


@pytest.mark.parametrize("chip", ["Ascend910B3", "Ascend910A"])
def test_ctc_with_a_blank_that_is_not_the_first_class(chip):
    lines = """
        def results(device):
            torch.manual_seed(0)
            x = torch.randn(12, 2, 5).log_softmax(2).to(device).requires_grad_()
            targets = torch.randint(4, (2, 3)).to(device)
            loss = torch.nn.functional.ctc_loss(x, targets, (12, 10), (3, 2), blank=4)
            loss.backward()
            return loss.cpu(), x.grad.cpu()

        torch.testing.assert_close(results("npu"), results("cpu"), rtol=1e-4, atol=1e-4)
    """
    output_of_lines(lines, FOOTHILL_SOC=chip)
