"""The wheel's allocator and its graphs."""

import pytest
from sourced import output_of_lines


@pytest.mark.parametrize("expandable", [False, True])
def test_running_out_of_memory_and_recovering(expandable):
    lines = f"""
        MIB = 2**20
        assert torch.npu.mem_get_info() == (256 * MIB, 256 * MIB)
        assert torch.npu.get_device_properties(0).total_memory == 256 * MIB
        parts = [torch.full((15 * MIB,), i, dtype=torch.float32, device="npu") for i in range(3)]
        assert 180 * MIB <= torch.npu.memory_allocated() < 181 * MIB
        assert {{part["is_expandable"] for part in torch.npu.memory_snapshot()}} == {{{expandable}}}
        try:
            torch.empty(100 * MIB, dtype=torch.uint8, device="npu")
        except torch.OutOfMemoryError as error:
            print(error)
        assert torch.npu.memory_stats()["num_ooms"] == 1
        del parts[:2]
        large = torch.ones(35 * MIB, device="npu")
        assert large.sum().item() == 35 * MIB and parts[0].min().item() == 2
        assert torch.npu.max_memory_allocated() >= 200 * MIB
        del large, parts
        torch.npu.empty_cache()
        assert torch.npu.memory_reserved() == 0 and torch.npu.mem_get_info()[0] == 256 * MIB
    """
    settings = {"PYTORCH_NPU_ALLOC_CONF": f"expandable_segments:{expandable}"}
    assert "256.00 MiB total" in output_of_lines(lines, FOOTHILL_MEMORY="256M", **settings)


@pytest.mark.parametrize("mode", ["0", "1"])
def test_a_graph_replays_a_model(mode):
    lines = """
        model = torch.nn.Sequential(torch.nn.Linear(8, 32), torch.nn.LayerNorm(32), torch.nn.ReLU())
        model.npu().requires_grad_(False)
        x, calls = torch.zeros(4, 8, device="npu"), torch.zeros((), device="npu")
        graph, side = torch.npu.NPUGraph(), torch.npu.Stream()
        with torch.npu.graph(graph):
            assert torch.npu.is_current_stream_capturing()
            side.wait_stream(torch.npu.current_stream())
            with torch.npu.stream(side):
                calls += 1
            y = model(x).softmax(-1) * 2
            torch.npu.current_stream().wait_stream(side)
        assert calls.item() == 0
        for _ in range(3):
            x.copy_(torch.randn(4, 8))
            graph.replay()
            assert (y.cpu() == (model(x).softmax(-1) * 2).cpu()).all()
        assert calls.item() == 3
        graph.reset()
        try:
            with torch.npu.graph(torch.npu.NPUGraph()):
                calls.item()
        except RuntimeError as error:
            print(error)
    """
    assert "is being captured" in output_of_lines(lines, TASK_QUEUE_ENABLE=mode)
