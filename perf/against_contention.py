"""Prepared indices, contention and ordered sums on a GPU. Each time is a call and the wait for it.

Arguments, if any, name the groups of jobs to run.
"""

import sys
from functools import partial

import ixview as ix
from harness import OURS, Contender, measure, report
from scatter_add import Bench, Job

SMALL, LARGE = 5_000_000, 100_000_000
PREPARED, PREPARING, UNIFORM = "ixview, prepared", "preparing", "uniform random indices"
SIZES = {SMALL: "5e6", LARGE: "1e8"}


def time(contenders: list[Contender], count: int = SMALL) -> dict[str, float]:
    return measure(contenders, True, 101 if count == SMALL else 15, settle=count == SMALL)


def as_ours(times: dict[str, float], name: str) -> dict[str, float]:
    """One of our contenders and the peers."""
    return {OURS: times[name]} | {k: v for k, v in times.items() if k not in (OURS, PREPARED, PREPARING)}


def random(bench: Bench) -> None:
    goals = {
        (SMALL, False): (3.5, 0.95),
        (SMALL, True): (1.7, 0.95),
        (LARGE, False): (5.5, 2),
        (LARGE, True): (1.7, 1.8),
    }
    for (count, has_values), (prepared_goal, plain_goal) in goals.items():
        index, extent = bench.pattern("unique", count)
        job = Job(bench, index, extent, bench.values(count) if has_values else None)
        prepare = partial(ix.prepare, index, extent)
        found = prepare()
        is_right = found.is_unique and not found.is_sorted and found.nbytes <= 16 * count
        del found
        preparing = [] if has_values else [Contender(PREPARING, prepare, partial(bool, is_right))]
        times = time([job.ours(), job.ours(PREPARED, prepared=True), *preparing, *job.peers()], count)
        name = f"random {SIZES[count]} += {'values' if has_values else 1}"
        report(bench.device, name, 0, as_ours(times, OURS), plain_goal)
        report(bench.device, f"{name}, prepared", 0, as_ours(times, PREPARED), prepared_goal)
        if preparing:
            own = {OURS: times[PREPARING], "our update, not prepared": times[OURS]}
            report(bench.device, f"preparing {SIZES[count]} random indices", 0, own, 3, goal="time")


def bins(bench: Bench) -> None:
    for count, size in SIZES.items():
        job = Job(bench, *bench.pattern("binned", count))
        report(bench.device, f"{size} into 1,000 bins", 8 * count, time([job.ours(), *job.peers()], count), 7)


def hot(bench: Bench) -> None:
    for count, size in SIZES.items():
        jobs = [Job(bench, *bench.pattern(pattern, count)) for pattern in ("hot", "random")]
        times = time([jobs[0].ours(), jobs[1].ours(UNIFORM)], count)
        report(bench.device, f"half of {size} on one slot", 0, times, 2, goal="time")


def ordered(bench: Bench) -> None:
    job = Job(bench, bench.torch.randperm(SMALL, device="cuda") // 10, SMALL // 10, bench.values(SMALL))
    ours = [job.ours(ordered=True), job.ours(PREPARED, prepared=True, ordered=True)]
    times = time([*ours, job.pytorch(deterministic=True)])
    report(bench.device, "ordered 5e6, 10 repeats each", 0, as_ours(times, OURS), 3)
    report(bench.device, "ordered 5e6, 10 repeats each, prepared", 0, as_ours(times, PREPARED), 10)


def messages(bench: Bench) -> None:
    torch, edges, nodes, columns = bench.torch, 1_166_243, 169_343, 128
    dst, src, w = bench.below(nodes, edges), bench.below(nodes, edges), bench.values(edges).float()
    x = bench.values(nodes * columns).float().view(nodes, columns)
    out, by_row = torch.zeros_like(x), torch.argsort(dst * nodes + src)
    starts = torch.searchsorted(dst[by_row], torch.arange(nodes + 1, device="cuda"))
    matrix = torch.sparse_csr_tensor(starts.int(), src[by_row].int(), w[by_row], (nodes, nodes), check_invariants=False)
    view, terms = ix.view(out, ix.prepare(dst, nodes)), ix.array(w[:, None]) * ix.view(x, src)

    def run_ours() -> None:
        view.__iadd__(terms)
        ix.sync()

    def run_sparse() -> None:
        torch.addmm(out, matrix, x, out=out)
        wait()

    def is_right() -> bool:
        return not out.index_add_(0, dst, w[:, None] * x[src], alpha=-1).any().item()

    wait = torch.cuda.current_stream().synchronize
    times = time([Contender(OURS, run_ours, is_right), Contender("cuSPARSE CSR", run_sparse, is_right)])
    report(bench.device, "out[dst] += w * x[src], dst prepared", 0, times, 0.8)


def main(names: list[str]) -> None:
    groups = {group.__name__: group for group in (random, bins, hot, ordered, messages)}
    bench = Bench.if_possible("the rows for prepared indices and contention")
    for name in names or groups:
        if bench:
            groups[name](bench)


if __name__ == "__main__":
    main(sys.argv[1:])
