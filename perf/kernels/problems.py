"""The kernels' data, made on the host, and the cases with their goals."""

import itertools
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from . import blocks

Fields = dict[str, Any]  # numbers and arrays, in the order of a struct's members


@dataclass
class Problem:
    fields: Fields  # of its struct in problems.h
    outputs: tuple[str, ...]
    for_gpu: Callable[[], Fields] = dict  # what the peers in kernels.cu prepare or keep for themselves


def flux(shuffle_cells: bool = False, shuffle_faces: bool = False) -> Problem:
    """The inner faces of a grid of 2,000 by 1,000 cells, listed by their left cell."""
    rng, width, cells = np.random.default_rng(1), 2000, 2_000_000
    cell = np.arange(cells, dtype=np.int32)
    inner = np.stack([cell % width < width - 1, cell < cells - width], axis=1)
    left, right = cell.repeat(2)[inner.ravel()], np.stack([cell + 1, cell + width], axis=1)[inner]
    if shuffle_cells:
        number = rng.permutation(cell)
        left, right = number[left], number[right]
    if shuffle_faces:
        order = rng.permutation(len(left))
        left, right = left[order], right[order]
    angle = rng.uniform(0, 2 * np.pi, len(left))
    nx, ny = np.cos(angle), np.sin(angle)

    def by_cell() -> Fields:
        own = np.concatenate([left, right])
        order = np.sort(own.astype(np.int64) << 32 | np.arange(len(own))) & 0xFFFFFFFF
        sides = {"other": (right, left), "nx": (nx, -nx), "ny": (ny, -ny)}
        return {"starts": starts_of(own, cells)} | {name: np.concatenate(two)[order] for name, two in sides.items()}

    fields: Fields = {"faces": len(left), "cells": cells, "left": left, "right": right, "nx": nx, "ny": ny}
    fields |= {"state": rng.random((cells, 4)) + np.array([1, -0.5, -0.5, 2.5]), "residual": np.zeros((cells, 4))}
    return Problem(fields, ("residual",), by_cell)


def starts_of(index: Any, extent: int) -> Any:
    return np.concatenate([[0], np.bincount(index, minlength=extent).cumsum()]).astype(np.int32)


def particles(side: int) -> Problem:
    """They are in no order, and none can leave the grid in 100,000 steps."""
    rng, count = np.random.default_rng(1), 10_000_000
    fields: Fields = {"count": count, "width": side + 1, "dt": 1e-5}
    fields |= {name: rng.uniform(-0.4, 0.4, count) for name in "uv"}
    fields |= {name: rng.uniform(0.5, side - 0.5, count) for name in "xy"}
    fields |= {"charge": np.zeros((side + 1, side + 1))}
    return Problem(fields, ("x", "y", "charge"), lambda: {"corners": np.zeros((side, side, 4))})


def pairs() -> Problem:
    """A shaken cubic lattice. An inner particle has 56 neighbours, and is the first in half of those pairs."""
    rng, side, spacing = np.random.default_rng(1), 64, 1.1
    sites = np.indices((side,) * 3, dtype=np.int8).reshape(3, -1).T
    near = [step for step in itertools.product(range(-2, 3), repeat=3) if step > (0, 0, 0) and np.dot(step, step) <= 5]
    reached = sites[:, None] + np.array(near, dtype=np.int8)
    first, which = np.nonzero(((reached >= 0) & (reached < side)).all(axis=-1))
    second = first + (np.array(near) @ [side * side, side, 1])[which]
    position = np.ascontiguousarray(spacing * sites + rng.uniform(-0.1, 0.1, sites.shape))
    fields: Fields = {"count": len(first), "particles": len(sites), "cutoff_squared": 2.5**2}
    fields |= {"first": first.astype(np.int32), "second": second.astype(np.int32)}
    fields |= {"starts": starts_of(first, len(sites)), "position": position, "force": np.zeros(position.shape)}
    return Problem(fields, ("force",))


def hexahedra() -> Problem:
    rng, side = np.random.default_rng(1), 80
    node = np.arange((side + 1) ** 3, dtype=np.int32).reshape((side + 1,) * 3)
    shifted = [node[i : i + side, j : j + side, k : k + side] for i, j, k in itertools.product((0, 1), repeat=3)]
    corners = np.stack(shifted, axis=-1).reshape(-1, 8)
    fields: Fields = {"count": len(corners), "nodes": node.size, "corners": corners}
    fields |= {"matrices": rng.random((len(corners), 8, 8)), "x": rng.random(node.size), "y": np.zeros(node.size)}
    return Problem(fields, ("y",))


def gradients(side: int) -> Problem:
    """Diffusion on a square of right triangles, each with its own conductivity. The boundary is held at zero."""
    rng, node = np.random.default_rng(1), np.arange(side * side, dtype=np.int32).reshape(side, side)
    a, b, c, d = node[:-1, :-1], node[:-1, 1:], node[1:, :-1], node[1:, 1:]
    corners = np.stack([a, b, c, d, c, b], axis=-1).reshape(-1, 3)
    free = np.pad(np.ones((side - 2, side - 2)), 1).ravel()
    stiffness = np.array([[1, -0.5, -0.5], [-0.5, 0.5, 0], [-0.5, 0, 0.5]])
    kept = free[corners]
    matrices = (kept * rng.uniform(1, 2, (len(corners), 1)))[:, :, None] * kept[:, None, :] * stiffness
    r = free * rng.uniform(-1, 1, node.size)
    fields: Fields = {"triangles": len(corners), "nodes": node.size, "corners": corners, "matrices": matrices}
    fields |= {"u": np.zeros_like(r), "r": r, "p": r.copy(), "q": np.zeros_like(r), "squared": np.array((r * r).sum())}

    def for_gpu() -> Fields:
        return {"energy": np.zeros(()), "previous": np.zeros(()), "by_entry": matrices.reshape(-1, 9).T.copy()}

    return Problem(fields, ("u", "r", "p", "q", "squared"), for_gpu)


@dataclass
class Case:
    kernel: str  # the name of its block and of its peers
    title: str
    make: Callable[[], Problem]
    gpu_goal: float

    @property
    def record(self) -> Any:
        return getattr(blocks, self.kernel)


CASES = [
    Case("flux", "Euler flux, 4e6 faces, cells in order", flux, 2.2),
    Case("flux", "Euler flux, 4e6 faces, cells shuffled", partial(flux, True), 1.8),
    Case("flux", "Euler flux, 4e6 faces, cells and faces shuffled", partial(flux, True, True), 1.2),
    Case("particles", "Move and deposit 1e7 particles, 64² cells", partial(particles, 64), 2.5),
    Case("particles", "Move and deposit 1e7 particles, 512² cells", partial(particles, 512), 1.2),
    Case("pairs", "Pair forces, 7e6 pairs", pairs, 1.3),
    Case("hexahedra", "Matrix-free product, 512,000 hexahedra", hexahedra, 1.1),
    Case("gradients", "Step of conjugate gradients, 66,049 nodes", partial(gradients, 257), 1),
    Case("gradients", "Step of conjugate gradients, 1,050,625 nodes", partial(gradients, 1025), 1),
]


def chosen_cases() -> list[Case]:
    """Those whose kernel or title has one of the texts that PERF_KERNEL lists, with commas between."""
    wanted = os.environ.get("PERF_KERNEL", "").split(",")
    cases = [case for case in CASES if any(text in f"{case.kernel} {case.title}" for text in wanted)]
    if not cases:
        raise ValueError(f"PERF_KERNEL matches none of: {'; '.join(f'{c.kernel} {c.title}' for c in CASES)}")
    return cases
