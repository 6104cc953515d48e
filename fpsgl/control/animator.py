"""`Avatar`: an animated character that takes its size from settings, and its motion from a player."""

import math

from fpsgl._core import SKIN_WIDTH
from fpsgl.animation import AnimatedCharacter, LocomotionParameters
from fpsgl.animation.locomotion import MODE_STATES
from fpsgl.control.parameters import MIN_CYCLE
from fpsgl.control.player import Player
from fpsgl.control.settings import Settings
from fpsgl.scene import Camera, Scene

# For each gait, the roles whose root motion may give its speed, best first.
ROOT_MOTION_ROLES = {"walk": ("walk",), "run": ("run", "jog", "sprint"), "crouch": ("crouch_walk",)}
AIM_SHARE = 0.4, 1.0  # of the view's pitch that a body which faces it takes: idly, and while it plays a clip
SLOWEST_STRAFE = 0.1  # m/s


class Avatar(AnimatedCharacter):
    """Adds a copy of `model`, any rigged scene, to `scene`. Call `attach` once, and `update` for every frame drawn."""

    def __init__(self, model: Scene, scene: Scene, settings: Settings, *, name: str = "character") -> None:
        super().__init__(model, scene, settings.animation.clips, files=settings.animation.files, name=name)
        self.hide(settings.animation.hidden)
        self.foot_ik = settings.animation.foot_ik
        self._fit_gaits(settings)
        self._settings = settings

    def adapt(self, settings: Settings) -> Settings:
        """The settings, with the speeds of any clips that have root motion where `move.root_motion` asks for them."""
        self._follow(settings)
        speeds = self.animations.root_speeds if settings.move.root_motion else {}
        changes = {
            f"gaits.{gait}.speed": round(speeds[role] * settings.gaits["walk"].height, 3)
            for gait, roles in ROOT_MOTION_ROLES.items()
            for role in reversed(roles)
            if role in speeds
        }
        return settings.replace(changes) if changes else settings

    def attach(self, player: Player) -> None:
        """Gives the player these legs' strides, which time its footsteps. Call it again after a change of settings."""
        self._follow(player.settings)
        player.strides = {
            gait: [(speed, max(length, MIN_CYCLE)) for speed, length in self.strides(gait)]
            for gait in player.settings.gaits
        }

    def update(self, player: Player, camera: Camera, alpha: float, dt: float) -> None:
        """Poses it `alpha` of the way through the last tick. It only reads the player, so it never changes a run."""
        self._follow(player.settings)
        body = player.animation(alpha)
        (x, y, z), (across, _, along) = body.position, player.velocity
        aiming = player.view == "first" or player.strafing
        strafing = aiming and math.hypot(across, along) > SLOWEST_STRAFE
        state = "mantle" if player.mode == "mantle" else player.state
        motion = LocomotionParameters(
            (x, y - SKIN_WIDTH, z),  # a resting capsule floats, which soles should not
            *(body.yaw, body.speed, body.phase, player.gait, state),
            *(body.on_ground, body.vertical_speed, body.jump_leg),
            strafe=math.degrees(math.atan2(-across, -along)) - body.yaw if strafing else 0,
            mode_phase=body.mode_phase,
            alpha=alpha,
        )
        self.collider = player.character
        self._look.aim = player.pitch * AIM_SHARE[bool(self._playing)] if aiming and state not in MODE_STATES else 0
        self._look.is_active = self._look.is_active or bool(self._look.aim)
        self.animate(motion, dt)
        opacity = player.body_opacity(camera, alpha)
        self.node.opacity, self.node.shadow_only = opacity or 1, not opacity

    def _follow(self, settings: Settings) -> None:
        old = self._settings
        if settings is old:
            return
        animation = settings.animation
        if (animation.clips, animation.files) != (old.animation.clips, old.animation.files):
            self._use_clips(animation.clips, animation.files)
            self._fit_gaits(settings)
        elif settings.gaits != old.gaits:
            self._fit_gaits(settings)
        if animation.hidden != old.animation.hidden:
            self.hide(animation.hidden)
        if animation.foot_ik != old.animation.foot_ik:
            self.foot_ik = animation.foot_ik
        self._settings = settings

    def _fit_gaits(self, settings: Settings) -> None:
        crouches = {name: gait.height for name, gait in settings.gaits.items() if gait.state == "crouch"}
        self.fit(settings.gaits["walk"].height, crouches)
