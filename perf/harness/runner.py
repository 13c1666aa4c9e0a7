"""Runs the programs that measure, and gathers their rows in one file.

Each takes the names of tables as its arguments and prints rows. Those in Python and Julia spend much of their time
importing and compiling, so they all start together, and each then says READY and waits for a line on its input.
Nothing is timed until all have said so, and from then on only one program runs at a time.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import TextIO

ROOT = Path(__file__).parents[2]
READY = "ready"
DESCRIBE = """import ixview as ix
print(ix.threads(), ix.device_name('cuda:0') if ix.device_count('cuda') else '', sep='\\n')"""


@dataclass
class Program:
    command: list[str]
    tables: list[str]
    starts_early: bool = False


def programs(build: Path, checkout: Path) -> list[Program]:
    """In the order of running. The sweep needs most of the GPU's memory, so it follows all that start early."""

    def python(module: str, *tables: str, options: tuple[str, ...] = ()) -> Program:
        return Program([sys.executable, "-m", f"perf.{module}", *options], list(tables), starts_early=True)

    def julia(script: str, *tables: str) -> Program:
        command = [os.environ.get("JULIA", "julia"), "--startup-file=no", f"--project={checkout}/bindings/julia"]
        return Program([*command, f"perf/bindings/{script}.jl"], list(tables), starts_early=True)

    def compiled(name: str, *tables: str) -> list[Program]:
        return [Program([str(build / "perf" / "bin" / name)], [table]) for table in tables]

    return [
        *compiled("gpu", "gpu-increment", "gpu-modes", "gpu-small-calls", "gpu-functors", "gpu-state"),
        *compiled("gpu", "gpu-filters", "gpu-strings"),
        python("gpu.messages", "gpu-messages"),
        *(python("gpu.propagate", table) for table in ("gpu-propagate", "gpu-propagate-large", "gpu-deterministic")),
        *(python("gpu.segments", table) for table in ("gpu-softmax", "gpu-scatter-max", "gpu-scatter-mean")),
        python("gpu.experts", "gpu-experts"),
        python("gpu.hard_indices", "gpu-zipf"),
        python("gpu.update_types", "gpu-update-types"),
        python("bindings.calls", "gpu-python", "cpu-python"),
        python("bindings.small_graphs", "gpu-small-graphs", "cpu-small-graphs"),
        python("bindings.subexpressions", "gpu-subexpressions", "cpu-subexpressions"),
        *(python("bindings.training", "gpu-training", options=(f"--model={name}",)) for name in ("GCN", "SAGE", "GAT")),
        python("bindings.training", "cpu-training"),
        julia("calls", "gpu-julia", "cpu-julia"),
        julia("kernels", "gpu-julia-kernels", "cpu-julia-kernels"),
        julia("poisson", "gpu-poisson", "cpu-poisson"),
        python("kernels", "gpu-kernels"),
        python("kernels.overheads", "gpu-fused-overheads", "cpu-fused-overheads"),
        python("gpu.hard_indices", "gpu-billion"),
        python("gpu", "gpu-statements", "gpu-contention", "gpu-sweep"),
        python("cpu.against_numpy", "cpu-numpy"),
        python("bindings.algorithms", "gpu-algorithms", "cpu-algorithms"),
        python("cpu.tables", "cpu-arrow"),
        python("cpu.cliffs", "cpu-cliffs"),
        python("kernels", "cpu-kernels"),
        *compiled("gpu", "gpu-sorts", "gpu-repeats"),
        *compiled("rust", "gpu-rust", "gpu-particles", "cpu-rust", "cpu-particles"),
        *compiled("cpu", "cpu-increment", "cpu-functors", "cpu-repeats", "cpu-planning"),
    ]


def environment(build: Path, library: Path, checkout: Path) -> dict[str, str]:
    def ahead(name: str, folder: Path) -> dict[str, str]:
        return {name: os.pathsep.join(filter(None, (str(folder), os.environ.get(name))))}

    defaults = {
        "NVCC": shutil.which("nvcc") or "",
        "IXVIEW_CACHE_DIR": str(build / "kernels"),
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",  # or JAX takes most of the GPU for itself
    }
    paths = {"IXVIEW_LIBRARY": str(library), "PERF_BIN": str(build / "perf" / "bin")}
    paths |= {"PERF_FROM_C": str(build / "perf" / "bin" / "libfrom_c.so")}
    paths |= ahead("LD_LIBRARY_PATH", library.parent) | ahead("PYTHONPATH", checkout / "bindings" / "python" / "src")
    return defaults | dict(os.environ) | paths | {"PERF_TAKE_TURNS": "1"}


