"""Heights at which to cut a level, so that no floor on a plan hides much of another."""

import numpy as np

from fpsgl._core import World
from fpsgl.check.floors import DOWN, FLAT, UP
from fpsgl.scene.values import Array

MOST_STOREYS, MOST_LAYERS = 6, 24
HIDDEN_SHARE, HIDDEN_AREA = 0.02, 20.0  # of all the floor, or in square metres: either is worth a further plan
CROWDED_SHARE = 0.025
CANDIDATES = 200


def find_cuts(surface: World, tops: Array, area_each: float, radius: float, headroom: float) -> list[float]:
    """`surface` holds the floors, and `tops` are points evenly spread above them all.

    The tops of walls hide no floor, but a plan that has many of them beside its rooms is no easier to read."""
    count = np.isfinite(surface.raycast_batch(tops, DOWN).distance).sum()
    cuts = _cuts(surface, tops, 0, headroom, min(HIDDEN_SHARE * count, HIDDEN_AREA / area_each))
    return cuts or _cuts(surface, tops, 2 * radius, headroom, CROWDED_SHARE * count)


def _cuts(surface: World, tops: Array, aside: float, headroom: float, least: float) -> list[float]:
    """Each cut parts as many pairs of a floor and one under it as can be."""
    random = np.random.default_rng(0)
    layers = []
    for _ in range(MOST_LAYERS):
        hits = surface.raycast_batch(tops, DOWN)
        met = np.isfinite(hits.distance)
        if not met.any():
            break
        layers.append((tops[met, 1], hits.point[met, 1]))
        tops = hits.point[met] - UP * headroom + FLAT * random.choice([-aside, aside], (met.sum(), 3))
    if len(layers) < 2:
        return []
    upper, lower = (np.concatenate(column) for column in zip(*layers[1:], strict=True))
    upper, cuts = upper + headroom, list[float]()
    while len(cuts) < MOST_STOREYS - 1 and len(upper) > least:
        heights = np.unique(np.quantile(upper, np.linspace(0, 1, CANDIDATES), method="lower")) - headroom / 2
        parted = (lower < heights[:, None]) & (heights[:, None] < upper)
        counts = parted.sum(axis=1) * (np.abs(heights[:, None] - np.array(cuts)) > 2 * headroom).all(axis=1)
        best = len(counts) - 1 - counts[::-1].argmax()
        if counts[best] <= least:
            break
        cuts.append(float(heights[best]))
        upper, lower = upper[~parted[best]], lower[~parted[best]]
    return sorted(cuts)
