"""nn.LSTM and nn.GRU, against PyTorch's in double precision."""

from types import SimpleNamespace

import torch
from torch.nn.utils import rnn

from calls import TABLE, Call, Out, Rng, assert_same, call
from composed import case, differentiated, near, random_cases, widened
from test_refusals import INVALID, refused

GATES = {"LSTM": 4, "GRU": 3}
SAVED = {"LSTM": "ijfohct", "GRU": "rznmh"}


def draw(rng, dtype, kind):
    own = SimpleNamespace(kind=kind, layers=rng.randint(1, 3), sides=rng.randint(1, 2))
    steps, batch, size, width = (
        rng.randint(1, 6),
        rng.randint(1, 4),
        rng.randint(1, 9),
        rng.randint(1, 20),
    )
    own.has_biases, own.is_packed = rng.random() < 0.7, rng.random() < 0.3
    own.is_batch_first = not own.is_packed and rng.random() < 0.5
    own.lengths = [
        steps,
        *sorted(
            (rng.randint(1, steps) if own.is_packed else steps for _ in range(batch - 1)),
            reverse=True,
        ),
    ]
    own.sizes = (torch.tensor(own.lengths) > torch.arange(steps)[:, None]).sum(1)
    own.x = rng.values((steps, batch, size), dtype, 1)
    own.states = [
        rng.values((own.layers * own.sides, batch, width), dtype, 1) for _ in range(GATES[kind] - 2)
    ]
    wide, own.parameters = GATES[kind] * width, []
    for number in range(own.layers * own.sides):
        shapes = [
            (wide, size if number < own.sides else own.sides * width),
            (wide, width),
            (wide,),
            (wide,),
        ]
        own.parameters += [
            rng.values(shape, dtype, 0.3) for shape in shapes[: 2 + 2 * own.has_biases]
        ]
    return own


def reference(own, x, *rest):
    count = len(own.states)
    packed = rnn.pack_padded_sequence(x, own.lengths)
    hx = rest[:count] if count == 2 else rest[0]
    options = own.has_biases, own.layers, 0.0, False, own.sides == 2
    y, *states = getattr(torch, own.kind.lower())(
        packed.data, packed.batch_sizes, hx, rest[count:], *options
    )
    return rnn.pad_packed_sequence(rnn.PackedSequence(y, packed.batch_sizes))[0], *states


def cell(kind, a, b, h, c):
    """What a time step saves, by letter, from the products of the input and of the hidden state."""
    if kind == "LSTM":
        i, f, j, o = (a + b).chunk(4, 1)
        i, f, j, o = i.sigmoid(), f.sigmoid(), j.tanh(), o.sigmoid()
        return {"i": i, "f": f, "j": j, "o": o, "c": (c := f * c + i * j), "h": o * c.tanh()}
    (r, z, _), n, m = (a + b).sigmoid().chunk(3, 1), a.chunk(3, 1)[2], b.chunk(3, 1)[2]
    return {
        "r": r,
        "z": z,
        "n": (n := (n + r * m).tanh()),
        "m": m,
        "c": c,
        "h": (1 - z) * n + z * h,
    }


def saved_of(own):
    """For each letter, a tensor for each direction of each layer."""
    saved, x, each = (
        {letter: [] for letter in SAVED[own.kind]},
        widened(own.x),
        2 + 2 * own.has_biases,
    )
    for number in range(own.layers * own.sides):
        weights = [*map(widened, own.parameters[number * each :][:each]), 0, 0]
        h, c, steps = widened(own.states[0][number]), widened(own.states[-1][number]), {}
        for time in list(range(len(x)))[:: -1 if number % own.sides else 1]:
            step = steps[time] = cell(
                own.kind, x[time] @ weights[0].T + weights[2], h @ weights[1].T + weights[3], h, c
            )
            is_active = torch.arange(len(h))[:, None] < own.sizes[time]
            step["h"], step["c"] = h, c = (
                step["h"].where(is_active, h),
                step["c"].where(is_active, c),
            )
            step["t"] = c.tanh()
        for letter, tensors in saved.items():
            tensors.append(torch.stack([steps[time][letter] for time in range(len(x))]))
        if (number + 1) % own.sides == 0:
            is_active = torch.arange(len(h))[:, None] < own.sizes[:, None, None]
            x = torch.cat(saved["h"][-own.sides :], 2) * is_active
    return saved


