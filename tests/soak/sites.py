"""Places to soak in: random clutter in a sealed room, and real levels."""

import json

import numpy as np

import fpsgl
from tests.core.geometry import about_y, block, flight, landscape, matrix, rubble
from tests.soak.trial import Site


def cluttered_room(seed):
    rng = np.random.default_rng(seed)
    parts = [block((-5, 5), (0, 5), (-5, 5)), rubble(rng, rng.integers(10, 70), 5).reshape(-1, 3, 3)]
    if rng.random() < 0.5:
        parts.append(landscape(rng.uniform(0, rng.choice([0.1, 0.5, 1.5]), (21, 21)), 0.5))
    if rng.random() < 0.5:
        stairs = flight(rng.uniform(0.05, 0.4), rng.uniform(0.05, 0.4), 8, (-1, 1)).clip(None, 4)
        parts.append(stairs @ matrix(about_y(rng.uniform(0, 360))).T)
    parts.append(rng.uniform((-5, 0, -5), (5, 2, 5), (15, 1, 3)) + rng.normal(0, 0.4, (15, 3, 3)))  # loose shards
    offset = rng.choice([0, 3000]) * rng.normal(size=3)
    site = Site(
        f"clutter {seed}", np.concatenate(parts) + offset, rng.uniform((-4, 2, -4), (4, 3, 4), (8, 3)) + offset, True
    )
    site.low, site.high = offset + np.array([-5, 0, -5]), offset + 5
    return site


def real_levels(corpus):
    """The models of a corpus whose manifest gives places to start."""
    for model in json.loads((corpus / "manifest.json").read_text(encoding="utf-8")):
        if "starts" in model:
            vertices, triangles = fpsgl.load_scene(corpus / model["path"], scale=model["scale"]).triangles()
            yield Site(model["path"], vertices[triangles], np.array(model["starts"]))
