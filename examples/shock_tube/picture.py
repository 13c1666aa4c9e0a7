"""Drawing the mesh and the density as an SVG."""

from collections.abc import Iterable

import numpy as np
from triangles import Floats, Mesh

WIDTH, MARGIN, PLOT_HEIGHT = 900, 40, 170
SHADES = 36
PALETTE = np.array([[253, 231, 160], [110, 195, 170], [45, 125, 185], [35, 45, 120]])  # from thin gas to dense


def _colour(fraction: float) -> str:
    stops = np.linspace(0, 1, len(PALETTE))
    return "#" + "".join(f"{round(np.interp(fraction, stops, channel)):02x}" for channel in PALETTE.T)


def _text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "black") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def _path(pieces: Iterable[str], style: str) -> str:
    return f'<path {style} d="{"".join(pieces)}"/>'


def _cells(mesh: Mesh, density: Floats, top: float) -> list[str]:
    """One path for each shade, in whole tenths of a pixel, which keeps the file small."""
    corners = np.rint(10 * (mesh.corners * WIDTH + [MARGIN, top])).astype(int)
    outlines = np.array(["M{} {}l{} {} {} {}z".format(*each[0], *np.diff(each, axis=0).ravel()) for each in corners])
    shade = np.rint((density - density.min()) / np.ptp(density) * SHADES)
    paths = [_path(outlines[shade == k], f'fill="{_colour(k / SHADES)}"') for k in np.unique(shade)]
    return ['<g transform="scale(0.1)" stroke="white" stroke-opacity="0.5" stroke-width="3">', *paths, "</g>"]


def _profile(x: Floats, density: Floats, exact: Floats, top: float) -> list[str]:
    """A dot for each cell, and a line through the exact densities, which are evenly spaced."""
    bottom, right = top + PLOT_HEIGHT, MARGIN + WIDTH

    def places(xs: Floats, ys: Floats) -> list[str]:
        return [f"{MARGIN + WIDTH * a:.1f} {bottom - PLOT_HEIGHT * b:.1f}" for a, b in zip(xs, ys, strict=True)]

    dots = (f"M{place}h0" for place in places(x, density))
    line = "M" + " ".join(places(np.linspace(0, 1, len(exact)), exact))
    return [
        _path([f"M{MARGIN} {top:.0f}V{bottom:.0f}H{right}"], 'fill="none" stroke="#888"'),
        _path(dots, 'stroke="#0b62c4" stroke-width="2.5" stroke-linecap="round"'),
        _path([line], 'fill="none" stroke="#c4590b" stroke-width="1.5"'),
        *(_text(MARGIN + WIDTH * tick, bottom + 16, f"{tick:g}") for tick in (0, 0.25, 0.5, 0.75, 1)),
        *(_text(MARGIN - 6, bottom - PLOT_HEIGHT * tick + 4, f"{tick:g}", "end") for tick in (0, 0.5, 1)),
        _text(right, top + 14, "the density in each cell", "end", "#0b62c4"),
        _text(right, top + 32, "the exact solution", "end", "#c4590b"),
    ]


def draw(mesh: Mesh, density: Floats, exact: Floats, title: str) -> str:
    plot_top = 50 + WIDTH * mesh.corners[..., 1].max()
    width, height = WIDTH + 2 * MARGIN, round(plot_top + PLOT_HEIGHT + 26)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'font-family="sans-serif" font-size="13">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        _text(MARGIN, 22, title, "start"),
        *_cells(mesh, density, 32),
        *_profile(mesh.centre[:, 0], density, exact, plot_top),
        "</svg>\n",
    ]
    return "\n".join(lines)
