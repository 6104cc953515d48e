"""Gathers the island's shapes, and writes them as a glTF level."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from fpsgl.scene.transforms import quat_from_euler
from tools.glb import Channel, Glb, Primitive
from tools.playground import palette
from tools.playground.materials import MATERIALS
from tools.playground.occlusion import Atlas
from tools.playground.shapes import Array, Face, Shape, placed, triangulated

SUN_BEARING, SUN_ELEVATION, SUN_LUX = 54, 37, 3.7


@dataclass(frozen=True)
class Motion:
    clip: str
    path: Literal["translation", "rotation"]
    times: ArrayLike
    values: ArrayLike


@dataclass(frozen=True)
class Part:
    """A node of its own. Parts that are given the same shape share one mesh."""

    name: str
    shape: Shape | None
    at: ArrayLike
    yaw: float = 0
    scale: ArrayLike = (1, 1, 1)
    extras: dict[str, Any] | None = None
    motion: Motion | None = None
    shades: bool = False  # whether it darkens the baked surfaces round it


@dataclass
class Model:
    solid: Shape = field(default_factory=list)
    trim: Shape = field(default_factory=list)  # drawn, and not felt
    distance: Shape = field(default_factory=list)  # likewise, out to the horizon
    parts: list[Part] = field(default_factory=list)


def turn(yaw: float, tilt: float = 0) -> Array:
    """The quaternion that tilts about X and then turns about Y."""
    return np.array(quat_from_euler(*np.radians([yaw, tilt])))


def export(model: Model) -> bytes:
    fixed = model.solid + model.trim
    atlas = Atlas([each for each in fixed if MATERIALS[each.material].baked])
    for part in model.parts:
        if part.shape and part.shades:
            fixed += placed(part.shape, part.at, part.yaw, scale=part.scale)
    glb = Glb()
    materials = _materials(glb, glb.texture(atlas.bake(fixed), mipmaps=False))
    layers = {"Island": model.solid, "Trim-nocol": model.trim, "Distance-nocol": model.distance}
    meshes: dict[int, int] = {}
    clips = defaultdict(list)
    for part in [Part(name, shape, (0, 0, 0)) for name, shape in layers.items()] + model.parts:
        if part.shape and id(part.shape) not in meshes:
            meshes[id(part.shape)] = glb.mesh(part.name, _primitives(part.shape, materials, atlas))
        node = glb.node(
            part.name,
            translation=part.at,
            rotation=turn(part.yaw),
            scale=part.scale,
            mesh=meshes.get(id(part.shape)),
            extras=part.extras,
        )
        if motion := part.motion:
            clips[motion.clip].append(Channel(node, motion.path, motion.times, motion.values))
    for name, channels in clips.items():
        glb.animation(name, channels)
    sun = glb.light("directional", palette.SUNLIGHT, SUN_LUX)
    glb.node("Sun", rotation=turn(SUN_BEARING, -SUN_ELEVATION), light=sun)
    return glb.to_bytes()


def _materials(glb: Glb, occlusion: int) -> dict[str, int]:
    painters = dict.fromkeys(each.texture for each in MATERIALS.values())
    textures = {paint: paint and glb.texture(paint()) for paint in painters}
    return {
        name: glb.material(
            name,
            roughness=each.roughness,
            emissive=each.emissive,
            emissive_strength=each.emissive_strength,
            texture=textures[each.texture],
            occlusion_texture=occlusion if each.baked else None,
            double_sided=each.double_sided,
            extras={"grid": False},
        )
        for name, each in MATERIALS.items()
    }


def _primitives(shape: Shape, materials: dict[str, int], atlas: Atlas) -> list[Primitive]:
    primitives = []
    for name in dict.fromkeys(each.material for each in shape):
        faces, material = [each for each in shape if each.material == name], MATERIALS[name]
        corners = np.vstack([np.hstack([f.points, f.normals, f.colors, _uvs(f), atlas.uvs(f)]) for f in faces])
        vertices, welded = np.unique(corners.round(5), axis=0, return_inverse=True)
        positions, normals, colors, uvs, atlas_uvs = np.split(vertices, [3, 6, 9, 11], axis=1)
        primitives.append(
            Primitive(
                positions,
                welded[triangulated(faces)],
                materials[name],
                normals=normals,
                colors=colors,
                uvs=uvs if material.texture else None,
                occlusion_uvs=atlas_uvs if material.baked else None,
            )
        )
    return primitives


def _uvs(polygon: Face) -> Array:
    material = MATERIALS[polygon.material]
    if material.texture is None:
        return np.zeros((len(polygon.points), 2))
    return polygon.points @ polygon.axes().T / material.repeat if polygon.uvs is None else polygon.uvs
