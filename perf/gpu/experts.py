"""The combine step of a mixture of experts, forward and backward, against torch.compile."""

import sys
from functools import partial
from importlib import import_module
from typing import Any

from ..harness.timing import OURS, report, run_tables
from .events import Job, checked, time_on_gpu, with_gradients
from .libraries import COMPILED, Bench

TOKENS, EXPERTS, CHOSEN, WIDTH = 16_384, 64, 8, 2048
PREPARING = "ixview, preparing"


def by_gather(rows: Any, gates: Any, slots: Any) -> Any:
    """`slots` has the row of each token's each choice."""
    return (gates[:, None] * rows.index_select(0, slots)).view(TOKENS, CHOSEN, WIDTH).sum(1)


def by_scatter(rows: Any, gates: Any, choices: Any) -> Any:
    """`choices` is the inverse of `slots`. The sum is in f32, as the others' are."""
    terms = gates.index_select(0, choices)[:, None].float() * rows
    return terms.new_zeros(TOKENS, WIDTH).index_add_(0, choices // CHOSEN, terms).to(rows.dtype)


def run(torch: Any) -> None:
    ixt, count = import_module("ixview.torch"), TOKENS * CHOSEN
    choices = torch.rand(TOKENS, EXPERTS, device="cuda").topk(CHOSEN).indices.flatten().argsort(stable=True)
    slots, tokens = choices.argsort(), ixt.prepare(torch.arange(count, device="cuda") // CHOSEN, TOKENS)
    draw = partial(torch.randn, dtype=torch.bfloat16, device="cuda")
    rows, gates, grad = draw(count, WIDTH, requires_grad=True), draw(count, requires_grad=True), draw(TOKENS, WIDTH)
    job = partial(with_gradients, torch, inputs=[rows, gates], grad=grad)
    expected = job(lambda: by_gather(rows.float(), gates.float(), slots))()

    def is_right(results: tuple[Any, ...]) -> bool:
        pairs = zip(results, expected, strict=True)
        return all((got - want).abs().max() < 0.01 * want.abs().max() for got, want in pairs)

    forwards: dict[str, Job] = {
        OURS: partial(ixt.propagate, rows, slots, tokens, gates, extent=TOKENS),
        PREPARING: lambda: ixt.propagate(rows, ixt.prepare(slots, count), tokens, gates, extent=TOKENS),
        f"{COMPILED}, gathering": partial(torch.compile(by_gather, dynamic=False), rows, gates, slots),
        f"{COMPILED}, scattering": partial(torch.compile(by_scatter, dynamic=False), rows, gates, choices),
    }
    contenders = checked({name: job(forward) for name, forward in forwards.items()}, is_right)
    torch.cuda.empty_cache()
    times = time_on_gpu(torch, contenders)
    report("Combine and its gradients, the routing as a plain index", times, 0.95)
    report("Combine and its gradients, preparing the routing", times, 0, PREPARING)


if __name__ == "__main__" and (bench := Bench.if_possible()):
    run_tables({"gpu-experts": partial(run, bench.torch)}, sys.argv[1:])
