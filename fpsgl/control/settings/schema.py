"""Every setting, with its type, range and description. The values are in assets/presets/."""

import enum
from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Meta

BUILT_IN = "built-in"  # in place of sound files: the clips that come with fpsgl
MAX_CURVE_KEYS = 32
MIN_EYE_HEIGHT, MAX_HEIGHT = 0.02, 20

View: TypeAlias = Literal["first", "third"]
Curve: TypeAlias = tuple[tuple[float, ...], ...]
Names: TypeAlias = tuple[str, ...]


class State(enum.StrEnum):
    IDLE = "idle"
    WALK = "walk"
    RUN = "run"
    CROUCH = "crouch"
    JUMP = "jump"
    FALL = "fall"
    CLIMB = "climb"
    SWIM = "swim"


def about(description: str, low: float | None = None, high: float | None = None) -> Meta:
    return Meta(description=description, ge=low, le=high)


class Section(msgspec.Struct, frozen=True):
    """A table of a settings file."""


class Body(Section, frozen=True):
    """The capsule. Its height comes from the gait."""

    radius: Annotated[float, about("Metres. A gait lower than twice this narrows the capsule to fit.", 0.05, 5)]
    step_height: Annotated[float, about("Metres. The highest ledge that is walked up without a jump.", 0, 5)]
    slope_limit: Annotated[float, about("Degrees. Steeper ground cannot be walked up.", 0, 89)]
    push_force: Annotated[float, about("Newtons. The most that the player exerts on a prop.", 0, 100_000)]


class Move(Section, frozen=True):
    """How input becomes movement along the ground."""

    speed_change: Annotated[
        Literal["instant", "accelerate", "damp", "chase"], about("How the speed follows the input.")
    ]
    acceleration: Annotated[float, about('m/s², for "accelerate", and for partial air control.', 0.1, 1000)]
    deceleration: Annotated[float, about('m/s², for "accelerate" with no input, and for knockback.', 0.1, 1000)]
    damping_time: Annotated[float, about('Seconds, for "damp": the time to close 63% of the gap.', 0, 5)]
    chase_rate: Annotated[
        float, about('Per second, for "chase": how fast the achieved speed closes the gap.', 0.1, 100)
    ]
    chase_snap: Annotated[float, about('m/s, for "chase": a smaller gap is closed at once.', 0, 10)]
    air_control: Annotated[
        float, about("0 keeps the take-off velocity, 1 steers as on the ground, between scales acceleration.", 0, 1)
    ]
    along_slope: Annotated[bool, about("Measure speed along the slope, so that hills shorten the horizontal part.")]
    run_by_default: Annotated[bool, about("Run with no key held, and walk with the run key.")]
    turning: Annotated[
        Literal["spring", "steer", "strafe"],
        about(
            'Third person. "spring" moves at once and the body follows; "steer" moves where the body faces; '
            '"strafe" keeps the body facing the view.'
        ),
    ]
    turn_smooth_time: Annotated[float, about('Seconds, for "spring" and "strafe".', 0, 5)]
    standing_turn_speed: Annotated[float, about('Degrees a second per radian left to turn, for "steer".', 0, 3600)]
    moving_turn_speed: Annotated[float, about("The same, with the input straight ahead.", 0, 3600)]
    speed_multiplier: Annotated[float, about("Scales the speed of every gait.", 0, 20)]
    root_motion: Annotated[bool, about("Let a character's clips replace gait speeds, where they have root motion.")]
    fly_speed: Annotated[float, about("m/s while flying through walls. The run key triples it.", 0, 500)]


class Air(Section, frozen=True):
    """Jumping and falling. The jump's speed comes from the gait."""

    gravity: Annotated[float, about("m/s², downwards.", 0, 500)]
    terminal_speed: Annotated[float, about("m/s. Falls level out here.", 0.1, 1000)]
    jumps: Annotated[int, about("Jumps before the next landing: 2 is a double jump.", 1, 100)]
    jump_cut: Annotated[float, about("The part of a jump's rising speed that is lost when its key is let go.", 0, 1)]
    coyote_time: Annotated[float, about("Seconds after walking off an edge in which a jump still works.", 0, 2)]
    jump_buffer: Annotated[float, about("Seconds for which a jump pressed too early is remembered.", 0, 2)]
    jump_timeout: Annotated[float, about("Seconds after a landing before the next jump. A press waits for it.", 0, 5)]
    fall_timeout: Annotated[float, about("Seconds without ground, after an edge, before the state is fall.", 0, 5)]


class Mantle(Section, frozen=True):
    """Climbing on to a ledge from the air."""

    height: Annotated[float, about("Metres above the foot of the highest ledge. 0 is off.", 0, 10)]
    speed: Annotated[float, about("m/s, up and then forwards. Leaving water by a bank uses it too.", 0.1, 50)]


