"""PyTorch's times for the functions of kernels.cu, forward and backward."""
import statistics
import time
from typing import Any, Callable

import torch

BONDS = 1 << 22
PAIRS = torch.stack([torch.arange(BONDS), (torch.arange(BONDS) + 1) % BONDS]).cuda()


def elementwise(x: Any, a: Any) -> Any:
    return a * x * x + x.sqrt()


def bonds(x: Any, a: Any) -> Any:
    at, springs = x[:3 * BONDS].view(-1, 3), x[3 * BONDS:].view(-1, 2)
    stretch = (at[PAIRS[0]] - at[PAIRS[1]]).norm(dim=1) - springs[:, 1]
    return (springs[:, 0] / 2 * stretch * stretch).sum()


def all_pairs(x: Any, a: Any) -> Any:
    apart = x.view(-1, 1, 3) - x.view(1, -1, 3)
    return ((apart * apart).sum(2) + a).rsqrt().sum(1)


def recurrence(x: Any, a: Any) -> Any:
    for _ in range(256):
        x = x + 0.01 * a * x.sin()
    return x


def matmul(x: Any, a: Any) -> Any:
    factors = x.view(2, 1024, 1024)
    return factors[0] @ factors[1]


def show(name: str, function: Callable[[Any, Any], Any], count: int) -> None:
    x = torch.rand(count, device="cuda", requires_grad=True)
    a = torch.tensor(0.5, device="cuda", requires_grad=name == "scalar")
    seed, times = torch.ones_like(function(x, a)), []
    for _ in range(7):
        torch.cuda.synchronize()
        start = time.perf_counter()
        function(x, a).backward(seed)
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    print(name, statistics.median(times))


show("elementwise", elementwise, 1 << 26)
show("scalar", elementwise, 1 << 26)
show("bonds", bonds, 5 * BONDS)
show("all_pairs", all_pairs, 3 << 15)
show("recurrence", recurrence, 1 << 21)
show("tiled_matmul", matmul, 2 << 20)
