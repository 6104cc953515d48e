"""Findings as plain data, and that data as text."""

from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fpsgl._core import Collider
from fpsgl.check.findings import Finding, slimmer_capsule
from fpsgl.check.reach import Reach
from fpsgl.control import Settings
from fpsgl.level import Level

KINDS = {"spawn": "red", "unreachable": "red", "detour": "yellow", "pit": "magenta", "fall": "dark_orange"}
LISTED_A_KIND = 10
REASONS = {
    "too narrow": "the opening at {node} is {measured:.2f} m wide, and the capsule needs {limit:.2f}",
    "too low": "there is {measured:.2f} m of headroom under {node}, and the capsule needs {limit:.2f}, crouched",
    "too steep": "{node} slopes at {measured:.1f} degrees, and the player walks up {limit:.1f}",
    "too high": "the top of {node} is {measured:.2f} m up, and the player climbs {limit:.2f}",
    "too wide": "the gap before {node} is {measured:.2f} m, and the player jumps {limit:.2f}",
    "shut": "{node} is shut, and its trigger is out of reach",
    "sealed": "it is sealed off by {node}",
}


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def rounded(values: Any, digits: int = 2) -> Any:
    return None if values is None else (np.round(values, digits) + 0.0).tolist()


def node_name(level: Level, collider: Collider) -> str:
    """Its own, or else the nearest above it."""
    node = level.node(collider)
    return collider.name or next((each.name for each in (node.ancestors() if node else ()) if each.name), "")


def named(nodes: list[str], materials: list[str]) -> str:
    names = " and ".join(f'"{name}"' for name in nodes) or "an unnamed mesh"
    return f"{names} ({', '.join(materials)})" if materials else names


def sentence(row: dict[str, Any], falls_out: bool) -> str:
    node = named(row["nodes"], row["materials"])
    why = f": {REASONS[row['reason']].format(node=node, **row)}" if row["reason"] in REASONS else ""
    area = f"{row['area']:,.1f} m2"
    match row["kind"]:
        case "spawn":
            return (
                f"From the spawn, the player {'falls out of the level' if falls_out else 'finds no floor to walk on'}."
            )
        case "unreachable":
            return f"{area} cannot be reached{why}."
        case "detour":
            return f"{area} can be reached only by jumping or climbing{why}."
        case "pit":
            return f"{area} can be got into, but not out of{why}."
    how = "jump" if row["needs_jump"] else "walk"
    return f"The player can {how} off {node} and fall out of the level, along {row['length']:,.1f} m of edge."


def describe(reach: Reach, finding: Finding) -> dict[str, Any]:
    obstacle, originals = finding.obstacle, reach.stand_ins.originals
    hits = obstacle.hits if obstacle else ()
    row = {
        "kind": finding.kind,
        "position": rounded(finding.position),
        "focus": rounded(finding.focus),
        "area": rounded(reach.area(finding.islands)),
        "reason": obstacle and obstacle.reason,
        "nodes": [
            *filter(
                None, dict.fromkeys(node_name(reach.level, originals.get(hit.collider, hit.collider)) for hit in hits)
            )
        ],
        "materials": [*filter(None, dict.fromkeys(map(reach.level.surface, hits)))],
        "measured": obstacle and rounded(obstacle.measured, 3),
        "limit": obstacle and rounded(obstacle.limit, 3),
    }
    if finding.kind == "fall":
        row["length"] = rounded(sum(fall.length for fall in finding.falls))
        row["needs_jump"] = all(fall.jumped for fall in finding.falls)
    return row | {"message": sentence(row, bool(finding.falls))}


def summarise(
    name: str, settings: Settings, reach: Reach, findings: list[Finding], allowed: list[str]
) -> dict[str, Any]:
    floors = reach.floors
    dry = floors.triangle_areas * ~reach.is_afloat(floors.corners.mean(axis=1))
    missed = set().union(*(finding.islands for finding in findings if finding.kind == "unreachable"))
    slimmer = slimmer_capsule(reach, findings)
    groups = {"reachable": reach.reached, "on_foot": {reach.start.island}, "unreachable": missed}
    return {
        "level": name,
        "passed": all(finding.kind in allowed for finding in findings),
        "spawn": rounded(reach.spawn),
        "player": {
            "radius": floors.radius,
            "height": settings.gaits["idle"].height,
            "crouched_height": floors.height,
            "slope_limit": settings.body.slope_limit,
            "highest_ledge": rounded(reach.abilities.ledge),
            "widest_gap": rounded(reach.abilities.gap(0)),
        },
        "area": {key: rounded(dry[np.isin(floors.islands, list(group))].sum()) for key, group in groups.items()},
        "slimmer": slimmer and {"radius": slimmer[0], "on_foot": rounded(slimmer[1])},
        "findings": [describe(reach, finding) | {"allowed": finding.kind in allowed} for finding in findings],
    }


def print_summary(summary: dict[str, Any], console: Console) -> None:
    area, player, findings = summary["area"], summary["player"], summary["findings"]
    reached = f": the player reaches {area['reachable']:,.1f} m2, and {area['on_foot']:,.1f} of them by walking alone"
    console.print(Text.assemble((printable(summary["level"]), "bold"), reached))
    console.print(
        f"It is {2 * player['radius']:.2f} m wide and {player['crouched_height']:.2f} m high when crouched,"
        f" climbs {player['highest_ledge']:.2f} m and jumps {player['widest_gap']:.2f} m.\n",
        style="dim",
    )
    table = Table.grid(padding=(0, 2))
    for justify in "right", "left", "left":
        table.add_column(justify=justify, overflow="fold")
    for kind, colour in KINDS.items():
        rows = [(number, row) for number, row in enumerate(findings, 1) if row["kind"] == kind]
        for number, row in rows[:LISTED_A_KIND]:
            place = " At {:.2f} {:.2f} {:.2f}".format(*row["focus"])
            text = Text.assemble(printable(row["message"]), (place, "dim"))
            table.add_row(str(number), Text(kind, "dim" if row["allowed"] else colour), text)
        if rows[LISTED_A_KIND:]:
            table.add_row("", Text(kind, colour), f"and {len(rows) - LISTED_A_KIND} smaller; --json lists them all")
    if findings:
        console.print(table)
        console.print()
    if slimmer := summary["slimmer"]:
        console.print(
            f"With body.radius = {slimmer['radius']:g} in its settings, it would walk to {slimmer['on_foot']:,.1f} m2,"
            f" not {area['on_foot']:,.1f}."
        )
    allowed = sum(row["allowed"] for row in findings)
    count = f"{len(findings)} finding{'s' * (len(findings) != 1)}{f', {allowed} of them allowed' if allowed else ''}."
    console.print(count if findings else "No findings.", style="green" if summary["passed"] else "bold red")
