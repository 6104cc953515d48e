"""The character's bones, and the solver that turns a described pose into their rotations.

The character is 1.8 m tall and faces +Z, so its left is +X. Every bone is unrotated in the bind pose. Angles are in
degrees: pitch leans forward (and points a toe down), yaw turns left, and roll lifts the left side.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fpsgl.scene.transforms import quat_axes, quat_from_euler

Array = NDArray[np.float64]
Angles = tuple[float, float, float]  # pitch, yaw, roll

SIDES = {"L": 1, "R": -1}
LEG_X, ARM_X = 0.095, 0.198
HIP_Y, KNEE_Y, ANKLE_Y = 0.93, 0.51, 0.09
SHOULDER_Y, ELBOW_Y, WRIST_Y = 1.355, 1.11, 0.875
PELVIS_Y = 0.97
LEG_BONE = HIP_Y - KNEE_Y  # the thigh and the shin are equally long
HEEL = np.array([0, -ANKLE_Y, -0.07])  # from the ankle: the two points that the foot rolls about
BALL = np.array([0, 0.012 - ANKLE_Y, 0.125])

# Each bone's parent and its place in the bind pose, parents first.
BONES: dict[str, tuple[str | None, tuple[float, float, float]]] = {
    "Hips": (None, (0, PELVIS_Y, 0)),
    "Spine": ("Hips", (0, 1.06, 0)),
    "Chest": ("Spine", (0, 1.2, 0)),
    "Head": ("Chest", (0, 1.48, 0)),
    "Pack": ("Chest", (0, 1.38, -0.12)),
    "Scarf": ("Chest", (0.085, 1.47, -0.075)),
    "ScarfTip": ("Scarf", (0.085, 1.47, -0.235)),
}
for _name, _side in SIDES.items():
    BONES |= {
        f"UpperArm.{_name}": ("Chest", (_side * ARM_X, SHOULDER_Y, 0)),
        f"Forearm.{_name}": (f"UpperArm.{_name}", (_side * ARM_X, ELBOW_Y, 0)),
        f"Hand.{_name}": (f"Forearm.{_name}", (_side * ARM_X, WRIST_Y, 0)),
        f"Thigh.{_name}": ("Hips", (_side * LEG_X, HIP_Y, 0)),
        f"Shin.{_name}": (f"Thigh.{_name}", (_side * LEG_X, KNEE_Y, 0)),
        f"Foot.{_name}": (f"Shin.{_name}", (_side * LEG_X, ANKLE_Y, 0)),
        f"Toe.{_name}": (f"Foot.{_name}", (_side * LEG_X, ANKLE_Y + BALL[1], BALL[2])),
    }
GRIP = (0, -0.05, 0)  # the middle of the fist, from the wrist


@dataclass(frozen=True)
class Leg:
    ankle: ArrayLike
    pitch: float = 0  # of the foot
    toe: float = 0  # how far the toes bend up from the foot's line
    turn_out: float = 0  # of the foot
    knee_out: float = 5


@dataclass(frozen=True)
class Arm:
    swing: float = 0  # forward, from hanging along the chest
    elbow: float = 12
    spread: float = 10
    turn_in: float = 10
    wrist: float = 0  # tips what the fist holds away from the shoulder


@dataclass(frozen=True)
class Reach:
    """An arm, described by where its hand is."""

    wrist: ArrayLike
    hand: Angles  # unturned, it hangs with its thumb forward
    elbow: ArrayLike  # the way that it points


@dataclass(frozen=True)
class Pose:
    """The pelvis, chest and head are turned in the world's axes. Pairs are (left, right)."""

    position: ArrayLike
    pelvis: Angles
    chest: Angles
    head: Angles
    legs: tuple[Leg, ...]
    arms: tuple[Arm | Reach, ...]
    pack: float = 0  # how far its bottom swings out from the back
    scarf: tuple[Angles, Angles] = ((-12, -25, 0), (-50, -55, 0))  # its two halves; unturned, they point straight back


def turn(pitch: float = 0, yaw: float = 0, roll: float = 0) -> Array:
    """The matrix that rolls, then pitches, then yaws."""
    return np.transpose(quat_axes(quat_from_euler(*np.radians([yaw, pitch, roll]))))


def planted(side: int, x: float, z: float, pitch: float = 0, turn_out: float = 0, knee_out: float = 5) -> Leg:
    """A leg whose foot, were it flat, would have its ankle over (x, z). Pitch rolls it onto its heel or its ball."""
    pivot = BALL if pitch > 0 else HEEL
    ankle = np.array([x, ANKLE_Y, z]) + turn(yaw=side * turn_out) @ (pivot - turn(pitch) @ pivot)
    return Leg(ankle, pitch, max(pitch, 0), turn_out, knee_out)


