"""A small SVG of ratios on a log scale."""

import math
from html import escape

LABELS, PLOT, MARGIN, TOP, BAR, GAP = 270, 400, 50, 56, 11, 9
COLOURS = ("#8aa4c8", "#1f5fbf")


def ratio_chart(title: str, series: list[str], rows: dict[str, dict[str, float]]) -> str:
    """A bar from 1x for each row and series; a missing ratio leaves a gap."""
    exponents = [math.log10(ratio) for ratios in rows.values() for ratio in ratios.values()]
    low, high = math.floor(min([-1, *exponents])), math.ceil(max([1, *exponents]))
    step = len(series) * BAR + GAP
    width, bottom = LABELS + PLOT + 2 * MARGIN, TOP + len(rows) * step

    def x(ratio: float) -> float:
        return LABELS + MARGIN + (math.log10(ratio) - low) / (high - low) * PLOT

    parts = [_rect(0, 0, width, bottom + 24, "white"), _text(10, 18, title)]
    for index, name in enumerate(series):
        left = 10 + index * 280
        parts += [_rect(left, 30, 10, 10, COLOURS[index]), _text(left + 15, 39, name)]
    for exponent in range(low, high + 1):
        tick = 10.0**exponent
        parts.append(_rect(x(tick), TOP - 6, 1, bottom - TOP + 6, "#ddd" if exponent else "#333"))
        parts.append(_text(x(tick), bottom + 15, f"{tick:g}x", "middle"))
    for number, (label, ratios) in enumerate(rows.items()):
        top = TOP + number * step
        parts.append(_text(LABELS, top + len(series) * BAR / 2 + 3, label, "end"))
        for index, name in enumerate(series):
            if name in ratios:
                ratio, y = ratios[name], top + index * BAR
                start, end = sorted((x(1), x(ratio)))
                figure = f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:.2g}x"
                parts.append(_rect(start, y, end - start, BAR - 1, COLOURS[index]))
                parts.append(_text(end + 4, y + BAR - 2, figure))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 24}" '
        'font-family="sans-serif" font-size="11">\n' + "\n".join(parts) + "\n</svg>\n"
    )


def _rect(x: float, y: float, width: float, height: float, fill: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height}" fill="{fill}"/>'


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'
