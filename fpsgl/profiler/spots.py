"""The places where moves cost most, and the geometry that makes them so."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from fpsgl._core import Character, Platform, StaticMesh
from fpsgl.check.summary import named, node_name
from fpsgl.level import Level
from fpsgl.profiler.measure import Profile
from fpsgl.scene.values import Array

SPOT_RADIUS = 1.0  # metres
TOUCHING = 0.15  # metres from the capsule: a move's length, and a little
MOST_CAUSES, LEAST_SHARE = 3, 0.1
DENSE = 40  # triangles about to touch the capsule


class Solids:
    """The triangles of a level's meshes, each with its part: a node and a material."""

    def __init__(self, level: Level) -> None:
        self.parts: list[dict[str, Any]] = []
        corners = [np.empty((0, 3, 3))]
        for collider in level.world.colliders:
            if isinstance(collider, StaticMesh | Platform) and (node := level.node(collider)):
                vertices, triangles = level.scene.triangles([node])
                corners.append(vertices[triangles])
                copies, name = 1 if node.instances is None else len(node.instances), node_name(level, collider)
                self.parts += [
                    {
                        "node": name,
                        "material": material.name,
                        "of": len(mesh.triangles) * copies,
                        "whole": len(node.parts) == 1,
                    }
                    for mesh, material in node.parts
                ]
        self.corners = np.concatenate(corners)
        self._ends = np.cumsum([part["of"] for part in self.parts])

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        return self.corners.min(axis=1), self.corners.max(axis=1)

    def densest(self, cell: float, count: int) -> Array:
        """A point in each of the cells that hold most triangles."""
        middles = self.corners.mean(axis=1)
        cells = np.ascontiguousarray(middles // cell + 0.0).view("V24").ravel()
        _, rows, sizes = np.unique(cells, return_index=True, return_counts=True)
        return np.asarray(middles[rows[np.argsort(-sizes, kind="stable")[:count]]])

    def causes(self, foot: Array, body: Character) -> list[dict[str, Any]]:
        """The parts with most triangles whose bounds are about to touch the capsule."""
        low, high = self._bounds
        bottom, top = (foot + np.array([0, y, 0]) for y in (body.radius, body.height - body.radius))
        gaps = np.linalg.norm(np.maximum(np.maximum(low - top, bottom - high), 0), axis=1)
        rows = np.flatnonzero(gaps < body.radius + TOUCHING)
        parts = np.searchsorted(self._ends, rows, side="right")
        counts, causes = np.bincount(parts), []
        for part in np.argsort(-counts, kind="stable")[:MOST_CAUSES]:
            if counts[part] >= LEAST_SHARE * len(rows):
                size = np.median((high - low)[rows[parts == part]].max(axis=1))
                causes.append(self.parts[part] | {"triangles": int(counts[part]), "size": round(float(size), 4)})
        return causes


def title_of(cause: dict[str, Any]) -> str:
    return named([*filter(None, [cause["node"]])], [*filter(None, [cause["material"]])])


def advice(causes: list[dict[str, Any]], sweeps: int) -> str:
    if sum(cause["triangles"] for cause in causes) < DENSE:
        return f"There is little detail here: the time goes on {sweeps} sweeps, as at a step or in a corner. Leave it."
    subject = "Tag it" if causes[0]["whole"] else "Move that detail to a node of its own, tag it"
    return f"{subject} -nocol, and put a plain -colonly shape in its place; or decimate it."


def costliest_spots(profile: Profile, solids: Solids, body: Character, count: int) -> list[dict[str, Any]]:
    """Each is the costliest move that is not in an earlier one, with the moves round it."""
    feet, costs = profile.route.feet, profile.microseconds
    free, spots = np.ones(len(feet), bool), list[dict[str, Any]]()
    while len(spots) < count and free.any():
        worst = np.where(free, costs, -math.inf).argmax()
        near = free & (np.linalg.norm(feet - feet[worst], axis=1) <= SPOT_RADIUS)
        free &= ~near
        causes, (_, tests, sweeps) = solids.causes(feet[worst], body), profile.counts[worst].tolist()
        spots.append(
            {
                "position": feet[worst].round(2).tolist(),
                "microseconds": round(float(costs[worst]), 2),
                "mean": round(float(costs[near].mean()), 2),
                "moves": int(near.sum()),
                "triangles": tests,
                "sweeps": sweeps,
                "causes": [{key: value for key, value in cause.items() if key != "whole"} for cause in causes],
                "advice": advice(causes, sweeps),
            }
        )
    return spots
