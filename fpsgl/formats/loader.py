"""Picks the reader for a file, and gives what it read the caller's scale and up axis."""

import math
import os
import warnings
from importlib import import_module
from pathlib import Path
from typing import cast

import numpy as np

from fpsgl.errors import LoadError, LoadWarning
from fpsgl.formats.context import LoadContext, Progress, UnreadableError
from fpsgl.formats.origins import add_root, recentre
from fpsgl.scene import NodeGroup, Scene, values

Z_UP_TO_Y_UP = (-math.sqrt(0.5), 0, 0, math.sqrt(0.5))
READERS = {".gltf": "gltf", ".glb": "gltf", ".vrm": "gltf", ".obj": "obj"}  # packages, imported when first needed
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
    context = LoadContext(path, progress, None if root is None else Path(root))
    context.progress("Reading", 0)
    try:
        with np.errstate(all="ignore"):  # the readers look for NaN themselves
            scene = _read(context)
            if scale != 1 or z_up:
                add_root(scene, scale=scale, rotation=Z_UP_TO_Y_UP if z_up else None)
                _scale_lights(scene, scale)
            if any(node.parent for node in scene.nodes):  # transforms that are each in range can multiply out of it
                context.check_numbers(NodeGroup(scene.nodes).world_matrices, "a node's transform")
            recentre(scene)
    except UnreadableError as error:
        raise context.error(str(error)) from None
    except MemoryError:
        raise context.error("needs more memory than there is") from None
    for message in context.warnings():
        warnings.warn(message, LoadWarning, stacklevel=3)
    return scene, tuple(context.files)


def _read(context: LoadContext) -> Scene:
    start = context.read(context.path, most=64)
    if not start:
        raise context.error("is empty")
    package = "gltf" if start.startswith(b"glTF") else READERS.get(context.path.suffix.lower())
    if package is None:
        raise context.error("is not a .gltf, .glb or .obj file; export it as glTF")
    return cast(Scene, import_module(f"fpsgl.formats.{package}.reader").read(context))


def _scale_lights(scene: Scene, scale: float) -> None:
    for node in scene.nodes:
        if (light := node.light) and light.kind != "directional":
            light.range = max(light.range * scale, 1e-30)
            light.intensity = min(light.intensity * scale**2, 1e30)
