"""Keeps a running scene lit: bakes on another thread, fades the result in, and bakes again when it is out of date."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError

import numpy as np

from fpsgl.lighting.baker import Layout, bake
from fpsgl.lighting.grid import Plan
from fpsgl.lighting.soup import Part, collect_parts, still_nodes
from fpsgl.lighting.sources import Sources
from fpsgl.scene import Node, Scene
from fpsgl.scene.probes import LightProbes
from fpsgl.scene.values import Array, Numbers

LOOK_SECONDS = 0.25  # between looks at what has changed
FADE_SECONDS, FADE_STEP_SECONDS = 0.8, 0.04
LARGE = 2.0  # metres: a smaller thing that comes, goes or starts to move is not worth a bake
STRAYED, MOVED = 0.95, 0.3  # of the finest probes' reach: from their middle, and from where the focus was
log = logging.getLogger(__name__)


class BackgroundBake:
    """Call `update` once a frame, and `close` at the end. It leaves alone a scene whose probes others have set."""

    def __init__(self, *, detail: float = 1.0) -> None:
        self._detail = detail
        self._scene: Scene | None = None
        self._job: _Job | None = None
        self._shown: LightProbes | None = None

    @property
    def busy(self) -> bool:
        """Whether the light has yet to settle."""
        return self._job is not None and (self._job.is_alive() or self._job.probes is not self._shown)

    def update(
        self, scene: Scene, focus: Numbers, moving: Callable[[], Iterable[Node]] = tuple, *, same_place: bool = False
    ) -> None:
        """`focus` is where the player is, and `moving` gives the nodes that may move.

        With `same_place`, a new scene keeps the light of the last until its own is ready.
        """
        if scene is not self._scene:
            self.close()
            self._scene, self._watch, self._due = scene, _Watch(), 0.0
            if scene.probes is None:
                kept = self._shown if same_place else None
                scene.probes = self._shown = kept or Sources(scene, scene.nodes).open_air()
        if scene.probes is not self._shown:
            self.close()
            return
        if self._job:
            scene.probes = self._shown = self._job.taken = self._job.probes
        if (now := time.monotonic()) >= self._due:
            self._due = now + LOOK_SECONDS
            self._look(scene, focus, moving)

    def close(self) -> None:
        """Stops the bake, and waits the moment that this takes."""
        job, self._job = self._job, None
        if job:
            job.cancelled.set()
            job.join()

    def _look(self, scene: Scene, focus: Numbers, moving: Callable[[], Iterable[Node]]) -> None:
        watch, job = self._watch, self._job
        has_settled = watch.look(scene, moving)
        if watch.looks == 1:  # the first frames come first, and show what moves
            return
        if job:
            is_stale = watch.is_rebuilt or not job.sources.resembles(watch.sources)
            if job.is_alive():  # under a sun that never rests, each bake is let finish
                if is_stale and has_settled:
                    job.cancelled.set()
                return
            strayed = job.is_left_by(focus)
            if not (is_stale or strayed or job.cancelled.is_set()):
                return
        assert self._shown is not None
        self._job = _Job(watch.take_parts(scene), watch.sources, tuple(focus), self._detail, self._shown)
        self._job.start()


class _Watch:
    """What is still in a scene. A node that has once been seen to move is never baked again."""

    sources: Sources

    def __init__(self) -> None:
        self._ids, self._world = np.zeros(0, np.int64), np.zeros((0, 4, 4))
        self._moved: set[int] = set()
        self._seen: object = None
        self._still: list[Node] = []
        self._lamps: list[Node] = []
        self._baked: set[Node] = set()
        self._large: set[Node] = set()  # of those baked
        self._changes = 0  # looks in a row that found other light
        self.looks, self.is_rebuilt = 0, False

    def look(self, scene: Scene, moving: Callable[[], Iterable[Node]]) -> bool:
        """Whether one change has just come to an end."""
        buffers, known, before = scene.buffers(), len(self._ids), self.sources if self.looks else None
        self.looks += 1
        moved = (buffers.ids[:known] == self._ids) & (buffers.world[:known] != self._world).any(axis=(1, 2))
        nodes = (scene.node(number) for number in set(self._ids[moved].tolist()) - self._moved)
        self._moved |= {node.id for node in nodes if node and not (node.light and node.light.kind == "directional")}
        self._ids, self._world = buffers.ids.copy(), buffers.world.copy()
        if (seen := (buffers.layout_revision, len(self._moved), buffers.visible.tobytes())) != self._seen:
            self._seen, shows = seen, buffers.visible.tolist()
            self._still = [
                node for node in still_nodes(scene, moving()) if shows[node.row] and node.id not in self._moved
            ]
            self._lamps = [node for node in self._still if node.light]
            added = [node for node in self._still if node not in self._baked] if self.looks > 2 else []
            self.is_rebuilt = bool(self._large.difference(self._still) or _large_nodes(collect_parts(scene, added)))
        self.sources = Sources(scene, self._lamps)
        changes = self._changes
        self._changes = changes + 1 if before and before.key != self.sources.key else 0
        return changes > 0 and not self._changes

    def take_parts(self, scene: Scene) -> list[Part]:
        parts = collect_parts(scene, self._still)
        self._baked, self._large, self.is_rebuilt = set(self._still), _large_nodes(parts), False
        return parts


def _large_nodes(parts: list[Part]) -> set[Node]:
    return {part.nodes[at] for part in parts for at in np.flatnonzero(2 * part.boxes()[1].max(axis=1) >= LARGE)}


class _Job(threading.Thread):
    def __init__(self, parts: list[Part], sources: Sources, focus: Numbers, detail: float, probes: LightProbes) -> None:
        super().__init__(name="fpsgl-bake", daemon=True)
        self._parts, self._detail = parts, detail
        self.sources, self._focus, self._plan = sources, focus, Plan(probes.grid)
        self.probes = self.taken = probes  # the newest, and the last that the main thread took
        self.cancelled = threading.Event()

    def is_left_by(self, focus: Numbers) -> bool:
        strayed, moved = np.abs(np.array([self._plan.middle, self._focus]) - focus).max(axis=1) / self._plan.reach
        return bool(strayed > STRAYED and moved > MOVED)

    def run(self) -> None:
        threads, shown = max((os.cpu_count() or 1) // 2, 1), None  # the other half draws frames
        try:
            for layout, light in bake(self._parts, self.sources, self._focus, self._detail, threads, self._check, True):
                self._plan = layout.plan
                self._fade(layout, layout.resample(self.probes) if shown is None else shown, light)
                shown = light
        except CancelledError:
            pass
        except (MemoryError, ValueError) as error:
            log.warning("cannot bake the light: %s", str(error) or "out of memory")

    def _fade(self, layout: Layout, start: Array, end: Array) -> None:
        """A step waits for the last to be taken, so slow frames get fewer, and at most two are in memory."""
        began, left = time.monotonic(), 1.0
        while left:
            self._check(FADE_STEP_SECONDS)
            if self.taken is self.probes:
                left = max(1 - (time.monotonic() - began) / FADE_SECONDS, 0)
                self.probes = layout.probes(end, start, left**2)

    def _check(self, wait: float = 0) -> None:
        if self.cancelled.wait(wait):
            raise CancelledError