def hardware(env: dict[str, str]) -> dict[str, str]:
    """What to call "cpu" and, if there is one, "gpu"."""
    threads, gpu = subprocess.check_output([sys.executable, "-c", DESCRIBE], env=env, text=True).split("\n")[:2]
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cpu = f"{threads} logical cores of {model[1] if model else platform.machine()}"
    cpu += ", in a trial of one round that is not fit to quote" if float(env.get("PERF_SECONDS", 1)) == 0 else ""
    return {"cpu": cpu} | ({"gpu": f"{gpu}, hosted by {cpu}"} if gpu else {})


def matches(table: str, part: str) -> bool:
    """A name without its device stands for the tables of both."""
    return fnmatch(table, part) or table[4:] == part


def choose(candidates: list[Program], parts: list[str], devices: dict[str, str]) -> list[Program]:
    known = dict.fromkeys(table for program in candidates for table in program.tables)
    for part in parts:
        if not any(matches(table, part) for table in known):
            raise SystemExit(f"{part} matches no table. They are: {' '.join(known)}")
    if "gpu" not in devices:
        print("Skipping the GPU's tables: there is no GPU.", file=sys.stderr)
    wanted = {table for table in known if table[:3] in devices and any(matches(table, part) for part in parts or ["*"])}
    chosen = []
    for program in candidates:
        tables = [table for table in program.tables if table in wanted]
        if tables and shutil.which(program.command[0]):
            chosen.append(Program(program.command, tables, program.starts_early))
        elif tables:
            print(f"Skipping {' '.join(tables)}: there is no {program.command[0]}.", file=sys.stderr)
    return chosen


def start(program: Program, env: dict[str, str]) -> "subprocess.Popen[str]":
    # OpenMP's idle threads would spin for milliseconds, into our turn. This is about as long as ours spin.
    env = env if program.starts_early else {"GOMP_SPINCOUNT": "5000"} | env
    command, pipe = [*program.command, *program.tables], subprocess.PIPE
    return subprocess.Popen(command, cwd=ROOT, env=env, stdin=pipe, stdout=pipe, encoding="utf-8")


def gather(process: "subprocess.Popen[str]", program: Program, devices: dict[str, str], output: TextIO) -> None:
    assert process.stdin
    assert process.stdout
    with suppress(BrokenPipeError):
        os.write(process.stdin.fileno(), b"\n")
    for line in process.stdout:
        if line.startswith('{"'):
            record = json.loads(line)
            record |= {} if "failed" in record else {"hardware": devices[record["table"][:3]]}
            print(json.dumps(record), file=output, flush=True)
        else:
            sys.stderr.write(line)
    if process.wait():
        for table in program.tables:
            print(json.dumps({"failed": table}), file=output, flush=True)


def measure(parts: list[str], build: Path, other_checkout: Path | None, path: Path) -> None:
    checkout = other_checkout.resolve() if other_checkout else ROOT
    library = (checkout / "build" if other_checkout else build) / "libixview.so"
    env = environment(build, library, checkout)
    devices, began = hardware(env), time.monotonic()
    chosen = choose(programs(build, checkout), parts, devices)
    with ExitStack() as stack, path.open("w") as output:

        def launch(program: Program) -> "subprocess.Popen[str]":
            process = stack.enter_context(start(program, env))
            stack.callback(process.kill)  # if we are interrupted, the rest must not take that for their turn
            return process

        early = {k: launch(program) for k, program in enumerate(chosen) if program.starts_early}
        for process in early.values():
            while process.stdout and (line := process.stdout.readline()) and line.strip() != READY:
                sys.stderr.write(line)
        for k, program in enumerate(chosen):
            print(f"{time.monotonic() - began:4.0f} s  {' '.join(program.tables)}", file=sys.stderr)
            gather(early.get(k) or launch(program), program, devices, output)
    print(f"{time.monotonic() - began:4.0f} s  done", file=sys.stderr)
