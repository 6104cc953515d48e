"""Bakes clips for a skeleton made standard, whatever its units and axes: a unit tall, on the origin, facing -Z."""

import math
from typing import NamedTuple

import numpy as np

from fpsgl.animation import stride_analysis as strides
from fpsgl.animation.body_parts import SOLE_HEIGHT, body_points, find_legs
from fpsgl.animation.poses import POSITION, ROTATION, SCALE, BakedClip, average, looped, shifted
from fpsgl.animation.skeleton import Skeleton
from fpsgl.scene import Clip, Node
from fpsgl.scene.transforms import quat_from_euler, rotate
from fpsgl.scene.values import Array

CYCLE_FRAMES = 64
FRAME_RATE, MAX_FRAMES = 30, 300  # of the other clips
FLAT = 1e-3  # of its length
MAX_LENGTH = 1.25  # a long animal is scaled to this length instead of to its height
OFF_CENTRE = 0.04  # feet further than this from the origin are moved onto it
ASTRAY = 0.08  # a clip that stands further than this from the idle is moved onto it
MIN_TRAVEL = 0.1  # a clip that ends further than this from its start has root motion
WATERLINE = 0.82  # where a swimmer's head joins its neck
SQUARING = math.radians(30)  # a heading this near an axis is that axis
SHORTEST_CLIP, LONGEST_CLIP = 0.25, 600  # seconds: others, such as a single pose, are stretched to fit


class Cycle(NamedTuple):
    """Two steps in place, from the left foot's landing."""

    baked: BakedClip
    length: float  # 0 if its feet do not walk
    root_speed: float  # 0 without root motion

    @property
    def speed(self) -> float:
        return self.length / self.baked.seconds


class Plant(NamedTuple):
    """When and where one foot is down, in a cycle."""

    start: float  # a phase
    share: float  # of the cycle
    right: float  # the middle of its sole, halfway through
    back: float


