"""Each library's fastest spelling of the jobs in against_gpu_libraries.py.

A statement takes `out` and the job's inputs, and returns a function that runs it once.
"""

import importlib
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import ixview as ix
import numpy as np
from harness import OURS, Contender

Statement = Callable[..., Callable[[], object]]


@dataclass
class Library:
    name: str
    upload: Callable[[Any], Any]
    download: Callable[[Any], Any]
    wait: Callable[[], object]
    statements: dict[str, Statement]

    def contender(self, job: str, out: Any, inputs: list[Any]) -> Contender:
        out = self.upload(out)
        statement, wait = self.statements[job](out, *map(self.upload, inputs)), self.wait

        def run() -> None:
            statement()
            wait()

        return Contender(self.name, run, lambda: self.download(out))


def ours() -> Library:
    def assign(out: ix.Array, source: Any) -> Callable[[], object]:
        return partial(out.__setitem__, ..., source)

    statements: dict[str, Statement] = {
        "gather": lambda out, x, index: assign(out, ix.view(x, index)),
        "scatter-add": lambda out, index, values: partial(ix.view(out, index).__iadd__, values),
        "fill": lambda out: assign(out, 1.5),
        "add": lambda out, a, b: assign(out, a + b),
        "add transposed": lambda out, a: assign(out, a + a.T),
        "messages": lambda out, dst, w, x, src: partial(ix.view(out, dst).__iadd__, w * ix.view(x, src)),
    }
    return Library(OURS, lambda host: ix.array(host).copy("cuda"), ix.Array.to_numpy, ix.sync, statements)


def pytorch(torch: Any) -> list[Library]:
    def messages(out: Any, dst: Any, w: Any, x: Any, src: Any) -> None:
        out.index_add_(0, dst, w * x[src])

    def library(name: str, statements: dict[str, Statement]) -> Library:
        wait = torch.cuda.current_stream().synchronize
        return Library(name, lambda host: torch.from_numpy(host).cuda(), lambda x: x.cpu().numpy(), wait, statements)

    if not torch.cuda.is_available():
        return []
    eager: dict[str, Statement] = {
        "gather": lambda out, x, index: partial(torch.index_select, x, 0, index, out=out),
        "scatter-add": lambda out, index, values: partial(out.index_add_, 0, index, values),
        "fill": lambda out: partial(out.fill_, 1.5),
        "add": lambda out, a, b: partial(torch.add, a, b, out=out),
        "add transposed": lambda out, a: partial(torch.add, a, a.T, out=out),
        "messages": lambda *arrays: partial(messages, *arrays),
    }
    compiled: dict[str, Statement] = {"messages": lambda *arrays: partial(torch.compile(messages), *arrays)}
    return [library("PyTorch", eager), library("torch.compile", compiled)]


def cupy(cp: Any) -> list[Library]:
    statements: dict[str, Statement] = {
        "gather": lambda out, x, index: partial(cp.take, x, index, 0, out),
        "scatter-add": lambda out, index, values: partial(cp.add.at, out, index, values),
        "fill": lambda out: partial(out.fill, 1.5),
        "add": lambda out, a, b: partial(cp.add, a, b, out),
        "add transposed": lambda out, a: partial(cp.add, a, a.T, out),
    }
    return [Library("CuPy", cp.asarray, cp.asnumpy, cp.cuda.get_current_stream().synchronize, statements)]


def jax(module: Any) -> list[Library]:
    """JAX has no `out=`: an array is a list of one, whose memory is donated to the result that replaces it."""

    def jitted(function: Callable[..., Any]) -> Statement:
        compiled = module.jit(function, donate_argnums=0, keep_unused=True)

        def statement(out: list[Any], *inputs: list[Any]) -> Callable[[], None]:
            arrays = [box[0] for box in inputs]

            def run() -> None:
                out[0] = compiled(out[0], *arrays).block_until_ready()

            return run

        return statement

    module.config.update("jax_enable_x64", True)
    if module.default_backend() != "gpu":
        return []
    statements = {
        "gather": jitted(lambda out, x, index: x[index]),
        "scatter-add": jitted(lambda out, index, values: out.at[index].add(values)),
        "fill": jitted(lambda out: module.numpy.full_like(out, 1.5)),
        "add": jitted(lambda out, a, b: a + b),
        "add transposed": jitted(lambda out, a: a + a.T),
    }
    return [Library("JAX", lambda host: [module.device_put(host)], lambda box: np.asarray(box[0]), int, statements)]


def installed_libraries() -> list[Library]:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or JAX takes most of the GPU for itself
    libraries = [ours()]
    for name, describe in (("torch", pytorch), ("cupy", cupy), ("jax", jax)):
        try:
            libraries += describe(importlib.import_module(name))
        except ImportError:
            print(f"Not comparing with {name}: it is not installed.", file=sys.stderr)
    return libraries
