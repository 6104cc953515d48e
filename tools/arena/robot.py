"""The enemy: rigid armour on the hiker's skeleton, so that it takes the hiker's clips."""

from collections.abc import Iterator

import numpy as np

from tools.arena.export import Writer
from tools.character.__main__ import ACTION_KEYS, _channels
from tools.character.actions import ACTIONS
from tools.character.body import ALONG_X, ALONG_Z, Color, Shape, band, blob, limb, loft
from tools.character.combat import COMBAT
from tools.character.cycles import CYCLES
from tools.character.skeleton import ARM_X, BONES, ELBOW_Y, KNEE_Y, LEG_X, SHOULDER_Y, SIDES, offset, turn
from tools.glb import Primitive, linear

PLATE, FRAME, TRIM, LIGHT = (0.88, 0.88, 0.9), (0.16, 0.17, 0.21), (0.74, 0.17, 0.14), (0.1, 0.1, 0.1)
Parts = Iterator[tuple[Shape, Color, str]]


def _trunk() -> Parts:
    yield blob((0.15, 0.1, 0.11), 0.6).at((0, 0.95, 0)), FRAME, "Hips"
    yield blob((0.07, 0.11, 0.03), 0.5, 8).at((0, 0.91, 0.11)), TRIM, "Hips"
    for y in 1.06, 1.12:
        yield band(0.11, 0.09, 0.026).at((0, y, 0)), FRAME, "Spine"
    chest = [(1.14, 0, 0, 0), (1.15, 0.12, 0.1, 0), (1.27, 0.2, 0.16, 0.01), (1.4, 0.23, 0.15, 0), (1.46, 0.14, 0.1, 0)]
    yield loft([*chest, (1.47, 0, 0, 0)], 12, 0.6), PLATE, "Chest"
    yield band(0.078, 0.078, 0.02).at((0, 1.32, 0.16), ALONG_Z), FRAME, "Chest"
    yield blob((0.052, 0.052, 0.025)).at((0, 1.32, 0.175)), LIGHT, "Chest"
    yield blob((0.13, 0.14, 0.07), 0.4).at((0, 1.32, -0.17)), FRAME, "Chest"
    for x in -0.06, 0.06:
        yield blob((0.014, 0.09, 0.012), 0.4, 8).at((x, 1.32, -0.24)), LIGHT, "Chest"
    yield limb((1.44, 0.055), (1.56, 0.05)), FRAME, "Head"
    yield blob((0.125, 0.125, 0.14), 0.65).at((0, 1.64, 0.01)), PLATE, "Head"
    yield blob((0.112, 0.058, 0.06), 0.5).at((0, 1.635, 0.1)), FRAME, "Head"
    yield blob((0.02, 0.06, 0.14), 0.7, 8).at((0, 1.755, -0.01)), TRIM, "Head"
    yield band(0.05, 0.05, 0.14).at((0, 1.63, 0), ALONG_X), FRAME, "Head"
    for side in SIDES.values():
        yield blob((0.042, 0.015, 0.014), 0.6, 8).at((side * 0.05, 1.642, 0.154), turn(roll=side * 16)), LIGHT, "Head"


