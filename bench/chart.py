"""Draws docs/performance.svg from the table of programs in docs/performance.md."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

PAGE = Path(__file__).resolve().parent.parent / "docs/performance.md"
# By column of the table: the title, the ends of the axis, and where bars start.
PANELS = {"time": ("Time to simplify", 0, 1.05, 0), "size": ("Code size", 0.6, 1.2, 1),
          "executed": ("Instructions executed", 0.8, 1.1, 1)}
NAMES, PANEL, VALUE, ROW, TOP = 110, 250, 50, 20, 50


def programs() -> list[dict[str, str]]:
    table = re.findall(r"^\| Program .*?\n\n", PAGE.read_text(), re.M | re.S)[0]
    head, _, *rows = ([cell.strip(" `*") for cell in line.split("|")[1:-1]] for line in table.strip().splitlines())
    return [dict(zip(head, row)) for row in rows if "mean" not in row[0]]


def add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> None:
    SubElement(parent, tag, {key.replace("_", "-"): str(value) for key, value in attributes.items()}).text = text


def draw(rows: list[dict[str, str]]) -> Element:
    width, bottom = NAMES + PANEL * len(PANELS), TOP + ROW * len(rows)
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {width} {bottom + 10}",
                          "font-family": "sans-serif", "font-size": "12"})
    add(svg, "rect", width="100%", height="100%", fill="white")
    for i, row in enumerate(rows):
        add(svg, "text", row["Program"], x=10, y=TOP + ROW * i + 13)
    for panel, (column, (title, low, high, start)) in enumerate(PANELS.items()):
        left = NAMES + PANEL * panel

        def x_of(ratio: float) -> int:
            return round(left + VALUE + (ratio - low) / (high - low) * (PANEL - VALUE - 20))

        add(svg, "text", title, x=left + VALUE, y=20, font_weight="bold")
        add(svg, "text", "LLVM", x=x_of(1), y=TOP - 8, text_anchor="middle", fill="#555")
        for i, row in enumerate(rows):
            ratio, y = float(row[column]), TOP + ROW * i
            first, last = sorted([x_of(start), x_of(ratio)])
            add(svg, "rect", x=first, y=y + 2, width=last - first, height=ROW - 6,
                fill="#2b6cb0" if ratio <= 1 else "#c05621")
            add(svg, "text", f"{ratio:.2f}", x=left + VALUE - 8, y=y + 13, text_anchor="end")
        add(svg, "line", x1=x_of(1), x2=x_of(1), y1=TOP - 4, y2=bottom, stroke="#555")
    return svg


if __name__ == "__main__":
    ElementTree(draw(programs())).write(PAGE.with_suffix(".svg"), encoding="unicode")
