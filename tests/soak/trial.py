"""One character's random walk, and the rules that it must keep."""

from dataclasses import dataclass, field

import numpy as np

import fpsgl
from tests.core import brute_force
from tests.core.course import GRAVITY, JUMP_SPEED, towards

MAX_DEPTH = 0.001
LEGS = 24


@dataclass
class Site:
    name: str
    triangles: np.ndarray
    starts: np.ndarray
    sealed: bool = False  # nothing can leave its bounds
    world: fpsgl.World = field(init=False)

    def __post_init__(self):
        vertices = self.triangles.reshape(-1, 3).astype(np.float32)
        self.triangles = vertices.reshape(-1, 3, 3).astype(float)
        self.low, self.high = vertices.min(axis=0), vertices.max(axis=0)
        self.world = fpsgl.World()
        self.world.add_mesh(vertices, np.arange(len(vertices)).reshape(-1, 3))


class Trial:
    def __init__(self, site, rng):
        self.site, self.rng = site, rng
        radius = float(rng.choice([0.3, rng.uniform(0.08, 0.5)]))
        self.capsule = {
            "radius": radius,
            "height": float(rng.choice([1.8, 2 * radius + rng.uniform(0, 1.2)])),
            "step_height": float(rng.choice([0.3, rng.uniform(0, 0.6)])),
            "slope_limit": float(rng.choice([45, rng.uniform(15, 75)])),
        }
        self.dt = 1 / int(rng.choice([10, 30, 60, 60, 144, 240]))
        self.body = fpsgl.Character(site.world, rng.choice(site.starts), layer=0, **self.capsule)
        self.rising, self.velocities, self.points, self.straight = 0.0, [], [], []

    def leg(self, x, z, ticks, jump=False):
        body, dt = self.body, self.dt
        for _ in range(ticks):
            was_grounded = body.grounded
            if was_grounded:
                self.rising, jump = JUMP_SPEED * jump, False
            self.rising -= GRAVITY * dt
            flags = body.move((x, self.rising, z), dt)
            self.velocities.append((x, self.rising, z))
            self.points.append(body.position)
            self.straight.append(not flags and not was_grounded and not body.hits)
            if flags & fpsgl.Collision.ABOVE:
                self.rising = min(self.rising, 0)
        return np.array(self.points[-ticks:])

    @property
    def has_fallen_out(self):
        return self.body.position[1] < self.site.low[1] - 2

    def run(self):
        """The first fault, as (move, what went wrong), or None."""
        self.body.move((0, 0, 0), self.dt)
        self.points.append(self.body.position)
        try:
            return None if self.body.crushed else self.wander() or self.check_geometry()
        finally:
            self.site.world.remove(self.body)

    def wander(self):
        for _ in range(LEGS):
            wish = towards(
                self.rng.uniform(0, 360), self.rng.choice([0.5, 2, 5, 5, 10, 30, 300 if self.site.sealed else 8])
            )
            feet = self.leg(*wish, 40, jump=self.rng.random() < 0.3)
            if self.has_fallen_out:
                return None
            if fault := self.check_pushing(feet):
                return fault
        return self.check_rest()

    def check_pushing(self, feet):
        """Held against something, it may creep on or stand still, but not go to and fro."""
        last = feet[-12:]
        path = np.linalg.norm(np.diff(last, axis=0), axis=1).sum()
        if path > 1e-4 and path > 4 * np.linalg.norm(np.ptp(last, axis=0)) and self.body.grounded:
            return len(self.velocities) - 1, "jitters"
        return None

    def check_rest(self):
        for _ in range(40):
            feet = self.leg(0, 0, round(0.25 / self.dt) + 2)
            if self.body.grounded or self.has_fallen_out:
                break
            if np.ptp(feet, axis=0).max() < 1e-4:
                return len(self.velocities) - 1, "hangs with no support"
        if not self.body.grounded:
            return None
        feet = self.leg(0, 0, 8)[2:]
        if np.ptp(feet, axis=0).any() or not self.body.grounded:
            return len(self.velocities) - 1, "does not stay at rest"
        stuck_at = len(self.velocities) - 1
        for turn in range(32):
            if (
                np.abs(self.leg(*towards(22.5 * turn, 3), round(0.25 / self.dt), jump=turn > 15) - feet[-1]).max()
                > 0.05
            ):
                return None
        return stuck_at, "is stuck"

    def check_geometry(self):
        radius, height, site = self.capsule["radius"], self.capsule["height"], self.site
        feet = np.array(self.points)
        moved = np.flatnonzero(np.diff(feet, axis=0).any(axis=1))
        if not len(moved):
            return None
        starts, ends = feet[moved], feet[moved + 1]
        # A longer move can go round a corner, so its chord may rightly cut through it.
        chord_is_clear = (np.linalg.norm(np.array(self.velocities)[moved], axis=1) * self.dt < 1.8 * radius) & (
            np.abs(ends - starts)[:, 1] < radius
        ) | np.array(self.straight)[moved]
        middle = np.array([0, height / 2, 0])
        faults = {
            "is inside the level": brute_force.capsule_depths(ends, radius, height, site.triangles) > MAX_DEPTH,
            "passes through the level": chord_is_clear
            & brute_force.crossings(
                starts + middle, np.where(chord_is_clear[:, None], ends, starts) + middle, site.triangles
            ),
            "leaves a sealed room": site.sealed & ((ends < site.low) | (ends > site.high)).any(axis=1),
        }
        return min(((moved[found.argmax()], fault) for fault, found in faults.items() if found.any()), default=None)

    def reproduction(self, move, moves=14):
        """A program that makes the last moves up to a fault, among the triangles near them."""
        first = max(0, move + 1 - moves)
        feet = np.array(self.points[first : move + 2])
        top = feet + np.array([0, self.capsule["height"], 0])
        near = np.unique(brute_force.near_pairs(feet, top, self.site.triangles, self.capsule["radius"] + 0.4)[1])
        return f"""import fpsgl, numpy as np
soup = np.array({self.site.triangles[near].tolist()}).reshape(-1, 3)
world = fpsgl.World()
world.add_mesh(soup, np.arange(len(soup)).reshape(-1, 3))
body = fpsgl.Character(world, {self.points[first]}, **{self.capsule})
body.move((0, 0, 0), 0)
for velocity in {np.array(self.velocities[first : move + 1]).tolist()}:
    print(body.move(velocity, {self.dt}), body.position)
"""
