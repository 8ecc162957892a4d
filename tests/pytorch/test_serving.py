"""What a model server calls through the wheel: experts, paged attention, ATB and graphs."""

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


def test_the_operations_of_atb():
    output = output_of_lines("""
        import torch_npu
        torch.manual_seed(0)
        rows, caches = torch.randn(2, 3, 2, 16).half(), torch.randn(2, 3, 128, 2, 16).half()
        key, value = (cache.npu() for cache in caches)
        slots = torch.tensor([130, -1, 0]).int()
        torch_npu._npu_reshape_and_cache(rows[0].npu(), rows[1].npu(), key, value, slots.npu())
        caches.flatten(1, 2)[:, [130, 0]] = rows[:, [0, 2]]
        assert key.cpu().equal(caches[0]) and value.cpu().equal(caches[1])

        query, table = torch.randn(1, 4, 16).half(), torch.tensor([[2, 1]]).int()
        out, lengths = torch.empty_like(query).npu(), torch.tensor([140]).int()
        torch_npu._npu_paged_attention(
            query.npu(), key, value, 2, 4, 0.25, table.npu(), lengths, out)
        used = caches[:, table[0]].flatten(1, 2)[:, :140]
        k, v = used.repeat_interleave(2, 2).transpose(1, 2).double()
        expected = (query[0, :, None].double() @ k.mT / 4).softmax(-1) @ v
        torch.testing.assert_close(out.cpu(), expected.transpose(0, 1).half())

        loaded = [torch.empty(12, 2, 16).half().npu() for _ in range(2)]
        torch_npu.atb.npu_paged_cache_load(
            key, value, table.npu(), lengths.npu() - 128, seq_starts=lengths.npu() - 7,
            key=loaded[0], value=loaded[1])
        assert torch.stack(loaded).cpu().equal(used[:, 128:])

        x, weight, total = torch.randn(8, 4).half(), torch.randn(8, 6).half(), torch.randn(4, 6)
        found = total.npu()
        torch_npu._npu_matmul_add_fp32(x.npu(), weight.npu(), found)
        torch.testing.assert_close(found.cpu(), total + x.float().T @ weight.float())

        heads, angles = torch.randn(2, 3, 2, 16).half(), torch.randn(9, 16).half()
        positions = torch.tensor([8, 0, 3])
        q, k = (each.flatten(1).npu() for each in heads)
        torch_npu._npu_rotary_embedding(positions.npu(), q, k, 16, angles.npu(), True)
        (a, b), (cos, sin) = heads.double().chunk(2, -1), angles[positions, None].chunk(2, -1)
        expected = torch.cat([a * cos - b * sin, b * cos + a * sin], -1).flatten(2).half()
        torch.testing.assert_close(torch.stack([q, k]).cpu(), expected)

        try:
            torch_npu._npu_reshape_and_cache(
                rows[0].npu(), rows[1].npu(), key, value, slots.npu()[:2])
            torch.npu.synchronize()
        except RuntimeError as error:
            print(error)
    """)
    assert "atb:ReshapeAndCache" in output and "has shape [3, 2, 16]" in output


def test_a_replay_waits_for_its_update():
    """As in vLLM, the replay is queued first, and a second stream then replaces its lengths."""
    output_of_lines("""
        import torch_npu
        query = torch.randn(1, 2, 16).half().npu()
        key, value = torch.randn(2, 2, 128, 32).half().npu()
        table = torch.tensor([[1, 0]]).int().npu()
        def attend(length, out):
            torch_npu.npu_fused_infer_attention_score.out(
                query, key, value, block_table=table, block_size=128, input_layout="TND",
                actual_seq_lengths=[1], actual_seq_lengths_kv=[length], num_heads=2,
                out=[out, unused])
            return out

        found, unused = torch.empty_like(query), torch.empty(1).half().npu()
        graph, side, event = torch.npu.NPUGraph(), torch.npu.Stream(), torch.npu.ExternalEvent()
        with torch.npu.graph(graph):
            stream = torch.npu.current_stream()
            event.wait(stream)
            event.reset(stream)
            torch.npu.graph_task_group_begin(stream)
            attend(1, found)
            group = torch.npu.graph_task_group_end(stream)
        for length in range(2, 256, 23):
            graph.replay()
            with torch.npu.stream(side):
                torch.npu.graph_task_update_begin(side, group)
                attend(length, found)
                torch.npu.graph_task_update_end(side)
                event.record(side)
            assert found.cpu().equal(attend(length, torch.empty_like(query)).cpu())
    """)
