"""Draws the speed-ups that speed.py measured."""

from pathlib import Path

from matplotlib.figure import Figure


def draw(speedups: dict[str, dict[str, float]], workloads: list[str], baseline: str, path: Path) -> None:
    """`speedups` has a row for each contender. The last one stands out."""
    figure = Figure(figsize=(9, 1.2 + 0.3 * len(workloads)), layout="constrained")
    axes = figure.subplots()
    for number, (name, row) in enumerate(speedups.items()):
        is_last = number == len(speedups) - 1
        places = [workloads.index(workload) for workload in row]
        marker, color = ("o", "black") if is_last else ("s^vDxP"[number % 6], f"C{number}")
        axes.scatter(list(row.values()), places, s=60 if is_last else 24, marker=marker, color=color, label=name)
    axes.axvline(1, color="gray", linewidth=1)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.set_yticks(range(len(workloads)), workloads)
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    axes.set_xlabel(f"Speed against {baseline}")
    figure.legend(loc="outside right upper")
    figure.savefig(path)
