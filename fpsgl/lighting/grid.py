"""Chooses a grid for a level: how fine, and where its cubes go when it is too large for them all."""

import math
from typing import NamedTuple

import numpy as np

from fpsgl.lighting.soup import Soup
from fpsgl.lighting.sources import ONE_CELL
from fpsgl.scene.probes import ProbeGrid
from fpsgl.scene.values import Array, Numbers, Vector

FINEST, COARSEST = 0.25, 1.1  # metres between probes
CELLS_ACROSS_A_THING = 16  # which sets the spacing for something too small to be a level
SURFACE_CELLS, ALL_CELLS = 26_000, 240_000  # at a detail of 1
HEADROOM = 2.0  # metres over every floor in which probes are as close as on it
MOST_PULL = 0.6  # of their reach: how far the cubes move from the focus towards the level's detail
AREA_POINTS = 1 << 14
OFF_ROUND = np.array([0.413, 0.271, 0.587])  # cells: keeps the grid off the round numbers where walls stand


class Plan(NamedTuple):
    grid: ProbeGrid
    reach: float = math.inf  # how far the cubes go from their middle, if they do not hold the whole level
    middle: Vector = (0, 0, 0)


def plan_grid(soup: Soup, focus: Numbers | None, detail: float) -> Plan:
    if not soup.areas.sum() > 0:
        return Plan(ONE_CELL)
    points, area = _spread_points(soup)
    columns = soup.vertices.T.copy()
    low, high = columns.min(axis=1), columns.max(axis=1)
    finest = min(FINEST, (high - low).max() / CELLS_ACROSS_A_THING)
    by_area = math.sqrt(area / (SURFACE_CELLS * detail))
    spacing = max(finest, by_area, (np.prod(high - low + (0, HEADROOM, 0)) / (ALL_CELLS * detail)) ** (1 / 3))
    high[1] += min(HEADROOM, CELLS_ACROSS_A_THING * finest)
    if spacing <= COARSEST and math.prod((grid := _grid(low, high, low, high, spacing)).size) < 2 * ALL_CELLS * detail:
        return Plan(grid)
    vertices = soup.vertices[:: len(soup.vertices) // AREA_POINTS + 1]  # they crowd where the detail is
    focus_point = np.clip(np.median(vertices, axis=0) if focus is None else focus, low, high)
    spacing, reach = min(spacing, COARSEST), min(float((high - low).max()), ALL_CELLS * detail * COARSEST)
    while True:
        near = vertices[np.abs(vertices - focus_point).max(axis=1) < 2 * reach]
        pull = np.median(near, axis=0) - focus_point if len(near) else np.zeros(3)
        centre = focus_point + pull.clip(-MOST_PULL * reach, MOST_PULL * reach)
        grid = _grid(low, high, np.maximum(low, centre - reach), np.minimum(high, centre + reach), spacing)
        # Outside the cubes, a level has at least a ground.
        surface = (np.abs(points - centre).max(axis=1) < reach).mean() * area / spacing**2
        surface += grid.size[0] * grid.size[2] - grid.cubes[0] * grid.cubes[2]
        if reach < 8 * spacing or (surface < SURFACE_CELLS * detail and math.prod(grid.size) < 2 * ALL_CELLS * detail):
            return Plan(grid, reach, tuple(centre.tolist()))
        reach *= 0.95 if surface < 8 * SURFACE_CELLS * detail else 0.7


def _spread_points(soup: Soup) -> tuple[Array, float]:
    """Points spread evenly over the surfaces, and their area. A back that shows counts a half: most are hidden."""
    areas = (soup.areas * (1 + 0.5 * soup.materials["double_sided"][soup.material_rows])).cumsum()
    rows = areas.searchsorted((np.arange(AREA_POINTS) + 0.5) / AREA_POINTS * areas[-1])
    weights = np.random.default_rng(0).dirichlet((1, 1, 1), AREA_POINTS)
    return np.einsum("nc,ncx->nx", weights, soup.vertices[soup.triangles[rows]]), float(areas[-1])


def _grid(low: Array, high: Array, cubes_low: Array, cubes_high: Array, spacing: float) -> ProbeGrid:
    origin = cubes_low - OFF_ROUND * spacing
    cubes = np.ceil((cubes_high - origin) / spacing + OFF_ROUND.min()).astype(int)
    gaps = np.array([origin - low, high - origin - cubes * spacing]).clip(0, 1e9 * spacing) / spacing
    before, after = np.ceil(2 * np.log2(1 + gaps / 2) + 0.2 * (gaps > 0)).astype(int)
    return ProbeGrid(
        tuple(origin.tolist()),
        float(spacing),
        *(tuple(row.tolist()) for row in (cubes, before, before + cubes + after)),
    )
