"""Pictures made with no display: one frame of any level, and the film of the playground."""

import logging
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from fpsgl.app.checksums import picture_with_checksum
from fpsgl.app.clock import DT, TICK_RATE
from fpsgl.app.errors import DisplayError, UsageError
from fpsgl.app.framing import is_place
from fpsgl.app.lighting import bake_for_picture
from fpsgl.app.outputs import check_output, check_picture, save_picture
from fpsgl.app.progress import progress
from fpsgl.app.route import Waypoint, follow, load_route
from fpsgl.app.simulation import LevelFile, Simulation
from fpsgl.control import Input, Settings, load_settings
from fpsgl.files import ASSETS
from fpsgl.render import ContextError, Renderer
from fpsgl.scene import Camera
from fpsgl.scene.framing import Framing

STILL_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
STILL_QUALITY, FILM_QUALITY = 92, 60
CLEAR_AIR = 100  # times as far as a framed thing, which haze should not fade however large it is
log = logging.getLogger(__name__)


def save_shot(
    output: Path,
    level_file: LevelFile,
    settings: Settings,
    size: tuple[int, int],
    quality: str = "high",
    eye: Sequence[float] | None = None,
    target: Sequence[float] | None = None,
    character: Path | None = None,
) -> None:
    """What the player sees at a place's spawn, or all of a thing, unless `eye` or `target` say otherwise."""
    if output.suffix.lower() not in STILL_FORMATS:
        raise UsageError(f"{output} must end in one of {', '.join(STILL_FORMATS)}")
    check_output(output)
    scene, files = level_file.load_scene()
    body_file = LevelFile.character(character, level_file.root)
    body, body_files = body_file.load_scene()
    check_picture(output, "shot", (*files, *body_files))
    level = level_file.make_solid(scene, settings)
    moving = []
    if is_inside := is_place(level, settings.gaits["idle"].height):
        if level.scale_hint:
            log.warning("%s", level.scale_hint)
        simulation = Simulation.start(level, settings)
        camera, focus = simulation.player.camera(), level.spawn
        if eye is None and target is None:
            avatar = body_file.load_avatar(settings, body)
            simulation.set_avatar(avatar)
            moving.append(avatar.node)
            simulation.step(Input())  # finds the ground, so that the body stands
            camera = simulation.pose(1, DT)
    else:
        camera, focus = Camera.framing(scene, size[0] / size[1]), tuple(Framing(scene).middle)
        scene.environment.fog_distance = max(scene.environment.fog_distance, CLEAR_AIR * camera.far)
        scene.environment.grid = bool(level_file.grid)
    if eye or target:
        fov = settings.camera.fov if eye else camera.fov
        near, far = min(camera.near, Camera().near), max(camera.far, Camera().far)
        try:
            camera = Camera.look_at(eye or camera.position, target or focus, fov, near, far)
        except ValueError:
            raise UsageError("--eye and --target must be two different points") from None
    with _renderer(quality) as renderer:
        if is_inside or eye:
            bake_for_picture(level, camera.position, size, *moving)
        picture = Image.fromarray(renderer.capture(scene, camera, size=size, auto_exposure=True).color)
    data = picture_with_checksum(picture, STILL_FORMATS[output.suffix.lower()], "shot", quality=STILL_QUALITY)
    save_picture(output, "shot", data)


def save_tour(
    output: Path, size: tuple[int, int], fps: float, quality: str | None = None, grid: bool | None = None
) -> None:
    if output.suffix.lower() != ".webp":
        raise UsageError(f"{output} must end in .webp")
    check_picture(output, "tour")
    route, settings = load_route(ASSETS / "tour.toml"), load_settings()
    rehearsal = Simulation.start(LevelFile().load(settings), settings)
    ticks = sum(1 for _ in map(rehearsal.step, follow(route, rehearsal.player)))
    count = math.ceil((ticks - 1) * fps / TICK_RATE)
    simulation = Simulation.start(LevelFile(grid=grid).load(settings), settings)
    bake_for_picture(simulation.level, (0, 0, 0), size)
    simulation.set_avatar(LevelFile.character(None).load_avatar(settings))
    cameras = _film_cameras(simulation, route, fps)
    with _renderer(quality) as renderer, progress(output.name) as report:

        def draw(number: int) -> Image.Image:
            report("Filming", number / count)
            frame = renderer.capture(simulation.level.scene, next(cameras), size, auto_exposure=True, time=number / fps)
            return Image.fromarray(frame.color)

        # Pillow seeks to each frame in turn, and then back to 0. A list of them all could take gigabytes.
        film: Any = draw(0)
        film.n_frames, film.seek = count, lambda number: number and film.paste(draw(number))
        options = {"save_all": True, "duration": 1000 / fps, "quality": FILM_QUALITY, "method": 2}
        data = picture_with_checksum(film, "WEBP", "tour", **options)
    save_picture(output, "tour", data)


def _renderer(quality: str | None) -> Renderer:
    try:
        return Renderer(quality=quality)
    except ContextError as error:
        raise DisplayError(str(error)) from error


def _film_cameras(simulation: Simulation, route: Sequence[Waypoint], fps: float) -> Iterator[Camera]:
    due = 0.0  # the next frame's time, in ticks
    for tick, input in enumerate(follow(route, simulation.player)):
        simulation.step(input)
        while due < tick + 1:
            yield simulation.pose(due - tick, 1 / fps)
            due += TICK_RATE / fps
