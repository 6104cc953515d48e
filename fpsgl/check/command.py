"""Checks one level, and prints and saves what was asked for."""

import json
import logging
from pathlib import Path

from rich.console import Console

from fpsgl.app.checksums import picture_with_checksum
from fpsgl.app.errors import UsageError
from fpsgl.app.outputs import check_picture, save_picture
from fpsgl.app.progress import progress
from fpsgl.app.simulation import LevelFile
from fpsgl.check.findings import find_all
from fpsgl.check.map import draw_map
from fpsgl.check.reach import reach_of
from fpsgl.check.summary import print_summary, summarise
from fpsgl.control import Settings
from fpsgl.scene.values import Numbers, vector

MAP = "reach map"
log = logging.getLogger(__name__)


def check_level(
    source: LevelFile,
    settings: Settings,
    *,
    spawn: Numbers | None,
    least_area: float,
    allowed: list[str],
    as_json: bool,
    map_path: Path | None,
) -> bool:
    """Whether it passed."""
    if map_path and map_path.suffix.lower() != ".png":
        raise UsageError(f"{map_path} must end in .png")
    level = source.load(settings)
    if map_path:
        check_picture(map_path, MAP, level.files)
    foot = level.spawn if spawn is None else vector(spawn, "spawn")
    with progress(source.name) as report, reach_of(level, settings, foot, report) as reach:
        findings = find_all(reach, least_area, report)
        summary = summarise(source.name, settings, reach, findings, allowed)
        picture = draw_map(reach, findings, summary, report) if map_path else None
    if map_path and picture:
        save_picture(map_path, MAP, picture_with_checksum(picture, "PNG", MAP))
    if as_json:
        print(json.dumps(summary, indent=2))
    else:
        print_summary(summary, Console(highlight=False))
    if map_path:
        log.info("saved %s", map_path)
    return bool(summary["passed"])
