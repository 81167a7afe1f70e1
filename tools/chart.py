#!/usr/bin/env python3
"""Draws docs/performance.svg from the table in docs/performance.md: each ratio that has a goal."""

import html
import math
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
LABELS, PLOT, ROW, TOP = 470, 400, 17, 46
LOWEST, HIGHEST = 1 / 32, 8
MET, MISSED = "#1a7f55", "#c4420e"


def rows() -> list[tuple[str, float, float]]:
    """The label, ratio and goal of each comparison with another tool."""
    found = []
    for line in (DOCS / "performance.md").read_text().splitlines():
        cells = [cell.strip(" *").replace("`", "") for cell in line.split("|")[1:-1]]
        if len(cells) == 7 and cells[6].endswith(("met", "missed")) and "the same" not in cells[3]:
            work, size, _, peer, _, ratio, goal = cells
            found.append((f"{work}, {size} · {peer}", float(ratio), float(goal.split(",")[0])))
    return found


def x(ratio: float) -> float:
    share = math.log(min(max(ratio, LOWEST), HIGHEST) / LOWEST, HIGHEST / LOWEST)
    return round(LABELS + PLOT * share, 1)


def text(at: float, y: float, words: str, anchor: str, colour: str = "#24292f") -> str:
    place = f'x="{at}" y="{y}" text-anchor="{anchor}" fill="{colour}"'
    return f"<text {place}>{html.escape(words)}</text>"


def main() -> None:
    ratios = sorted(rows(), key=lambda row: row[1])
    width, height = LABELS + PLOT + 20, TOP + ROW * len(ratios) + 8
    title = "anyy's time as a share of the other tool's. The stroke is the goal; red misses it."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"',
        'font-family="sans-serif" font-size="11">',
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        text(width / 2, 16, title, "middle"),
    ]
    for tick in (0.05, 0.1, 0.25, 0.5, 1, 2, 4):
        shade = "#8c959f" if tick == 1 else "#e6e9ec"
        parts.append(f'<path d="M{x(tick)} {TOP - 6}V{height - 8}" stroke="{shade}"/>')
        parts.append(text(x(tick), TOP - 10, str(tick), "middle"))
    for number, (label, ratio, goal) in enumerate(ratios):
        y, colour = TOP + ROW * number + ROW / 2, MET if ratio <= goal else MISSED
        parts += [
            text(LABELS - 12, y + 4, label, "end"),
            f'<path d="M{x(goal)} {y - 5}v10m0-5H{x(ratio)}" stroke="{colour}" fill="none"/>',
            f'<circle cx="{x(ratio)}" cy="{y}" r="4" fill="{colour}"/>',
            text(x(max(ratio, goal)) + 9, y + 4, f"{ratio:.2f}", "start", colour),
        ]
    (DOCS / "performance.svg").write_text("\n".join([*parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
