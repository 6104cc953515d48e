"""Profiles one level, and prints and saves what was asked for."""

import json
import logging
from pathlib import Path

from rich.console import Console

from fpsgl._core import Character
from fpsgl.app.checksums import picture_with_checksum, svg_with_checksum
from fpsgl.app.errors import UsageError
from fpsgl.app.outputs import check_picture, save_picture
from fpsgl.app.progress import progress
from fpsgl.app.simulation import LevelFile
from fpsgl.control import Settings
from fpsgl.profiler.flame import find_py_spy, record_flame_graph
from fpsgl.profiler.heatmap import draw_heatmap
from fpsgl.profiler.measure import measure, measure_build
from fpsgl.profiler.summary import print_summary, summarise

HEATMAP, FLAME = "heat map", "flame graph"
log = logging.getLogger(__name__)


def profile_level(
    source: LevelFile,
    settings: Settings,
    *,
    moves: int,
    seed: int,
    as_json: bool,
    heatmap: Path | None,
    flame: Path | None,
) -> None:
    py_spy = find_py_spy() if flame else ""
    level = source.load(settings)
    for path, suffix, kind in ((heatmap, ".png", HEATMAP), (flame, ".svg", FLAME)):
        if path:
            if path.suffix.lower() != suffix:
                raise UsageError(f"{path} must end in {suffix}")
            check_picture(path, kind, level.files)
    size, height = settings.body, settings.gaits["idle"].height
    radius = min(size.radius, height / 2)
    body = Character(level.world, level.spawn, radius, height, size.step_height, size.slope_limit, layer=0)
    with progress(source.name) as report:
        profile = measure(level, body, moves, seed, report)
    summary = summarise(source.name, seed, profile, measure_build(level))
    if as_json:
        print(json.dumps(summary, indent=2))
    else:
        print_summary(summary, Console(highlight=False))
    if heatmap:
        save_picture(
            heatmap, HEATMAP, picture_with_checksum(draw_heatmap(level.world, profile, summary), "PNG", HEATMAP)
        )
        log.info("saved %s", heatmap)
    if flame:
        log.info("sampling with py-spy")
        save_picture(flame, FLAME, svg_with_checksum(record_flame_graph(py_spy, body, profile.route), FLAME))
        log.info("saved %s", flame)
