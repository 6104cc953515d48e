"""The compiled core. Metres, seconds, kilograms, degrees; Y is up; quaternions are (x, y, z, w)."""

import enum
from collections.abc import Iterable, Sequence
from typing import Any, Final, Literal, NamedTuple, Self, TypeAlias, final, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Numbers: TypeAlias = Sequence[float] | NDArray[Any]
_Vector: TypeAlias = tuple[float, float, float]
_Quaternion: TypeAlias = tuple[float, float, float, float]
_Travel: TypeAlias = Literal["walk", "drop", "jump", "ladder"]
_Ignored: TypeAlias = Collider | Iterable[Collider] | None

SIMD: Literal["NEON", "SSE2", "plain C"]
ALL_LAYERS: int
SKIN_WIDTH: float

class Collision(enum.IntFlag):
    SIDES = 1
    ABOVE = 2
    BELOW = 4

class Collider:
    name: str
    data: Any
    layer: int
    enabled: bool
    id: Final[int]
    """Its number in its world, as batched results give it: see `World.collider`."""
    world: Final[World | None]
    """None once removed."""

@final
class StaticMesh(Collider): ...

@final
class TriangleMesh:
    def __init__(self, vertices: ArrayLike, triangles: ArrayLike) -> None: ...

@final
class Platform(Collider):
    def move_to(self, position: _Numbers, rotation: _Numbers | None = None) -> None:
        """The pose to reach in the next `World.step`: v' = R v + position. No rotation means the one it began with."""
    def teleport(self, position: _Numbers, rotation: _Numbers | None = None) -> None:
        """Be there at once, carrying and pushing nothing."""
    def set_mesh(self, vertices: ArrayLike, triangles: ArrayLike) -> None: ...
    position: Final[_Vector]
    rotation: Final[_Quaternion]
    def pose(self, alpha: float = 1.0) -> tuple[_Vector, _Quaternion]:
        """Position and rotation blended over the last step, for drawing."""

@final
class Prop(Collider):
    position: _Vector
    rotation: _Quaternion
    velocity: _Vector
    angular_velocity: _Vector  # degrees a second about each world axis
    friction: float
    restitution: float
    mask: int
    mass: Final[float]
    asleep: Final[bool]
    def apply_impulse(self, impulse: _Numbers, point: _Numbers | None = None) -> None: ...
    def pose(self, alpha: float = 1.0) -> tuple[_Vector, _Quaternion]: ...

@final
class Trigger(Collider):
    position: _Vector
    rotation: _Quaternion
    def teleport(self, position: _Numbers, rotation: _Numbers = (0, 0, 0, 1)) -> None:
        """Be there at once, meeting nobody on the way."""
    def set_size(self, size: _Numbers) -> None: ...
    size: Final[_Vector]
    occupied: Final[bool]
    kind: Final[Literal["water", "ladder"] | None]
    props: Final[list[Prop]]
    crossings: Final[list[tuple[Literal["enter", "exit"], Prop]]]

@final
class Hit:
    distance: Final[float]
    point: Final[_Vector]
    normal: Final[_Vector]
    collider: Final[Collider]
    triangle: Final[int]
    """The row of the mesh's `triangles`, or of a crowd's `positions`; -1 for anything else."""

class RayHits(NamedTuple):
    """One row a ray. A miss has distance inf, point and normal 0, and collider and triangle -1."""

    distance: NDArray[np.float64]
    point: NDArray[np.float64]
    normal: NDArray[np.float64]
    collider: NDArray[np.int32]
    triangle: NDArray[np.int32]

class Probe(NamedTuple):
    """A ray that the mover cast to judge a step."""

    start: _Vector
    end: _Vector
    blocked: bool