def _limbs(name: str, side: int) -> Parts:
    x = side * ARM_X
    pad = blob((0.11, 0.08, 0.115), 0.7).at((x + side * 0.06, SHOULDER_Y + 0.05, 0), turn(roll=-side * 22))
    yield pad, TRIM, f"UpperArm.{name}"
    yield limb((ELBOW_Y, 0.04), (SHOULDER_Y, 0.048)).at((x, 0, 0)), FRAME, f"UpperArm.{name}"
    yield blob((0.054,) * 3, sides=8).at((x, ELBOW_Y, 0)), FRAME, f"Forearm.{name}"
    yield blob((0.066, 0.11, 0.07), 0.55).at((x, 0.98, 0)), PLATE, f"Forearm.{name}"
    yield blob((0.045, 0.058, 0.056), 0.5, 8).at((x, 0.825, 0)), FRAME, f"Hand.{name}"
    x = side * LEG_X
    yield limb((KNEE_Y, 0.045), (0.94, 0.055)).at((x, 0, 0)), FRAME, f"Thigh.{name}"
    yield blob((0.08, 0.16, 0.092), 0.6).at((x + side * 0.012, 0.74, 0.005)), PLATE, f"Thigh.{name}"
    yield blob((0.06, 0.065, 0.07), 0.8, 8).at((x, KNEE_Y, 0.015)), TRIM, f"Shin.{name}"
    yield limb((0.07, 0.04), (KNEE_Y, 0.042)).at((x, 0, 0)), FRAME, f"Shin.{name}"
    yield blob((0.072, 0.16, 0.082), 0.55).at((x, 0.29, 0)), PLATE, f"Shin.{name}"
    yield blob((0.066, 0.05, 0.1), 0.4).at((x, 0.05, 0.02)), FRAME, f"Foot.{name}"
    yield blob((0.066, 0.036, 0.05), 0.45, 8).at((x, 0.036, 0.155)), PLATE, f"Toe.{name}"


def _sword() -> Parts:
    fist = -ARM_X, 0.825, 0
    yield limb((-0.1, 0), (-0.1, 0.022), (0.1, 0.022)).at(fist, ALONG_Z), FRAME, "Hand.R"
    yield blob((0.03, 0.018, 0.07), 0.5, 8).at((0, 0.1, 0)).at(fist, ALONG_Z), FRAME, "Hand.R"
    blade = [(0.11, 0.009, 0.026, 0), (0.6, 0.009, 0.032, 0), (0.74, 0, 0, 0)]
    yield loft(blade, 4).at(fist, ALONG_Z), LIGHT, "Hand.R"


def _primitive(parts: list[tuple[Shape, Color, str]], material: int) -> Primitive:
    shapes, colors, bones = zip(*parts, strict=True)
    counts = [shape.points.size // 3 for shape in shapes]
    return Primitive(
        np.concatenate([shape.points.reshape(-1, 3) for shape in shapes]),
        np.concatenate([one.triangles() + first for one, first in zip(shapes, np.cumsum([0, *counts]), strict=False)]),
        material,
        normals=np.concatenate([shape.normals() for shape in shapes]),
        colors=linear(colors).repeat(counts, axis=0),
        joints=np.repeat([(list(BONES).index(bone), 0, 0, 0) for bone in bones], counts, axis=0),
        weights=np.tile((1, 0, 0, 0), (sum(counts), 1)),
    )


def build() -> bytes:
    glb, nodes = Writer(), dict[str, int]()
    for bone, (parent, _) in BONES.items():
        nodes[bone] = glb.node(bone, nodes[parent] if parent else None, translation=offset(bone))
    inverse_binds = np.tile(np.eye(4), (len(BONES), 1, 1))
    inverse_binds[:, :3, 3] -= [place for _, place in BONES.values()]
    parts = [*_trunk(), *_sword(), *(part for name, side in SIDES.items() for part in _limbs(name, side))]
    primitives = [
        _primitive([part for part in parts if (part[1] == LIGHT) == glows], glb.named_material(material))
        for material, glows in (("painted metal", False), ("amber light", True))
    ]
    glb.node("Robot", mesh=glb.mesh("Robot", primitives), skin=glb.skin(list(nodes.values()), inverse_binds))
    clips = {"Idle": ACTIONS["Idle"]} | {name: COMBAT[name] for name in ("Sword_Swing", "Hit", "Death")}
    clips |= {name: (CYCLES[name].seconds, CYCLES[name].pose) for name in ("Walk", "Run")}
    for name, (seconds, pose_at) in clips.items():
        glb.animation(name, _channels(nodes, seconds, pose_at, ACTION_KEYS))
    return glb.to_bytes()
