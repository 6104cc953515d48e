"""A profile boiled down to plain data, and that data as a table."""

from typing import Any

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fpsgl._core import SIMD
from fpsgl.profiler.measure import Profile

PERCENTILES = {"median": 50, "p90": 90, "p99": 99, "p99.9": 99.9, "max": 100}
COUNTERS = ("nodes", "triangles", "sweeps")
SPOT_SIZE, SPOT_SPACING = 1.0, 3.0  # metres
SPOTS, LEAST_MOVES_AT_A_SPOT = 3, 5
BAR_WIDTH = 30


def distribution(values: np.ndarray) -> dict[str, float]:
    percentiles = np.percentile(values, list(PERCENTILES.values()))
    return dict(zip(["mean", *PERCENTILES], np.round([values.mean(), *percentiles], 3).tolist(), strict=True))


def costliest_spots(profile: Profile) -> list[dict[str, Any]]:
    feet = profile.route.feet
    _, cells, moves = np.unique(feet // SPOT_SIZE, axis=0, return_inverse=True, return_counts=True)
    *centre, cost, triangles = (
        np.bincount(cells, column) / moves for column in (*feet.T, profile.microseconds, profile.counts[:, 1])
    )
    centres, open_cells = np.transpose(centre), moves >= LEAST_MOVES_AT_A_SPOT
    spots: list[dict[str, Any]] = []
    while len(spots) < SPOTS and open_cells.any():
        worst = np.where(open_cells, cost, -1).argmax()
        spots.append({"position": centres[worst], "microseconds": cost[worst], "triangles": triangles[worst]})
        open_cells &= np.linalg.norm(centres - centres[worst], axis=1) > SPOT_SPACING
    return [{key: np.round(value, 2).tolist() for key, value in spot.items()} for spot in spots]


def summarise(name: str, seed: int, profile: Profile, build: dict[str, float]) -> dict[str, Any]:
    return {
        "level": name,
        "simd": SIMD,
        "seed": seed,
        "moves": len(profile.microseconds),
        "grounded_share": round(float(profile.route.grounded.mean()), 3),
        "build": build,
        "microseconds": distribution(profile.microseconds),
        **{counter: distribution(column) for counter, column in zip(COUNTERS, profile.counts.T, strict=True)},
        "phases": {phase: round(share, 4) for phase, share in profile.phases.items()},
        "costliest_spots": costliest_spots(profile),
    }


def new_table(subject: str, *columns: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column(subject, min_width=16)
    for column in columns:
        table.add_column(column, justify="right" if column else "left")
    return table


def print_summary(summary: dict[str, Any], console: Console) -> None:
    build = summary["build"]
    title = "".join(letter if letter.isprintable() else "?" for letter in summary["level"])
    console.print(Text.assemble((title, "bold"), f": {build['triangles']:,} triangles, {summary['simd']} path"))
    console.print(
        f"Tree built in {build['seconds'] * 1000:,.1f} ms; it keeps {build['bytes'] / 1e6:,.2f} MB,"
        f" {build['bytes'] / max(build['triangles'], 1):.0f} bytes a triangle\n"
        f"{summary['moves']:,} moves from seed {summary['seed']}, {summary['grounded_share']:.0%} on the ground"
    )
    costs = new_table("A move", "mean", *PERCENTILES)
    costs.add_row("microseconds", *(f"{value:,.2f}" for value in summary["microseconds"].values()), style="bold")
    for counter in COUNTERS:
        mean, *rest = summary[counter].values()
        costs.add_row(counter, f"{mean:,.1f}", *(f"{value:,.0f}" for value in rest))
    phases, mark = new_table("Phase", "share", ""), "#" if console.options.ascii_only else "\u2588"
    for phase, share in summary["phases"].items():
        phases.add_row(phase, f"{share:.0%}", Text(mark * round(share * BAR_WIDTH), "cyan"))
    spots = new_table("Costliest spots", "x", "y", "z", "microseconds", "triangles")
    for rank, spot in enumerate(summary["costliest_spots"], 1):
        position = (f"{coordinate:.1f}" for coordinate in spot["position"])
        spots.add_row(str(rank), *position, f"{spot['microseconds']:.2f}", f"{spot['triangles']:.0f}")
    for table in (costs, phases, spots):
        console.print()
        console.print(table)