@final
class World:
    gravity: _Vector  # for props
    def __init__(self, gravity: _Numbers = (0, -9.81, 0)) -> None: ...
    @overload
    def add_mesh(
        self,
        vertices: ArrayLike,
        triangles: ArrayLike,
        kinematic: Literal[False] = False,
        *,
        layer: int = 1,
        name: str = "",
    ) -> StaticMesh: ...
    @overload
    def add_mesh(
        self, vertices: ArrayLike, triangles: ArrayLike, kinematic: Literal[True], *, layer: int = 1, name: str = ""
    ) -> Platform: ...
    def add_instance(
        self,
        mesh: TriangleMesh,
        position: _Numbers = (0, 0, 0),
        rotation: _Numbers = (0, 0, 0, 1),
        scale: float = 1,
        *,
        kinematic: bool = False,
        layer: int = 1,
        name: str = "",
    ) -> StaticMesh | Platform:
        """A collider that shares the mesh's triangles and tree: v' = R (scale v) + position."""
    def add_box(
        self,
        size: _Numbers,
        position: _Numbers,
        mass: float = 10,
        *,
        rotation: _Numbers = (0, 0, 0, 1),
        friction: float = 0.5,
        restitution: float = 0.0,
        layer: int = 1,
        mask: int = ...,
        name: str = "",
    ) -> Prop: ...
    def add_sphere(
        self,
        radius: float,
        position: _Numbers,
        mass: float = 1,
        *,
        rotation: _Numbers = (0, 0, 0, 1),
        friction: float = 0.5,
        restitution: float = 0.3,
        layer: int = 1,
        mask: int = ...,
        name: str = "",
    ) -> Prop: ...
    def add_trigger(
        self,
        size: _Numbers,
        position: _Numbers,
        *,
        rotation: _Numbers = (0, 0, 0, 1),
        layer: int = 1,
        name: str = "",
        props: bool = False,
        kind: Literal["water", "ladder"] | None = None,
    ) -> Trigger: ...
    def remove(self, collider: Collider) -> None: ...
    def step(self, dt: float) -> None: ...
    colliders: Final[list[Collider]]
    occupied: Final[list[Trigger]]
    def collider(self, id: int) -> Collider: ...
    nbytes: Final[int]
    """Memory kept for the triangles and their trees."""
    def raycast(
        self,
        origin: _Numbers,
        direction: _Numbers,
        max_distance: float = ...,
        *,
        mask: int = ...,
        ignore: _Ignored = None,
    ) -> Hit | None: ...
    def raycast_batch(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: float = ...,
        *,
        mask: int = ...,
        ignore: _Ignored = None,
        threads: int = 1,
    ) -> RayHits: ...
    def sweep_capsule(
        self,
        foot: _Numbers,
        radius: float,
        height: float,
        motion: _Numbers,
        *,
        mask: int = ...,
        ignore: _Ignored = None,
    ) -> Hit | None: ...
    def sweep_sphere(
        self, centre: _Numbers, radius: float, motion: _Numbers, *, mask: int = ..., ignore: _Ignored = None
    ) -> Hit | None: ...
    def capsule_fits(
        self, foot: _Numbers, radius: float, height: float, *, mask: int = ..., ignore: _Ignored = None
    ) -> bool: ...
    def water_at(self, point: _Numbers, *, mask: int = ...) -> Trigger | None: ...
    def snapshot(self) -> bytes: ...
    def restore(self, data: bytes) -> None: ...

@final
class Character(Collider):
    mask: int
    step_height: float
    slope_limit: float
    push_force: float  # newtons, the most it exerts on a prop
    tracing: bool  # whether moves fill `probes`
    def __init__(
        self,
        world: World,
        foot: _Numbers,
        radius: float = 0.3,
        height: float = 1.8,
        step_height: float = 0.3,
        slope_limit: float = 45,
        layer: int = 1,
        *,
        mask: int = ...,
        push_force: float = 400,
        name: str = "",
    ) -> None: ...
    def move(self, velocity: _Numbers, dt: float) -> Collision: ...
    def resize(self, height: float, radius: float | None = None) -> bool: ...
    def teleport(self, foot: _Numbers) -> None: ...
    position: Final[_Vector]
    velocity: Final[_Vector]
    radius: Final[float]
    height: Final[float]
    grounded: Final[bool]
    ground_normal: Final[_Vector]
    ground: Final[Collider | None]
    base: Collider | None
    triggers: Final[list[Trigger]]
    water_depth: Final[float]
    crushed: Final[bool]
    hits: Final[list[Hit]]
    """Everything touched in the last move, the ground included."""
    crossings: Final[list[tuple[Literal["enter", "exit"], Trigger]]]
    """Triggers entered and left in the last move, in order."""
    probes: Final[list[Probe]]

