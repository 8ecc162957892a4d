"""Ordinary PyTorch on device="npu": which hour of the day has the most visits?"""

import torch

VISITS = 1_000_000

torch.manual_seed(0)
days = torch.randint(0, 365, (VISITS,)) + torch.normal(20.5 / 24, 0.1, (VISITS,))
times = days.to("npu")  # in days since the start of the year

hours = (torch.frac(times) * 24).long()
ones = torch.empty(VISITS, device="npu").fill_(1)
visits = torch.empty(24, device="npu").fill_(0).put_(hours, ones, accumulate=True)

print(f"On {torch.accelerator.current_accelerator()}, each hour's share of the visits:")
print(visits / VISITS)
print(f"The busiest hour starts at {visits.argmax().item()}:00.")
