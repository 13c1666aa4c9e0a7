"""The tables of whole kernels."""

import os
import sys

from ..gpu.libraries import Bench
from ..harness.timing import run_tables
from . import cpu, gpu
from .problems import chosen_cases


def on_a_gpu() -> None:
    if bench := Bench.if_possible():
        for case in chosen_cases():
            gpu.compare(bench.torch, case)


def on_the_cpu() -> None:
    for case in chosen_cases():
        cpu.compare(case)


os.environ.setdefault("IXVIEW_COMPILE", "always")
os.environ.setdefault("GOMP_SPINCOUNT", "5000")  # as runner.py sets it for the programs in C
run_tables({"gpu-kernels": on_a_gpu, "cpu-kernels": on_the_cpu}, sys.argv[1:])