PHASES: tuple[str, ...]

@final
class MoveMeter:
    def __init__(
        self, character: Character, velocities: ArrayLike, feet: ArrayLike, restarts: ArrayLike, dt: float
    ) -> None: ...
    phase: Final[int]
    def run_plain(self) -> None: ...
    def nanoseconds(self) -> NDArray[np.float64]: ...
    def counts(self) -> NDArray[np.int64]: ...

@final
class Crowd(Collider):
    threads: int
    def __init__(
        self,
        world: World,
        feet: ArrayLike,
        threads: int = 1,
        *,
        radius: float = 0.3,
        height: float = 1.8,
        step_height: float = 0.3,
        slope_limit: float = 45,
        layer: int = 0,
        mask: int = ...,
        push_force: float = 400,
        name: str = "",
    ) -> None: ...
    def step(
        self, settings: Any, moves: ArrayLike, dt: float, *, run: ArrayLike = False, jump: ArrayLike = False
    ) -> None: ...
    def teleport(self, rows: Any, feet: ArrayLike) -> None: ...
    def __len__(self) -> int: ...
    def move(self, velocities: ArrayLike, dt: float) -> None: ...
    positions: Final[NDArray[np.float64]]
    velocities: Final[NDArray[np.float64]]
    grounded: Final[NDArray[np.bool_]]

@final
class NavMesh:
    world: Final[World]
    radius: Final[float]
    height: Final[float]
    step_height: Final[float]
    slope_limit: Final[float]
    vertices: Final[NDArray[np.float64]]
    """[V, 3] positions of the foot. These arrays are copies, and change when a platform or prop moves."""
    triangles: Final[NDArray[np.int32]]
    neighbours: Final[NDArray[np.intp]]
    """[T, 3]: the triangle across the side from each corner to the next, or -1 on the outline."""
    areas: Final[NDArray[np.float64]]
    components: Final[NDArray[np.int32]]
    """[T] labels from 0, shared by triangles that are joined by walking alone."""
    links: Final[list[tuple[_Travel, _Vector, _Vector]]]
    def __init__(
        self,
        world: World,
        radius: float = 0.3,
        height: float = 1.8,
        step_height: float = 0.3,
        slope_limit: float = 45,
        bounds: ArrayLike | None = None,
        *,
        max_drop: float = 3,
        jump_height: float = 0,
        jump_distance: float = 2,
        ladders: bool = False,
        wade_depth: float = 1,
        gravity: float = 20,
        mask: int = ...,
    ) -> None: ...
    def path(self, start: _Numbers, goal: _Numbers) -> NDArray[np.float64] | None: ...
    def route(self, start: _Numbers, goal: _Numbers) -> list[tuple[_Travel, _Vector]] | None: ...
    def distance(self, start: _Numbers, goal: _Numbers) -> float: ...
    def nearest(self, point: _Numbers, max_distance: float = 5) -> _Vector | None: ...
    def sample(self, count: int, seed: Any = 0, *, reachable_from: _Numbers | None = None) -> NDArray[np.float64]: ...
    def reachable(self, point: _Numbers, *, back: bool = False) -> NDArray[np.bool_]:
        """[T]: the triangles that a path from the point reaches, or with `back`, those with a path to it."""

AGENT_STATE_SIZE: int