class ClipBaker:
    def __init__(self, skeleton: Skeleton, idle: Clip | None, walk: Clip | None) -> None:
        """Its size comes from how it stands, and its heading from which way it walks."""
        standing = _standing(skeleton, idle, walk)
        self.skeleton = skeleton = skeleton.only(body_points(skeleton, skeleton.points(standing[None])[0]))
        points = skeleton.points(standing[None])[0]
        low, high = points.min(axis=0), points.max(axis=0)
        size = float(max(high[1] - low[1], max(high - low) / MAX_LENGTH))
        if not 0 < size < math.inf or high[1] - low[1] < FLAT * size:
            raise ValueError("its meshes have no height")
        self.size, self.height = size, float(high[1] - low[1]) / size
        self._feet = np.flatnonzero(points[:, 1] <= low[1] + SOLE_HEIGHT * size)
        self._crown = int(points[:, 1].argmax())
        self._legs = find_legs(skeleton, (points - low) / size)
        # A model's own origin is the best pivot, unless the model stands somewhere else.
        middle = self._middle(standing, points)
        pivot = middle if np.linalg.norm(middle[::2]) > OFF_CENTRE * size else np.zeros(3)
        skeleton.rest[0, POSITION], skeleton.rest[0, SCALE] = np.array([pivot[0], low[1], pivot[2]]) / -size, 1 / size
        self.heading = math.pi if walk is None else self._heading(walk)
        turn = quat_from_euler(-self.heading)
        skeleton.rest[0, POSITION], skeleton.rest[0, ROTATION] = rotate(skeleton.rest[0, POSITION], turn), turn
        standing[0] = skeleton.rest[0]
        self.standing = standing
        self._standing_points = skeleton.points(standing[None])[0]
        # The left leg goes first: of the two hindmost, on an animal.
        self._legs.sort(key=lambda leg: -self._standing_points[leg.points, 2].mean())
        self._legs[:2] = sorted(self._legs[:2], key=lambda leg: self._standing_points[leg.points, 0].mean())

    def pinned(self, poses: Array) -> tuple[Array, float]:
        """A cycle whose planted feet keep exact pace with the ground, and its length: 0 if they do not walk."""
        soles = self._soles(poses)
        steps = [strides.find_plant(sole) for sole in soles]
        length = strides.stride_length(steps)
        nudges = []
        for leg, sole, step in zip(self._legs, soles, steps, strict=True):
            if length and len(step.frames):
                moves = strides.correction(sole, step, length)
                nudges += [(joint, weight * moves) for joint, weight in leg.weights.items()]
        return self.skeleton.nudged(poses, nudges), length

    def plants(self, poses: Array) -> tuple[Plant, ...]:
        """One for each leg, or none unless every foot steps."""
        plants = []
        for sole in self._soles(poses):
            if not 0 < len(frames := strides.find_plant(sole).frames) < CYCLE_FRAMES:
                return ()
            middle = sole[frames[len(frames) // 2]]
            right, _, back = ((middle.min(axis=0) + middle.max(axis=0)) / 2).tolist()
            plants.append(Plant(int(frames[0]) / CYCLE_FRAMES, len(frames) / CYCLE_FRAMES, right, back))
        return tuple(plants)

    def swing(self, poses: Array) -> float:
        """How far two feet go to and fro against each other. It is small in a jump, a landing or a shuffle."""
        places = [sole[..., 2].mean(axis=1) for sole in self._soles(poses)]
        if len(places) == 2:
            return float(np.ptp(places[0] - places[1]) - np.ptp(places[0] + places[1]))
        return 2 * float(min(map(np.ptp, places), default=0))  # a gallop's feet go in any order

    def sets_every_foot_down(self, poses: Array) -> bool:
        return all(sole[..., 1].min() < SOLE_HEIGHT for sole in self._soles(poses))

    def heights(self, poses: Array) -> Array:
        """[frames, points] above the floor."""
        return self.skeleton.points(poses)[..., 1]

    def loop(self, clip: Clip) -> BakedClip:
        poses, seconds = self._sample(clip)
        return BakedClip(self._centred(looped(poses)), seconds)

    def cycle(self, clip: Clip) -> Cycle:
        """Takes one cycle out of a clip, which may hold several and may travel."""
        seconds, travel = _seconds(clip), self._travel(clip)

        def in_place(fractions: Array) -> Array:
            return shifted(self.skeleton.sample(clip, fractions), -fractions[:, None] * travel)

        fractions = np.linspace(0, 1, CYCLE_FRAMES + 1)
        count = strides.count_cycles(self._soles(in_place(fractions))[0]) if self._legs else 1
        poses = looped(in_place(fractions / count))
        steps = [strides.find_plant(sole) for sole in self._soles(poses)]
        length = strides.stride_length(steps)
        if not length:
            count, poses = 1, looped(in_place(fractions))
        elif len(steps[0].frames):
            poses = poses[(steps[0].frames[0] + np.arange(CYCLE_FRAMES + 1)) % CYCLE_FRAMES]
        if travel.any():
            poses = shifted(poses, -self._displacement(poses).mean(axis=0) * (1, 0, 1))
        return Cycle(BakedClip(self._centred(poses), seconds / count), length, float(np.linalg.norm(travel)) / seconds)

    def flight(self, clip: Clip) -> BakedClip:
        """A clip in the air, less its own travel and rise: the controller supplies those."""
        poses, seconds = self._sample(clip)
        heights, offsets = self.heights(poses), self._displacement(poses)
        offsets[:, 1] = np.maximum(np.minimum(heights.min(axis=1), heights[:, self._crown] - self.height), 0)
        return BakedClip(shifted(poses, -offsets), seconds)

    def leap(self, clip: Clip) -> BakedClip:
        """The part of a jump from leaving the ground to the top. The controller does not wait for a wind-up."""
        heights, baked = self.heights(self._sample(clip)[0]).min(axis=1), self.flight(clip)
        top = int(heights.argmax())
        grounded = np.flatnonzero(heights[:top] < strides.CONTACT_HEIGHT)
        if heights[top] < strides.CONTACT_HEIGHT:
            return baked
        return BakedClip(baked.poses[grounded[-1] if len(grounded) else 0 : top + 1])

    def landing(self, clip: Clip) -> BakedClip:
        """The part of a landing from touching the ground, with the feet where they stand."""
        poses, seconds = self._sample(clip)
        heights = self.heights(poses).min(axis=1)
        rest = poses[int((heights < max(heights.min(), 0) + SOLE_HEIGHT).argmax()) :]
        drift = (self.skeleton.points(rest, self._feet) - self._standing_points[self._feet]).mean(axis=1) * (1, 0, 1)
        return BakedClip(shifted(rest, -drift), seconds * len(rest) / len(poses))

    def held(self, clip: Clip, loops: bool) -> BakedClip:
        """A climb or a mantle, less any travel of its own."""
        poses, seconds = self._sample(clip)
        offsets = self._displacement(poses)
        if offsets[-1, 1] - offsets[0, 1] > MIN_TRAVEL and loops:
            poses = shifted(poses, -np.linspace(0, offsets[-1] - offsets[0], len(poses)))
        elif offsets[-1, 1] - offsets[0, 1] > MIN_TRAVEL:
            poses = shifted(poses, -offsets)
        return BakedClip(looped(poses) if loops else poses, seconds)

    def afloat(self, clip: Clip, head: Node | None) -> BakedClip:
        """A swim, with its head where a standing body's is. Packs put the water at any height."""
        poses, seconds = self._sample(clip)
        poses = shifted(poses, -np.linspace(0, self._travel(clip), len(poses)))
        points = self.skeleton.points(poses)
        heights = [self.skeleton.origins(pose, [head])[0, 1] for pose in poses[::4]] if head else points[..., 1].max(1)
        middle = points.mean(axis=(0, 1))
        offset = -middle[0], (WATERLINE if head else self.height) - np.mean(heights), -middle[2]
        return BakedClip(shifted(looped(poses), np.array(offset)), seconds)

    def _centred(self, poses: Array) -> Array:
        """Clips from different sources may stand in different places. A lean moves the body, but not its feet too."""
        moves = (self.skeleton.points(poses) - self._standing_points).mean(axis=0) * (1, 0, 1)
        body, feet = moves.mean(axis=0), moves[self._feet].mean(axis=0)
        return shifted(poses, -body) if min(body @ body, body @ feet) > ASTRAY**2 else poses

    def _middle(self, standing: Array, points: Array) -> Array:
        """Between its hips, unless its author has put those joints somewhere that is not over its feet."""
        feet = points[[*self._feet, *(point for leg in self._legs for point in leg.points)]]
        low, high, margin = feet.min(axis=0), feet.max(axis=0), OFF_CENTRE * self.size / 2
        if len(self._legs) > 1:
            hips = self.skeleton.origins(standing, (leg.hip for leg in self._legs)).mean(axis=0)
            if np.abs(hips - hips.clip(low, high))[::2].max() < margin:
                return np.asarray(hips)
        return np.asarray((low + high) / 2)

    def _soles(self, poses: Array) -> list[Array]:
        if not self._legs:
            return []
        points = self.skeleton.points(poses, [point for leg in self._legs for point in leg.points])
        return np.split(points, np.cumsum([len(leg.points) for leg in self._legs[:-1]], dtype=int), axis=1)

    def _heading(self, walk: Clip) -> float:
        """In radians to the left of -Z. With no better clue it is +Z, which glTF calls the front."""
        ahead = self._travel(walk)
        if not ahead.any():
            ahead = -strides.ground_motion(self._soles(self.skeleton.sample(walk, np.linspace(0, 1, CYCLE_FRAMES + 1))))
        if np.linalg.norm(ahead) < strides.MIN_STRIDE:
            return math.pi
        heading = math.atan2(-ahead[0], -ahead[2])
        off_axis = math.remainder(heading, math.pi / 2)
        return heading - off_axis if abs(off_axis) < SQUARING else heading

    def _travel(self, clip: Clip) -> Array:
        """Its root motion, whichever node carries it."""
        start, end = self.skeleton.points(self.skeleton.sample(clip, np.array([0.0, 1.0])))
        travel = np.median(end - start, axis=0) * (1, 0, 1)
        return np.asarray(travel * (np.linalg.norm(travel) > MIN_TRAVEL))

    def _displacement(self, poses: Array) -> Array:
        """Of the body as a whole from where it stands, for each frame."""
        return np.asarray(np.mean(self.skeleton.points(poses) - self._standing_points, axis=1))

    def _sample(self, clip: Clip) -> tuple[Array, float]:
        seconds = _seconds(clip)
        frames = math.ceil(min(seconds * FRAME_RATE, MAX_FRAMES))
        return self.skeleton.sample(clip, np.linspace(0, 1, frames + 1)), seconds


def _standing(skeleton: Skeleton, idle: Clip | None, walk: Clip | None) -> Array:
    if idle is not None:
        return np.array(skeleton.sample(idle, np.zeros(1))[0])
    if walk is not None:
        return average(skeleton.sample(walk, np.arange(CYCLE_FRAMES) / CYCLE_FRAMES))
    return skeleton.rest.copy()


def _seconds(clip: Clip) -> float:
    return min(max(clip.duration - clip.start, SHORTEST_CLIP), LONGEST_CLIP)
