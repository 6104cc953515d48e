"""Timing, counting and sampling a route. Each is a pass of its own, so that none disturbs another."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fpsgl._core import PHASES, Character, MoveMeter, World
from fpsgl.level import Level
from fpsgl.profiler.route import DT, Route
from fpsgl.scene.values import Array

TIMING_PASSES = 5  # a move's time is its least, since an interruption only ever adds
PHASE_SAMPLES = 4000  # gives each share to about a percentage point
SAMPLE_INTERVAL, LONGEST_SAMPLING = 1e-4, 5.0  # seconds


@dataclass(frozen=True)
class Profile:
    route: Route
    microseconds: Array  # one a move
    counts: Array  # nodes, triangles and sweeps; one row a move
    phases: dict[str, float]  # shares of the time


def meter_for(body: Character, route: Route) -> MoveMeter:
    return MoveMeter(body, route.velocities, route.feet, route.restarts, DT)


def time_moves(meter: MoveMeter, report: Callable[[float], None] = lambda fraction: None) -> Array:
    least = meter.nanoseconds()
    for done in range(1, TIMING_PASSES):
        report(done / TIMING_PASSES)
        least = np.minimum(least, meter.nanoseconds())
    return least / 1000


def sample_phases(meter: MoveMeter, report: Callable[[float], None]) -> dict[str, float]:
    """The core writes down its phase as it goes, and another thread looks now and then."""
    seen: Counter[int] = Counter()
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(SAMPLE_INTERVAL):
            seen[meter.phase] += 1

    def samples() -> int:
        return sum(seen[phase] for phase in range(1, len(PHASES)))

    watcher, deadline = threading.Thread(target=watch), time.monotonic() + LONGEST_SAMPLING
    watcher.start()
    try:
        while samples() < PHASE_SAMPLES and time.monotonic() < deadline:
            report(samples() / PHASE_SAMPLES)
            meter.counts()
    finally:
        finished.set()
        watcher.join()
    return {PHASES[phase]: seen[phase] / max(samples(), 1) for phase in range(1, len(PHASES))}


def measure(body: Character, route: Route, report: Callable[[str, float], None]) -> Profile:
    meter = meter_for(body, route)
    microseconds = time_moves(meter, lambda done: report("Timing", done))
    return Profile(route, microseconds, meter.counts(), sample_phases(meter, lambda done: report("Sampling", done)))


def measure_build(level: Level) -> dict[str, float]:
    """Of the whole scene as one mesh."""
    vertices, triangles = level.scene.triangles()
    world, began = World(), time.perf_counter()
    world.add_mesh(vertices, triangles)
    return {"triangles": len(triangles), "seconds": round(time.perf_counter() - began, 6), "bytes": world.nbytes}