class AgentMotor:
    character: Final[Character]
    navmesh: NavMesh
    speed: float
    yaw: float
    position: Final[_Vector]
    velocity: Final[_Vector]
    goal: Final[_Vector | None]
    arrived: Final[bool]
    stuck: Final[bool]
    """There is no way to its goal, or it has made no headway for 5 seconds."""
    link: Final[Literal["drop", "jump", "ladder"] | None]
    corners: Final[NDArray[np.float64]]
    """[N, 3]: the next few of its path."""
    def __init__(
        self,
        navmesh: NavMesh,
        foot: _Numbers,
        speed: float,
        settings: Any,
        yaw: float = 0,
        *,
        layer: int = 1,
        mask: int = ...,
        name: str = "",
    ) -> None: ...
    def go_to(self, point: _Numbers) -> bool:
        """Sets off for a point. Where there is no way it stops, and returns False."""
    def stop(self) -> None: ...
    def teleport(self, foot: _Numbers) -> None: ...
    def _follow(self, target: Collider, distance: float) -> bool: ...
    def _drawn(self, alpha: float) -> tuple[_Vector, float, bool, float]: ...
    def _save(self) -> bytes: ...
    def _load(self, data: bytes) -> None: ...

def step_agents(agents: list[Any], dt: float) -> None: ...

@final
class Motor:
    """The compiled part of `Player`. Not public."""

    third_person: bool
    noclip: bool
    steady: bool
    character: Final[Character]
    last_ground: Final[Collider | None]
    near_mode: Final[bool]
    placed: Final[bool]
    velocity: _Vector
    facing: _Vector
    splash: Final[tuple[Trigger | None, float, float]]
    angles: Final[tuple[float, float]]
    gait: Final[int]
    airborne: Final[tuple[bool, float, float]]
    strafing: Final[bool]
    ground_triangle: Final[int]
    fall_speed: Final[float]
    time: Final[float]
    def __init__(self, character: Character, settings: Any, strides: Any) -> None: ...
    def tune(self, settings: Any, strides: Any, gait: int) -> None: ...
    def step(
        self,
        move: _Numbers,
        look: _Numbers,
        rise: float,
        run: bool,
        jump: bool,
        jump_released: bool,
        crouch: bool,
        actions: Any,
        dt: float,
    ) -> int: ...
    def set_gait(self, index: int) -> bool: ...
    def find_ground(self) -> None: ...
    def walk(self) -> int: ...
    def cancel(self) -> None: ...
    def checked_velocity(self, velocity: _Numbers, phase: float) -> _Vector: ...
    def move(self, velocity: _Numbers, phase: float, restores_jumps: bool) -> int: ...
    def hand_over(self) -> None: ...
    def leave_base(self) -> None: ...
    def move_direction(self, move: _Numbers, rise: float, along_view: bool) -> _Vector: ...
    def take_crossings(self) -> list[tuple[Literal["enter", "exit"], Trigger]]: ...
    def look(self, right: float, up: float) -> None: ...
    def add_velocity(self, velocity: _Numbers) -> None: ...
    def stop(self) -> None: ...
    def teleport(self, foot: _Numbers, yaw: float | None, pitch: float | None) -> None: ...
    def animation(self, alpha: float) -> dict[str, Any]: ...
    def save(self) -> bytes: ...
    def load(self, data: bytes, with_character: bool) -> None: ...

def changed_since_drawn(colliders: dict[Any, Any]) -> list[Platform | Prop | Trigger]: ...
def seal(tag: bytes, payload: bytes) -> bytes:
    """A snapshot: the payload behind a tag and a checksum."""

def unseal(tag: bytes, data: bytes) -> bytes: ...

class FollowCamera:
    """A first- or third-person camera that follows a motor. Not public."""

    eye_height: Final[float]
    def __init__(self, motor: Motor, settings: Any) -> None: ...
    def tune(self, settings: Any) -> None: ...
    def zoom(self, notches: float) -> None: ...
    def cut(self) -> None: ...
    def reset_arm(self) -> None: ...
    def follow(self) -> None: ...
    def view(self, alpha: float) -> tuple[_Vector, _Quaternion, float, float]: ...
    def save(self) -> bytes: ...
    def load(self, data: bytes) -> None: ...

