"""A character's baked clips and blend spaces, with a stand-in for each clip that it lacks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from fpsgl._core import Track
from fpsgl.animation.baker import CYCLE_FRAMES, ClipBaker, Cycle
from fpsgl.animation.blend_space import BlendSpace1D, bake_blend_space
from fpsgl.animation.clip_classifier import guess_clips
from fpsgl.animation.clip_files import built_in_model
from fpsgl.animation.clip_names import match_clips
from fpsgl.animation.humanoid import Humanoid, find_humanoid
from fpsgl.animation.poses import BakedClip, average, looped
from fpsgl.animation.retargeting import retarget
from fpsgl.animation.rig import Climber, Rig
from fpsgl.animation.skeleton import Skeleton
from fpsgl.scene import Clip, Scene

# Body heights a second, for a cycle whose feet do not tell. Of cycles equally fast, the earlier here is kept.
USUAL_SPEEDS = {"walk": 0.8, "run": 3.0, "jog": 1.8, "sprint": 5.0, "crouch_walk": 0.7, "low_walk": 0.5}
UPRIGHT_CYCLES = ("walk", "run", "jog", "sprint")
CROUCHES = (("crouch_idle", "crouch_walk"), ("low_idle", "low_walk"))
NEEDED_ROLES = ("idle", "walk", "run", "crouch_idle", "crouch_walk", "jump", "fall", "land")
# A humanoid with none of a group's clips borrows them all, so that its own style is not mixed with another.
BORROWED_TOGETHER = (
    *(("idle",), ("walk",), ("jog", "run", "sprint"), ("jump",), ("fall",), ("land",)),
    *(("crouch_walk", "low_walk"), ("crouch_idle",), ("climb",), ("tread",), ("swim",), ("mantle",)),
)
STRIDE_PHASE = 0.4  # the legs are widest apart just before the right foot lands
FIT_TOLERANCE = 1.08  # a crouch this much taller than its capsule is still preferred to a lower one


class _Tracks(dict[BakedClip, Track]):
    """Each is made when it is first played."""

    bones: list[int]

    def __missing__(self, baked: BakedClip) -> Track:
        return self.setdefault(baked, baked.track(self.bones))


class AnimationSet:
    """Lengths are in body heights. Raises ValueError for a model that cannot be a character."""

    @classmethod
    def shared(cls, model: Scene, mapped: Mapping[str, str], others: Sequence[Clip] = ()) -> "AnimationSet":
        """The set for all copies of a model. It is baked again only after a change to the model's nodes or clips."""
        # Kept on the model: a set holds its model's nodes, so a weak dictionary would never let go of either.
        baked: dict[object, tuple[object, AnimationSet]] = vars(model).setdefault("_animation_sets", {})
        nodes = [(node, node.parent, node.skin, node.matrix.tobytes(), *node.parts) for node in model.nodes]
        key = frozenset(mapped.items()), tuple(others)
        source = (nodes, [(clip, clip.name) for clip in model.animations])
        if key not in baked or baked[key][0] != source:
            baked[key] = source, cls(model, mapped, others)
        return baked[key][1]

    def __init__(self, model: Scene, mapped: Mapping[str, str], others: Sequence[Clip]) -> None:
        """`others` are clips from other files, which are preferred."""
        usable = [clip for clip in (*others, *model.animations) if clip.channels]
        named = match_clips(usable, mapped)
        self.clips = named | guess_clips(model, usable, named)
        self.humanoid = humanoid = find_humanoid(model)
        self.borrowed = _borrow(humanoid, self.clips) if humanoid else {}
        clips = self.clips | self.borrowed
        self.skeleton = Skeleton(model, clips.values(), humanoid.bones if humanoid else ())
        upright = [role for role in UPRIGHT_CYCLES if role in clips]
        baker = ClipBaker(self.skeleton, clips.get("idle"), clips[upright[0]] if upright else None)
        cycles = {role: baker.cycle(clips[role]) for role in USUAL_SPEEDS if role in clips}
        self.root_speeds = {role: cycle.root_speed for role, cycle in cycles.items() if cycle.root_speed}
        for role, cycle in cycles.items():
            if not cycle.length:
                cycles[role] = cycle._replace(length=(cycle.root_speed or USUAL_SPEEDS[role]) * cycle.baked.seconds)

        def blend_space(idle_role: str, moving: list[Cycle]) -> BlendSpace1D:
            if idle_role in clips:
                idle = baker.loop(clips[idle_role])
            else:
                idle = BakedClip((average(moving[0].baked.poses) if moving else baker.standing)[None])
            still = Cycle(BakedClip(np.repeat(idle.poses[:1], CYCLE_FRAMES + 1, axis=0)), USUAL_SPEEDS["walk"], 0)
            return bake_blend_space(baker, idle, moving or [still])

        self.upright = blend_space("idle", [cycles[role] for role in upright])
        self._crouches = [blend_space(idle, [cycles[walk]]) for idle, walk in CROUCHES if walk in cycles]
        self._lone_crouch = baker.loop(clips["crouch_idle"]) if "crouch_idle" in clips else None
        self.jump, self.fall = self._air_clips(baker, clips)
        self.land = baker.landing(clips["land"]) if "land" in clips else None
        head = humanoid.neck[-1] if humanoid and humanoid.neck else None
        self.modes: dict[str, BakedClip] = {}
        self.modes |= {role: baker.afloat(clips[role], head) for role in ("tread", "swim") if role in clips}
        self.modes |= {role: baker.held(clips[role], role == "climb") for role in ("climb", "mantle") if role in clips}
        self._squashed: dict[float, BlendSpace1D] = {}

        bones = self.skeleton.bones
        self.tracks = _Tracks()
        self.tracks.bones = [0, *(bones[node] for node in self.skeleton.moving)]
        self.root_track = BakedClip(baker.skeleton.rest[None, :1]).track([0])
        trunk = {humanoid.hips, *humanoid.hips.ancestors()} if humanoid else set.intersection(*baker.skeleton.lineages)
        self.trunk = [bones[node] for node in trunk]  # the bones that carry the whole body
        self.rig = humanoid and Rig(humanoid, bones, baker.size)
        self.climbers = _climbers(baker.skeleton, humanoid, self.modes["climb"]) if humanoid else []

    @property
    def missing(self) -> list[str]:
        found = {*self.clips, *self.borrowed, *(["run"] if {"jog", "sprint"} & self.clips.keys() else [])}
        return [role for role in NEEDED_ROLES if role not in found]

    def crouch(self, height: float) -> BlendSpace1D:
        """The tallest crouch that fits a capsule of this height, or else its own lowest, or else a squashed one."""
        fitting = next((space for space in self._crouches if space.height <= height * FIT_TOLERANCE), None)
        if fitting or (self._crouches and "crouch_walk" not in self.borrowed):
            return fitting or self._crouches[-1]
        if (height := max(round(height, 2), 0.01)) not in self._squashed:
            squashed = (self._crouches[0] if self._crouches else self.upright).squashed(height)
            keeps_idle = self._lone_crouch is not None and "crouch_idle" in self.clips
            self._squashed[height] = replace(squashed, idle=self._lone_crouch) if keeps_idle else squashed  # type: ignore[arg-type]
        return self._squashed[height]

    def _air_clips(self, baker: ClipBaker, clips: dict[str, Clip]) -> tuple[BakedClip, BakedClip]:
        """A jump and a fall stand in for each other. Failing both, the widest stride does."""
        jump = baker.leap(clips["jump"]) if "jump" in clips else None
        if "fall" in clips:
            flight = baker.flight(clips["fall"])
            fall = BakedClip(looped(flight.poses), flight.seconds)
        else:
            fall = BakedClip((self.upright.cycles[-1].at(STRIDE_PHASE) if jump is None else jump.at(1))[None])
        return jump or BakedClip(fall.poses[:1]), fall


