"""Graphs so small that the calls take longer than the work: a fresh statement, ixview.torch, and a PyG model."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import ixview as ix

from ..harness.timing import OURS, Contender, Timing, installed, measure, report, run_tables, time_checked

if not installed("torch_geometric"):
    sys.exit()

import ixview.torch as ixt
import torch
from ixview.torch import pyg
from torch import Tensor

from .training import MODELS, STOCK, Problem, Trainer

PEER = "PyTorch"
CALLS = 100
WARM_UP_STEPS = 50  # in which the CPU compiles its plans
ROWS, WIDTH, EDGES = 2000, 16, 1000
CORA_NODES, CORA_EDGES, CORA_FEATURES, CORA_CLASSES = 2708, 10556, 1433, 7


def wait(device: str) -> None:
    if device == "cuda":
        torch.cuda.current_stream().synchronize()


def time_calls(calls: dict[str, Callable[[], Tensor]], device: str) -> dict[str, Timing]:
    """The microseconds of one call, in a run of several and one wait. Each must give what the peer does."""

    def run(call: Callable[[], Tensor]) -> None:
        for _ in range(CALLS):
            call()
        wait(device)

    if not torch.allclose(calls[OURS](), calls[PEER](), atol=1e-4):
        raise RuntimeError(f"the result of {OURS} is wrong")
    times = measure([Contender(name, partial(run, call), lambda: True) for name, call in calls.items()])
    return {name: Timing(time.microseconds / CALLS, time.spread) for name, time in times.items()}


def statement(device: str) -> None:
    x, w = torch.rand(2, EDGES, device=device).unbind()
    src, dst = torch.randint(EDGES, (2, EDGES), device=device).unbind()

    def by_brackets(out: ix.Array, w: ix.Array, x: ix.Array) -> Tensor:
        out[dst] += w * x[src]
        return ours

    def by_views() -> Tensor:
        ix.view(ours, dst)[...] += ix.view(x, src) * w
        return ours

    def by_torch() -> Tensor:
        return theirs.index_add_(0, dst, w * x.index_select(0, src))

    ours, theirs = torch.zeros_like(x), torch.zeros_like(x)
    spellings: dict[str, Callable[[], Tensor]] = {
        "brackets": partial(by_brackets, ix.array(ours), ix.array(w), ix.array(x)),
        "`ix.view`": by_views,
    }
    for how, call in spellings.items():
        ours.zero_()
        theirs.zero_()
        report(f"`out[dst] += w * x[src]` by {how}, 1,000 edges", time_calls({OURS: call, PEER: by_torch}, device), 2)


def operations(device: str) -> None:
    x, w = torch.rand(ROWS, WIDTH, device=device), torch.rand(ROWS, device=device)
    src, dst = torch.randint(ROWS, (2, ROWS), device=device).unbind()
    trained, column, gradient = x.clone().requires_grad_(), w[:, None], torch.rand_like(x)
    spellings: dict[str, tuple[Callable[[Tensor], Tensor], Callable[[Tensor], Tensor]]] = {
        "gather": (lambda x: ixt.gather(x, src), lambda x: x.index_select(0, src)),
        "scatter": (lambda x: ixt.scatter(x, dst, ROWS), lambda x: x.new_zeros(ROWS, WIDTH).index_add_(0, dst, x)),
        "propagate": (
            lambda x: ixt.propagate(x, src, dst, w),
            lambda x: x.new_zeros(ROWS, WIDTH).index_add_(0, dst, column * x.index_select(0, src)),
        ),
    }

    def both_ways(function: Callable[[Tensor], Tensor]) -> Any:
        return torch.autograd.grad(function(trained), trained, gradient)[0]

    for name, (ours, theirs) in spellings.items():
        times = time_calls({OURS: partial(ours, x), PEER: partial(theirs, x)}, device)
        report(f"`ixt.{name}`, 2,000 rows", times, 1 / 1.5)
        times = time_calls({OURS: partial(both_ways, ours), PEER: partial(both_ways, theirs)}, device)
        report(f"`ixt.{name}`, 2,000 rows, with backward", times, 1 / 1.5)


def time_steps(name: str, step: Callable[[], None]) -> dict[str, Timing]:
    for _ in range(WARM_UP_STEPS):
        step()
    return time_checked([Contender(name, step, bool)])


def training(name: str, device: str) -> None:
    edges = torch.randint(CORA_NODES, (2, CORA_EDGES), device=device)
    features = torch.randn(CORA_NODES, CORA_FEATURES, device=device)
    problem = Problem(features, torch.randint(CORA_CLASSES, (CORA_NODES,), device=device), {})
    trainer = Trainer(MODELS[name](CORA_FEATURES, WIDTH, 2, CORA_CLASSES).to(device), problem)
    step, expected = partial(trainer.step, edges), trainer.gradients(edges)
    times = time_steps(STOCK, step)
    pyg.enable()  # which is for the whole process, so we cannot take turns with the peer
    try:
        for _ in range(2):  # with new edges, and with prepared ones
            trainer.require(OURS, edges, expected)
        times |= time_steps(OURS, step)
    finally:
        pyg.disable()
    report(f"A training step of {name}, at Cora's size", times, 1)


def table(device: str) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        print("Skipping gpu-small-graphs: PyTorch has no GPU.", file=sys.stderr)
        return
    torch.set_num_threads(ix.threads())
    torch.manual_seed(0)
    statement(device)
    operations(device)
    for name in MODELS:
        training(name, device)


if __name__ == "__main__":
    run_tables({"gpu-small-graphs": partial(table, "cuda"), "cpu-small-graphs": partial(table, "cpu")}, sys.argv[1:])