def decode_meshopt(data: bytes | memoryview, count: int, stride: int, mode: str, filter: str) -> NDArray[np.uint8]:
    """For the glTF reader: the bytes of a packed buffer view. Raises ValueError if it is damaged."""

@final
class Hierarchy:
    """Works in place on the columns of a scene's `NodeTable`."""

    def bind(self, *columns: NDArray[Any]) -> None: ...
    def update(self, revision: int) -> bool:
        """Brings the matrices of stale rows up to date, and gives them this revision. False if there were none."""
    def joint_matrices(self, rows: NDArray[np.intp], inverse_bind: NDArray[np.float64]) -> NDArray[np.float64]: ...

@final
class Track:
    """[times, bones, 10] positions, rotations and scales. `bones` are their places in a skeleton."""

    def __init__(self, times: ArrayLike, poses: ArrayLike, bones: ArrayLike) -> None: ...

_Layer: TypeAlias = tuple[Track, float, float, bytes | None, bool]  # time, weight, bone mask and whether it is additive

@final
class Poser:
    """Points, offsets and axes are in the world."""

    def __init__(self, hierarchy: Hierarchy, rows: ArrayLike, ids: ArrayLike, rest: ArrayLike) -> None: ...
    def pose(self, layers: list[_Layer]) -> None: ...
    def place(self, bone: int, position: _Numbers, yaw: float, pitch: float, roll: float) -> None: ...
    def point(self, bone: int, local: _Numbers = (0, 0, 0)) -> _Vector: ...
    def shift(self, bone: int, offset: _Numbers) -> None: ...
    def turn(self, bone: int, axis: _Numbers, degrees: float) -> None: ...
    def reach(self, upper: int, lower: int, end: int, target: _Numbers, pole: _Numbers) -> None:
        """Two-bone IK. A straight limb bends towards the direction `pole`."""

def pose_skeletons(jobs: list[tuple[Poser, list[_Layer], int, _Numbers, float, float, float]]) -> None:
    """Each job is a poser, its layers, and the arguments of its `place`."""

@final
class FootPlacer:
    """The foot IK of one copy of a humanoid, whose `Rig` it is given."""

    def __init__(self, rig: Any, state: bytes | None = None) -> None: ...
    def rest(self) -> None: ...
    def advance(
        self,
        poser: Poser,
        body: Character,
        position: _Numbers,
        yaw: float,
        size: float,
        speed: float,
        on_ground: bool,
        standing: bool,
        footfalls: tuple[_Numbers | None, ...],
        carried: tuple[_Numbers, float, float],
        dt: float,
    ) -> None: ...
    def apply(self, poser: Poser, position: _Numbers, yaw: float, hips_twist: float, rewind: float) -> None:
        """`rewind` takes back that much of the last `advance`. The hips turn by `hips_twist`, and the feet do not."""

@final
class ChannelSampler:
    """`values` is [keys, width]. With [keys, 2, width] `tangents`, in and out, it is a cubic spline."""

    def __init__(
        self, times: ArrayLike, values: ArrayLike, tangents: ArrayLike | None, steps: bool, is_rotation: bool
    ) -> None: ...
    def at(self, time: float) -> list[float]: ...
    def between(self, start: float, end: float, amount: float) -> list[float]:
        """Straight from its value at one time to that at another."""

def rigid_pose(line: Iterable[tuple[_Numbers, _Numbers, _Numbers]]) -> tuple[_Vector, _Quaternion]:
    """Of the last of some nodes, from the position, rotation and scale of each under the one before."""

# What a frame needs, for fpsgl.render and fpsgl.scene.effects

DRAW_ITEM: Final[np.dtype[np.void]]
_Items: TypeAlias = NDArray[np.intp]
_Planes: TypeAlias = NDArray[np.float64] | Sequence[_Numbers]  # at most six, each positive on its inner side
_Run: TypeAlias = tuple[int, bool, bytes, int, list[tuple[int, int]], float]