@cache
def _built_in_clips() -> tuple[Humanoid, dict[str, Clip]]:
    humanoid = find_humanoid(built_in_model())
    assert humanoid is not None
    return humanoid, match_clips(built_in_model().animations, {})


def _borrow(humanoid: Humanoid, own: Mapping[str, Clip]) -> dict[str, Clip]:
    roles = [role for group in BORROWED_TOGETHER if own.keys().isdisjoint(group) for role in group]
    if "crouch_walk" not in roles and "crouch_idle" in roles:
        roles.remove("crouch_idle")  # its own crouched walk, held still, is at the right height
    if "low_walk" in roles and "low_idle" not in own:
        roles.append("low_idle")
    if not roles:
        return {}
    source, clips = _built_in_clips()
    stoops = [clips[role] for role in (*CROUCHES[0], *CROUCHES[1], "mantle", "land")]
    return dict(zip(roles, retarget([clips[role] for role in roles], source, humanoid, stoops), strict=True))


def _climbers(skeleton: Skeleton, humanoid: Humanoid, climb: BakedClip) -> list[Climber]:
    ends = [limb.end for limb in (*humanoid.legs, *humanoid.arms)]
    heights = np.array([skeleton.origins(pose, ends)[:, 1] for pose in climb.poses[:-1]]).T
    peaks = -np.angle(np.fft.fft(heights)[:, 1]) / (2 * np.pi)  # of the first harmonic
    return [Climber(float(peak), float(each.mean())) for peak, each in zip(peaks, heights, strict=True)]
