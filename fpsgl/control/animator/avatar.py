"""A character in a scene, standing where a player is and moving as it does."""

import math
import warnings

from fpsgl._core import SKIN_WIDTH
from fpsgl.control.animator.animator import Animator
from fpsgl.control.animator.poses import POSITION, ROTATION, SCALE
from fpsgl.control.animator.repertoire import Repertoire
from fpsgl.control.parameters import MIN_CYCLE
from fpsgl.control.player import Player
from fpsgl.control.settings import Settings
from fpsgl.errors import LoadError, LoadWarning
from fpsgl.scene import Camera, NodeGroup, Scene, values
from fpsgl.scene.values import Array

# For each gait, the roles whose root motion may give its speed, best first.
ROOT_MOTION_ROLES = {"walk": ("walk",), "run": ("run", "jog", "sprint"), "crouch": ("crouch_walk",)}
LEAN_PER_ACCELERATION, MAX_LEAN = 1.2, 14.0  # degrees for each m/s² towards the centre of a turn, and at most
TURN_DAMPING = 0.1  # seconds
SLOWEST_STRAFE = 0.1  # m/s


class Avatar:
    """Adds a copy of `model`, any rigged scene, to `scene`. `name` stands for it in warnings and errors.

    Call `attach` once, and `update` for every frame that is drawn. `node` is at the foot, above the whole copy.
    """

    def __init__(self, model: Scene, scene: Scene, settings: Settings, *, name: str = "character") -> None:
        self._model, self._name, self._settings = model, name, settings
        self._animator = Animator(self._bake(settings), settings.gaits)
        self._lean = self._strafe = 0.0
        self._yaw: float | None = None
        self._add_to(scene)

    @property
    def clips(self) -> dict[str, str]:
        """The name of the clip that plays each role."""
        return {role: clip.name for role, clip in self._animator.repertoire.clips.items()}

    def adapt(self, settings: Settings) -> Settings:
        """The settings, with the speeds of any clips that have root motion where `move.root_motion` asks for them."""
        self._refit(settings)
        if not settings.move.root_motion:
            return settings
        speeds = self._animator.repertoire.root_speeds
        changes = {
            f"gaits.{gait}.speed": round(speeds[role] * self._animator.height, 3)
            for gait, roles in ROOT_MOTION_ROLES.items()
            for role in reversed(roles)
            if role in speeds
        }
        return settings.replace(changes) if changes else settings

    def attach(self, player: Player) -> None:
        """Gives the player these legs' strides, which time its footsteps. Call it again after a change of settings."""
        self._refit(player.settings)
        height = self._animator.height
        player.strides = {
            gait: tuple(
                (speed * height, max(length * height, MIN_CYCLE))
                for speed, length in zip(stance.speeds, stance.lengths, strict=True)
            )
            for gait, stance in self._animator.stances.items()
        }

    def update(self, player: Player, camera: Camera, alpha: float, dt: float) -> None:
        """Poses it for a frame `alpha` of the way through the last tick, `dt` seconds after the last frame.

        It only reads the player, so drawing never changes a run.
        """
        dt = values.between(0)(dt, "dt")
        motion = player.animation(alpha)
        self._refit(player.settings)
        self._show(self._animator.pose(motion, player.state, player.gait, dt))
        self._steer(player, motion.yaw, motion.speed, dt)
        yaw, lean = math.radians(motion.yaw + self._strafe) / 2, math.radians(self._lean) / 2
        sin_yaw, cos_yaw, sin_lean, cos_lean = math.sin(yaw), math.cos(yaw), math.sin(lean), math.cos(lean)
        self.node.rotation = sin_yaw * sin_lean, sin_yaw * cos_lean, cos_yaw * sin_lean, cos_yaw * cos_lean
        x, y, z = motion.position
        self.node.position = x, y - SKIN_WIDTH, z  # a resting capsule floats, which soles should not
        opacity = player.body_opacity(camera, alpha)
        self.node.opacity, self.node.shadow_only = opacity or 1, not opacity

    def move_to(self, scene: Scene) -> None:
        """Leaves its scene for another, such as a level that was loaded again."""
        self.remove()
        self._add_to(scene)

    def remove(self) -> None:
        if self.node.scene is not None:
            self.node.scene.remove(self.node)

    def _steer(self, player: Player, yaw: float, speed: float, dt: float) -> None:
        """Leans into turns. In first person, where the body may strafe, the shadow turns to walk the way it goes."""
        turned = 0 if self._yaw is None else math.remainder(yaw - self._yaw, 360)
        self._yaw = yaw
        if not dt:
            return
        catch_up = 1 - math.exp(-dt / TURN_DAMPING)
        lean = LEAN_PER_ACCELERATION * speed * math.radians(turned) / dt * player.grounded
        self._lean += (min(max(lean, -MAX_LEAN), MAX_LEAN) - self._lean) * catch_up
        x, _, z = player.velocity
        strafing = player.view == "first" and math.hypot(x, z) > SLOWEST_STRAFE
        strafe = math.degrees(math.atan2(-x, -z)) - yaw if strafing else 0
        self._strafe += math.remainder(strafe - self._strafe, 360) * catch_up

    def _bake(self, settings: Settings) -> Repertoire:
        try:
            repertoire = Repertoire(self._model, settings.animation.clips)
        except ValueError as error:
            raise LoadError(self._name, f"cannot be the character: {error}") from None
        if missing := ", ".join(repertoire.missing):
            advice = "other poses stand in. If it has them, name them under [animation.clips] in the settings"
            warnings.warn(f"{self._name}: no clip found for {missing}; {advice}", LoadWarning, stacklevel=3)
        return repertoire

    def _add_to(self, scene: Scene) -> None:
        self.node = scene.add(name=self._name, scale=self._animator.height)
        copy = scene.add_scene(self._model, parent=self.node, animations=False)
        self._bones = NodeGroup([copy.root, *(copy.nodes[node] for node in self._animator.repertoire.rig.moving)])
        self._show(self._animator.repertoire.upright.idle.at(0))

    def _refit(self, settings: Settings) -> None:
        old = self._settings
        if settings is old:
            return
        if settings.animation.clips != old.animation.clips and self.node.scene is not None:
            self._animator = Animator(self._bake(settings), settings.gaits)
            self.move_to(self.node.scene)
        elif settings.gaits != old.gaits:
            self._animator.fit(settings.gaits)
            self.node.scale = self._animator.height
        self._settings = settings

    def _show(self, pose: Array) -> None:
        self._bones.set(pose[:, POSITION], pose[:, ROTATION], pose[:, SCALE])
