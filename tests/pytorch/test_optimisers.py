"""Optimisers, the scaling of losses and the Foreach functions, on the device and on the CPU."""

from sourced import output_of_lines


def test_each_optimiser_follows_the_cpu():
    lines = """
        def trained(device, kind, options):
            torch.manual_seed(0)
            parameters = [torch.randn(shape).to(device) for shape in [(), (5, 7), (70001,)]]
            optimiser = getattr(torch.optim, kind)(parameters, lr=0.01, **options)
            for _ in range(4):
                for each in parameters:
                    each.grad = torch.randn(each.shape).to(device)
                optimiser.step()
            return [each.cpu() for each in parameters]

        forms = [{"foreach": True}, {"foreach": False}, {"fused": True}]
        extras = [{}, {"amsgrad": True, "maximize": True}]
        runs = [("AdamW", form | extra) for form in forms for extra in extras]
        runs += [(kind, forms[0]) for kind in "Adam Adadelta Adamax NAdam RAdam RMSprop".split()]
        runs += [("SGD", {"foreach": True, "momentum": 0.9, "nesterov": True})]
        for run in runs:
            torch.testing.assert_close(trained("npu", *run), trained("cpu", *run), msg=str(run))
    """
    output_of_lines(lines)


def test_a_scaler_skips_an_overflow_and_grows_again():
    lines = """
        weight = torch.ones(3, device="npu", requires_grad=True)
        optimiser = torch.optim.SGD([weight], lr=0.5)
        scaler = torch.amp.GradScaler("npu", init_scale=1024, growth_interval=2)
        for factor in [1, torch.inf, 1, 1]:
            optimiser.zero_grad()
            scaler.scale((weight * factor).sum()).backward()
            scaler.step(optimiser)
            scaler.update()
            print(scaler.get_scale(), weight[0].item())
    """
    assert output_of_lines(lines) == "1024.0 0.5\n512.0 0.5\n512.0 0.0\n1024.0 -0.5\n"


def test_the_foreach_functions():
    lines = """
        def results(device):
            torch.manual_seed(0)
            a, b, c = ([(torch.rand(n) * 0.9 + 0.05).to(device) for n in (3, 70)] for _ in range(3))
            functions = "abs neg sign reciprocal sqrt exp expm1 log log2 log10 log1p sin cos tan"
            functions += " asin acos atan sinh cosh tanh sigmoid erf floor ceil round trunc frac"
            calls = [(name, a) for name in [*functions.split(), "norm"]]
            for name in "add sub mul div maximum minimum pow".split():
                calls += [(name, a, other) for other in (b, 0.5, [2, 0.25])]
            for name in "addcmul", "addcdiv":
                calls += [(name, a, b, c, weight) for weight in (0.5, torch.tensor([2, 0.25]))]
            calls += [("lerp", a, b, c), ("lerp", a, b, 0.3), ("pow", 3.0, a)]
            calls += [("copy_", b, a), ("zero_", c)]
            done = [getattr(torch, "_foreach_" + name)(*rest) for name, *rest in calls]
            return [[each.cpu() for each in members] for members in done]

        torch.testing.assert_close(results("npu"), results("cpu"))
    """
    output_of_lines(lines)
