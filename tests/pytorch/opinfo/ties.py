"""Among equal elements, a sort that is not stable or a top-k may return the index of any."""

import torch

# The place of `dim` among each OpInfo's arguments.
SELECTIONS = {"sort": 1, "msort": 1, "argsort": 1, "topk": 2, "kthvalue": 2}


def differ_only_in_ties(case, results, expected):
    """Whether the values are the CPU's, and the indices are distinct places that hold them."""
    if case.name not in SELECTIONS or case.kwargs.get("stable") or case.variant == "backward":
        return False
    if results[-1].dtype != torch.long:
        return False
    x, place = torch.atleast_1d(case.args[0]), SELECTIONS[case.name]
    dim = case.args[place] if len(case.args) > place else case.kwargs.get("dim", -1)
    ours, theirs = (
        side[-1] if side[-1].dim() == x.dim() else side[-1].unsqueeze(dim)
        for side in (results, expected)
    )
    if ((ours < 0) | (ours >= x.shape[dim])).any() or (ours.sort(dim)[0].diff(dim=dim) == 0).any():
        return False
    pairs = [(x.gather(dim, ours), x.gather(dim, theirs))]
    pairs += zip(results[:-1], expected[:-1], strict=True)
    return all(torch.allclose(one, other, 0, 0, equal_nan=True) for one, other in pairs)