class Climb(Section, frozen=True):
    """Ladders."""

    speed: Annotated[float, about("m/s along a ladder.", 0.1, 50)]
    jump_speed: Annotated[float, about("m/s, both upwards and away from the ladder, of a jump off it.", 0, 50)]


class Swim(Section, frozen=True):
    """Water."""

    speed: Annotated[float, about("m/s. The run key adds a half.", 0.1, 50)]
    wade_speed: Annotated[float, about("The part of a gait's speed that is left in water up to the waist.", 0.05, 1)]


class Gait(Section, frozen=True):
    """A way of moving. Add a table for a gait of your own, and bind its name under [keys]."""

    state: Annotated[
        Literal["idle", "walk", "run", "crouch"],
        about('The state that it reports. A "walk" or "run" gait applies only while moving.'),
    ]
    priority: Annotated[int, about("Of the gaits asked for, the highest that has headroom wins.", 0, 100)]
    speed: Annotated[float, about("m/s at full input.", 0, 200)]
    jump_speed: Annotated[float, about("m/s at take-off; 0 forbids jumping. The height is v² / 2g.", 0, 200)]
    height: Annotated[float, about("Metres. The capsule's height.", 0.1, MAX_HEIGHT)]
    eye_height: Annotated[
        float, about("Metres from the foot to the eye, or to the third-person pivot.", MIN_EYE_HEIGHT, MAX_HEIGHT)
    ]
    stride_factor: Annotated[float, about("Stride grows by the actual speed plus this times the gait's.", 0, 10)]
    footsteps: Annotated[bool, about("Whether it fires footstep events.")]
    footstep_pitch: Annotated[float, about("Playback rate of its footsteps.", 0.25, 4)]
    fov_kick: Annotated[bool, about("Whether it widens the view.")]
    in_air: Annotated[bool, about("Whether it can be held off the ground.")]


class Look(Section, frozen=True):
    """Turning the view."""

    clamp_pitch: Annotated[bool, about("Keep the pitch between its limits.")]
    min_pitch: Annotated[float, about("Degrees. The furthest down.", -90, 90)]
    max_pitch: Annotated[float, about("Degrees. The furthest up.", -90, 90)]
    pitch_offset: Annotated[float, about("Degrees added to the camera's pitch, after the clamp.", -90, 90)]
    smoothing: Annotated[bool, about("Ease the view towards where the mouse has put it.")]
    smoothing_rate: Annotated[float, about("Per second. Higher is tighter.", 0.1, 100)]


class Camera(Section, frozen=True):
    """The camera, in either view."""

    view: Annotated[View, about("First or third person, to begin with.")]
    fov: Annotated[float, about("Degrees, vertical.", 10, 130)]
    eye_speed: Annotated[float, about("m/s at which the eye moves to a gait's height.", 0.1, 100)]
    step_smoothing: Annotated[float, about("Seconds that the eye lags on stairs; 0 is off.", 0, 1)]
    reduce_motion: Annotated[bool, about("Turn off bob, dip and FOV kick, against motion sickness.")]


class Bob(Section, frozen=True):
    """Head bob, in first person, and the cadence of footsteps."""

    enabled: Annotated[bool, about("Whether the head bobs. Footsteps do not depend on it.")]
    step_interval: Annotated[float, about("Units of stride per footstep, and per unit of the curve.", 0.1, 100)]
    sideways: Annotated[float, about("Metres to the side at a curve value of 1.", 0, 1)]
    vertical: Annotated[float, about("Metres up at a curve value of 1.", 0, 1)]
    vertical_ratio: Annotated[float, about("How many times as fast the vertical bob runs.", 0, 10)]
    ease_time: Annotated[float, about("Seconds in which it fades on stopping, and comes back.", 0, 5)]
    curve: Annotated[Curve, about("Keys [phase, value] or [phase, value, slope] of a cubic that repeats.")]


class Dip(Section, frozen=True):
    """The eye's dip on landing, in first person."""

    enabled: Annotated[bool, about("Whether the eye dips.")]
    depth: Annotated[float, about("Metres.", 0, 1)]
    time: Annotated[float, about("Seconds down, and as many up again.", 0.01, 5)]


class FovKick(Section, frozen=True):
    """The wider view while running."""

    enabled: Annotated[bool, about("Whether the view widens.")]
    degrees: Annotated[float, about("Added to the field of view at a curve value of 1.", -45, 45)]
    widen_time: Annotated[float, about("Seconds in which t goes from 0 to 1.", 0, 10)]
    narrow_time: Annotated[float, about("Seconds in which it goes back.", 0, 10)]
    curve: Annotated[Curve, about("Keys [t, value] or [t, value, slope] of a cubic. The presets' keys give t².")]


