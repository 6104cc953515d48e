"""Chooses a grid for a level: how fine, and where its cubes go when it is too large for them all."""

import math
from typing import NamedTuple

import numpy as np

from fpsgl.lighting.soup import Soup
from fpsgl.lighting.sources import ONE_CELL
from fpsgl.scene.probes import ProbeGrid
from fpsgl.scene.values import Array, Numbers

FINEST, COARSEST = 0.25, 1.1  # metres between probes
CELLS_ACROSS_A_THING = 16  # which sets the spacing for something too small to be a level
SURFACE_CELLS, ALL_CELLS = 26_000, 240_000  # at a detail of 1
HEADROOM = 2.0  # metres over every floor in which probes are as close as on it
AREA_POINTS = 1 << 14
OFF_ROUND = np.array([0.413, 0.271, 0.587])  # cells: keeps the grid off the round numbers where walls stand


class Plan(NamedTuple):
    grid: ProbeGrid
    reach: float  # how far the cubes go from the focus; inf if they hold the whole level


def plan_grid(soup: Soup, focus: Numbers | None, detail: float) -> Plan:
    if not soup.areas.sum() > 0:
        return Plan(ONE_CELL, math.inf)
    points, area = _spread_points(soup)
    columns = soup.vertices.T.copy()
    low, high = columns.min(axis=1), columns.max(axis=1)
    finest = min(FINEST, (high - low).max() / CELLS_ACROSS_A_THING)
    by_area = math.sqrt(area / (SURFACE_CELLS * detail))
    spacing = max(finest, by_area, (np.prod(high - low + (0, HEADROOM, 0)) / (ALL_CELLS * detail)) ** (1 / 3))
    high[1] += min(HEADROOM, CELLS_ACROSS_A_THING * finest)
    if spacing <= COARSEST and math.prod((grid := _grid(low, high, low, high, spacing)).size) < 2 * ALL_CELLS * detail:
        return Plan(grid, math.inf)
    # The median vertex is where the detail is.
    centre = np.clip(
        np.median(soup.vertices[:: len(soup.vertices) // 4096 + 1], axis=0) if focus is None else focus, low, high
    )
    spacing, reach = min(spacing, COARSEST), float((high - low).max())
    distances = np.sort(np.abs(points - centre).max(axis=1))
    while True:
        grid = _grid(low, high, np.maximum(low, centre - reach), np.minimum(high, centre + reach), spacing)
        # Outside the cubes, a level has at least a ground.
        surface = distances.searchsorted(reach) * area / len(points) / spacing**2
        surface += grid.size[0] * grid.size[2] - grid.cubes[0] * grid.cubes[2]
        if reach < 8 * spacing or (surface < SURFACE_CELLS * detail and math.prod(grid.size) < 2 * ALL_CELLS * detail):
            return Plan(grid, reach)
        reach *= 0.95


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
