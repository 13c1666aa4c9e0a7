"""An irregular mesh of triangles on a rectangle, with its cells and faces in random order."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


@dataclass
class Mesh:
    """A normal is as long as its face. It points from the left cell to the right one, or out through a wall."""

    corners: Floats  # (cells, 3, 2), anticlockwise
    area: Floats
    left: Indices
    right: Indices
    normal: Floats
    wall_cell: Indices
    wall_normal: Floats

    @property
    def centre(self) -> Floats:
        return np.asarray(self.corners.mean(axis=1))


def _points(columns: int, rows: int, height: float, rng: np.random.Generator) -> Floats:
    """A grid whose points are moved at random, except off the walls or off the middle, where the diaphragm is."""
    i, j = np.mgrid[: columns + 1, : rows + 1]
    is_free = np.stack([i % (columns // 2) != 0, j % rows != 0], axis=-1)
    grid = np.stack([i, j], axis=-1) + is_free * rng.uniform(-0.24, 0.24, is_free.shape)
    return np.asarray(grid * [1 / columns, height / rows]).reshape(-1, 2)


def _triangles(columns: int, rows: int, rng: np.random.Generator) -> Indices:
    """Each square of the grid is cut along a diagonal that is chosen at random."""
    number = np.arange((columns + 1) * (rows + 1)).reshape(columns + 1, rows + 1)
    squares = np.stack([number[:-1, :-1], number[1:, :-1], number[1:, 1:], number[:-1, 1:]], axis=-1).reshape(-1, 4)
    squares = np.where(rng.random((len(squares), 1)) < 0.5, squares, np.roll(squares, 1, axis=1))
    return rng.permutation(np.concatenate([squares[:, [0, 1, 2]], squares[:, [2, 3, 0]]]))


def rectangle(columns: int, rows: int, height: float) -> Mesh:
    """The rectangle of width 1, as twice `columns` times `rows` triangles. `columns` is even."""
    rng = np.random.default_rng(0)
    points, triangles = _points(columns, rows, height, rng), _triangles(columns, rows, rng)
    start, end = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()  # side k belongs to cell k // 3
    normal = (points[end] - points[start])[:, ::-1] * [1, -1]

    # Two sides that join the same points are one face, and a side that is left over is a wall.
    key = np.minimum(start, end) * len(points) + np.maximum(start, end)
    order = np.argsort(key, kind="stable")
    pairs = rng.permutation(np.flatnonzero(np.diff(key[order]) == 0))
    first, second = order[pairs], order[pairs + 1]
    walls = np.setdiff1d(order, np.concatenate([first, second]))

    area = (points[start] * normal).reshape(-1, 6).sum(axis=1) / 2  # by the divergence theorem
    return Mesh(points[triangles], area, first // 3, second // 3, normal[first], walls // 3, normal[walls])
