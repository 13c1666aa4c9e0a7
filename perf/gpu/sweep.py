"""x[index] += 1 on a GPU from 1e2 to 1e9 indices, against the fastest of PyTorch, CuPy and JAX."""

from ..harness.timing import measure, report
from .libraries import BINNED, POWER_LAW, RANDOM, RANGE, SORTED, Bench
from .scatter_add import ScatterAdd

PATTERNS = (RANDOM, POWER_LAW, BINNED, SORTED, RANGE)
BYTES_EACH = 64  # of device memory for each index: the index, two libraries' targets, and temporaries


def measure_point(bench: Bench, pattern: str, exponent: int) -> None:
    job = ScatterAdd.of_pattern(bench, pattern, 10**exponent)
    bench.torch.cuda.empty_cache()
    times = measure([job.ours(), *job.peers()])
    report(f"`+= 1`, {pattern}, at 1e{exponent}", times, 0.97, kind=pattern)


def run(bench: Bench) -> None:
    _, total = bench.torch.cuda.mem_get_info()
    for exponent in (k for k in range(2, 10) if BYTES_EACH * 10**k < 0.9 * total):
        for pattern in PATTERNS:
            measure_point(bench, pattern, exponent)
