"""One copy of a rigged model in a scene, placed and posed by locomotion parameters, with any clips played over them."""

import fnmatch
import math
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence

from fpsgl._core import Character, Poser, pose_skeletons
from fpsgl.animation.action import seconds
from fpsgl.animation.animation_set import AnimationSet
from fpsgl.animation.animator import NO_MOTION, ClipPlayer
from fpsgl.animation.baker import WATERLINE
from fpsgl.animation.clip_files import load_clips
from fpsgl.animation.foot_ik import FootIK
from fpsgl.animation.holds import Holds, over_the_top
from fpsgl.animation.locomotion import MODE_STATES, Locomotion, LocomotionParameters
from fpsgl.animation.look_at import LookAt
from fpsgl.animation.rig import UP, along, catch_up, facing
from fpsgl.animation.tracks import MASK_BITS, Layer
from fpsgl.errors import LoadError, LoadWarning
from fpsgl.scene import Node, Scene, values
from fpsgl.scene.transforms import clamp, smoothstep
from fpsgl.scene.values import Numbers, Vector

LEAN_PER_ACCELERATION, MAX_LEAN = 1.2, 14.0  # degrees for each m/s² towards the centre of a turn, and at most
TURN_DAMPING, DIVE_DAMPING = 0.1, 0.2  # seconds
BACKWARDS, FORWARDS = 100.0, 80.0  # degrees of strafe above which the legs back away, and below which they stop
LEGS_TURN_RATE, BODY_TURN_RATE = 600.0, 360.0  # degrees a second, towards the way that it strafes
HIPS_SHARE = 0.35  # of the twist from the legs to the chest
BACKING_LEAN = 14.0  # degrees
CHEST_HEIGHT = 0.75  # body heights: a swimmer tips about it
DEEPEST_SINK = 0.25  # body heights
NEGLIGIBLE = 0.01  # degrees


