"""The exact solution of Sod's Riemann problem: a rarefaction to the left, then a contact and a shock to the right."""

import numpy as np
from euler import GAMMA
from triangles import Floats

DIAPHRAGM = 0.5
RHO_LEFT, P_LEFT = 1.0, 1.0
RHO_RIGHT, P_RIGHT = 0.125, 0.1

_SOUND_LEFT = float(np.sqrt(GAMMA * P_LEFT / RHO_LEFT))
_MU = (GAMMA - 1) / (GAMMA + 1)


def _velocity_behind_rarefaction(p: float) -> float:
    return float(2 * _SOUND_LEFT / (GAMMA - 1) * (1 - (p / P_LEFT) ** ((GAMMA - 1) / (2 * GAMMA))))


def _velocity_behind_shock(p: float) -> float:
    return float((p - P_RIGHT) * np.sqrt((1 - _MU) / (RHO_RIGHT * (p + _MU * P_RIGHT))))


def _pressure_at_contact() -> float:
    """The one at which both waves leave the same velocity, by bisection."""
    low, high = P_RIGHT, P_LEFT
    while low < (p := (low + high) / 2) < high:
        low, high = (p, high) if _velocity_behind_shock(p) < _velocity_behind_rarefaction(p) else (low, p)
    return p


def solution(x: Floats, time: float) -> Floats:
    """The density, velocity and pressure at each x, as three rows."""
    p = _pressure_at_contact()
    v = _velocity_behind_shock(p)
    rho = RHO_RIGHT * (p + _MU * P_RIGHT) / (P_RIGHT + _MU * p)
    shock = v * rho / (rho - RHO_RIGHT)

    speed = (x - DIAPHRAGM) / time
    fan = np.clip(2 / (GAMMA + 1) * (_SOUND_LEFT + speed), 0, v)  # the velocity, all the way up to the contact
    ratio = (1 - (GAMMA - 1) / 2 * fan / _SOUND_LEFT) ** (2 / (GAMMA - 1))
    expanded = np.stack([RHO_LEFT * ratio, fan, P_LEFT * ratio**GAMMA])
    shocked, at_rest = np.array([[rho, v, p], [RHO_RIGHT, 0, P_RIGHT]])[..., None]
    return np.where(speed < v, expanded, np.where(speed < shock, shocked, at_rest))
