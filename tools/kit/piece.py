"""A piece is a few named shapes, some of which move. This writes one as a glTF model."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tools.glb import Channel, Glb, Primitive
from tools.kit.palette import MATERIALS
from tools.playground.shapes import Shape, triangulated


class Loop(NamedTuple):
    """Keys at even intervals."""

    path: Literal["translation", "rotation", "scale"]
    seconds: float
    keys: ArrayLike


class Part(NamedTuple):
    name: str
    shape: Shape
    at: ArrayLike = (0, 0, 0)
    loops: tuple[Loop, ...] = ()


def spin(axis: ArrayLike, seconds: float) -> Loop:
    halves = np.linspace(0, np.pi, 5)[:, None]
    return Loop("rotation", seconds, np.hstack([np.sin(halves) * axis, np.cos(halves)]))


def export(parts: list[Part]) -> bytes:
    glb, channels = Glb(), []
    used = dict.fromkeys(each.material for part in parts for each in part.shape)
    materials = {name: glb.material(name, **MATERIALS[name], extras={"grid": False}) for name in used}
    for part in parts:
        by_material = {index: [f for f in part.shape if f.material == name] for name, index in materials.items()}
        mesh = glb.mesh(part.name, [_primitive(faces, index) for index, faces in by_material.items() if faces])
        node = glb.node(part.name, translation=part.at, mesh=mesh)
        for path, seconds, keys in part.loops:
            channels.append(Channel(node, path, np.linspace(0, seconds, len(np.asarray(keys))), keys))
    if channels:
        glb.animation("Loop", channels)
    return glb.to_bytes()


def _primitive(faces: Shape, material: int) -> Primitive:
    corners = np.vstack([np.hstack([each.points, each.normals, each.colors]) for each in faces])
    vertices, welded = np.unique(corners.round(5), axis=0, return_inverse=True)
    positions, normals, colors = np.split(vertices, 3, axis=1)
    return Primitive(positions, welded[triangulated(faces)], material, normals=normals, colors=colors)
