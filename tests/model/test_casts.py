"""Every cast, on edge values and around the points where its rounding or its range changes."""

import ml_dtypes
import numpy as np
import pytest

from . import dtypes as dt
from . import nodes
from .runner import Program, run
from .statement import Evaluation

PAIRS = [
    (source, target)
    for source, a in dt.TYPES.items()
    for target, b in dt.TYPES.items()
    if dt.kind(a) != dt.COMPLEX or dt.kind(b) in (dt.LOGICAL, dt.COMPLEX)
]


def turning_points(target):
    """The ends of an integer's range. For a float, ties, which a cast that rounds twice gets wrong nearby."""
    if dt.kind(target) < dt.FLOAT:
        low, high = (0, 1) if target == dt.BOOL else (np.iinfo(target).min, np.iinfo(target).max)
        return np.array([low - 1, low, high, high + 1], np.longdouble)
    info = ml_dtypes.finfo(dt.part(target))
    eps, least = np.longdouble(float(info.eps)), np.longdouble(float(info.smallest_subnormal))
    exponents = np.array([info.minexp, 0, 11, 14, 24, 30, 40, 54, 62, 63, info.maxexp - 1])
    ties = np.ldexp(np.array([1 + eps / 2, 1 + 3 * eps / 2, 2 - eps / 2])[:, None], exponents)
    ties = np.append(ties, [least / 2, 3 * least / 2, 5 * least / 2])
    return np.append(ties, -ties)


def inputs(source, target):
    if source in dt.HALVES or source.itemsize == 1:
        return np.arange(256**source.itemsize, dtype=f"u{source.itemsize}").view(source)
    points = turning_points(target)
    if dt.kind(source) == dt.INTEGER:
        info = np.iinfo(source)
        near = [int(point) + step for point in points[abs(points) <= 2.0**64] for step in (-1, 0, 1)]
        near = np.array([n for n in near if info.min <= n <= info.max], source)
    else:
        points = points.astype(dt.part(source))
        near = np.concatenate([np.nextafter(points, -np.inf), points, np.nextafter(points, np.inf)])
        near = dt.pair(near, near[::-1]) if dt.kind(source) == dt.COMPLEX else near
    return np.concatenate([dt.edges(source), near])


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_cast_rounds_once_and_faults_on_what_does_not_fit(queue, source, target):
    program, source, target = Program(), dt.TYPES[source], dt.TYPES[target]
    run(queue, program, Evaluation("copy", nodes.cast(program.array(inputs(source, target)), target)))
