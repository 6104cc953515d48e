"""What a node's name and extras say that it is."""

import math
import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

from fpsgl.scene import Node

Kind: TypeAlias = Literal["solid", "none", "only", "prop", "trigger", "ladder", "water", "spawn"]
Warn: TypeAlias = Callable[[str], None]

COPY_NUMBER = r"(?P<copy>[._]\d+)?"  # as Blender and others add to a name that is taken
SUFFIXES: dict[str, Kind] = {"col": "solid", "nocol": "none", "colonly": "only", "prop": "prop", "trigger": "trigger"}
SUFFIXES |= {"ladder": "ladder", "water": "water"}
SUFFIX = re.compile(rf"-(?P<word>{'|'.join(SUFFIXES)})(-(?P<mass>\d+([.,]\d+)?) ?kg)?{COPY_NUMBER}$", re.I)
SPAWN = re.compile(f"spawn{COPY_NUMBER}", re.I)
COLLISIONS: dict[str, Kind] = {kind: kind for kind in SUFFIXES.values()}
COLLISIONS |= {"true": "solid", "1": "solid", "false": "none", "0": "none"}
RANGES = {"mass": (1e-3, 1e9), "friction": (0.0, 100.0), "restitution": (0.0, 1.0)}  # as the core allows


class Tag(NamedTuple):
    kind: Kind
    node: Node | None  # that carries it; the rest of its subtree inherits it
    physics: dict[str, float] = {}  # noqa: RUF012 (never changed)
    shape: str = ""
    plays: tuple[str, ...] = ()
    reports_props: bool = False


def plain_name(name: str) -> str:
    return SUFFIX.sub(lambda match: match["copy"] or "", name.strip())


def read_tags(nodes: list[Node], warn: Warn) -> dict[Node, Tag]:
    """`nodes` has parents before their children."""
    tags: dict[Node, Tag] = {}
    untagged = Tag("solid", None)
    for node in nodes:
        tags[node] = _own_tag(node, warn) or (tags.get(node.parent, untagged) if node.parent else untagged)
    return tags


def lower_keys(extras: dict[str, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in extras.items()}


def _own_tag(node: Node, warn: Warn) -> Tag | None:
    if SPAWN.fullmatch(node.name.strip()):
        return Tag("spawn", node)
    extras, suffix = lower_keys(node.extras), SUFFIX.search(node.name.strip())
    kind = SUFFIXES[suffix["word"].lower()] if suffix else None
    if suffix and suffix["mass"]:
        extras.setdefault("mass", suffix["mass"])
    if "collision" in extras:
        if (word := str(extras["collision"]).strip().lower()) not in COLLISIONS:
            warn(f"node {node.name!r}: collision {word[:40]!r} is not one of {', '.join(SUFFIXES.values())}")
        kind = COLLISIONS.get(word, kind)
    kind = kind or ("prop" if _number(extras.get("mass")) > 0 else "trigger" if "plays" in extras else None)
    if kind == "trigger":
        plays = extras.get("plays", [])
        names = plays if isinstance(plays, list) else str(plays).split(",")
        props = str(extras.get("props")).strip().lower() in ("true", "yes", "1", "1.0")
        return Tag(kind, node, plays=tuple(filter(None, (str(name).strip() for name in names))), reports_props=props)
    if kind != "prop":
        return Tag(kind, node) if kind else None
    physics = {}
    for key, (low, high) in RANGES.items():
        if low <= _number(extras.get(key)) <= high:
            physics[key] = _number(extras[key])
        elif key in extras:
            warn(f"node {node.name!r}: {key} must be a number from {low:g} to {high:g}, so the default is used")
    if (shape := str(extras.get("shape", "")).strip().lower()) not in ("", "box", "sphere"):
        warn(f"node {node.name!r}: shape {shape[:40]!r} is not box or sphere, so it is a box")
    return Tag(kind, node, physics, shape)


def _number(value: object) -> float:
    try:
        return float(str(value).lower().removesuffix("kg").replace(",", "."))
    except ValueError:
        return math.nan
