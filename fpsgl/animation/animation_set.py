"""A character's baked clips and blend spaces, with a stand-in for each clip that it lacks."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fpsgl.animation.baker import CYCLE_FRAMES, ClipBaker, Cycle
from fpsgl.animation.blend_space import BlendSpace1D, bake_blend_space
from fpsgl.animation.clip_classifier import guess_clips
from fpsgl.animation.clip_names import match_clips
from fpsgl.animation.poses import BakedClip, average, looped
from fpsgl.animation.skeleton import Skeleton
from fpsgl.scene import Clip, Scene

# Body heights a second, for a cycle whose feet do not tell. Of cycles equally fast, the earlier here is kept.
USUAL_SPEEDS = {"walk": 0.8, "run": 3.0, "jog": 1.8, "sprint": 5.0, "crouch_walk": 0.7, "low_walk": 0.5}
UPRIGHT_CYCLES = ("walk", "run", "jog", "sprint")
CROUCHES = (("crouch_idle", "crouch_walk"), ("low_idle", "low_walk"))
NEEDED_ROLES = ("idle", "walk", "run", "crouch_idle", "crouch_walk", "jump", "fall", "land")
STRIDE_PHASE = 0.4  # the legs are widest apart just before the right foot lands
FIT_TOLERANCE = 1.08  # a crouch this much taller than its capsule is still preferred to a lower one


class AnimationSet:
    """Lengths are in body heights. Raises ValueError for a model that cannot be a character."""

    @classmethod
    def shared(cls, model: Scene, mapped: Mapping[str, str]) -> "AnimationSet":
        """The set for all copies of a model. It is baked again only after a change to the model's nodes or clips."""
        # Kept on the model: a set holds its model's nodes, so a weak dictionary would never let go of either.
        baked: dict[object, tuple[object, AnimationSet]] = vars(model).setdefault("_animation_sets", {})
        nodes = [(node, node.parent, node.skin, node.matrix.tobytes(), *node.parts) for node in model.nodes]
        key, source = frozenset(mapped.items()), (nodes, [(clip, clip.name) for clip in model.animations])
        if key not in baked or baked[key][0] != source:
            baked[key] = source, cls(model, mapped)
        return baked[key][1]

    def __init__(self, model: Scene, mapped: Mapping[str, str]) -> None:
        usable = [clip for clip in model.animations if clip.channels]
        named = match_clips(usable, mapped)
        self.clips = clips = named | guess_clips(model, usable, named)
        self.skeleton = Skeleton(model, clips.values())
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

    @property
    def missing(self) -> list[str]:
        found = {*self.clips, *(["run"] if {"jog", "sprint"} & self.clips.keys() else [])}
        return [role for role in NEEDED_ROLES if role not in found]

    def crouch(self, height: float) -> BlendSpace1D:
        """The tallest crouch that fits a capsule of this height, or else the lowest. With none, a squashed walk."""
        if self._crouches:
            fitting = (space for space in self._crouches if space.height <= height * FIT_TOLERANCE)
            return next(fitting, self._crouches[-1])
        squashed = self.upright.squashed(height)
        return squashed if self._lone_crouch is None else replace(squashed, idle=self._lone_crouch)

    def _air_clips(self, baker: ClipBaker, clips: dict[str, Clip]) -> tuple[BakedClip, BakedClip]:
        """A jump and a fall stand in for each other. Failing both, the widest stride does."""
        jump = baker.leap(clips["jump"]) if "jump" in clips else None
        if "fall" in clips:
            flight = baker.flight(clips["fall"])
            fall = BakedClip(looped(flight.poses), flight.seconds)
        else:
            fall = BakedClip((self.upright.cycles[-1].at(STRIDE_PHASE) if jump is None else jump.at(1))[None])
        return jump or BakedClip(fall.poses[:1]), fall
