"""A first-order finite-volume solver for Euler's equations of an ideal gas, in a box with reflecting walls."""

import ixview as ix
import numpy as np
from triangles import Floats, Mesh

GAMMA = 1.4
COURANT = 0.9
STEPS_BETWEEN_READS = 50


def euler(u: ix.Array, n: ix.Array) -> tuple[ix.Array, ix.Array]:
    """The flux of the state u through a face with the normal n, and its fastest wave's speed times the face's size."""
    (rho, mx, my, e), (nx, ny) = u.T, n.T
    p = (GAMMA - 1) * (e - (mx * mx + my * my) / (2 * rho))
    v = (mx * nx + my * ny) / rho
    flux = ix.stack([rho * v, mx * v + p * nx, my * v + p * ny, (e + p) * v])
    return flux, abs(v) + ix.sqrt(GAMMA * p / rho * (nx * nx + ny * ny))


def rusanov(a: ix.Array, b: ix.Array, n: ix.Array) -> tuple[ix.Array, ix.Array]:
    """The same two for a face with the states a and b on its sides."""
    (flux_a, speed_a), (flux_b, speed_b) = euler(a, n), euler(b, n)
    speed = ix.maximum(speed_a, speed_b)
    return (flux_a + flux_b + speed[:, None] * (a - b)) / 2, speed


def mirrored(u: ix.Array, n: ix.Array) -> ix.Array:
    """The state beyond a wall, whose momentum is reflected."""
    (rho, mx, my, e), (nx, ny) = u.T, n.T
    twice = 2 * (mx * nx + my * ny) / (nx * nx + ny * ny)
    return ix.stack([rho, mx - twice * nx, my - twice * ny, e])


def solve(mesh: Mesh, initial: Floats, end: float, device: str) -> tuple[Floats, Floats]:
    """Each cell's density, two momenta and energy at the time `end`, and how much of those has left by the walls."""

    def put(values: object) -> ix.Array:
        return ix.array(np.asarray(values)).copy(device)

    left, right, normal, area = put(mesh.left), put(mesh.right), put(mesh.normal), put(mesh.area)
    wall_cell, wall_normal = put(mesh.wall_cell), put(mesh.wall_normal)
    u, change, waves = put(initial), put(np.zeros_like(initial)), put(np.zeros_like(mesh.area))
    time, lost = put(0.0), put(np.zeros(4))

    with ix.fused() as step:
        flux, speed = rusanov(ix.view(u, left), ix.view(u, right), normal)
        change[left] -= flux
        change[right] += flux
        waves[left] += speed
        waves[right] += speed

        inside = ix.view(u, wall_cell)
        flux, speed = rusanov(inside, mirrored(inside, wall_normal), wall_normal)
        change[wall_cell] -= flux
        waves[wall_cell] += speed
        outflow = flux.sum(axis=0)

        dt = ix.minimum(2 * COURANT * (area / waves).min(), end - time)  # it never leaves the device
        u += dt * change / area[:, None]
        change[...] = 0
        waves[...] = 0
        lost += dt * outflow
        time += dt

    while time < end:  # a read waits for a GPU, so it is rare. The steps after the last have dt = 0.
        for _ in range(STEPS_BETWEEN_READS):
            step()
    print(f"{device}: {len(mesh.area)} triangles, {step.kernels} kernels for each step")
    return u.to_numpy(), lost.to_numpy()