class Orbit(Section, frozen=True):
    """The third-person camera."""

    distance: Annotated[float, about("Metres behind the pivot, to begin with.", 0.1, 100)]
    min_distance: Annotated[float, about("Metres. The closest zoom.", 0.1, 100)]
    max_distance: Annotated[float, about("Metres. The furthest zoom.", 0.1, 100)]
    shoulder: Annotated[float, about("Metres to the right of the pivot; negative is left.", -5, 5)]
    aim_distance: Annotated[float, about("Metres behind the pivot while the action aim is down.", 0.1, 100)]
    aim_shoulder: Annotated[float, about("Metres to the right of the pivot while aiming.", -5, 5)]
    follow_damping: Annotated[float, about("Seconds that the camera lags behind the body; 0 is rigid.", 0, 2)]
    ease_time: Annotated[float, about("Seconds to ease 63% of the way back out after being blocked.", 0, 5)]
    clearance: Annotated[float, about("Metres kept from every surface, at most the capsule's radius.", 0.02, 1)]
    fade_distance: Annotated[float, about("Metres from the capsule at which the body starts to fade.", 0, 5)]


class Animation(Section, frozen=True):
    """The character's animation."""

    speed_multiplier: Annotated[float, about("Scales playback while moving on the ground.", 0.1, 10)]
    damping_time: Annotated[float, about("Seconds over which the forward and turn parameters are damped.", 0, 5)]
    files: Annotated[Names, about("glTF files with more clips for the character, relative to the settings file.")]
    hidden: Annotated[Names, about('Parts of the character not to draw, such as weapons: ["2H_Sword", "*_Shield"].')]
    foot_ik: Annotated[bool, about("Stand the feet on stairs and slopes, and step when turning on the spot.")]
    clips: Annotated[
        dict[str, str], about('Clips of a character whose names are not recognised, by role: walk = "Stroll".')
    ]


class Controls(Section, frozen=True):
    """Mouse and sticks."""

    mouse_sensitivity_x: Annotated[float, about("Degrees a mouse count, sideways.", 0, 5)]
    mouse_sensitivity_y: Annotated[float, about("Degrees a mouse count, up and down.", 0, 5)]
    stick_sensitivity_x: Annotated[float, about("Degrees a second at full tilt, sideways.", 0, 1440)]
    stick_sensitivity_y: Annotated[float, about("Degrees a second at full tilt, up and down.", 0, 1440)]
    invert_x: Annotated[bool, about("Swap looking left and right.")]
    invert_y: Annotated[bool, about("Swap looking up and down.")]
    move_dead_zone: Annotated[float, about("The part of the left stick's tilt that is ignored.", 0, 0.9)]
    look_dead_zone: Annotated[float, about("The part of the right stick's tilt that is ignored.", 0, 0.9)]
    lock_cursor: Annotated[bool, about("Take the cursor on a click, until Escape frees it.")]
    toggle: Annotated[Names, about('Gaits whose key switches them on and off instead of being held: ["crouch"].')]


class Audio(Section, frozen=True):
    """Sound. Clips are WAV, OGG or MP3 files, relative to the settings file."""

    volume: Annotated[float, about("0 is silent.", 0, 1)]
    footsteps: Annotated[Names, about('Any number of files, or "built-in". [] is silence.')]
    jump: Annotated[Names, about("The same, for taking off.")]
    land: Annotated[Names, about("The same, for landing.")]
    surfaces: Annotated[
        dict[str, Names], about('Footsteps by a word in the name of the ground\'s material: wood = ["creak.ogg"].')
    ]

    def clips(self, sound: Literal["footsteps", "jump", "land"]) -> Names | None:
        """The user's files for a sound, or None for the built-in ones."""
        paths: Names = getattr(self, sound)
        return None if paths == (BUILT_IN,) else paths


class Tables(Section, frozen=True):
    preset: Annotated[str, about("The preset that gives every value left out of a file.")]
    body: Body
    move: Move
    air: Air
    mantle: Mantle
    climb: Climb
    swim: Swim
    gaits: dict[str, Gait]
    look: Look
    camera: Camera
    bob: Bob
    dip: Dip
    fov_kick: FovKick
    orbit: Orbit
    animation: Animation
    controls: Controls
    keys: Annotated[
        dict[str, Names],
        about("Keys and mouse buttons, for each action and gait, your own included."),
    ]
    buttons: Annotated[dict[str, Names], about("Gamepad buttons, likewise.")]
    audio: Audio
