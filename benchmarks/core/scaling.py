"""How cost grows with triangles, meshes, characters and threads."""

import math
import time
from functools import partial

import numpy as np

import fpsgl
from benchmarks.core.levels import Level, generated, scattered_feet
from benchmarks.core.timing import heading, race, row
from fpsgl.profiler.measure import meter_for, time_moves
from fpsgl.profiler.route import DT, SPEED, plan_route

MESHES = 5000
TICKS = 20


def in_pieces(level: Level) -> fpsgl.World:
    """The same triangles as about MESHES square tiles."""
    world, soup = fpsgl.World(), level.vertices[level.triangles]
    places = soup.mean(axis=1)[:, ::2]
    across = math.ceil(math.sqrt(MESHES))
    tiles = ((places - places.min()) / (np.ptp(places) + 1e-3) * across).astype(int) @ (across, 1)
    for piece in np.split(soup[np.argsort(tiles, kind="stable")], np.cumsum(np.bincount(tiles))[:-1]):
        world.add_mesh(piece.reshape(-1, 3), np.arange(3 * len(piece)).reshape(-1, 3))
    return world


def triangles(_: list[Level]) -> None:
    columns = "Meshes", "Build, ms", "Bytes a triangle", "Median move, µs", "Mean", "99.9th percentile"
    heading("Level size; moves are timed inside the core", "Triangles", *columns)
    for count, build in [(10**power, Level.world) for power in (4, 5, 6, 7)] + [(10**6, in_pieces)]:
        level = generated(count)
        began = time.thread_time()
        world = build(level)
        seconds, meshes = time.thread_time() - began, len(world.colliders)
        body = fpsgl.Character(world, level.spawn, layer=0)
        costs = time_moves(meter_for(body, plan_route(body, level.spawn, -5, 100_000)))
        bytes_each = world.nbytes / len(level.triangles)
        row(
            f"{count:,}",
            f"{meshes:,}",
            seconds * 1000,
            bytes_each,
            np.median(costs),
            costs.mean(),
            np.percentile(costs, 99.9),
        )


def ticks_of(level: Level, feet: np.ndarray, **options: int) -> partial[None]:
    crowd = fpsgl.Crowd(level.world(), feet, **options)
    angles = np.random.default_rng(0).uniform(0, math.tau, len(feet))
    velocities = SPEED * np.stack([np.cos(angles), np.full_like(angles, -1), np.sin(angles)], axis=1)

    def run(ticks: int) -> None:
        for _ in range(ticks):
            crowd.move(velocities, DT)
        velocities[:, ::2] *= -1  # to and fro, so that nobody leaves the level

    run(TICKS)
    return partial(run, TICKS)


def characters(_: list[Level]) -> None:
    columns = "1 thread", "2 threads", "Speed-up", "Colliding: 1 thread", "2 threads", "Speed-up"
    heading("A crowd on 1M triangles, µs of wall time a character", "Characters", *columns)
    level = generated(1_000_000)
    for count in (1, 100, 10_000, 100_000):
        feet = scattered_feet(level, count)
        jobs = [ticks_of(level, feet, threads=threads, layer=layer) for layer in (0, 1) for threads in (1, 2)]
        costs = np.array(race(*jobs, clock=time.perf_counter)) / (count * TICKS) * 1e6
        row(f"{count:,}", *[cell for one, two in costs.reshape(2, 2) for cell in (one, two, one / two)])
