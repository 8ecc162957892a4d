"""The tools with which scripts measure a card."""

import csv

from sourced import output_of_lines


def test_pytorchs_profiler_has_the_time_of_a_product():
    lines = """
        x = torch.randn(200, 800).npu()
        with torch.profiler.profile() as profile:
            (x @ x.T).sum().item()
        times = {event.name: event.device_time_total for event in profile.events()}
        assert times["aclnnMatmul"] > 0, times
        assert 0 <= torch.npu.utilization() <= 100
    """
    output_of_lines(lines)


def test_the_profiler_of_the_wheel_writes_its_tables(tmp_path):
    lines = f"""
        from torch_npu import profiler
        x = torch.randn(200, 800).npu()
        activities = [profiler.ProfilerActivity.CPU, profiler.ProfilerActivity.NPU]
        handler = profiler.tensorboard_trace_handler({str(tmp_path)!r})
        with profiler.profile(activities=activities, on_trace_ready=handler):
            (x @ x.T).sum().item()
    """
    output_of_lines(lines)

    def times(table, column):
        (path,) = tmp_path.rglob(table)
        rows = csv.DictReader(path.read_text().splitlines())
        return {row["Name"]: float(row[column]) for row in rows}

    assert times("kernel_details.csv", "Duration(us)")["aclnnMatmul"] > 0
    assert times("operator_details.csv", "Device Total Duration(us)")["aten::matmul"] > 0
