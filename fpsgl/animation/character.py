"""One copy of a rigged model in a scene, placed and posed by locomotion parameters."""

import math
import warnings
from collections.abc import Mapping

from fpsgl.animation.animation_set import AnimationSet
from fpsgl.animation.locomotion import Locomotion, LocomotionParameters
from fpsgl.animation.poses import POSITION, ROTATION, SCALE
from fpsgl.errors import LoadError, LoadWarning
from fpsgl.scene import NodeGroup, Scene, values
from fpsgl.scene.transforms import quat_from_euler
from fpsgl.scene.values import Array

LEAN_PER_ACCELERATION, MAX_LEAN = 1.2, 14.0  # degrees for each m/s² towards the centre of a turn, and at most
TURN_DAMPING = 0.1  # seconds


class AnimatedCharacter:
    """Adds a copy of `model` to `scene`, a metre tall until `fit`. `node` is at the foot, above the whole copy.

    `clips` names the clip for any role. `name` stands for the model in warnings and errors.
    """

    def __init__(self, model: Scene, scene: Scene, clips: Mapping[str, str], *, name: str = "character") -> None:
        self._model, self._name = model, name
        self._lean = self._strafe = 0.0
        self._yaw: float | None = None
        self._use_clips(clips)
        self._add_to(scene)

    @property
    def clips(self) -> dict[str, str]:
        """The name of the clip that plays each role."""
        return {role: clip.name for role, clip in self.animations.clips.items()}

    def fit(self, height: float, crouches: Mapping[str, float]) -> None:
        """Its heights in metres: standing, and in each gait that crouches."""
        self._locomotion.fit(height, crouches)
        self.node.scale = height

    def strides(self, gait: str) -> list[tuple[float, float]]:
        """Rows of (speed, metres that two steps cover), by which whoever moves it advances the phase."""
        space, height = self._locomotion.blend_space(gait), self._locomotion.height
        return [(speed * height, length * height) for speed, length in zip(space.speeds, space.lengths, strict=True)]

    def animate(self, motion: LocomotionParameters, dt: float) -> None:
        """Places and poses it, `dt` seconds after the last frame. It leans into turns, and walks the way it strafes."""
        dt = values.between(0)(dt, "dt")
        self._show(self._locomotion.pose(motion, dt))
        turned, self._yaw = 0 if self._yaw is None else math.remainder(motion.yaw - self._yaw, 360), motion.yaw
        if dt:
            catch_up = 1 - math.exp(-dt / TURN_DAMPING)
            lean = LEAN_PER_ACCELERATION * motion.speed * math.radians(turned) / dt * motion.grounded
            self._lean += (min(max(lean, -MAX_LEAN), MAX_LEAN) - self._lean) * catch_up
            self._strafe += math.remainder(motion.strafe - self._strafe, 360) * catch_up
        self.node.rotation = quat_from_euler(math.radians(motion.yaw + self._strafe), roll=math.radians(self._lean))
        self.node.position = motion.position

    def move_to(self, scene: Scene) -> None:
        """Leaves its scene for another, such as a level that was loaded again."""
        self.remove()
        self._add_to(scene)

    def remove(self) -> None:
        if self.node.scene is not None:
            self.node.scene.remove(self.node)

    def _use_clips(self, clips: Mapping[str, str]) -> None:
        try:
            self.animations = AnimationSet.shared(self._model, clips)
        except ValueError as error:
            raise LoadError(self._name, f"cannot be the character: {error}") from None
        self._locomotion = Locomotion(self.animations)
        if missing := ", ".join(self.animations.missing):
            advice = "other poses stand in. If it has them, name them under [animation.clips] in the settings"
            warnings.warn(f"{self._name}: no clip found for {missing}; {advice}", LoadWarning, stacklevel=4)

    def _add_to(self, scene: Scene) -> None:
        self.node = scene.add(name=self._name, scale=self._locomotion.height)
        copy = scene.add_scene(self._model, parent=self.node, animations=False)
        self._bones = NodeGroup([copy.root, *(copy.nodes[node] for node in self.animations.skeleton.moving)])
        self._show(self.animations.upright.idle.at(0))

    def _show(self, pose: Array) -> None:
        self._bones.set(pose[:, POSITION], pose[:, ROTATION], pose[:, SCALE])