@final
class ItemTable:
    """Lists of items are arrays of their rows in `items`, which are ordered by batch."""

    def __init__(self, count: int) -> None: ...
    @property
    def items(self) -> NDArray[np.void]: ...
    def place(self, world: NDArray[np.float64], revisions: NDArray[np.int64], since: int) -> None:
        """Sets the matrices and boxes of skins, and of the items whose nodes have changed since that revision."""
    def place_instances(self, first: int, instances: NDArray[np.float64], world: NDArray[np.float64]) -> None: ...
    def reshape(self, first: int, end: int, low: _Numbers, high: _Numbers, origin: _Numbers) -> None:
        """Sets the bounds that `place` will use."""
    def wide_and_moved(self, width: float) -> list[tuple[float, int]]:
        """The diagonal and the first item of each part that has just moved, and may be that wide."""
    def show(self, buffers: Any, static_until: int, frame: int) -> tuple[bool, tuple[_Vector, _Vector]]:
        """Takes up what shows and casts. Returns whether the static casters differ, and the box of all but the sky."""
    def queues(self, planes: _Planes, eye: _Numbers) -> tuple[_Items, _Items, _Items]:
        """What is in view: the opaque from front to back, the faded and the transparent."""
    def inside(self, items: _Items, planes: _Planes) -> _Items: ...
    def dynamic_shadows(self, planes: _Planes, eye: _Numbers, to_sun: _Numbers, least_angle: float) -> _Items:
        """The dynamic casters whose shadows may fall in view, and reach that angle from their middles."""
    def lamp_casters(
        self, items: _Items, position: _Numbers, node_id: int, reach: float, share: float
    ) -> list[list[int]]:
        """Those that are in each face of a lamp's cube, but for its own bulb and whoever carries it."""
    def half_axes(self, items: _Items) -> NDArray[np.float64]:
        """[N, 3, 3]: from the centre of each one's oriented box to three of its faces."""
    def shadow_key(self, items: list[int]) -> list[tuple[int, int]]:
        """It differs when their shadows may."""
    def by_batch(self, items: _Items, direction: _Numbers) -> _Items:
        """And within a batch, in their order along a direction."""
    def runs(
        self,
        items: _Items,
        ranges: NDArray[np.int64] | None = None,
        tolerance: tuple[float, float, _Numbers] | None = None,
    ) -> list[_Run]:
        """Each run is a batch, whether it is mirrored, instance data, its copies, its ranges and the error allowed."""
    def nearest_character(self, eye: _Numbers) -> tuple[_Vector, _Vector] | None:
        """The box of the nearest skin that casts a shadow, with those that overlap it."""

def shadow_footprints(
    centres: NDArray[np.float64], half_axes: NDArray[np.float64], to_clip: NDArray[np.float64], margin: float
) -> list[tuple[float, float, float, float]]:
    """Rectangles of a map that cover the shadows of these oriented boxes; or one round them all, if that is smaller."""

def cube_faces(boxes: NDArray[np.float64], position: _Numbers, reach: float, share: float) -> list[int]:
    """The faces of a lamp's cube that any of these centres and half sizes may be in."""

def joint_texels(
    joints: NDArray[np.float64], used: _Items, boxes: NDArray[np.float64], margin: _Numbers, texels: NDArray[np.float32]
) -> tuple[_Vector, _Vector, _Vector]:
    """Fills three texels a joint. Returns the corners of the skin's box, and the origin that all are relative to."""

def mean_lightness(
    readings: NDArray[np.float32], weights: NDArray[np.float64], exposure: float, sky_luminance: float, sky_counts: bool
) -> tuple[float, float]:
    """From spots of (luminance, share that is lit, whether it is sky): a weighted sum of cube roots, and its weight."""

