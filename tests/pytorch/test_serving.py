"""What a model server calls through the wheel: grouped matmul and paged attention."""

from sourced import output_of_lines


def test_experts_and_a_paged_cache():
    output_of_lines("""
        import torch_npu
        torch.manual_seed(0)
        sizes = torch.tensor([3, 0, 30, 1])
        experts = torch.arange(4).repeat_interleave(sizes)
        def grouped(x, weight, **options):
            options |= {"split_item": 2, "group_type": 0}
            return torch_npu.npu_grouped_matmul([x.npu()], [weight.npu()], **options)[0].cpu()
        def exact(x, weight):
            return (x.double()[:, None] @ weight.double()[experts])[:, 0]

        x, weight, bias = (torch.randn(shape).half() for shape in [(34, 32), (4, 32, 16), (4, 16)])
        y = grouped(x, weight, bias=[bias.npu()], group_list=sizes.cumsum(0).npu())
        torch.testing.assert_close(y, (exact(x, weight) + bias[experts]).half())

        x, weight = (x * 9).char(), (weight * 9).char()
        scale, per_token = bias.float(), torch.rand(34)
        y = grouped(x, weight, scale=[scale.npu()], per_token_scale=[per_token.npu()],
                    group_list=sizes.npu(), group_list_type=1, output_dtype=torch.float16)
        expected = exact(x, weight) * scale[experts] * per_token[:, None]
        torch.testing.assert_close(y, expected.half())

        query, (key, value) = torch.randn(2, 2, 1, 16).half(), torch.randn(2, 4, 2, 128, 16).half()
        table, lengths = torch.tensor([[3, 0], [2, -1]]).int(), [130, 5]
        out = torch_npu.npu_incre_flash_attention(
            query.npu(), key.npu(), value.npu(), num_heads=2, input_layout="BNSD", scale_value=0.25,
            actual_seq_lengths=lengths, block_table=table.npu(), block_size=128).cpu()
        for i, length in enumerate(lengths):
            k, v = (torch.cat([*cache[table[i]]], 1)[:, :length].double() for cache in (key, value))
            expected = (query[i].double() @ k.mT / 4).softmax(-1) @ v
            torch.testing.assert_close(out[i], expected.half())
    """)
