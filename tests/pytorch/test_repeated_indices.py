"""Popular rows keep learning in FLOAT16 and BF16."""

from sourced import output_of_lines


def test_sums_into_one_row_do_not_stall():
    lines = """
        for dtype, count in (torch.bfloat16, 1000), (torch.float16, 5000):
            table = torch.zeros(3, 70, dtype=dtype, device="npu", requires_grad=True)
            ones = torch.ones(count, 70, dtype=dtype, device="npu")
            index = torch.ones(count, dtype=torch.int64, device="npu")
            elements = index[:, None].expand(ones.shape)

            def gradient(rows):
                return torch.autograd.grad(rows, table, ones)[0]

            results = {
                "index_add": table.index_add(0, index, ones),
                "index_add_": table.detach().clone().index_add_(0, index, ones / 2, alpha=2),
                "scatter_add": table.scatter_add(0, elements, ones),
                "index_put": table.index_put((index,), ones, accumulate=True),
                "gather": gradient(table.gather(0, elements)),
                "take_along_dim": gradient(table.take_along_dim(elements, 0)),
                "index_select": gradient(table.index_select(0, index)),
                "index": gradient(table[index]),
                "embedding": gradient(torch.nn.functional.embedding(index, table)),
                "repeat_interleave": gradient(
                    table.repeat_interleave(torch.tensor([0, count, 0], device="npu"), 0)
                ),
            }
            for name, result in results.items():
                assert result.cpu().tolist() == [[0] * 70, [count] * 70, [0] * 70], (name, dtype)
    """
    output_of_lines(lines)
