"""Roles for clips whose names say nothing, such as Mixamo's "mixamo.com", judged by how the body moves in them."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fpsgl.animation.baker import ClipBaker
from fpsgl.animation.body_parts import SOLE_HEIGHT
from fpsgl.animation.clip_names import is_meaningless
from fpsgl.animation.skeleton import Skeleton
from fpsgl.scene import Clip, Scene

MOST_CLIPS = 24  # the liveliest are looked at
CROUCHED = 0.82  # of its standing height
CALM, RESTLESS = 0.06, 0.12  # body heights that an idle's points move on average: usually, and at most
LEAST_SWING = 0.05  # body heights
FULL_SWING = 0.55  # of the widest on the ground: feet that swing less are dangling or dancing
RUN_RATIO = 1.4  # a run is at least this much faster than the walk
CYCLES = ("walk", "jog", "run", "sprint")


class ClipFeatures(NamedTuple):
    clip: Clip
    speed: float  # in the model's units; 0 unless it steps along
    heading: float
    height: float  # in the model's units, from its floor
    swing: float
    grounded: bool


def guess_clips(model: Scene, clips: Sequence[Clip], named: Mapping[str, Clip]) -> dict[str, Clip]:
    """Clips for roles that `named` lacks. If it has any, a name such as "Dance" is believed."""
    unknown = [clip for clip in clips if clip not in named.values() and (not named or is_meaningless(clip.name))]
    unknown = sorted(unknown, key=_animated_channels, reverse=True)[:MOST_CLIPS]
    # Exporters often add a still "Take 001" beside the real clip.
    unknown = [clip for clip in unknown if _animated_channels(clip)] or ([] if named else unknown[:1])
    if not unknown:
        return {}
    known = [named[role] for role in ("idle", *CYCLES) if role in named]
    skeleton = Skeleton(model, [*unknown, *known])
    extents = {clip: _extent(skeleton, clip) for clip in (*known, *unknown)}
    calm = [clip for clip, (extent, _) in extents.items() if extent < CALM]
    upright = [clip for clip in calm if extents[clip][1] > CROUCHED * max(extents[other][1] for other in calm)]
    standing = named.get("idle") or min(upright, key=extents.__getitem__, default=None)
    motions = [_measure(skeleton, clip, standing) for clip in extents]
    widest = max((motion.swing for motion in motions if motion.grounded), default=0)
    moving = [motion for motion in motions if motion.speed and motion.swing > FULL_SWING * widest]
    # Of a walk and a backward walk, the front is where glTF says.
    front = min(moving, key=lambda motion: (motion.clip not in known, math.cos(motion.heading)), default=None)
    moving = [motion for motion in moving if front and math.cos(motion.heading - front.heading) > 0.9]
    still = [
        motion for motion in motions if not motion.speed and motion.grounded and extents[motion.clip][0] < RESTLESS
    ]
    crouched = CROUCHED * max((motion.height for motion in (*moving, *still)), default=0)

    guesses = {}
    cycles = sorted((motion for motion in moving if motion.height > crouched), key=lambda motion: motion.speed)
    if cycles:
        guesses["walk"] = cycles[0]
        if faster := [motion for motion in cycles if motion.speed > RUN_RATIO * cycles[0].speed]:
            guesses["run"] = faster[len(faster) // 2]
    if idles := [motion for motion in still if motion.height > crouched]:
        guesses["idle"] = min(idles, key=lambda motion: extents[motion.clip])
    for role, kind in ("crouch_walk", moving), ("crouch_idle", still):
        if low := [motion for motion in kind if motion.height <= crouched]:
            guesses[role] = max(low, key=lambda motion: motion.height)
    found = {role: motion.clip for role, motion in guesses.items() if role not in named and motion.clip not in known}
    return found if found or named else {"idle": unknown[0]}


def _measure(skeleton: Skeleton, clip: Clip, standing: Clip | None) -> ClipFeatures:
    baker = ClipBaker(skeleton, standing, clip)
    cycle = baker.cycle(clip)
    heights, swing = baker.heights(cycle.baked.poses), baker.swing(cycle.baked.poses)
    speed = cycle.speed * baker.size if swing > LEAST_SWING else 0
    grounded = bool(heights.min(axis=1).max() < SOLE_HEIGHT) and baker.sets_every_foot_down(cycle.baked.poses)
    return ClipFeatures(clip, speed, baker.heading, float(heights.max(axis=1).mean()) * baker.size, swing, grounded)


def _extent(skeleton: Skeleton, clip: Clip) -> tuple[float, float]:
    """How far its points move, as a fraction of its size, and how tall it is."""
    points = skeleton.points(skeleton.sample(clip, np.linspace(0, 1, 17)))
    size = np.ptp(points[0], axis=0)
    extent = np.linalg.norm(np.ptp(points, axis=0), axis=1).mean()
    return float(extent / (size.max() or 1)), float(size[1])


def _animated_channels(clip: Clip) -> int:
    return sum(bool(np.ptp(channel.values, axis=0).any()) for channel in clip.channels)
