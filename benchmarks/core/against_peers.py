"""Moves, queries and building, beside Rapier and Bullet."""

import time
from functools import partial

import numpy as np

from benchmarks.core.levels import Level, generated
from benchmarks.core.peers import HEIGHT, RADIUS, Bullet, Fpsgl, Rapier, moves_of
from benchmarks.core.timing import heading, race, row

PEER_SECONDS = 1.0  # a round is cut to about this, since a peer can take 10 ms a move in a dense level
QUERIES, RAY_LENGTH = 10_000, 50.0


def moves(levels: list[Level]) -> None:
    heading(
        "A move from Python, µs", "Level", "Triangles", "fpsgl", "Rapier", "Bullet", "Rapier / fpsgl", "Bullet / fpsgl"
    )
    for level in levels:
        engines = [engine(level) for engine in (Fpsgl, Rapier, Bullet)]
        sample = moves_of(level, 240)
        slowest = max(race(*(partial(engine.follow, sample) for engine in engines), rounds=1)) / len(sample)
        chosen = moves_of(level, round(PEER_SECONDS / slowest) + 1)
        ours, *theirs = np.array(race(*(partial(engine.follow, chosen) for engine in engines), rounds=3)) / len(chosen)
        row(level.name, f"{len(level.triangles):,}", ours * 1e6, *np.multiply(theirs, 1e6), *np.divide(theirs, ours))


def queries(levels: list[Level]) -> None:
    columns = "sweep_capsule", "cast_shape", "Ratio", "raycast_batch", "cast_ray", "Ratio", "On 2 threads"
    heading("Sweeps of up to 1 m and rays of 50 m, µs each, beside Rapier's", "Level", *columns)
    for level in levels:
        sweep, shape, batch, ray, threaded = time_queries(level) / QUERIES * 1e6
        row(level.name, sweep, shape, shape / sweep, batch, ray, ray / batch, ray / threaded)


def time_queries(level: Level) -> np.ndarray:
    """From places on the route, in every direction. Rapier's arguments are built before the clock starts."""
    world, peer, rng = level.world(), Rapier(level), np.random.default_rng(0)
    feet = rng.choice(level.route.feet, QUERIES)
    directions = rng.normal(size=(QUERIES, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    motions, middles = directions * rng.random((QUERIES, 1)), feet + np.array([0, HEIGHT / 2, 0])
    ours = [(tuple(foot), tuple(motion)) for foot, motion in zip(feet.tolist(), motions.tolist(), strict=True)]
    api, pipeline = peer.api, peer.world.query_pipeline
    options = api.ShapeCastOptions(max_time_of_impact=1.0)
    casts = [
        (api.Isometry3.from_translation(*at), api.Vec3(*motion)) for at, motion in zip(middles, motions, strict=True)
    ]
    rays = [api.Ray(tuple(at), tuple(direction)) for at, direction in zip(middles, directions, strict=True)]
    times = race(
        lambda: [world.sweep_capsule(foot, RADIUS, HEIGHT, motion) for foot, motion in ours],
        lambda: [pipeline.cast_shape(pose, motion, peer.capsule, options) for pose, motion in casts],
        lambda: world.raycast_batch(middles, directions, RAY_LENGTH),
        lambda: [pipeline.cast_ray(ray, RAY_LENGTH, True) for ray in rays],
        lambda: world.raycast_batch(middles, directions, RAY_LENGTH, threads=2),
        clock=time.perf_counter,
    )
    return np.array(times)


def building(levels: list[Level]) -> None:
    heading("Building, ms", "Level", "fpsgl", "Rapier", "Bullet", "Rapier / fpsgl", "Bytes a triangle kept")
    for level in [*levels, generated(1_000_000)]:
        jobs = (partial(engine, level) for engine in (Fpsgl, Rapier, Bullet))
        ours, rapier, bullet = np.multiply(race(*jobs, rounds=3, clock=time.process_time), 1000)
        row(level.name, ours, rapier, bullet, rapier / ours, level.world().nbytes / len(level.triangles))
