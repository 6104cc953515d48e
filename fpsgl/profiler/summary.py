"""A profile boiled down to plain data, and that data as a table."""

from typing import Any

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fpsgl._core import SIMD
from fpsgl.check.summary import printable
from fpsgl.profiler.measure import Profile
from fpsgl.profiler.spots import title_of

PERCENTILES = {"median": 50, "p90": 90, "p99": 99, "p99.9": 99.9, "max": 100}
COUNTERS = ("nodes", "triangles", "sweeps")
BAR_WIDTH = 30


def distribution(values: np.ndarray) -> dict[str, float]:
    percentiles = np.percentile(values, list(PERCENTILES.values()))
    return dict(zip(["mean", *PERCENTILES], np.round([values.mean(), *percentiles], 3).tolist(), strict=True))


def summarise(
    name: str, seed: int, route: str, profile: Profile, build: dict[str, float], spots: list[dict[str, Any]]
) -> dict[str, Any]:
    return {
        "level": name,
        "simd": SIMD,
        "seed": seed,
        "route": route,
        "moves": len(profile.microseconds),
        "grounded_share": round(float(profile.route.grounded.mean()), 3),
        "build": build,
        "microseconds": distribution(profile.microseconds),
        **{counter: distribution(column) for counter, column in zip(COUNTERS, profile.counts.T, strict=True)},
        "phases": {phase: round(share, 4) for phase, share in profile.phases.items()},
        "costliest_spots": spots,
    }


def new_table(subject: str, *columns: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column(subject, min_width=16)
    for column in columns:
        table.add_column(column, justify="right" if column else "left")
    return table


def print_summary(summary: dict[str, Any], console: Console) -> None:
    build = summary["build"]
    title = printable(summary["level"])
    console.print(Text.assemble((title, "bold"), f": {build['triangles']:,} triangles, {summary['simd']} path"))
    console.print(
        f"Tree built in {build['seconds'] * 1000:,.1f} ms; it keeps {build['bytes'] / 1e6:,.2f} MB,"
        f" {build['bytes'] / max(build['triangles'], 1):.0f} bytes a triangle\n"
        f"{summary['moves']:,} moves {printable(summary['route'])}, {summary['grounded_share']:.0%} on the ground",
        markup=False,
    )
    costs = new_table("A move", "mean", *PERCENTILES)
    costs.add_row("microseconds", *(f"{value:,.2f}" for value in summary["microseconds"].values()), style="bold")
    for counter in COUNTERS:
        mean, *rest = summary[counter].values()
        costs.add_row(counter, f"{mean:,.1f}", *(f"{value:,.0f}" for value in rest))
    phases, mark = new_table("Phase", "share", ""), "#" if console.options.ascii_only else "\u2588"
    for phase, share in summary["phases"].items():
        phases.add_row(phase, f"{share:.0%}", Text(mark * round(share * BAR_WIDTH), "cyan"))
    for table in (costs, phases):
        console.print()
        console.print(table)
    console.print("\nCostliest spots", style="bold")
    spots = Table.grid(padding=(0, 2))
    spots.add_column(justify="right")
    spots.add_column(overflow="fold")
    for rank, spot in enumerate(summary["costliest_spots"], 1):
        spots.add_row(str(rank), spot_text(spot))
    console.print(spots)


def spot_text(spot: dict[str, Any]) -> Text:
    place = "at {:.2f} {:.2f} {:.2f}".format(*spot["position"])
    text = Text.assemble((f"{spot['microseconds']:,.1f} microseconds", "bold"), f" {place}")
    text.append(f" (mean {spot['mean']:,.1f}), with {spot['triangles']:,} triangle tests\n")
    for cause in spot["causes"]:
        size = f"about {cause['size']:.3g} m across"
        text.append(printable(title_of(cause)), "cyan")
        text.append(f": {cause['triangles']:,} of its {cause['of']:,} triangles are here, {size}\n")
    return text.append(spot["advice"], "dim")
