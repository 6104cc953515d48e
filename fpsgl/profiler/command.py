"""Profiles one level, and prints and saves what was asked for."""

import json
import logging
import math
from functools import partial
from pathlib import Path

from rich.console import Console

from fpsgl._core import Character
from fpsgl.app.checksums import picture_with_checksum, svg_with_checksum
from fpsgl.app.errors import UsageError
from fpsgl.app.outputs import check_picture, save_picture
from fpsgl.app.progress import progress
from fpsgl.app.replay import ReplaySession
from fpsgl.app.simulation import LevelFile
from fpsgl.control import Settings
from fpsgl.profiler.flame import find_py_spy, record_flame_graph
from fpsgl.profiler.heatmap import draw_heatmap
from fpsgl.profiler.measure import measure, measure_build
from fpsgl.profiler.recorded import follow_track, record_track
from fpsgl.profiler.route import plan_route
from fpsgl.profiler.spots import Solids, costliest_spots
from fpsgl.profiler.starts import starts_around, starts_everywhere
from fpsgl.profiler.summary import print_summary, summarise
from fpsgl.scene.values import Numbers

MOVES, MOVES_AT_A_POINT = 200_000, 10_000
LEG_TICKS, LEG_TICKS_AT_A_POINT = 60, 20
HEATMAP, FLAME = "heat map", "flame graph"
log = logging.getLogger(__name__)


def profile_level(
    source: LevelFile,
    settings: Settings,
    *,
    moves: int | None,
    seed: int,
    top: int,
    at: Numbers | None,
    recording: Path | None,
    as_json: bool,
    heatmap: Path | None,
    flame: Path | None,
) -> None:
    py_spy = find_py_spy() if flame else ""
    session = ReplaySession(recording, source.path, root=source.root) if recording else None
    if session:
        source, settings = session.level_file, session.recording.settings
    level = source.load(settings)
    for path, suffix, kind in ((heatmap, ".png", HEATMAP), (flame, ".svg", FLAME)):
        if path:
            if path.suffix.lower() != suffix:
                raise UsageError(f"{path} must end in {suffix}")
            check_picture(path, kind, level.files)
    size, height, solids = settings.body, settings.gaits["idle"].height, Solids(level)
    radius = min(size.radius, height / 2)
    body = Character(level.world, level.spawn, radius, height, size.step_height, size.slope_limit, layer=0)
    with progress(source.name) as report:
        if session and recording:
            track = record_track(session, partial(report, "Replaying"))
            body.resize(track.height, min(radius, track.height / 2))
            route, about = follow_track(body, track), f"of {recording.name}"
        else:
            if at is None:
                moves, ticks, about = moves or MOVES, LEG_TICKS, f"from seed {seed}"
                starts = starts_everywhere(level, solids, settings, body, math.ceil(moves / ticks), report)
            else:
                moves, ticks, about = (
                    moves or MOVES_AT_A_POINT,
                    LEG_TICKS_AT_A_POINT,
                    "round {:g} {:g} {:g}".format(*at),
                )
                starts = starts_around(body, at, seed)
            walking = partial(report, "Walking")
            route = plan_route(body, level.spawn, level.floor_limit, moves, seed, walking, starts, ticks)
        profile = measure(body, route, report)
    spots = costliest_spots(profile, solids, body, top)
    summary = summarise(source.name, seed, about, profile, measure_build(level), spots)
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