class AnimatedCharacter(ClipPlayer):
    """Adds a copy of `model` to `scene`, a metre tall until `fit`. `node` is at the foot, above the whole copy.

    `clips` names the clip for any role, and `files` hold more clips. `name` stands for the model in messages.
    """

    _has_locomotion = True

    def __init__(
        self,
        model: Scene,
        scene: Scene,
        clips: Mapping[str, str] | None = None,
        *,
        files: Sequence[str | os.PathLike[str]] = (),
        name: str = "character",
    ) -> None:
        super().__init__(model.animations)
        self.collider: Character | None = None  # with one, hands and feet find what is in its world
        self.foot_ik = True
        self._model, self._name, self._look = model, name, LookAt()
        self._lean = self._strafe = self._twist = self._dive = self._sink = 0.0
        self._yaw: float | None = None
        self._alpha = 1.0  # at the last frame in which time passed
        self._patterns: tuple[str, ...] = ()
        self._hidden: list[Node] = []
        self._use_clips(clips or {}, files)
        self._add_to(scene)

    @property
    def clips(self) -> dict[str, str]:
        """The name of the clip that plays each role, but for those in `borrowed`."""
        return {role: clip.name for role, clip in self.animations.clips.items()}

    @property
    def borrowed(self) -> list[str]:
        """The roles that the built-in character's clips play, retargeted."""
        return list(self.animations.borrowed)

    def fit(self, height: float, crouches: Mapping[str, float] | None = None) -> None:
        """Its heights in metres: standing, and in each gait that crouches."""
        self._locomotion.fit(values.positive(height, "height"), crouches or {})
        if self.node.scene is not None:
            self.node.scale = height

    def strides(self, gait: str) -> list[tuple[float, float]]:
        """Rows of (speed, metres that two steps cover), by which whoever moves it may advance the phase."""
        space, height = self._locomotion.blend_space(gait), self._locomotion.height
        return [(speed * height, length * height) for speed, length in zip(space.speeds, space.lengths, strict=True)]

    def hide(self, patterns: Iterable[str]) -> None:
        """Hides the nodes with these names, in which * and ? are wildcards, and shows those that it hid before."""
        self._patterns = (patterns,) if isinstance(patterns, str) else tuple(patterns)
        hidden = []
        for pattern in self._patterns:
            glob = pattern.casefold()
            names = ((node, node.name.casefold()) for node in self._nodes[1:-1] if node.scene)
            hidden += (found := [node for node, name in names if name == glob or fnmatch.fnmatchcase(name, glob)])
            if not found and self.node.scene:
                warnings.warn(f"{self._name}: it has no node called {pattern!r} to hide", LoadWarning, stacklevel=2)
        for node in (*self._hidden, *hidden):
            if node.scene:
                node.visible = node not in hidden
        self._hidden = hidden

    def look_at(self, point: Numbers | None) -> None:
        """A humanoid turns its head and spine towards this point in the world, until it is given None."""
        self._look.target = None if point is None else values.vector(point, "point")
        self._look.is_active = True

    def animate(self, motion: LocomotionParameters, dt: float) -> None:
        """Places and poses it, `dt` seconds after the last frame. With a `dt` of 0, it changes no later pose."""
        animate_all((self,), (motion,), dt)

    def move_to(self, scene: Scene) -> None:
        """Leaves its scene for another, such as a level that was loaded again. Attachments do not come with it."""
        if scene is not self.node.scene:
            self.remove()
            self._add_to(scene)

    def remove(self) -> None:
        if self.node.scene is not None:
            self.node.scene.remove(self.node)

    def _use_clips(self, clips: Mapping[str, str], files: Sequence[str | os.PathLike[str]]) -> None:
        others = [clip for file in files for clip in load_clips(file, self._model)]
        try:
            self.animations = animations = AnimationSet.shared(self._model, clips, others)
        except ValueError as error:
            raise LoadError(self._name, f"cannot be the character: {error}") from None
        self._clips = [*others, *(clip for clip in self._clips if clip not in others)]
        self._locomotion, self._humanoid, rig = Locomotion(animations), animations.humanoid, animations.rig
        self._feet, self._holds = rig and FootIK(rig), rig and Holds(rig, animations.climbers)
        if missing := ", ".join(animations.missing):
            advice = "other poses stand in. If it has them, name them under [animation.clips] in the settings"
            warnings.warn(f"{self._name}: no clip found for {missing}; {advice}", LoadWarning, stacklevel=4)

    def _add_to(self, scene: Scene) -> None:
        self.node = scene.add(name=self._name, scale=self._locomotion.height)
        self._bind(scene.add_scene(self._model, parent=self.node, animations=False), self.node)
        self._poser.pose([(self.animations.tracks[self.animations.upright.idle], 0.0, 1.0, None, False)])
        with warnings.catch_warnings(action="ignore", category=LoadWarning):  # they were given when it was set
            self.hide(self._patterns)

    def _begin(
        self, motion: LocomotionParameters, dt: float, events: list[Callable[[], object]]
    ) -> tuple[Poser, list[Layer], int, Vector, float, float, float]:
        """Advances its state, and returns the core's job."""
        locomotion, position, pitch = self._locomotion, motion.position, 0.0
        if dt:
            is_turned = self._lean or self._strafe or self._twist or locomotion.backwards
            if is_turned or motion.yaw != self._yaw or motion.strafe:
                self._turn(motion, dt)
            locomotion.advance(motion, dt)
            if locomotion.modes:
                self._follow_modes(motion, dt)
            self._alpha, self.root_motion = motion.alpha, NO_MOTION
            if self._playing:
                events += self._advance(dt)
        layers, yaw = locomotion.layers(motion), motion.yaw + self._strafe
        if self._playing or self._morphed:
            layers += self._over_locomotion(self._rewind(motion))
        if self._holds and "climb" in locomotion.modes:
            position, pitch = self._holds.stance(locomotion, position, motion.yaw)
        if "swim" in locomotion.modes:
            weight, chest = smoothstep(locomotion.modes["swim"]), CHEST_HEIGHT * locomotion.height
            dive = self._dive * weight
            position = along(position, UP, chest * (1 - math.cos(math.radians(dive))) - self._sink * weight)
            position, pitch = along(position, facing(yaw), chest * math.sin(math.radians(dive))), pitch + dive
        return self._poser, layers, len(self._nodes) - 1, position, yaw, pitch, self._lean

    def _rewind(self, motion: LocomotionParameters) -> float:
        """After a whole tick has been animated, a frame may show an earlier part of it."""
        return 1 - motion.alpha if self._alpha == 1 else 0

    def _over_locomotion(self, rewind: float) -> list[Layer]:
        """Locomotion keeps a clip that travels in place by moving the root. One that takes the hips must undo that."""
        layers: list[Layer] = []
        for layer in self._action_layers(rewind):
            _, _, weight, mask, additive = layer
            if mask and not additive and any(mask[bone] & MASK_BITS["position"] for bone in self.animations.trunk):
                layers.append((self.animations.root_track, 0.0, weight, None, False))
            layers.append(layer)
        return layers

    def _turn(self, motion: LocomotionParameters, dt: float) -> None:
        """It leans into turns. Its legs walk the way it strafes, or back away, while a humanoid's chest faces front."""
        turned, self._yaw = 0 if self._yaw is None else math.remainder(motion.yaw - self._yaw, 360), motion.yaw
        share, locomotion = catch_up(dt, TURN_DAMPING), self._locomotion
        lean = LEAN_PER_ACCELERATION * motion.speed * math.radians(turned) / dt * motion.grounded
        self._lean += (clamp(lean * (-1 if locomotion.backwards else 1), MAX_LEAN) - self._lean) * share
        strafe = 0 if motion.state in MODE_STATES and motion.state != "swim" else math.remainder(motion.strafe, 360)
        if self._feet and motion.state != "swim":
            locomotion.backwards = abs(strafe) > (FORWARDS if locomotion.backwards else BACKWARDS)
            legs = math.remainder(strafe + 180 * locomotion.backwards, 360)
            self._strafe += clamp((legs - self._strafe) * share, LEGS_TURN_RATE * dt)
            self._twist += clamp((legs - self._twist) * share, LEGS_TURN_RATE * dt)
        else:
            locomotion.backwards = False
            turn = clamp(math.remainder(strafe - self._strafe, 360) * share, BODY_TURN_RATE * dt)
            self._strafe = math.remainder(self._strafe + turn, 360)
            self._twist -= self._twist * share
        if abs(self._lean) + abs(self._strafe) + abs(self._twist) < NEGLIGIBLE:
            self._lean = self._strafe = self._twist = 0.0

    def _follow_modes(self, motion: LocomotionParameters, dt: float) -> None:
        if self._holds:
            self._holds.advance(self._body, self._locomotion, motion, dt)
        dive = math.degrees(math.atan2(motion.vertical_speed, motion.speed)) * smoothstep(self._locomotion.stroke)
        self._dive += (dive - self._dive) * catch_up(dt, DIVE_DAMPING)
        if (body := self._body) and motion.state == "swim":  # how high a capsule floats depends on its settings
            height = self._locomotion.height
            sink = min(max(WATERLINE * height - body.water_depth, 0), DEEPEST_SINK * height)
            self._sink += (sink - self._sink) * catch_up(dt, DIVE_DAMPING)

    @property
    def _body(self) -> Character | None:
        return self.collider if self.collider is not None and self.collider.world is not None else None

    def _finish(self, motion: LocomotionParameters, dt: float) -> None:
        """Inverse kinematics, on the blended pose."""
        rig, poser, locomotion, body = self.animations.rig, self._poser, self._locomotion, self._body
        assert rig and self._feet and self._holds
        yaw = motion.yaw + self._strafe
        if not (body and self.foot_ik):
            self._feet.placer.rest()
        elif dt:
            self._feet.advance(poser, body, locomotion, motion, yaw, dt)
        self._feet.placer.apply(poser, motion.position, yaw, -HIPS_SHARE * self._twist, self._rewind(motion))
        for bone in rig.spine if self._twist else ():
            poser.turn(bone, UP, (HIPS_SHARE - 1) * self._twist / len(rig.spine))
        if locomotion.backing:  # a run's lean would be the wrong way
            poser.turn(rig.spine[0], facing(yaw - self._twist - 90), BACKING_LEAN * locomotion.backing)
        if self._look.is_active:
            if dt:
                self._look.advance(poser, rig, yaw - self._twist, dt)
            self._look.apply(poser, rig, yaw - self._twist)
        if locomotion.modes:
            self._holds.apply(poser, body, locomotion, motion)


def animate_all(characters: Sequence[AnimatedCharacter], motions: Sequence[LocomotionParameters], dt: float) -> None:
    """`animate` for many, whose poses the core samples and blends in one call."""
    dt, pairs = seconds(dt, "dt"), list(zip(characters, motions, strict=True))
    for index, (each, motion) in enumerate(pairs):
        if motion.state == "climb" and (body := each._body):
            pairs[index] = each, over_the_top(body, motion, each._locomotion.height)
    events: list[Callable[[], object]] = []
    pose_skeletons([character._begin(motion, dt, events) for character, motion in pairs])
    for each, motion in pairs:
        has_ik = (each.foot_ik and each.collider is not None) or each._twist or each._look.is_active
        if each._feet and (has_ik or each._locomotion.modes or each._locomotion.backing):
            each._finish(motion, dt)
    for callback in events:
        callback()
