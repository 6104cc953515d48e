"""Pictures made with no display: one frame of any level, and the film of the playground."""

import io
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from fpsgl.app import stage
from fpsgl.app.clock import DT, TICK_RATE
from fpsgl.app.errors import DisplayError, UsageError
from fpsgl.app.outputs import check_output, write_atomically
from fpsgl.app.progress import progress
from fpsgl.app.route import Waypoint, follow, load_route
from fpsgl.app.simulation import ASSETS, LevelFile, Simulation
from fpsgl.control import Input, Settings, load_settings
from fpsgl.errors import LoadError
from fpsgl.render import ContextError, Renderer
from fpsgl.scene import Camera, Scene
from fpsgl.scene.values import Vector

STILL_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
STILL_QUALITY, FILM_QUALITY = 92, 60
OVERVIEW_DIRECTION = (0.48, 0.36, 0.8)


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
    """What the player sees at the spawn, unless `eye` or `target` say otherwise."""
    if output.suffix.lower() not in STILL_FORMATS:
        raise UsageError(f"{output} must end in one of {', '.join(STILL_FORMATS)}")
    check_output(output)
    try:
        level = level_file.load(settings)
    except LoadError:  # a model with no floor can still be looked at; a broken file fails again here
        scene, files = level_file.load_scene()
        camera, focus = _overview(scene, settings.camera.fov)
    else:
        scene, files, focus = level.scene, level.files, level.spawn
        simulation = Simulation.start(level, settings)
        camera = simulation.player.camera()
        if eye is None and target is None:
            avatar = stage.load_avatar(character, settings)
            avatar.move_to(scene)
            simulation.step(Input())  # finds the ground, so that the body stands
            camera = stage.pose(simulation, avatar, 1, DT)
    check_output(output, (*files, *(LevelFile(character).load_scene()[1] if character else ())))
    if eye or target:
        try:
            camera = Camera.look_at(eye or camera.position, target or focus, fov=camera.fov)
        except ValueError:
            raise UsageError("--eye and --target must be two different points") from None
    with _renderer(quality) as renderer:
        picture = Image.fromarray(renderer.capture(scene, camera, size=size).color)
    data = io.BytesIO()
    picture.save(data, STILL_FORMATS[output.suffix.lower()], quality=STILL_QUALITY)
    write_atomically(output, data.getvalue())


def save_tour(output: Path, size: tuple[int, int], fps: float, quality: str | None = None) -> None:
    if output.suffix.lower() != ".webp":
        raise UsageError(f"{output} must end in .webp")
    check_output(output)
    route, settings = load_route(ASSETS / "tour.toml"), load_settings()
    rehearsal = Simulation.start(LevelFile().load(settings), settings)
    ticks = sum(1 for _ in map(rehearsal.step, follow(route, rehearsal.player)))
    count, data = math.ceil((ticks - 1) * fps / TICK_RATE), io.BytesIO()
    with _renderer(quality) as renderer, progress(output.name) as report:

        def frames() -> Iterator[Image.Image]:
            for number, (simulation, camera) in enumerate(_moments(route, settings, fps)):
                report("Filming", number / count)
                yield Image.fromarray(renderer.capture(simulation.level.scene, camera, size=size).color)

        _Film(frames(), count).save(data, "WEBP", save_all=True, duration=1000 / fps, quality=FILM_QUALITY, method=2)
    write_atomically(output, data.getvalue())


def _overview(scene: Scene, fov: float) -> tuple[Camera, Vector]:
    """A camera that has all of the scene's triangles in view, and their middle."""
    vertices, _ = scene.triangles()
    low, high = (vertices.min(axis=0), vertices.max(axis=0)) if len(vertices) else (-np.ones(3), np.ones(3))
    middle, radius = (low + high) / 2, float(np.linalg.norm(high - low)) / 2 or 1
    eye = middle + np.array(OVERVIEW_DIRECTION) * radius / math.sin(math.radians(fov / 2))
    return Camera.look_at(eye, middle, fov=fov), tuple(middle)


def _renderer(quality: str | None) -> Renderer:
    try:
        return Renderer(quality=quality)
    except ContextError as error:
        raise DisplayError(str(error)) from error


def _moments(route: Sequence[Waypoint], settings: Settings, fps: float) -> Iterator[tuple[Simulation, Camera]]:
    simulation = Simulation.start(LevelFile().load(settings), settings)
    avatar = stage.load_avatar(None, settings)
    avatar.move_to(simulation.level.scene)
    avatar.attach(simulation.player)
    due = 0.0  # the next frame's time, in ticks
    for tick, input in enumerate(follow(route, simulation.player)):
        simulation.step(input)
        while due < tick + 1:
            yield simulation, stage.pose(simulation, avatar, due - tick, 1 / fps)
            due += TICK_RATE / fps


class _Film(Image.Image):
    """An animation whose frames are drawn as Pillow asks for them, since a list of them all could take gigabytes."""

    def __init__(self, frames: Iterator[Image.Image], count: int) -> None:
        super().__init__()
        first = next(frames)
        self.im, self._mode, self._size = first.im, first.mode, first.size
        self.n_frames, self._frames, self._number = count, frames, 0

    def tell(self) -> int:
        return self._number

    def seek(self, frame: int) -> None:
        while self._number < frame:
            self.im, self._number = next(self._frames).im, self._number + 1
