"""A recording as a route."""

from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from fpsgl._core import Character
from fpsgl.app.errors import UsageError
from fpsgl.app.replay import ReplaySession
from fpsgl.profiler.route import DT, GRAVITY, Route
from fpsgl.scene.values import Array, Vector

DRIFT = 0.1  # metres from the recorded place, at which the character is put back
WALL = 0.7  # of a normal's y
TELEPORT = 2.0  # metres in a tick


class Track(NamedTuple):
    """One row a tick."""

    feet: Array  # before it
    velocities: Array
    height: float  # the capsule's least, so that it fits wherever the player went


def record_track(session: ReplaySession, report: Callable[[float], None]) -> Track:
    """Up to any change of level, and without noclip."""
    simulation, rows = session.simulation, []
    level, before, height = simulation.level, simulation.player.position, simulation.player.character.height
    with closing(session.ticks()) as ticks:
        for _ in ticks:
            if simulation.level is not level:
                break
            report(simulation.time / max(session.recording.duration, DT))
            player, body = simulation.player, simulation.player.character
            motion = np.subtract(player.position, before)
            if not player.flying and np.linalg.norm(motion) < TELEPORT:
                velocity = motion / DT
                velocity[1] = -GRAVITY * DT if body.grounded else velocity[1]
                walls = [hit.normal for hit in body.hits if abs(hit.normal[1]) < WALL]
                if walls:  # what they took from the move is missing from the motion
                    velocity[::2] -= np.mean(walls, axis=0)[::2] * player.settings.move.acceleration * DT
                rows.append((before, velocity))
            before, height = player.position, min(height, body.height)
    if not rows:
        raise UsageError(f"{session.recording.path} has no moves to profile")
    feet, velocities = np.array(rows).transpose(1, 0, 2)
    return Track(feet, velocities, height)


def follow_track(body: Character, track: Track) -> Route:
    feet, restarts, grounded = list[Vector](), [], []
    for foot, velocity in zip(track.feet, track.velocities, strict=True):
        restarts.append(not feet or np.linalg.norm(foot - body.position) > DRIFT)
        if restarts[-1]:
            body.teleport(foot)
        feet.append(body.position)
        body.move(velocity, DT)
        grounded.append(body.grounded)
    return Route(np.array(feet), track.velocities.copy(), np.array(restarts), np.array(grounded))