def offset(bone: str) -> Array:
    """Where a bone starts, from its parent's start."""
    parent, place = BONES[bone]
    return np.subtract(place, BONES[parent][1] if parent else 0, dtype=float)


def solve(pose: Pose) -> dict[str, Array]:
    """Each bone's rotation from its parent, as a quaternion."""
    chest = turn(*pose.chest)
    world = {
        "Hips": turn(*pose.pelvis),
        "Spine": turn(*np.add(pose.pelvis, pose.chest) / 2),
        "Chest": chest,
        "Head": turn(*pose.head),
        "Pack": chest @ turn(pose.pack),
        "Scarf": turn(*pose.scarf[0]),
        "ScarfTip": turn(*pose.scarf[1]),
    }
    for (name, side), leg, arm in zip(SIDES.items(), pose.legs, pose.arms, strict=True):
        hip = np.asarray(pose.position) + world["Hips"] @ offset(f"Thigh.{name}")
        world[f"Thigh.{name}"], world[f"Shin.{name}"] = _reach(np.asarray(leg.ankle) - hip, side * leg.knee_out)
        world[f"Foot.{name}"] = turn(leg.pitch, side * leg.turn_out)
        world[f"Toe.{name}"] = turn(leg.pitch - leg.toe, side * leg.turn_out)
        if isinstance(arm, Reach):
            chain = ("Hips", "Spine"), ("Spine", "Chest"), ("Chest", f"UpperArm.{name}")
            shoulder = np.asarray(pose.position) + sum(world[parent] @ offset(bone) for parent, bone in chain)
            upper, forearm = _reach_arm(np.asarray(arm.wrist) - shoulder, np.asarray(arm.elbow))
            hand = turn(*arm.hand)
        else:
            upper = chest @ turn(-arm.swing, roll=side * arm.spread) @ turn(yaw=-side * arm.turn_in)
            forearm, hand = upper @ turn(-arm.elbow), upper @ turn(arm.wrist - 1.1 * arm.elbow, roll=-side * 8)
        world[f"UpperArm.{name}"], world[f"Forearm.{name}"], world[f"Hand.{name}"] = upper, forearm, hand
    return {
        bone: _quaternion(world[parent].T @ world[bone] if parent else world[bone])
        for bone, (parent, _) in BONES.items()
    }


def _reach(to_ankle: Array, knee_yaw: float) -> tuple[Array, Array]:
    """The thigh and shin are the equal sides of a triangle on the line from hip to ankle."""
    distance = float(np.linalg.norm(to_ankle))
    if distance > 2 * LEG_BONE:
        raise ValueError(f"the ankle is {distance - 2 * LEG_BONE:.4f} m out of the leg's reach")
    up = -to_ankle / distance
    hinge = turn(yaw=knee_yaw)[:, 0]
    hinge = hinge - up * (hinge @ up)
    hinge /= np.linalg.norm(hinge)
    straight = np.column_stack([hinge, up, np.cross(hinge, up)])
    bend = np.degrees(np.arccos(distance / (2 * LEG_BONE)))
    return straight @ turn(-bend), straight @ turn(bend)


def _reach_arm(to_wrist: Array, elbow: Array) -> tuple[Array, Array]:
    """An arm that is too short points at its mark."""
    upper, lower = SHOULDER_Y - ELBOW_Y, ELBOW_Y - WRIST_Y
    up = -to_wrist / np.linalg.norm(to_wrist)
    distance = min(float(np.linalg.norm(to_wrist)), 0.995 * (upper + lower))
    hinge = np.cross(elbow, up)
    hinge /= np.linalg.norm(hinge)
    straight = np.column_stack([hinge, up, np.cross(hinge, up)])
    at_shoulder, at_wrist = (
        np.degrees(np.arccos((near**2 + distance**2 - far**2) / (2 * near * distance)))
        for near, far in ((upper, lower), (lower, upper))
    )
    return straight @ turn(at_shoulder), straight @ turn(-at_wrist)


def _quaternion(matrix: Array) -> Array:
    """No joint turns by half a circle, so w is never zero."""
    skew = matrix - matrix.T
    scaled = np.array([skew[2, 1], skew[0, 2], skew[1, 0], 1 + np.trace(matrix)])
    return np.asarray(scaled / np.linalg.norm(scaled))
