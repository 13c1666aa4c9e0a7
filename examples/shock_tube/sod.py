"""Sod's shock tube on a mesh of triangles, checked against the exact solution and the laws of conservation.

python sod.py [picture.svg]
"""

import os
import sys
from pathlib import Path

import exact
import ixview as ix
import numpy as np
from euler import GAMMA, solve
from picture import draw
from triangles import Floats, Mesh, rectangle

HEIGHT, END = 0.075, 0.2
COLUMNS, ROWS = 160, 12


def at_rest(mesh: Mesh) -> Floats:
    left = [exact.RHO_LEFT, 0, 0, exact.P_LEFT / (GAMMA - 1)]
    right = [exact.RHO_RIGHT, 0, 0, exact.P_RIGHT / (GAMMA - 1)]
    return np.where(mesh.centre[:, :1] < exact.DIAPHRAGM, left, right)


def run(mesh: Mesh, device: str) -> tuple[Floats, Floats]:
    """The density in each cell, and the mean errors of the density, velocity and pressure."""
    initial = at_rest(mesh)
    u, lost = solve(mesh, initial, END, device)

    # The walls pass no mass or energy, and no wave has reached the ends, so those push as they did at first.
    imbalance = abs(mesh.area @ (u - initial) + lost).max()
    assert imbalance < 1e-13
    assert abs(lost[[0, 3]]).max() < 1e-13
    assert np.isclose(-lost[1], (exact.P_LEFT - exact.P_RIGHT) * HEIGHT * END, rtol=1e-5, atol=0)

    rho, mx, my, e = u.T
    found = np.stack([rho, mx / rho, (GAMMA - 1) * (e - (mx * mx + my * my) / (2 * rho))])
    errors = abs(found - exact.solution(mesh.centre[:, 0], END)) @ mesh.area / HEIGHT
    print(f"  mean errors: density {errors[0]:.4f}, velocity {errors[1]:.4f}, pressure {errors[2]:.4f}")
    print(f"  mass, momentum and energy are conserved to {imbalance:.0e}")
    return rho, errors


def check(device: str) -> str:
    """Solve on two meshes, and give the picture of the finer."""
    _, coarse_errors = run(rectangle(COLUMNS // 2, ROWS // 2, HEIGHT), device)
    mesh = rectangle(COLUMNS, ROWS, HEIGHT)
    density, errors = run(mesh, device)
    assert errors.max() < 0.03  # a first-order scheme smears each wave over several cells
    assert (coarse_errors / errors).min() > 2**0.5  # a smeared contact converges as the square root of the spacing
    title = f"Sod's shock tube at t = {END}, on {len(density):,} triangles in random order"
    return draw(mesh, density, exact.solution(np.linspace(0, 1, 901), END)[0], title)


if __name__ == "__main__":
    picture = check("cpu")
    if ix.device_count("cuda") or os.environ.get("IXVIEW_TEST_GPU") == "1":
        picture = check("cuda")
    else:
        print("Skipping the GPU: there is none.")
    if len(sys.argv) > 1:
        Path(sys.argv[1]).write_text(picture)
