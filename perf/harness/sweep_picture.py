"""Draws the sweep as an SVG: a panel for each pattern, with time against the count on logarithmic axes."""

import math
from html import escape

from .rows import Row, grouped

LEFT, TOP, WIDTH, HEIGHT, GAP = 58, 74, 168, 250, 20
OUR_COLOUR, PEER_COLOUR = "#0b62c4", "#c4590b"
TIMES = ("1 µs", "10 µs", "100 µs", "1 ms", "10 ms", "100 ms", "1 s", "10 s")


def text(x: float, y: float, words: str, anchor: str = "middle", extra: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {extra}>{escape(words)}</text>'


def height_of(microseconds: float, decades: int) -> float:
    return TOP + HEIGHT * (1 - math.log10(microseconds) / decades)


def panel(left: int, points: list[Row], decades: int) -> list[str]:
    xs = [left + 8 + (WIDTH - 16) * k / max(len(points) - 1, 1) for k in range(len(points))]
    speeds = [point.speed for point in points]
    parts = [
        text(left + WIDTH / 2, TOP - 22, points[0].kind, extra='font-weight="bold"'),
        text(left + WIDTH / 2, TOP - 7, f"{min(speeds):.2f} to {max(speeds):.1f} times as fast"),
    ]
    parts += [f'<path d="M{left} {height_of(10**k, decades):.0f}h{WIDTH}" stroke="#ddd"/>' for k in range(decades + 1)]
    parts += [text(x, TOP + HEIGHT + 16, point.case.rpartition("1e")[2]) for x, point in zip(xs, points, strict=True)]
    lines = {PEER_COLOUR: [p.peer_value for p in points], OUR_COLOUR: [p.value for p in points]}
    for colour, times in lines.items():
        places = [(x, height_of(time, decades)) for x, time in zip(xs, times, strict=True)]
        corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in places)
        parts.append(f'<polyline points="{corners}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.5" fill="{colour}"/>' for x, y in places]
    return parts


def draw(points: list[Row]) -> str:
    patterns = grouped(points, lambda point: point.kind)
    decades = math.ceil(math.log10(max(max(p.value, p.peer_value) for p in points)))
    width, height = LEFT + len(patterns) * (WIDTH + GAP), TOP + HEIGHT + 46
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(LEFT, 22, f"x[index] += 1 on {points[0].hardware.partition(',')[0]}", "start", 'font-size="14"'),
        text(width - 250, 22, "ixview, checked", "end", f'fill="{OUR_COLOUR}" font-weight="bold"'),
        text(width - GAP, 22, "the fastest other library", "end", f'fill="{PEER_COLOUR}" font-weight="bold"'),
        text(width / 2, height - 8, "number of indices, as a power of ten"),
    ]
    parts += [text(LEFT - 6, height_of(10**k, decades) + 4, TIMES[k], "end") for k in range(decades + 1)]
    for k, members in enumerate(patterns.values()):
        parts += panel(LEFT + k * (WIDTH + GAP), members, decades)
    return "\n".join([*parts, "</svg>", ""])
