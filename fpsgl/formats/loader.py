"""Picks the reader for a file, and gives what it read the caller's scale and up axis."""

import math
import os
import warnings
from pathlib import Path

import numpy as np

from fpsgl.errors import LoadError, LoadWarning
from fpsgl.formats.source import Progress, Source, UnreadableError
from fpsgl.formats.survey import recentre
from fpsgl.scene import NodeGroup, Scene, values

Z_UP_TO_Y_UP = (-math.sqrt(0.5), 0, 0, math.sqrt(0.5))
GLTF_SUFFIXES = ".gltf", ".glb", ".vrm"
SCALES = values.between(1e-9, 1e9)


def load_scene(
    path: str | os.PathLike[str],
    scale: float = 1.0,
    *,
    up: str = "y",
    progress: Progress | None = None,
    root: str | os.PathLike[str] | None = None,
) -> Scene:
    """Reads a .gltf, .glb, .vrm or .obj file.

    `up` is the file's up axis, "y" or "z". `progress(stage, fraction)` is called as the work goes on.
    It may read the files under its own folder, and images, .mtl and .bin files under that folder's parent.
    `root` is a further folder that it may read anything under.
    A file that cannot be used raises `LoadError`. A texture or MTL that is left out gives a `LoadWarning`.
    """
    return load_scene_and_files(path, scale, up, progress, root)[0]


def load_scene_and_files(
    path: str | os.PathLike[str],
    scale: float,
    up: str,
    progress: Progress | None,
    root: str | os.PathLike[str] | None = None,
) -> tuple[Scene, tuple[Path, ...]]:
    """With the files that were read, the level first, and those that were looked for in vain."""
    scale = SCALES(scale, "scale")
    z_up = values.one_of("y", "z")(str(up).lower(), "up") == "z"
    if root is not None and not Path(root).is_dir():
        raise LoadError(root, "is not a folder, so it cannot be the root")
    source = Source(path, progress, None if root is None else Path(root))
    source.progress("Reading", 0)
    try:
        with np.errstate(all="ignore"):  # the readers look for NaN themselves
            scene = _read(source)
            if scale != 1 or z_up:
                _place(scene, scale, z_up)
            _check_range(source, scene)
            recentre(scene)
    except UnreadableError as error:
        raise source.error(str(error)) from None
    except MemoryError:
        raise source.error("needs more memory than there is") from None
    for message in source.warnings():
        warnings.warn(message, LoadWarning, stacklevel=3)
    return scene, tuple(source.files)


def _read(source: Source) -> Scene:
    suffix = source.path.suffix.lower()
    start = source.read(source.path, most=None if suffix in GLTF_SUFFIXES else 64)
    if not start:
        raise source.error("is empty")
    if suffix in GLTF_SUFFIXES or start.startswith(b"glTF"):
        from fpsgl.formats.gltf.reader import read_gltf

        return read_gltf(source, start if suffix in GLTF_SUFFIXES else source.read(source.path))
    if suffix == ".obj":
        from fpsgl.formats.obj.reader import read_obj

        return read_obj(source)
    raise source.error("is not a .gltf, .glb or .obj file; export it as glTF")


def _place(scene: Scene, scale: float, z_up: bool) -> None:
    """One new root does it, so that animations and skins need no change."""
    nodes = scene.nodes
    root = scene.add(scale=scale, rotation=Z_UP_TO_Y_UP if z_up else None)
    for node in nodes:
        node.parent = node.parent or root
        if (light := node.light) and light.kind != "directional":
            light.range = max(light.range * scale, 1e-30)
            light.intensity = min(light.intensity * scale**2, 1e30)


def _check_range(source: Source, scene: Scene) -> None:
    """Transforms that are each in range can still multiply out of it."""
    if any(node.parent for node in scene.nodes):
        source.check_numbers(NodeGroup(scene.nodes).world_matrices, "a node's transform")
