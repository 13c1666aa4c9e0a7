"""Our side: each kernel as a user writes it. A function records its block, which runs once, and returns it."""

from typing import Any

import ixview as ix


def rusanov(a: ix.Array, b: ix.Array, nx: ix.Array, ny: ix.Array) -> ix.Array:
    def side(q: ix.Array) -> tuple[ix.Array, ix.Array, ix.Array]:
        volume, mx, my = 1 / q[:, 0], q[:, 1], q[:, 2]
        pressure = 0.4 * (q[:, 3] - 0.5 * (mx * mx + my * my) * volume)
        velocity = (mx * nx + my * ny) * volume
        return pressure, velocity, abs(velocity) + ix.sqrt(1.4 * pressure * volume)

    (pa, va, sa), (pb, vb, sb) = side(a), side(b)
    speed = ix.maximum(sa, sb)
    carried = [a[:, k] * (va + speed) + b[:, k] * (vb - speed) for k in range(4)]
    parts = [carried[0], carried[1] + (pa + pb) * nx, carried[2] + (pa + pb) * ny, carried[3] + (pa * va + pb * vb)]
    return 0.5 * ix.stack(parts, axis=-1)


def flux(m: Any) -> Any:
    with ix.fused() as step:
        through = rusanov(ix.view(m.state, m.left), ix.view(m.state, m.right), m.nx, m.ny)
        ix.view(m.residual, m.left)[...] -= through
        ix.view(m.residual, m.right)[...] += through
    return step


def particles(m: Any) -> Any:
    with ix.fused() as step:
        m.x[...] += m.u * m.dt
        m.y[...] += m.v * m.dt
        i, j = m.x.astype("int32"), m.y.astype("int32")
        a, b = m.x - i, m.y - j
        m.charge[i, j] += (1 - a) * (1 - b)
        m.charge[i, j + 1] += (1 - a) * b
        m.charge[i + 1, j] += a * (1 - b)
        m.charge[i + 1, j + 1] += a * b
    return step


def pairs(m: Any) -> Any:
    with ix.fused() as step:
        apart = ix.view(m.position, m.first) - ix.view(m.position, m.second)
        squared = (apart * apart).sum(axis=-1)
        inverse = 1 / squared
        sixth = inverse * inverse * inverse
        force = ix.where(squared < m.cutoff_squared, 48 * sixth * (sixth - 0.5) * inverse, 0.0)[:, None] * apart
        ix.view(m.force, m.first)[...] += force
        ix.view(m.force, m.second)[...] -= force
    return step


def hexahedra(m: Any) -> Any:
    with ix.fused() as step:
        ix.view(m.y, m.corners)[...] += (m.matrices * ix.view(m.x, m.corners)[:, None, :]).sum(axis=-1)
    return step


def gradients(m: Any) -> Any:
    energy, next_squared = (ix.empty((), dtype="float64", device=m.squared.device) for _ in range(2))
    with ix.fused() as step:
        local = ix.view(m.p, m.corners)
        product = (m.matrices * local[:, None, :]).sum(axis=-1)
        ix.view(m.q, m.corners)[...] += product
        ix.sum(local * product, out=energy)

        alpha = m.squared / energy
        m.u[...] += alpha * m.p
        m.r[...] -= alpha * m.q
        m.q[...] = 0.0
        ix.sum(m.r * m.r, out=next_squared)

        m.p[...] = m.r + next_squared / m.squared * m.p
        ix.sum(m.r * m.r, out=m.squared)  # a copy of next_squared would be a fourth kernel
    return step
