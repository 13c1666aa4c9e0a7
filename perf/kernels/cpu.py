"""The kernels on one thread and on two, against the loops of loops.c."""

from functools import partial

import ixview as ix

from ..harness.timing import OURS, Contender, report
from .placed import ATOMIC, PRIVATE, SERIAL, on_cpu, peers
from .problems import Case

LOOP = "serial loop"
OPENMP = {"OpenMP, atomic": ATOMIC, "OpenMP, private copies": PRIVATE}


def compare(case: Case) -> None:
    placed = on_cpu(case)
    step, loop = placed.record(), partial(peers("loops")[case.kernel], placed.struct)
    serial = Contender(LOOP, partial(loop, SERIAL), lambda: True)  # the others are checked against it

    ix.set_threads(1)
    times = placed.time([placed.checked(OURS, step, ix.sync), serial])
    report(f"{case.title}, 1 thread", times, 0.9, peer=LOOP)

    ix.set_threads(2)
    parallel = [placed.checked(name, partial(loop, sharing), placed.wait) for name, sharing in OPENMP.items()]
    openmp = placed.fastest(parallel, rounds=1)
    times = placed.time([placed.checked(OURS, step, ix.sync), serial, openmp])
    report(f"{case.title}, 2 threads", times, 1.5, peer=LOOP)
    report(f"{case.title}, 2 threads", times, 0, peer=openmp.name)
