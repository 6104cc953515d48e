"""The character's looks: a hiker in a yellow jacket and a red cap, built from rounded shapes in the bind pose."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from tools.character.skeleton import ARM_X, BALL, BONES, ELBOW_Y, KNEE_Y, LEG_X, SIDES, Array, turn
from tools.glb import Primitive, linear

Color = tuple[float, float, float]
Weights = Callable[[Array], dict[str, Array]]

JACKET, JACKET_TRIM = (0.98, 0.72, 0.16), (0.88, 0.56, 0.12)
TROUSERS, TURN_UPS = (0.2, 0.27, 0.42), (0.36, 0.46, 0.62)
PACK, PACK_FLAP = (0.13, 0.56, 0.58), (0.1, 0.42, 0.47)
RED, DARK_RED = (0.89, 0.3, 0.23), (0.76, 0.22, 0.19)
SKIN, BLUSH, HAIR, INK = (0.89, 0.66, 0.5), (0.88, 0.56, 0.44), (0.27, 0.17, 0.13), (0.12, 0.1, 0.12)
LEATHER, CREAM = (0.52, 0.31, 0.18), (0.95, 0.91, 0.82)
ALONG_Z, ALONG_X = turn(pitch=90), turn(roll=90)


@dataclass(frozen=True)
class Shape:
    """Rings of points, [rings, sides, 3], each joined to the next."""

    points: Array

    def at(self, position: ArrayLike, rotation: Array | None = None) -> "Shape":
        turned = self.points if rotation is None else self.points @ rotation.T
        return replace(self, points=turned + np.asarray(position))

    def triangles(self) -> Array:
        """Counter-clockwise from outside, without those that a closed end flattens."""
        rings, sides, _ = self.points.shape
        here = np.arange(rings * sides).reshape(rings, sides)
        beside = np.roll(here, -1, axis=1)
        lower, upper = [here[:-1], beside[:-1], beside[1:]], [here[:-1], beside[1:], here[1:]]
        triangles = np.stack([np.stack(lower, -1), np.stack(upper, -1)]).reshape(-1, 3)
        a, b, c = self.points.reshape(-1, 3)[triangles.T]
        return np.compress(np.linalg.norm(np.cross(b - a, c - a), axis=1) > 1e-10, triangles, axis=0)

    def normals(self) -> Array:
        around = np.roll(self.points, -1, axis=1) - np.roll(self.points, 1, axis=1)
        normals = np.cross(around, np.gradient(self.points, axis=0))
        for end, neighbour in ((0, 1), (-1, -2)):
            if np.allclose(around[end], 0):
                normals[end] = normals[neighbour].mean(axis=0)
        return np.reshape(normals / np.linalg.norm(normals, axis=2, keepdims=True), (-1, 3))


def loft(rings: ArrayLike, sides: int = 12, roundness: float = 1) -> Shape:
    """A tube up the Y axis through rings of (y, half width, half depth, z). Roundness under 1 squares them."""
    y, width, depth, z = np.asarray(rings, float).T[:, :, None]
    angle = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    across, along = _swell(np.sin(angle), roundness), _swell(np.cos(angle), roundness)
    return Shape(np.stack(np.broadcast_arrays(width * across, y, z + depth * along), axis=-1))


def blob(half_size: Sequence[float], roundness: float = 1, sides: int = 12) -> Shape:
    """An ellipsoid, which tends to a box as roundness tends to 0."""
    angle = np.linspace(-np.pi / 2, np.pi / 2, sides // 2 + 1)
    girth, y = _swell(np.cos(angle), roundness), _swell(np.sin(angle), roundness)
    rings = np.column_stack([y * half_size[1], girth * half_size[0], girth * half_size[2], 0 * y])
    return loft(rings, sides, roundness)


def limb(*rings: tuple[float, float]) -> Shape:
    """A round tube through rings of (y, radius)."""
    return loft([(y, radius, radius, 0) for y, radius in rings])


def band(width: float, depth: float, half_height: float, roundness: float = 1, sides: int = 12) -> Shape:
    """A disc with a rounded rim: a cuff, a hem or a strap."""
    bevel = min(half_height * 0.7, 0.014)
    profile = [(-half_height, 1.0), (-half_height, bevel), (bevel - half_height, 0.0)]
    profile += [(-y, inset) for y, inset in reversed(profile)]
    return loft([(y, max(width - inset, 0), max(depth - inset, 0), 0) for y, inset in profile], sides, roundness)


def chain(first: str, *joints: tuple[float, float, str], axis: int = 1) -> Weights:
    """Skin weights that pass from each bone to the next between two coordinates along an axis."""

    def weigh(points: Array) -> dict[str, Array]:
        weights = {first: np.ones(len(points))}
        for start, end, bone in joints:
            share = np.clip((points[:, axis] - start) / (end - start), 0, 1)
            share = share * share * (3 - 2 * share)
            weights = {name: weight * (1 - share) for name, weight in weights.items()} | {bone: share}
        return weights

    return weigh


Parts = Iterator[tuple[Shape, Color, Weights]]


def primitive(material: int) -> Primitive:
    """The whole body in vertex colours, so that it is one draw call."""
    parts = [*_torso(), *_head(), *_pack()]
    for name, side in SIDES.items():
        parts += [*_arm(name, side), *_leg(name, side)]
    positions, normals, colors, triangles, influences, count = [], [], [], [], [], 0
    for shape, color, weigh in parts:
        points = shape.points.reshape(-1, 3)
        weights = weigh(points)
        triangles.append(shape.triangles() + count)
        count += len(points)
        positions.append(points)
        normals.append(shape.normals())
        colors.append(np.tile(linear(color), (len(points), 1)))
        influences.append(np.column_stack([weights.get(bone, np.zeros(len(points))) for bone in BONES]))
    influence = np.round(np.concatenate(influences) * 64) / 64  # sixty-fourths add up exactly in float32
    joints = np.argsort(-influence, axis=1, kind="stable")[:, :4]
    strongest = np.take_along_axis(influence, joints, axis=1)
    strongest[:, 0] += 1 - strongest.sum(axis=1)
    return Primitive(
        np.concatenate(positions),
        np.concatenate(triangles),
        material,
        normals=np.concatenate(normals),
        colors=np.concatenate(colors),
        joints=np.where(strongest > 0, joints, 0),
        weights=strongest,
    )


def _torso() -> Parts:
    spine = chain("Hips", (0.98, 1.1, "Spine"), (1.12, 1.26, "Chest"))
    jacket = [
        (0.96, 0.178, 0.128, 0),
        (1.02, 0.174, 0.13, 0.002),
        (1.1, 0.16, 0.124, 0.005),
        (1.19, 0.168, 0.13, 0.008),
        (1.28, 0.188, 0.135, 0.008),
        (1.36, 0.206, 0.122, 0.002),
        (1.408, 0.2, 0.098, -0.002),
        (1.445, 0.115, 0.075, -0.002),
        (1.46, 0, 0, 0),
    ]
    yield loft(jacket, 16, 0.8), JACKET, spine
    yield band(0.184, 0.135, 0.022, 0.8, 16).at((0, 0.965, 0)), JACKET_TRIM, spine
    yield loft([(y, 0.008, 0.005, z + depth) for y, _, depth, z in jacket[:-1]], 4), CREAM, spine
    yield blob((0.168, 0.115, 0.12), 0.8).at((0, 0.935, -0.005)), TROUSERS, spine
    for side in SIDES.values():
        strap = band(0.15, 0.142, 0.022, 0.7, 16).at((side * 0.118, 1.298, -0.004), turn(roll=90 - side * 6))
        yield strap, PACK_FLAP, spine
    yield band(0.108, 0.108, 0.032).at((0, 1.462, 0.008), turn(pitch=10)), RED, spine
    tail = [(0, 0, 0, 0), (0.01, 0.025, 0.016, 0), *[(y, 0.036 + y / 18, 0.011, 0) for y in (0.06, 0.13, 0.19, 0.26)]]
    tail += [(0.32, 0.052, 0.008, 0), (0.325, 0, 0, 0)]
    scarf = chain("Scarf", (-0.17, -0.3, "ScarfTip"), axis=2)
    yield loft(tail, 8, 0.6).at(BONES["Scarf"][1], ALONG_Z.T), RED, scarf


def _head() -> Parts:
    head = chain("Head")
    yield limb((1.44, 0.052), (1.54, 0.052)), SKIN, head
    yield blob((0.118, 0.132, 0.122), 0.85, 20).at((0, 1.615, 0.018)), SKIN, head
    yield blob((0.127, 0.108, 0.108), 0.8, 16).at((0, 1.625, -0.022), turn(pitch=-25)), HAIR, head
    yield blob((0.085, 0.026, 0.04)).at((0.018, 1.688, 0.108), turn(roll=12)), HAIR, head
    yield blob((0.017, 0.018, 0.02), sides=8).at((0, 1.595, 0.14)), BLUSH, head
    smile = blob((0.024, 0.0045, 0.008), sides=8).points
    smile[..., 1] += 16 * smile[..., 0] ** 2
    yield Shape(smile).at((0, 1.556, 0.126)), DARK_RED, head
    for side in SIDES.values():
        yield blob((0.012, 0.019, 0.008), sides=8).at((side * 0.047, 1.625, 0.134)), INK, head
        yield blob((0.018, 0.03, 0.021), sides=8).at((side * 0.123, 1.605, 0.018)), SKIN, head
    brow, tilt = (0, 1.69, -0.002), turn(pitch=-17)
    crown = [(0.112 * np.sin(a), 0.13 * np.cos(a), 0.136 * np.cos(a), 0) for a in np.linspace(0, np.pi / 2, 6)]
    yield loft(crown, 20).at(brow, tilt), RED, head
    yield band(0.138, 0.145, 0.026, sides=20).at(brow, tilt), DARK_RED, head
    yield blob((0.036, 0.034, 0.036)).at((0, 0.125, -0.055)).at(brow, tilt), CREAM, head


def _pack() -> Parts:
    pack = chain("Pack")
    yield blob((0.142, 0.155, 0.075), 0.45, 16).at((0, 1.245, -0.18)), PACK, pack
    yield blob((0.148, 0.062, 0.083), 0.45, 16).at((0, 1.345, -0.182)), PACK_FLAP, pack
    yield blob((0.088, 0.052, 0.024), 0.45).at((0, 1.185, -0.252)), PACK_FLAP, pack
    yield band(0.058, 0.058, 0.185).at((0, 1.05, -0.19), ALONG_X), CREAM, pack
    for side in SIDES.values():
        yield band(0.063, 0.063, 0.013).at((side * 0.1, 1.05, -0.19), ALONG_X), LEATHER, pack
        yield blob((0.013, 0.052, 0.008), 0.4, 8).at((side * 0.07, 1.31, -0.262)), LEATHER, pack
        yield blob((0.018, 0.012, 0.009), 0.4, 8).at((side * 0.07, 1.282, -0.266)), JACKET, pack


def _arm(name: str, side: int) -> Parts:
    x = side * ARM_X
    arm = chain(f"Forearm.{name}", (ELBOW_Y - 0.05, ELBOW_Y + 0.05, f"UpperArm.{name}"))
    lower = [(0.91, 0.046), (0.97, 0.055), (1.06, 0.058), (1.11, 0.059), (1.16, 0.06)]
    sleeve = limb(*lower, (1.27, 0.065), (1.345, 0.066), (1.38, 0.057), (1.403, 0.034), (1.411, 0))
    yield sleeve.at((x, 0, 0)), JACKET, arm
    yield band(0.05, 0.05, 0.02).at((x, 0.9, 0)), JACKET_TRIM, arm
    hand = chain(f"Hand.{name}")
    yield blob((0.034, 0.064, 0.047), 0.8).at((x, 0.828, 0.002)), SKIN, hand
    yield blob((0.017, 0.034, 0.018), sides=8).at((x - side * 0.014, 0.836, 0.045), turn(pitch=-25)), SKIN, hand


def _leg(name: str, side: int) -> Parts:
    x = side * LEG_X
    knee = (KNEE_Y - 0.06, KNEE_Y + 0.06, f"Thigh.{name}")
    leg = chain(f"Foot.{name}", (0.08, 0.15, f"Shin.{name}"), knee)
    lower = [(0.23, 0.058), (0.36, 0.069), (0.45, 0.069), (0.51, 0.072), (0.57, 0.074)]
    yield limb(*lower, (0.72, 0.086), (0.86, 0.091), (0.94, 0.082), (0.99, 0.05), (1, 0)).at((x, 0, 0)), TROUSERS, leg
    yield band(0.068, 0.068, 0.024).at((x, 0.23, 0)), TURN_UPS, leg
    yield limb((0.05, 0.055), (0.1, 0.055), (0.15, 0.052), (0.21, 0.055)).at((x, 0, -0.005)), LEATHER, leg
    # The boot's cross-sections from heel to toe: z, half width and height.
    last = [(-0.074, 0, 0.05), (-0.07, 0.03, 0.08), (-0.045, 0.052, 0.11), (0.03, 0.057, 0.125), (0.085, 0.061, 0.095)]
    last += [(0.125, 0.062, 0.084), (0.165, 0.056, 0.078), (0.195, 0.036, 0.06), (0.203, 0, 0.04)]
    foot = chain(f"Foot.{name}", (BALL[2] - 0.035, BALL[2], f"Toe.{name}"), axis=2)
    upper = [(z, width, (top - 0.01) / 2 * (width > 0), -(top + 0.01) / 2) for z, width, top in last]
    sole = [(z, width * 1.08, 0.014 * (width > 0), -0.014) for z, width, _ in last]
    yield loft(upper, 12, 0.6).at((x, 0, 0), ALONG_Z), LEATHER, foot
    yield loft(sole, 8, 0.3).at((x, 0, 0), ALONG_Z), CREAM, foot


def _swell(values: Array, power: float) -> Array:
    return np.sign(values) * np.abs(np.round(values, 12)) ** power
