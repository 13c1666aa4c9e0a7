"""The tables that compare with PyTorch, CuPy and JAX, in one process, since those are slow to import."""

import sys
from functools import partial

from ..harness.timing import run_tables
from . import contention, statements, sweep
from .libraries import Bench

if bench := Bench.if_possible("cupy", "jax"):
    tables = {"gpu-statements": statements.run, "gpu-contention": contention.run, "gpu-sweep": sweep.run}
    run_tables({name: partial(run, bench) for name, run in tables.items()}, sys.argv[1:])