@final
class ParticlePool:
    """The particles of one image, the oldest first."""

    def __init__(self, particles: bytes = b"") -> None: ...
    def __len__(self) -> int: ...
    def spawn(self, style: Any, quad: _Numbers, starts: ArrayLike, axes: Any, scale: float, random: Any) -> None:
        """`starts` is [N, 4]: where and when. They fly along the last of `axes`. `random` fills a shape from 0 to 1."""
    def alive(self, now: float) -> int: ...
    def drop_dead(self, now: float, most: int) -> int:
        """And the oldest, beyond so many. Returns how many are left."""
    def quads(self, now: float, eye: _Numbers) -> NDArray[np.float32]: ...

# Baked light, for fpsgl.lighting

BAKE_MATERIAL: Final[np.dtype[np.void]]

@final
class ProbeBaker:
    def __init__(self, grid: Any, soup: Any, lamps: Any, sky: Any, glare: Any, headroom: int) -> None: ...
    def lay_out(self, items: int) -> bool: ...
    @property
    def sample_counts(self) -> tuple[int, int]:
        """Those on surfaces, which come first, and all."""

    def trace(self, start: int, stop: int, rays_a_need: float, seed: int) -> None: ...
    def average(self, is_direct: bool = False, forget: bool = False) -> None: ...
    def denoise(self) -> None: ...
    def weigh_needs(self) -> float: ...
    def layout(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]: ...
    def light(self) -> NDArray[Any]: ...

def pack_probes(corners: NDArray[Any], light: NDArray[Any], other: NDArray[Any], share: float) -> NDArray[Any]: ...
def sample_probes(probes: Any, points: NDArray[Any], normals: NDArray[Any]) -> NDArray[Any]: ...

# Many views, for fpsgl.sensors

@final
class SensorImage:
    def __new__(cls, texels: NDArray[Any]) -> Self: ...

@final
class SensorMesh:
    def __new__(cls, vertices: Any, triangles: Any, normals: Any, uvs: Any, colors: Any) -> Self: ...
    def pose(self, vertices: Any, normals: Any, joints: Any, weights: Any, matrices: Any) -> None: ...

@final
class SensorScene:
    def finish_threads(self) -> None: ...
    def set_layout(self, meshes: list[SensorMesh], images: list[SensorImage], materials: Any, parts: Any) -> None: ...
    def place(self, origin: Any, matrices: Any, tints: Any, labels: Any) -> None: ...
    def set_lighting(
        self, sky: Any, clouds: Any, panorama: Any, srgb: Any, probes: Any, lights: Any, most_lights: int
    ) -> None: ...
    def look(
        self, lens: Any, beams: Any, positions: Any, rotations: Any, bodies: Any, outputs: Any, threads: int
    ) -> None: ...

def simplify_triangles(
    positions: ArrayLike,
    triangles: ArrayLike,
    points: ArrayLike,
    wedges: ArrayLike,
    attributes: ArrayLike,
    errors: ArrayLike,
) -> list[NDArray[np.int32]]: ...

@final
class DeferredLighting:
    def __new__(
        cls,
        uniforms: NDArray[Any],
        probes: object,
        sun_map: NDArray[np.float32] | None,
        lamp_map: NDArray[np.float32] | None,
        clouds: NDArray[np.uint8] | None,
        has_map: bool,
        held_reach: float,
    ) -> Self: ...
    def light(
        self, image: NDArray[np.float32], emission: NDArray[np.float32] | None, start: int, stop: int
    ) -> None: ...

def add_blurred_picture(
    source: NDArray[np.float32], target: NDArray[np.float32], spread: float, is_bright_pass: bool, start: int, stop: int
) -> None: ...
def tone_map_picture(
    light: NDArray[np.float32],
    glow: NDArray[np.float32] | None,
    glow_strength: float,
    srgb: NDArray[np.uint8],
    blue_first: bool,
    shown: NDArray[np.uint8],
    start: int,
    stop: int,
) -> None: ...
def antialias_picture(source: NDArray[np.uint8], smooth: NDArray[np.uint8]) -> None: ...
def upscale_picture(
    source: NDArray[np.uint8], out: NDArray[np.uint8], turn_over: bool, start: int, stop: int
) -> None: ...
