"""Everything that one character can do, with a stand-in for each clip that it lacks."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fpsgl.control.animator.figure import CYCLE_FRAMES, Cycle, Figure
from fpsgl.control.animator.guessing import guess_clips
from fpsgl.control.animator.names import match_clips
from fpsgl.control.animator.poses import Track, average, looped
from fpsgl.control.animator.rig import Rig
from fpsgl.control.animator.stance import Stance, bake_stance
from fpsgl.scene import Clip, Scene

# Body heights a second, for a cycle whose feet do not tell. Of cycles equally fast, the earlier here is kept.
USUAL_SPEEDS = {"walk": 0.8, "run": 3.0, "jog": 1.8, "sprint": 5.0, "crouch_walk": 0.7, "low_walk": 0.5}
UPRIGHT_CYCLES = ("walk", "run", "jog", "sprint")
CROUCHES = (("crouch_idle", "crouch_walk"), ("low_idle", "low_walk"))
NEEDED_ROLES = ("idle", "walk", "run", "crouch_idle", "crouch_walk", "jump", "fall", "land")
STRIDE_PHASE = 0.4  # the legs are widest apart just before the right foot lands
FIT_TOLERANCE = 1.08  # a crouch this much taller than its capsule is still preferred to a lower one


class Repertoire:
    """Lengths are in body heights. Raises ValueError for a model that cannot be a character."""

    def __init__(self, model: Scene, mapped: Mapping[str, str]) -> None:
        usable = [clip for clip in model.animations if clip.channels]
        named = match_clips(usable, mapped)
        self.clips = clips = named | guess_clips(model, usable, named)
        self.rig = Rig(model, clips.values())
        upright = [role for role in UPRIGHT_CYCLES if role in clips]
        figure = Figure(self.rig, clips.get("idle"), clips[upright[0]] if upright else None)
        cycles = {role: figure.cycle(clips[role]) for role in USUAL_SPEEDS if role in clips}
        self.root_speeds = {role: cycle.root_speed for role, cycle in cycles.items() if cycle.root_speed}
        cycles = {role: _with_length(cycle, USUAL_SPEEDS[role]) for role, cycle in cycles.items()}

        def stance(idle_role: str, moving: list[Cycle]) -> Stance:
            if idle_role in clips:
                idle = figure.loop(clips[idle_role])
            else:
                idle = Track((average(moving[0].track.poses) if moving else figure.standing)[None])
            still = Cycle(Track(np.repeat(idle.poses[:1], CYCLE_FRAMES + 1, axis=0)), USUAL_SPEEDS["walk"], 0)
            return bake_stance(figure, idle, moving or [still])

        self.upright = stance("idle", [cycles[role] for role in upright])
        self._crouches = [stance(idle, [cycles[walk]]) for idle, walk in CROUCHES if walk in cycles]
        self._lone_crouch = figure.loop(clips["crouch_idle"]) if "crouch_idle" in clips else None
        self.jump, self.fall = self._air_tracks(figure, clips)
        self.land = figure.landing(clips["land"]) if "land" in clips else None

    @property
    def missing(self) -> list[str]:
        found = {*self.clips, *(["run"] if {"jog", "sprint"} & self.clips.keys() else [])}
        return [role for role in NEEDED_ROLES if role not in found]

    def crouch(self, height: float) -> Stance:
        """The tallest crouch that fits a capsule of this height, or else the lowest. With none, a squashed walk."""
        if self._crouches:
            fitting = (stance for stance in self._crouches if stance.height <= height * FIT_TOLERANCE)
            return next(fitting, self._crouches[-1])
        squashed = self.upright.squashed(height)
        return squashed if self._lone_crouch is None else replace(squashed, idle=self._lone_crouch)

    def _air_tracks(self, figure: Figure, clips: dict[str, Clip]) -> tuple[Track, Track]:
        """A jump and a fall stand in for each other. Failing both, the widest stride does."""
        jump = figure.leap(clips["jump"]) if "jump" in clips else None
        if "fall" in clips:
            flight = figure.flight(clips["fall"])
            fall = Track(looped(flight.poses), flight.seconds)
        else:
            fall = Track((self.upright.cycles[-1].at(STRIDE_PHASE) if jump is None else jump.at(1))[None])
        return jump or Track(fall.poses[:1]), fall


def _with_length(cycle: Cycle, usual_speed: float) -> Cycle:
    return cycle._replace(length=cycle.length or (cycle.root_speed or usual_speed) * cycle.track.seconds)
