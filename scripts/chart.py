"""Draw docs/performance.svg from the tables of docs/performance.md, where the figures stand."""

import re
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

PAGE = Path(__file__).resolve().parent.parent / "docs" / "performance.md"
COLOURS = ["#1f6f8b", "#e0a030", "#999999", "#b5533c"]


def table_under(heading: str) -> list[dict[str, str]]:
    section = PAGE.read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    lines = [line.strip("|").split("|") for line in section.splitlines() if line.startswith("|")]
    names, _, *rows = ([cell.strip() for cell in line] for line in lines)
    return [dict(zip(names, row, strict=True)) for row in rows]


def first_number(cell: str) -> float:
    return float(re.findall(r"[\d,.]+", cell)[0].replace(",", ""))


def draw_bars(axes: Axes, title: str, labels: list[str], series: dict[str, list[str]]) -> None:
    height = 0.8 / len(series)
    for at, (name, cells) in enumerate(series.items()):
        places = [row + (at + 0.5) * height - 0.4 for row in range(len(labels))]
        axes.barh(
            places, [first_number(cell) for cell in cells], height, label=name, color=COLOURS[at]
        )
    axes.set_yticks(range(len(labels)), labels)
    axes.invert_yaxis()
    axes.set_title(title, loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")


def main() -> None:
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    left, right = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)

    ycsb = table_under("YCSB")
    rates = {
        name.partition(",")[0]: [row[name] for row in ycsb] for name in ycsb[0] if "ops/s" in name
    }
    draw_bars(left, "YCSB, operations a second", [row["Workload"] for row in ycsb], rates)

    tests = table_under("The Bigtable paper's tests")
    ratios: dict[str, list[str]] = {}
    for row in tests:
        ratios.setdefault(f"{row['Value, bytes']} B", []).append(row["Embedded / RocksDB"])
    labels = list(dict.fromkeys(row["Test"] for row in tests))
    draw_bars(right, "Embedded, as a ratio to bare RocksDB", labels, ratios)
    right.axvline(1, color="black", linewidth=0.8)

    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "colonnade"}):
        figure.savefig(PAGE.with_suffix(".svg"), metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