def laid_out(own, series):
    return (
        series.flatten(0, 1)
        if own.is_packed
        else series.transpose(0, 1)
        if own.is_batch_first
        else series
    )


def arguments_of(name, own, outputs, **given):
    given |= {"input": laid_out(own, own.x), "params": tuple(own.parameters)}
    given["hxOptional"] = tuple(own.states) if own.kind == "LSTM" else own.states[0]
    given |= {
        "batchSizesOptional": own.sizes if own.is_packed else None,
        "hasBiases": own.has_biases,
    }
    given |= {
        "numLayers": own.layers,
        "dropout": 0.0,
        "train": True,
        "bidirectional": own.sides == 2,
    }
    given["batchFirst"] = own.is_batch_first
    return [given.get(each) for each in TABLE[name]["parameters"][: -len(outputs)]] + outputs


def forward(rng, dtype, kind):
    own = draw(rng, dtype, kind)
    y, *states = reference(own, *map(widened, (own.x, *own.states, *own.parameters)))
    results, saved = [laid_out(own, y), *states], saved_of(own).values()
    outputs = [Out.like(each, dtype) for each in results]
    outputs += [tuple(Out.like(each, dtype) for each in tensors) for tensors in saved]
    results += [each for tensors in saved for each in tensors]
    return arguments_of(kind, own, outputs), [near(each, dtype) for each in results]


def backward(rng, dtype, kind, name):
    own = draw(rng, dtype, kind)
    inputs = own.x, *own.states, *own.parameters
    given = [rng.values(each.shape, dtype, 1) for each in reference(own, *map(widened, inputs))]
    _, (dx, *others) = differentiated(lambda *each: reference(own, *each), given, *inputs)
    names = {"t": "tanhc", "m": "hn"}
    saved = {
        names.get(key, key): tuple(x.to(dtype) for x in each) for key, each in saved_of(own).items()
    }
    saved |= dict(
        zip(
            ("dyOptional", "dhOptional", "dcOptional"),
            [laid_out(own, given[0]), *given[1:]],
            strict=False,
        )
    )
    outputs = [
        *map(Out.like, (laid_out(own, own.x), *own.states)),
        tuple(map(Out.like, own.parameters)),
    ]
    expected = [near(each, dtype, 8) for each in (laid_out(own, dx), *others)]
    return arguments_of(name, own, outputs, **saved), expected


@case("LSTM")
def lstm(rng, dtype):
    return forward(rng, dtype, "LSTM")


@case("GRU")
def gru(rng, dtype):
    return forward(rng, dtype, "GRU")


@case("LstmBackward")
def lstm_gradient(rng, dtype):
    return backward(rng, dtype, "LSTM", "LstmBackward")


@case("GRUBackward")
def gru_gradient(rng, dtype):
    return backward(rng, dtype, "GRU", "GRUBackward")


test_random_cases = random_cases(__name__)


def test_inference_saves_nothing_and_starts_from_zeros(every_configuration):
    rng = Rng()
    own = draw(rng, torch.float32, "GRU")
    own.states[0].zero_()
    y, h = reference(own, *map(widened, (own.x, *own.states, *own.parameters)))
    y = laid_out(own, y)
    arguments = arguments_of(
        "GRU", own, [Out.like(y, own.x.dtype), Out.like(h, own.x.dtype), *[None] * 5]
    )
    arguments[2], arguments[7] = None, False
    for result, exact in zip(call(rng, "GRU", *arguments), (y, h), strict=True):
        assert_same(result, *near(exact, own.x.dtype), signed_zeros=False)


def test_dropout_between_layers_is_refused_and_not_ignored(every_configuration):
    drawn = (gru(Rng(seed), torch.float32)[0] for seed in range(100))
    arguments = next(each for each in drawn if each[5] > 1)
    arguments[6] = 0.5
    with refused(INVALID, "dropout is 0.5", "a gap in Foothill"):
        Call(Rng(), "GRU", *arguments).run()
